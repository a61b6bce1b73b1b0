/// The simplifier's identities on numbers and bools. Each keeps the kind of the result: `True + 0` is not
/// `True`, and none reorders arithmetic on Reals.

#include <algorithm>

#include "ir/passes/simplifier.hpp"

namespace surely::ir::passes {
namespace {

constexpr Kinds proper_numbers = number_kinds.without({Kind::Bool});
constexpr Kinds truth_kind{Kind::Bool};

}  // namespace

bool Simplifier::is_constant(Id id, std::int64_t whole) const {
  const Value* value = value_of(id);
  return value != nullptr && value->is(Kind::Int) && value->is_small() && value->small() == whole;
}

Simplifier::Rewritten Simplifier::arithmetic_identity(Builtin builtin, Id a, Id b) {
  const Kinds kinds = facts(a).kinds | facts(b).kinds;
  if (builtin == Builtin::Add &&
      (kinds == Kinds{Kind::Str} || kinds == Kinds{Kind::List} || kinds == Kinds{Kind::Tuple})) {
    if (facts(a).length.high == 0) return b;
    if (facts(b).length.high == 0) return a;
  }
  if (!facts(a).is(number_kinds) || !facts(b).is(number_kinds)) return {};
  const Rewritten same = facts(a).is(proper_numbers) ? Rewritten(a) : std::nullopt;
  const bool is_exact = !kinds.has(Kind::Real);
  switch (builtin) {
    case Builtin::Add: {
      if (is_constant(b, 0)) return same;
      const Instruction* choice = made_by(b, Builtin::Select);
      if (choice != nullptr && is_constant(choice->operands[1], 1) && is_constant(choice->operands[2], 0))
        return emit(builtin, {a, choice->operands[0]});
      // The sum of two bools is an int already.
      const Instruction* inner = made_by(a, Builtin::Add);
      if (inner == nullptr || value_of(inner->operands[1]) == nullptr) return {};
      if (is_constant(inner->operands[1], 0)) return emit(builtin, {inner->operands[0], b});
      if (!is_exact || value_of(b) == nullptr || variable(a).uses > 1) return {};
      return emit(builtin, {inner->operands[0], emit(builtin, {inner->operands[1], b})});
    }
    case Builtin::Subtract:
      if (a == b && is_exact) return integer(0);
      if (value_of(b) != nullptr && is_exact) return emit(Builtin::Add, {a, emit(Builtin::Negate, {b})});
      return is_constant(b, 0) ? same : std::nullopt;
    case Builtin::Multiply:
    case Builtin::Divide:
    case Builtin::Power: return is_constant(b, 1) ? same : std::nullopt;
    case Builtin::FloorDivide: return is_constant(b, 1) && kinds.within(whole_kinds) ? same : std::nullopt;
    case Builtin::Modulo:
      return kinds.within(whole_kinds) && facts(a).range.low >= 0 && facts(a).range.high < facts(b).range.low
                 ? same
                 : std::nullopt;
    case Builtin::Abs: return facts(a).range.low >= 0 && !facts(a).symbolic ? same : std::nullopt;
    default: return {};
  }
}

Simplifier::Rewritten Simplifier::comparison_identity(Builtin builtin, Id a, Id b) {
  const bool is_equality = builtin == Builtin::Equal || builtin == Builtin::NotEqual;
  const bool are_numbers = facts(a).is(number_kinds) && facts(b).is(number_kinds);
  if (builtin == Builtin::Lesser || builtin == Builtin::Greater) {
    if (!are_numbers || facts(a).symbolic || facts(b).symbolic) return {};
    const Interval loser = facts(builtin == Builtin::Lesser ? b : a).range;
    const Interval winner = facts(builtin == Builtin::Lesser ? a : b).range;
    if (a == b || winner.high <= loser.low) return a;
    const bool ties_are_alike = (facts(a).kinds | facts(b).kinds).within(exact_kinds);
    return loser.high < winner.low || (loser.high == winner.low && ties_are_alike) ? Rewritten(b)
                                                                                   : std::nullopt;
  }
  if (a == b && (is_equality || are_numbers))
    return boolean(builtin == Builtin::Equal || builtin == Builtin::LessEqual);
  if (!is_equality) return hand_identity(builtin, {a, b});
  const auto as_asked = [&](Id equal) {
    return builtin == Builtin::Equal ? equal : emit(Builtin::Not, {equal});
  };
  if (const Rewritten equal = compare_elements(a, b)) return as_asked(*equal);
  if (value_of(b) == nullptr || !are_numbers) return {};
  if (facts(a).is(truth_kind) && facts(b).range == Interval{1, 1}) return as_asked(a);
  if (facts(a).is(truth_kind) && facts(b).range == Interval{0, 0}) return as_asked(emit(Builtin::Not, {a}));
  const Instruction* choice = made_by(a, Builtin::Select);
  if (choice == nullptr || table_work_ <= 0 || (variable(a).uses > 1 && !facts(a).range.within({0, 3})))
    return {};
  const auto is_picked = [&](Id id) {
    return value_of(id) != nullptr || made_by(id, Builtin::Select) != nullptr;
  };
  if (!is_picked(choice->operands[1]) || !is_picked(choice->operands[2])) return {};
  std::unordered_map<Id, Id> tests;
  return as_asked(equal_in_each_case(a, b, tests));
}

// A nest of Selects is a flag, or a value that was kept only for this test.
Id Simplifier::equal_in_each_case(Id id, Id wanted, std::unordered_map<Id, Id>& tests) {
  if (const auto known = tests.find(id); known != tests.end()) return known->second;
  const Instruction* choice = made_by(id, Builtin::Select);
  if (choice == nullptr || (table_work_ -= 4) <= 0) return tests[id] = emit(Builtin::Equal, {id, wanted});
  const Id test =
      emit(Builtin::Select, {choice->operands[0], equal_in_each_case(choice->operands[1], wanted, tests),
                             equal_in_each_case(choice->operands[2], wanted, tests)});
  return tests[id] = test;
}

Simplifier::Rewritten Simplifier::logic_identity(Builtin builtin, Id a, Id b) {
  switch (builtin) {
    case Builtin::BitAnd:
    case Builtin::BitOr:
      if (!facts(a).is(truth_kind) || !facts(b).is(truth_kind)) return {};
      return emit(builtin == Builtin::BitAnd ? Builtin::And : Builtin::Or, {a, b});
    case Builtin::Truth:
      if (facts(a).is(truth_kind)) return a;
      return facts(a).is(number_kinds) ? Rewritten(emit(Builtin::NotEqual, {a, integer(0)})) : std::nullopt;
    case Builtin::Not: {
      const Instruction* test = variable(a).definition;
      if (test == nullptr || test->op != Op::Apply) return {};
      return test->is(Builtin::Not) ? Rewritten(test->operands[0]) : std::nullopt;
    }
    case Builtin::And:
    case Builtin::Or:
      if (value_of(b) != nullptr) return b == boolean(builtin == Builtin::And) ? a : b;
      return a == b ? Rewritten(a) : std::nullopt;
    case Builtin::Floor:
    case Builtin::Ceil:
    case Builtin::ToInt: return facts(a).is({Kind::Int}) ? Rewritten(a) : std::nullopt;
    default: return {};
  }
}

Simplifier::Rewritten Simplifier::select_identity(Id condition, Id a, Id b) {
  if (value_of(condition) != nullptr) return condition == boolean(true) ? a : b;
  if (a == b) return a;
  if (const Instruction* negation = made_by(condition, Builtin::Not))
    return emit(Builtin::Select, {negation->operands[0], b, a});
  for (const Id part : {a, b}) {
    const Instruction* inner = made_by(part, Builtin::Select);
    if (inner == nullptr || inner->operands[0] != condition) continue;
    return emit(Builtin::Select,
                {condition, part == a ? inner->operands[1] : a, part == b ? inner->operands[2] : b});
  }
  if (facts(a).is(truth_kind) && facts(b).is(truth_kind)) {
    if (a == boolean(true) || a == condition) return emit(Builtin::Or, {condition, b});
    if (b == boolean(false) || b == condition) return emit(Builtin::And, {condition, a});
    if (a == boolean(false)) return emit(Builtin::And, {emit(Builtin::Not, {condition}), b});
    if (b == boolean(true)) return emit(Builtin::Or, {emit(Builtin::Not, {condition}), a});
    return {};
  }
  if (const Rewritten extreme = select_extreme(condition, a, b)) return extreme;
  return select_addend(condition, a, b);
}

Simplifier::Rewritten Simplifier::select_extreme(Id condition, Id a, Id b) {
  const Instruction* test = variable(condition).definition;
  if (test == nullptr || !(test->is(Builtin::Less) || test->is(Builtin::LessEqual))) return {};
  const Kinds kinds = facts(a).kinds | facts(b).kinds;
  const bool ties_are_alike = kinds.within(exact_kinds) || kinds == Kinds{Kind::Real};
  if (!kinds.within(number_kinds) || (test->is(Builtin::LessEqual) && !ties_are_alike)) return {};
  if (test->operands == Ids{a, b}) return emit(Builtin::Lesser, {b, a});
  if (test->operands == Ids{b, a}) return emit(Builtin::Greater, {b, a});
  return {};
}

bool Simplifier::mentions(Id expression, Id id, int depth) {
  const Instruction* definition = variable(expression).definition;
  return expression == id ||
         (depth > 0 && definition != nullptr && (definition->op == Op::Apply || definition->op == Op::If) &&
          std::any_of(definition->operands.begin(), definition->operands.end(),
                      [&](Id operand) { return mentions(operand, id, depth - 1); }));
}

// `if c: x += k` becomes `x + select(c, k, 0)`, a term of a sum, unless the test is what bounds `x`.
Simplifier::Rewritten Simplifier::select_addend(Id condition, Id a, Id b) {
  if (!facts(a).is(exact_kinds) || !facts(b).is(exact_kinds)) return {};
  const auto readings = [&](Id id) {
    std::vector<std::pair<Id, Id>> sums{{id, integer(0)}};
    const Instruction* sum = made_by(id, Builtin::Add);
    if (sum != nullptr && variable(id).uses <= 1) sums.emplace_back(sum->operands[0], sum->operands[1]);
    return sums;
  };
  if (made_by(a, Builtin::Add) == nullptr && made_by(b, Builtin::Add) == nullptr) return {};
  for (const auto& [base, step_a] : readings(a)) {
    for (const auto& [other_base, step_b] : readings(b)) {
      if (base != other_base || mentions(condition, base, 3) || !facts(base).is(exact_kinds | truth_kind))
        continue;
      const auto as_int = [&](Id step) {
        return facts(step).kinds.has(Kind::Bool) ? emit(Builtin::Add, {step, integer(0)}) : step;
      };
      return emit(Builtin::Add, {base, emit(Builtin::Select, {condition, as_int(step_a), as_int(step_b)})});
    }
  }
  return {};
}

}  // namespace surely::ir::passes
