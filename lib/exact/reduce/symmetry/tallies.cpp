/// Symmetry, for a list or dict of counts or flags. If nothing tells its keys apart, then two keys with the
/// same entry are alike, and a draw of either may as well give the first. Counts then stay sorted, so that
/// there is one state for each partition instead of one for each arrangement.

#include <fmt/core.h>

#include <algorithm>

#include "exact/reduce/edit.hpp"
#include "exact/reduce/flow.hpp"
#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/symmetry/any_order.hpp"
#include "exact/reduce/symmetry/family.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

bool is_of_one_kind(const ir::Facts& facts) {
  return facts.kinds.within({Kind::Int}) || facts.kinds.within({Kind::Bool});
}

class TallyChecker {
 public:
  TallyChecker(const ir::Program& program, const Family& family, Budget& budget)
      : program_(program), family_(family), analysis_(program), budget_(budget) {}

  bool is_symmetric() {
    const Value& start = *program_.constant(family_.start);
    if (start.is(Kind::List)) return is_symmetric_list(start);
    return (start.is(Kind::Dict) || start.is(Kind::Counter)) && start.items().empty() && is_symmetric_dict();
  }

 private:
  bool is_symmetric_dict() const {
    using enum Builtin;
    const auto is_allowed = [](const ir::Instruction* use) {
      return use->is(Item) || use->is(Get) || use->is(Contains) || use->is(SetItem);
    };
    const auto has_plain_values = [&](ir::Id id) {
      return !analysis_[id].mapped || is_of_one_kind(*analysis_[id].mapped);
    };
    std::vector<std::uint32_t> uses = ir::count_uses(program_);
    ir::for_each_instruction(program_.body, [&](const ir::Instruction& read) {
      if (!read.operands.empty() && reads_in_any_order(read, read.operands[0]))
        --uses[index(read.operands[0])];
    });
    const auto is_blind = [&](const ir::Instruction* read) {
      return read->is(Length) || read->is(Truth) || (read->is(Values) && uses[index(read->results[0])] == 0);
    };
    return std::all_of(family_.keyed.begin(), family_.keyed.end(), is_allowed) &&
           std::all_of(family_.versions.begin(), family_.versions.end(), has_plain_values) &&
           std::all_of(family_.readers.begin(), family_.readers.end(), is_blind);
  }

  /// Whether each change adds a constant to an entry, or sets it to one. Other lists would not stay sorted.
  bool only_moves_one_way() const {
    const std::vector<const ir::Instruction*> definitions = ir::find_definitions(program_);
    std::set<std::pair<bool, ir::Id>> changes;
    for (const ir::Instruction* use : family_.keyed) {
      if (!use->is(Builtin::SetItem) || use->operands[0] == family_.start) continue;
      const ir::Instruction* const sum = definitions[index(use->operands[2])];
      const bool adds = sum != nullptr && (sum->is(Builtin::Add) || sum->is(Builtin::Subtract));
      changes.emplace(adds, adds ? sum->operands[1] : use->operands[2]);
    }
    return changes.empty() || (changes.size() == 1 && program_.constant(changes.begin()->second) != nullptr);
  }

  bool is_symmetric_list(const Value& start) {
    const auto is_shift = [](const ir::Instruction* step) { return !step->is(Builtin::Item); };
    const auto& steps = family_.keys.front().steps;
    if (!std::all_of(steps.begin(), steps.end(), is_shift)) return false;
    const Value first = family_.key_at(program_, 0);
    const std::int64_t size = std::ssize(start.items());
    if (!first.is_small() || first.small() < 0 || first.small() > size - family_.size ||
        family_.key_at(program_, family_.size - 1) != Value::integer(first.small() + family_.size - 1)) {
      return false;
    }
    const auto is_allowed = [](const ir::Instruction* use) {
      return use->is(Builtin::Item) || use->is(Builtin::SetItem);
    };
    if (!is_of_one_kind(ir::element_of(ir::facts_of(start))) ||
        !std::all_of(family_.keyed.begin(), family_.keyed.end(), is_allowed))
      return false;
    if (family_.size == size && !only_moves_one_way()) return false;
    return std::all_of(family_.versions.begin(), family_.versions.end(), [&](ir::Id version) {
      std::set<const ir::Instruction*> readers;
      for (const ir::Instruction* read : family_.readers) {
        if (ir::place_of(version, read->operands) < read->operands.size() &&
            !reads_in_any_order(*read, version))
          readers.insert(read);
      }
      return is_of_one_kind(ir::element_of(analysis_[version])) &&
             (readers.empty() || read_alike(program_, analysis_, {version, size, first.small(), family_.size},
                                            readers, budget_));
    });
  }

  const ir::Program& program_;
  const Family& family_;
  ir::Analysis analysis_;
  Budget& budget_;
};

/// The least number from which on all counts are alike to this reader of one, or 0 if it only passes it on.
std::optional<std::int64_t> ceiling_of(const ir::Program& program, const ir::Instruction& read,
                                       ir::Id count) {
  using enum Builtin;
  const ir::Id other = read.operands[read.operands[0] == count ? read.operands.size() - 1 : 0];
  const Value* constant = program.constant(other);
  const bool is_bound = constant != nullptr && constant->is_small() && constant->small() < INT32_MAX;
  if (read.is(Truth)) return 1;
  if (read.is(Add)) return is_bound && constant->small() >= 0 ? std::optional(0) : std::nullopt;
  if (read.is(Greater) || read.is(Lesser) || read.is(Max) || read.is(Min) || read.is(Length) ||
      read.is(Values))
    return 0;
  if (read.is(Item) || read.is(Slice))
    return std::count(read.operands.begin() + 1, read.operands.end(), count) == 0 ? std::optional(0)
                                                                                  : std::nullopt;
  const bool is_first = read.operands[0] == count;
  const bool compares = read.is(Equal) || read.is(NotEqual) || read.is(Less) || read.is(LessEqual) ||
                        (is_first && (read.is(Contains) || read.is(Count)));
  if (!is_bound || !compares) return {};
  return constant->small() + (read.is(is_first ? Less : LessEqual) ? 0 : 1);
}

/// A number at which the family's counts may stop rising, as nothing tells larger ones from it.
std::optional<std::int64_t> find_ceiling(const ir::Program& program, const Family& family) {
  using enum Builtin;
  if (ir::nested_kinds(ir::facts_of(*program.constant(family.start))).has(Kind::Bool)) return {};
  const Flow flow(program);
  const std::set<const ir::Instruction*> keyed(family.keyed.begin(), family.keyed.end());
  std::set<ir::Id> counts;
  std::int64_t ceiling = 1;
  for (ir::Ids pending(family.versions.begin(), family.versions.end()); !pending.empty();) {
    const ir::Id id = pending.back();
    pending.pop_back();
    if (!counts.insert(id).second) continue;
    if (flow[id].escapes) return {};
    pending.insert(pending.end(), flow[id].targets.begin(), flow[id].targets.end());
    for (const ir::Instruction* read : flow[id].readers) {
      const bool is_passed_on = read->is(Item) || read->is(Get) || read->is(Add) || read->is(Greater) ||
                                read->is(Lesser) || read->is(Max) || read->is(Min) || read->is(Values) ||
                                read->is(Slice);
      if (is_passed_on) pending.push_back(read->results[0]);
      if (keyed.contains(read)) continue;
      const auto own = ceiling_of(program, *read, id);
      if (!own) return {};
      ceiling = std::max(ceiling, *own);
    }
  }
  return ceiling;
}

void redraw(ir::Program& program, const Family& family) {
  const std::optional<std::int64_t> ceiling = find_ceiling(program, family);
  const Value start = *program.constant(family.start);
  const Value first = family.key_at(program, 0);
  const auto offset_in_list = [&](ir::Id list, ir::Builder& builder) {
    if (family.size < std::ssize(start.items())) {
      list =
          builder.apply(Builtin::Slice, {list, builder.constant(first),
                                         builder.integer(first.small() + family.size), builder.constant({})});
    }
    return first_like_a_drawn_entry(list, builder);
  };
  // The keys of a dict come in order, so a new one is the next.
  const auto offset_in_dict = [&](ir::Id dict, ir::Builder& builder) {
    const ir::Id count = builder.apply(Builtin::Length, {dict});
    const ir::Id chance = builder.apply(Builtin::Divide, {count, builder.integer(family.size)});
    ir::Block old;
    ir::Builder inner(program, old, builder.span);
    const ir::Id offset = first_like_a_drawn_entry(inner.apply(Builtin::Values, {dict}), inner);
    old.yields = {offset};
    return builder.branch(builder.draw(Distribution::Flip, {chance}), std::move(old), {.yields = {count}})[0];
  };
  const auto draw_offset = [&](ir::Id base, ir::Builder& builder) {
    return start.is(Kind::List) ? offset_in_list(base, builder) : offset_in_dict(base, builder);
  };
  const auto saturate = [&](ir::Instruction& instruction, ir::Builder& builder) {
    if (!ceiling || !instruction.is(Builtin::SetItem) || !family.versions.contains(instruction.results[0]))
      return;
    instruction.operands[2] =
        builder.apply(Builtin::Lesser, {instruction.operands[2], builder.integer(*ceiling)});
  };
  replace_draws(program, family, draw_offset, saturate);
}

}  // namespace

void pick_first_of_equals(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  const auto is_symmetric = [&](const Family& family) {
    Budget budget = rewriting.budget.share(0.1);
    try {
      return family.size > 2 && family.keys.front().deck == nullptr && family.carried_keys.empty() &&
             TallyChecker(program, family, budget).is_symmetric();
    } catch (const GaveUp&) {
      return false;
    }
  };
  for (;;) {
    const std::vector<Family> families = find_families(program);
    const auto family = std::find_if(families.begin(), families.end(), is_symmetric);
    if (family == families.end()) return;
    rewriting.tell(fmt::format(
        "Nothing tells the {} keys apart, so I kept how many have each entry, not which.", family->size));
    redraw(program, *family);
  }
}

}  // namespace surely::exact::reduce
