/// Backward propagation: what a condition says of the variables that it was computed from.

#include <algorithm>
#include <cmath>

#include "ir/facts/analyser.hpp"
#include "ir/uses.hpp"

namespace surely::ir {
namespace {

bool is_plain_number(const Facts& x) { return x.is(number_kinds) && !x.symbolic; }

/// Without a whole number, if that is at an end of its range.
Facts other_than(Facts x, double value) {
  if (!(x.kinds & number_kinds).within(whole_kinds) || std::abs(value) >= exact_limit) return x;
  if (x.range.low == value) ++x.range.low;
  if (x.range.high == value) --x.range.high;
  return tightened(std::move(x));
}

/// Whether some value may fit both.
bool overlap(const Facts& a, const Facts& b) {
  if (a.is(whole_kinds) && a.kinds == b.kinds) return !intersection(a.range, b.range).empty();
  return !meet(a, b).kinds.empty();
}

Facts with_length(Facts xs, Interval length) {
  xs.length = intersection(xs.length, length);
  return xs;
}

Facts with_truth(const Facts& x, bool truth) {
  if (x.symbolic) return x;
  if (!truth) return with_length(restricted(x, Interval{0, 0}), {0, 0});
  return with_length(other_than(restricted(x, x.kinds.without({Kind::None})), 0), {1, infinity});
}

}  // namespace

void Analyser::assume(Id condition, bool holds) {
  reach_ = 24;
  narrow_truth(condition, holds);
}

void Analyser::restore(std::size_t trail_size) {
  for (; trail_.size() > trail_size; trail_.pop_back())
    facts(trail_.back().first) = std::move(trail_.back().second);
}

Facts Analyser::recomputed(Id id, int depth) {
  const Instruction* definition = definitions_[index(id)];
  if (depth == 0 || definition == nullptr || definition->op != Op::Apply || definition->operands.size() > 3)
    return facts(id);
  Facts operands[3];
  const Facts* const pointers[] = {&operands[0], &operands[1], &operands[2]};
  for (std::size_t i = 0; i < definition->operands.size(); ++i)
    operands[i] = recomputed(definition->operands[i], depth - 1);
  Facts narrower =
      meet(facts(id), infer(definition->builtin, {pointers, definition->operands.size()}).result);
  return narrower.kinds.empty() ? facts(id) : narrower;
}

// A bound that leaves nothing is ignored: code that no run reaches keeps facts that an engine can use.
bool Analyser::refine(Id id, const Facts& bound) {
  if (facts(id).is(whole_kinds) && facts(id).kinds.within(bound.kinds)) return refine_whole(id, bound.range);
  if (program_.constant(id) != nullptr || covers(bound, facts(id))) return false;
  Facts narrower = meet(facts(id), bound);
  if (narrower.kinds.empty()) return false;
  trail_.emplace_back(id, std::exchange(facts(id), std::move(narrower)));
  return true;
}

// Most conditions are about ints and bools, where only the range changes.
bool Analyser::refine_whole(Id id, Interval range) {
  Facts& known = facts(id);
  if (known.range.within(range) || program_.constant(id) != nullptr) return false;
  range = intersection(known.range, {std::ceil(range.low) + 0.0, std::floor(range.high)});
  if (range.empty()) return false;
  trail_.emplace_back(id, known);
  known.range = range;
  return true;
}

void Analyser::narrow(Id id, const Facts& bound) {
  if (reach_ > 0 && refine(id, bound)) narrow_sources(id);
}

void Analyser::narrow_truth(Id condition, bool holds) {
  static const Facts truths[] = {booleans(true, false), booleans(false, true)};
  narrow(condition, truths[holds ? 1 : 0]);
}

void Analyser::narrow_sources(Id id) {
  --reach_;
  const Instruction* definition = definitions_[index(id)];
  if (definition == nullptr) return;
  if (definition->op == Op::If) narrow_branch(*definition, id);
  if (definition->op == Op::Apply) narrow_operands(*definition, facts(id));
}

void Analyser::narrow_range(Id id, Interval range) {
  if (reach_ <= 0 || !is_plain_number(facts(id)) || facts(id).range.within(range)) return;
  if (facts(id).is(whole_kinds) ? refine_whole(id, range) : refine(id, restricted(facts(id), range)))
    narrow_sources(id);
}

void Analyser::narrow_operands(const Instruction& instruction, const Facts& result) {
  if (instruction.operands.empty()) return;
  const Id a = instruction.operands.front();
  const Id b = instruction.operands.back();
  const Interval range = result.range;
  if (instruction.is(Builtin::Select)) {
    for (const bool holds : {true, false}) {
      if (overlap(result, facts(instruction.operands[holds ? 2 : 1]))) continue;
      narrow_truth(a, holds);
      return narrow(instruction.operands[holds ? 1 : 2], Facts(result));
    }
    return;
  }
  if (result.is({Kind::Bool}) && range.is_point()) return narrow_test(instruction, range.has(1));
  if (!is_plain_number(result)) return;
  if (instruction.is(Builtin::Abs)) narrow_range(a, {-range.high, range.high});
  if (instruction.is(Builtin::Greater) || instruction.is(Builtin::Lesser)) {
    const Interval side =
        instruction.is(Builtin::Greater) ? Interval{.high = range.high} : Interval{.low = range.low};
    narrow_range(b, side);
    return narrow_range(a, side);
  }
  if (instruction.is(Builtin::Length)) narrow(a, with_length(facts(a), range));
  if (result.kinds.has(Kind::Real)) return;
  if (instruction.is(Builtin::Subtract)) narrow_range(a, range + facts(b).range);
  if (instruction.is(Builtin::Add)) narrow_range(a, range - facts(b).range);
}

void Analyser::narrow_test(const Instruction& test, bool holds) {
  const Id a = test.operands.front();
  const Id b = test.operands.back();
  switch (test.builtin) {
    case Builtin::Not: return narrow_truth(a, !holds);
    case Builtin::Truth: return narrow(a, with_truth(facts(a), holds));
    case Builtin::IsNone:
      return narrow(a,
                    restricted(facts(a), holds ? Kinds{Kind::None} : facts(a).kinds.without({Kind::None})));
    case Builtin::And:
    case Builtin::Or:
      if (holds != (test.builtin == Builtin::And)) return;
      narrow_truth(a, holds);
      return narrow_truth(b, holds);
    case Builtin::Less: return holds ? narrow_order(a, b, true) : narrow_order(b, a, false);
    case Builtin::LessEqual: return holds ? narrow_order(a, b, false) : narrow_order(b, a, true);
    case Builtin::Equal:
    case Builtin::NotEqual:
      narrow_equality(a, facts(b), holds == (test.builtin == Builtin::Equal));
      return narrow_equality(b, facts(a), holds == (test.builtin == Builtin::Equal));
    default: return;
  }
}

void Analyser::narrow_order(Id lesser, Id greater, bool strict) {
  const Facts& a = facts(lesser);
  const Facts& b = facts(greater);
  if (!is_plain_number(a) || !is_plain_number(b)) return;
  const auto scale = static_cast<double>(common_denominator(a.denominator, b.denominator));
  const bool has_gap = strict && scale != 0 && (a.kinds | b.kinds).within(rational_kinds);
  const Interval difference{has_gap ? (Interval{1, 1} / Interval{scale, scale}).low : 0, infinity};
  narrow_range(lesser, b.range - difference);
  narrow_range(greater, a.range + difference);
}

void Analyser::narrow_equality(Id id, const Facts& other, bool equal) {
  if (program_.constant(id) != nullptr || facts(id).symbolic || !is_plain_number(other)) return;
  if (equal) {
    narrow(id, restricted(restricted(facts(id), number_kinds), other.range));
  } else if (other.range.is_point()) {
    narrow(id, other_than(facts(id), other.range.low));
  }
}

// If only one arm can give the result, then that arm ran, and the other results are what it yields.
void Analyser::narrow_branch(const Instruction& branch, Id result) {
  const std::size_t place = place_of(result, branch.results);
  for (const bool holds : {true, false}) {
    if (overlap(facts(result), facts(branch.blocks[holds ? 1 : 0].yields[place]))) continue;
    const Block& arm = branch.blocks[holds ? 0 : 1];
    narrow_truth(branch.operands[0], holds);
    narrow(arm.yields[place], facts(result));
    for (std::size_t i = 0; i < arm.yields.size(); ++i) refine(branch.results[i], facts(arm.yields[i]));
    return;
  }
}

}  // namespace surely::ir
