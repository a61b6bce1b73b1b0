#include "exact/reduce/symmetry/naming.hpp"

#include <vector>

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

/// Nothing here goes through a set, whose order would show. An index into one fails whatever it holds.
const std::vector<NamingRule>& naming_rules() {
  using enum Builtin;
  constexpr Naming plain = Naming::Plain, name = Naming::Name, holder = Naming::Holder;
  static const std::vector<NamingRule> rules = {
      {Less, "n", plain, true},
      {LessEqual, "n", plain, true},
      {Lesser, "n", name, true},
      {Greater, "n", name, true},
      {Min, "h", name, true},
      {Max, "h", name, true},
      {Sorted, "hp", holder, true},
      {Sorted, "hp", Naming::Sorted},
      {Equal, "n", plain},
      {Equal, "h", plain},
      {Equal, "s", plain},
      {NotEqual, "n", plain},
      {NotEqual, "h", plain},
      {NotEqual, "s", plain},
      {IsNone, "n", plain},
      {Select, "pn", name},
      {Select, "ph", holder},
      {MakeList, "n", holder},
      {MakeTuple, "n", holder},
      {MakeSet, "n", holder},
      {ToSet, "h", holder},
      {ToSet, "s", holder},
      {Copy, "h", holder},
      {Length, "h", plain},
      {Truth, "h", plain},
      {Contains, "hn", plain},
      {Contains, "sn", plain},
      {Count, "hn", plain},
      {Index, "hn", plain},
      {Item, "hp", name},
      {Slice, "hp", holder},
      {Pop, "hp", holder},
      {Append, "hn", holder},
      {Remove, "hn", holder},
      {AddTo, "hn", holder},
      {Discard, "hn", holder},
      {Add, "h", holder},
      {Subtract, "h", holder},
      {BitAnd, "h", holder},
      {BitOr, "h", holder},
      {Union, "h", holder},
      {Intersection, "h", holder},
      {Append, "sn", Naming::Unsorted},
      {Sorted, "up", Naming::Sorted},
      {Count, "sn", plain},
      {Length, "s", plain},
      {ToCounter, "h", Naming::Counter},
      {ToCounter, "s", Naming::Counter},
      {Length, "c", plain},
      {Values, "c", Naming::Counts},
      {Sorted, "vp", plain},
      {Max, "v", plain},
      {Min, "v", plain},
      {Count, "vp", plain},
      {Contains, "vp", plain},
      {Length, "v", plain},
  };
  return rules;
}

}  // namespace

bool can_be_names(const ir::Facts& facts) {
  return has_one_spelling(facts) && is_hashable(facts) &&
         !(facts.kinds | ir::nested_kinds(facts)).meets({Kind::Formula, Kind::None});
}

bool can_sort_names(std::span<const Value> names) {
  try {
    apply(Builtin::Sorted, {Value::list({names.begin(), names.end()}), Value::boolean(false)});
    return true;
  } catch (const ModelError&) {
    return false;
  }
}

const NamingRule* find_rule(Builtin builtin, std::span<const Naming> operands, Comparison comparison) {
  for (const NamingRule& rule : naming_rules()) {
    bool fits = rule.builtin == builtin && (!rule.needs_order || comparison == Comparison::Order);
    for (std::size_t i = 0; fits && i < operands.size(); ++i)
      fits = operands[i] == Naming::Fixed || operands[i] == rule.operand(i);
    if (fits) return &rule;
  }
  return nullptr;
}

}  // namespace surely::exact::reduce
