/// How the tests of a number bear on the numbers that it is made from. If all that is asked of `x + y` is
/// whether it reaches 6, and y is never negative, then every x from 6 up is alike.

#include <numeric>

#include "exact/general/plan/demand.hpp"

namespace surely::exact::general {
namespace {

constexpr std::int64_t longest_period = 1 << 20;

/// Rounds outward, and opens the ends that doubles cannot hold exactly.
Demand within(double low, double high, std::int64_t period = 0) {
  constexpr double largest = 0x1p52;
  if (period > longest_period) return Demand::everything();
  return {std::abs(low) < largest ? std::floor(low) : -INFINITY,
          std::abs(high) < largest ? std::ceil(high) : INFINITY, period};
}

Demand periodic(std::int64_t period) {
  return period > longest_period ? Demand::everything() : Demand{.period = period};
}

Demand mirrored(const Demand& demand) { return {-demand.high, -demand.low, demand.period}; }
ir::Interval mirrored(const ir::Interval& range) { return {-range.high, -range.low}; }

/// Of x, for `x + other`.
Demand of_term(const Demand& sum, const ir::Interval& other) {
  if (!sum.has_window()) return sum;
  return within(sum.low - std::ceil(other.high), sum.high - std::floor(other.low), sum.period);
}

/// Of x, if x is about the result times a positive number between `least` and `most`.
Demand stretched(const Demand& result, double least, double most, std::int64_t period) {
  if (!result.has_window()) return periodic(period);
  const double low = result.low * (result.low > 0 ? least : most);
  const double high = result.high * (result.high > 0 ? most : least);
  return within(low - std::abs(low) * 1e-15, high + std::abs(high) * 1e-15, period);
}

/// Of x, for `x * other`.
Demand of_factor(const Demand& product, const Variable& other) {
  const bool is_whole = other.kinds.within(ir::whole_kinds);
  if (product.period != 0 && !is_whole) return Demand::everything();
  if (!product.has_window()) return product;
  const bool is_negative = other.range.high <= 0;
  ir::Interval size = is_negative ? mirrored(other.range) : other.range;
  if (is_whole && size.low == 0) size = {1, std::max(1.0, size.high)};
  if (size.low <= 0) return Demand::everything();
  return stretched(is_negative ? mirrored(product) : product, 1 / size.high, 1 / size.low, product.period);
}

/// The value of a constant int from 1 to longest_period, or 0.
std::int64_t short_constant(const Story& story, ir::Id id) {
  const Value* const value = story.program.constant(id);
  const bool fits =
      value != nullptr && value->is_small() && value->small() > 0 && value->small() <= longest_period;
  return fits ? value->small() : 0;
}

/// Of x, for `x / divisor` and `x // divisor`.
Demand of_dividend(const Story& story, const Demand& quotient, ir::Id divisor) {
  const std::int64_t period = quotient.period * short_constant(story, divisor);
  const ir::Interval& size = story[divisor].range;
  if (size.low <= 0 || (quotient.period != 0 && period == 0)) return Demand::everything();
  return stretched(quotient, size.low, size.high, period);
}

/// Of x, for `min(x, other)`.
Demand of_lesser(const Demand& least, double other_high, bool ties_differ) {
  const double high = std::ceil(other_high) + (ties_differ ? 1 : 0);
  if (least.period != 0) return within(-INFINITY, high);
  return within(std::min(least.low, high), std::min(least.high, high));
}

/// Of x, for `x < other`, or for `x <= other`.
Demand of_compared(const ir::Interval& other, bool strictly) {
  if (strictly) return within(std::ceil(other.low) - 1, other.high);
  return within(other.low, std::floor(other.high) + 1);
}

Demand of_equated(const ir::Interval& other) {
  return join(of_compared(other, true), of_compared(other, false));
}

/// Of x, for `x in collection`.
Demand of_member(const Value* collection) {
  if (collection == nullptr || collection->is(Kind::Str)) return Demand::everything();
  const ir::Facts facts = ir::facts_of(*collection);
  if (facts.element == nullptr || !facts.element->kinds.within(ir::whole_kinds)) return Demand::everything();
  return of_equated(facts.element->range);
}

Demand of_unary(Builtin builtin, const Demand& result) {
  switch (builtin) {
    case Builtin::Truth: return within(-1, 1);
    case Builtin::Negate: return mirrored(result);
    case Builtin::Abs: return within(-std::max(result.high, 0.0), std::max(result.high, 0.0), result.period);
    default: return Demand::everything();
  }
}

Demand of_binary(const Story& story, const ir::Instruction& apply, bool is_left, const Demand& result) {
  const ir::Id other_id = apply.operands[is_left ? 1 : 0];
  const Variable& other = story[other_id];
  // Of True and 1, min and max give the first, whichever side may be the bool.
  const bool ties_differ = (story[apply.operands[0]].kinds | story[apply.operands[1]].kinds).has(Kind::Bool);
  switch (apply.builtin) {
    case Builtin::Add: return of_term(result, other.range);
    case Builtin::Subtract:
      return is_left ? of_term(result, mirrored(other.range)) : mirrored(of_term(result, other.range));
    case Builtin::Multiply: return of_factor(result, other);
    case Builtin::Divide:
    case Builtin::FloorDivide: return is_left ? of_dividend(story, result, other_id) : Demand::everything();
    case Builtin::Modulo:
      if (const std::int64_t modulus = short_constant(story, other_id); is_left && modulus != 0) {
        return periodic(modulus);
      }
      return Demand::everything();
    case Builtin::Equal:
    case Builtin::NotEqual: return of_equated(other.range);
    case Builtin::Less: return of_compared(other.range, is_left);
    case Builtin::LessEqual: return of_compared(other.range, !is_left);
    case Builtin::Lesser: return of_lesser(result, other.range.high, ties_differ);
    case Builtin::Greater: return mirrored(of_lesser(mirrored(result), -other.range.low, ties_differ));
    default: return Demand::everything();
  }
}

}  // namespace

Demand join(const Demand& a, const Demand& b) {
  const std::int64_t period =
      a.period == 0 || b.period == 0 ? a.period + b.period : std::lcm(a.period, b.period);
  const Demand both{std::min(a.low, b.low), std::max(a.high, b.high), period, a.averaged || b.averaged};
  return both.is_everything() || period > longest_period ? Demand::everything() : both;
}

Demand operand_demand(const Story& story, const ir::Instruction& apply, std::size_t place,
                      const Demand& result) {
  const Ids& operands = apply.operands;
  const auto is_number = [&](ir::Id id) {
    return story[id].is_number() && !story[id].kinds.has(Kind::Formula);
  };
  const bool is_dividend =
      apply.is(Builtin::Divide) && place == 0 && story[operands[0]].is_exact_number() && result.is_needed();
  if (story[apply.results[0]].may_fail && !is_dividend) return Demand::everything();
  if (!result.is_tested()) return {};
  const Demand tested{result.low, result.high, result.period};
  if (apply.is(Builtin::Select)) return place == 0 ? Demand::everything() : tested;
  if (apply.is(Builtin::Contains) && place == 1) return of_member(story.program.constant(operands[0]));
  if (operands.size() > 2 || !std::all_of(operands.begin(), operands.end(), is_number))
    return Demand::everything();
  return operands.size() == 1 ? of_unary(apply.builtin, tested) : of_binary(story, apply, place == 0, tested);
}

}  // namespace surely::exact::general
