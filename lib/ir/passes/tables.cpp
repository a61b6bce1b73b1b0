/// The simplifier's tables. A function of one small int is computed for each of its values, and becomes a
/// lookup, or arithmetic or a comparison if the values follow a simple rule. That takes strings and tuples
/// out of the run: a card's rank is an int, and `rank == "A"` a comparison of ints.

#include <algorithm>
#include <array>

#include "ir/passes/simplifier.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {
namespace {

constexpr double most_entries = 512;
/// Of the instructions that one entry is computed by.
constexpr std::size_t most_steps = 48;

bool has_symbols(const Value& value, int depth) {
  if (value.is(Kind::Formula)) return value.to_formula().has_symbols();
  if (!(mutable_kinds | array_kinds).has(value.kind())) return false;
  const auto any = [&](std::span<const Value> items) {
    return std::any_of(items.begin(), items.end(),
                       [&](const Value& item) { return has_symbols(item, depth - 1); });
  };
  return depth == 0 || any(value.items()) || (mapping_kinds.has(value.kind()) && any(value.values()));
}

bool is_modest_int(const Value& value) {
  return value.is(Kind::Int) && value.is_small() && value.small() < (1LL << 40) &&
         value.small() > -(1LL << 40);
}

/// Whether the instruction has only pure operations and branches, and no more than `room` of them.
bool is_short_calculation(const Instruction& instruction, std::size_t& room) {
  if (room == 0 || (instruction.op != Op::Apply && instruction.op != Op::If)) return false;
  --room;
  return std::all_of(instruction.blocks.begin(), instruction.blocks.end(), [&](const Block& arm) {
    return std::all_of(arm.instructions.begin(), arm.instructions.end(),
                       [&](const Instruction& inner) { return is_short_calculation(inner, room); });
  });
}

}  // namespace

std::optional<Value> try_apply(Builtin builtin, std::span<Value> operands) {
  const bool only_moves =
      builtin <= Builtin::Multiply || builtin == Builtin::Negate || builtin == Builtin::Select ||
      builtin == Builtin::MakeList || builtin == Builtin::MakeTuple || builtin == Builtin::Length ||
      builtin == Builtin::Append || (builtin == Builtin::Item && !operands[1].is(Kind::Formula));
  if (!only_moves &&
      std::any_of(operands.begin(), operands.end(), [](const Value& value) { return has_symbols(value, 4); }))
    return {};
  if (builtin == Builtin::Product || builtin == Builtin::Permutations || builtin == Builtin::Combinations)
    return {};
  try {
    return apply(builtin, operands);
  } catch (const ModelError&) {
    return {};
  } catch (const CannotKeepSymbol&) {
    return {};
  }
}

bool Simplifier::is_small(Id id) const {
  const Facts& known = facts(id);
  return (known.is({Kind::Bool}) || known.is({Kind::Int})) && known.range.within({-1e9, 1e9}) &&
         known.range.high - known.range.low < most_entries;
}

Simplifier::Rewritten Simplifier::source_of(Id id) {
  return variable(id).source || !is_small(id) ? variable(id).source : id;
}

Simplifier::Rewritten Simplifier::common_source(const Ids& ids) {
  Rewritten common;
  for (const Id id : ids) {
    if (value_of(id) != nullptr) continue;
    const Rewritten source = source_of(id);
    if (!source || (common && common != source)) return {};
    common = source;
  }
  return common;
}

std::vector<Value> Simplifier::domain_of(Id source) const {
  std::vector<Value> domain;
  const Facts& known = facts(source);
  for (auto k = static_cast<std::int64_t>(known.range.low); k <= static_cast<std::int64_t>(known.range.high);
       ++k) {
    domain.push_back(known.is({Kind::Bool}) ? Value::boolean(k != 0) : Value::integer(k));
  }
  return domain;
}

std::optional<Value> Simplifier::evaluate(Builtin builtin, const Ids& operands, Bindings& bindings) {
  std::array<Value, 3> few;
  std::vector<Value> many(operands.size() > few.size() ? operands.size() : 0);
  const std::span<Value> values = many.empty() ? std::span(few).first(operands.size()) : many;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    std::optional<Value> value = evaluate(operands[i], bindings);
    if (!value) return {};
    values[i] = std::move(*value);
  }
  if (!bindings.empty() && --table_work_ < 0) return {};
  if (builtin != Builtin::ToInt || values.size() != 1) return try_apply(builtin, values);
  const auto [known, is_new] = conversions_.try_emplace(values[0]);
  if (is_new) known->second = try_apply(builtin, values);
  return known->second;
}

std::optional<Value> Simplifier::evaluate(Id id, Bindings& bindings) {
  if (value_of(id) != nullptr) return *value_of(id);
  for (const auto& [bound, value] : bindings) {
    if (bound == id) return value;
  }
  const Instruction* definition = variable(id).definition;
  if (definition == nullptr || definition->op != Op::Apply || !execute(*definition, bindings)) return {};
  return bindings.back().second;
}

bool Simplifier::execute(const Instruction& instruction, Bindings& bindings) {
  const auto bind = [&](Id id, std::optional<Value> value) {
    if (value) bindings.emplace_back(id, std::move(*value));
    return value && bindings.size() < 2 * most_steps;
  };
  if (instruction.op == Op::Apply)
    return bind(instruction.results[0], evaluate(instruction.builtin, instruction.operands, bindings));
  const std::optional<Value> condition = evaluate(instruction.operands[0], bindings);
  if (!condition) return false;
  const Block& arm = instruction.blocks[truth(*condition) ? 0 : 1];
  for (const Instruction& inner : arm.instructions) {
    if (!execute(inner, bindings)) return false;
  }
  for (std::size_t i = 0; i < arm.yields.size(); ++i) {
    if (!bind(instruction.results[i], evaluate(arm.yields[i], bindings))) return false;
  }
  return true;
}

Simplifier::Rewritten Simplifier::tabulate(Builtin builtin, const Ids& operands) {
  const bool builds = (builtin >= Builtin::MakeTuple && builtin <= Builtin::MakeRange) ||
                      builtin >= Builtin::SetItem || builtin == Builtin::Select;
  const auto is_number = [&](Id id) { return facts(id).is(number_kinds); };
  const auto is_built = [&](Id id) {
    return made_by(id, Builtin::MakeSet) != nullptr ||
           (builtin == Builtin::Add && facts(id).kinds.has(Kind::List));
  };
  const bool is_lookup = builtin == Builtin::Item && value_of(operands[0]) != nullptr &&
                         facts(operands[0]).is(sequence_kinds) && is_number(operands[1]);
  if (builds || table_work_ <= 0) return {};
  Rewritten source;
  if (is_lookup || std::all_of(operands.begin(), operands.end(), is_number)) {
    // Numbers are composed only where one lookup or choice of constants replaces another.
    if ((builtin > Builtin::IsNone && !is_lookup) || builtin == Builtin::Power || builtin == Builtin::Not)
      return {};
    if (operands.size() > 1 && value_of(operands[0]) == nullptr && value_of(operands[1]) == nullptr)
      return {};
    const Id only = value_of(operands[0]) == nullptr ? operands[0] : operands[1];
    const Instruction* inner = made_by(only, Builtin::Item);
    if (made_by(only, Builtin::Select) != nullptr &&
        variable(only).source == variable(only).definition->operands[0]) {
      source = variable(only).source;
    } else if (inner != nullptr && value_of(inner->operands[0]) != nullptr && is_small(inner->operands[1]) &&
               variable(only).uses <= 1 && variable(only).depth == depth_ && speculate_) {
      source = inner->operands[1];
    }
  } else if (builtin != Builtin::Multiply && std::none_of(operands.begin(), operands.end(), is_built)) {
    source = common_source(operands);
  }
  if (!source || !is_small(*source)) return {};
  std::vector<Value> values = domain_of(*source);
  Bindings bindings;
  for (Value& entry : values) {
    bindings.assign(1, {*source, entry});
    std::optional<Value> value = evaluate(builtin, operands, bindings);
    if (!value || (is_lookup && !value->is_number())) return {};
    entry = std::move(*value);
  }
  return lookup(std::move(values), *source);
}

bool Simplifier::tabulate_branch(const Instruction& branch) {
  std::size_t room = most_steps;
  if (!source_of(branch.operands[0]) || !is_short_calculation(branch, room)) return false;
  bool has_only_numbers = true;
  for_each_use(branch, [&](Id id) { has_only_numbers = has_only_numbers && facts(id).is(number_kinds); });
  const Rewritten source = has_only_numbers || room == most_steps - 1
                               ? std::nullopt
                               : common_source(free_variables(program_, branch));
  if (!source || !is_small(*source)) return false;
  std::vector<std::vector<Value>> tables(branch.results.size());
  Bindings bindings;
  for (const Value& entry : domain_of(*source)) {
    bindings.assign(1, {*source, entry});
    if (!execute(branch, bindings)) return false;
    for (std::size_t i = 0; i < tables.size(); ++i)
      tables[i].push_back(*evaluate(branch.results[i], bindings));
  }
  for (std::size_t i = 0; i < tables.size(); ++i)
    replace(branch.results[i], lookup(std::move(tables[i]), *source));
  return changed_ = true;
}

Simplifier::Rewritten Simplifier::simplify_lookup(Id table, Id position) {
  const Value whole = *value_of(table);
  const Interval places = facts(position).range;
  if (!facts(table).is(sequence_kinds) || !facts(position).is({Kind::Int}) ||
      !places.within({0, facts(table).length.low - 1}))
    return {};
  if (whole.is(Kind::Range)) {
    return emit(Builtin::Add, {emit(Builtin::Multiply, {position, integer(whole.as_range().step)}),
                               integer(whole.as_range().start)});
  }
  if ((table_work_ -= static_cast<std::int64_t>(places.high - places.low) / 8) <= 0) return {};
  const Value list = whole.is(Kind::Str) ? apply(Builtin::ToList, {whole}) : whole;
  const auto values = list.items().subspan(static_cast<std::size_t>(places.low),
                                           static_cast<std::size_t>(places.high - places.low) + 1);
  if (const Rewritten simpler = closed_form(values, position)) return simpler;
  return lookup_by_class(values, position);
}

Id Simplifier::lookup(std::vector<Value> values, Id source) {
  if (facts(source).is({Kind::Bool}))
    return emit(Builtin::Select, {source, constant(values.back()), constant(values.front())});
  if (const Rewritten simpler = closed_form(values, source)) return *simpler;
  return plain_lookup(std::move(values), source);
}

Id Simplifier::plain_lookup(std::vector<Value> values, Id source) {
  const auto low = static_cast<std::int64_t>(facts(source).range.low);
  const bool pads = low >= 0 && low <= 32;
  if (pads) values.insert(values.begin(), low, Value(values.front()));
  return emit(Builtin::Item, {constant(Value::list(std::move(values))),
                              pads ? source : emit(Builtin::Add, {source, integer(-low)})});
}

Simplifier::Rewritten Simplifier::closed_test(std::span<const Value> values, Id source) {
  const auto low = static_cast<std::int64_t>(facts(source).range.low);
  const auto turn =
      std::find_if(values.begin(), values.end(), [&](const Value& value) { return value != values[0]; });
  const auto back = std::find(turn, values.end(), values[0]);
  if (std::find(back, values.end(), *turn) != values.end()) return {};
  const Id threshold = integer(low + (turn - values.begin()));
  if (back == turn + 1) return emit(truth(*turn) ? Builtin::Equal : Builtin::NotEqual, {source, threshold});
  if (back != values.end()) return {};
  return truth(*turn) ? emit(Builtin::LessEqual, {threshold, source})
                      : emit(Builtin::Less, {source, threshold});
}

Simplifier::Rewritten Simplifier::closed_form(std::span<const Value> values, Id source) {
  const auto size = static_cast<std::int64_t>(values.size());
  const std::int64_t run =
      std::find_if(values.begin(), values.end(), [&](const Value& value) { return value != values[0]; }) -
      values.begin();
  if (run == size) return constant(values[0]);
  if (std::all_of(values.begin(), values.end(), [](const Value& value) { return value.is(Kind::Bool); }))
    return closed_test(values, source);
  const auto low = static_cast<std::int64_t>(facts(source).range.low);
  if (!std::all_of(values.begin(), values.end(), is_modest_int) || std::abs(low) + size > (1 << 20))
    return {};
  // The rule is first + step * (k // run % period), where the period may be the whole table.
  const std::int64_t first = values[0].small();
  const std::int64_t step = values[run].small() - first;
  const std::int64_t period =
      (std::find(values.begin() + run, values.end(), values[0]) - values.begin() + run - 1) / run;
  const bool repeats = period * run < size;
  for (std::int64_t k = 0; k < size; ++k) {
    if (values[k].small() != first + step * (k / run % period)) return {};
  }
  if ((run > 1 || repeats) && (low != 0 || step != 1 || (run > 1 && repeats) || size < 8)) return {};
  const Id count = repeats ? emit(Builtin::Modulo, {source, integer(period)})
                           : emit(Builtin::FloorDivide, {source, integer(run)});
  return emit(Builtin::Add, {emit(Builtin::Multiply, {count, integer(step)}), integer(first - step * low)});
}

// Whatever is computed from the entry is then a function of its class, which tells fewer runs apart.
Simplifier::Rewritten Simplifier::lookup_by_class(std::span<const Value> values, Id source) {
  if (std::all_of(values.begin(), values.end(), [](const Value& value) { return value.is_number(); }))
    return {};
  table_work_ -= static_cast<std::int64_t>(values.size());
  std::unordered_map<Value, std::int64_t, ValueHash> numbers;
  std::vector<Value> distinct;
  std::vector<Value> classes;
  for (const Value& value : values) {
    const auto [entry, is_new] = numbers.try_emplace(value, distinct.size());
    if (is_new) distinct.push_back(value);
    classes.push_back(Value::integer(entry->second));
  }
  if (distinct.size() == values.size()) return {};
  return emit(Builtin::Item,
              {constant(Value::list(std::move(distinct))), lookup(std::move(classes), source)});
}

}  // namespace surely::ir::passes
