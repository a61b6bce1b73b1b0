/// Arithmetic and comparisons on Exact forms. Each result's bounds are worked out first, and a rule gives up
/// if they pass 62 bits, so nothing wraps.

#include <algorithm>
#include <bit>
#include <numeric>

#include "sample/compile/by_lane.hpp"
#include "sample/compile/integers.hpp"

namespace surely::sample {
namespace {

using Maybe = std::optional<Form>;

Wide floored(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
bool is_fixed(const Form& exact) { return exact.low == exact.high; }
Form fixed(std::int64_t value) { return integer_shape(value, value); }

class ExactArithmetic {
 public:
  ExactArithmetic(Builder& builder, Hint hint) : builder_(builder), hint_(hint) {}

  Maybe unary(Builtin builtin, const Form& a) {
    const bool is_whole = a.denominator == 1;
    switch (builtin) {
      case Builtin::Negate: return sum(Operation::Subtract, fixed(0), a);
      case Builtin::Abs:
        if (a.low >= 0) return as_number(a);
        return emit(Operation::Abs, {a}, 0, std::max(-a.low, a.high), a.denominator, true);
      case Builtin::Truth: return a.kind == Kind::Bool ? a : compare(Operation::NotEqual, a, fixed(0));
      case Builtin::Not: return negation(builder_, as_condition(builder_, a));
      case Builtin::IsNone: return Value::boolean(false);
      case Builtin::ToInt:
        if (!is_whole && a.low < 0) return std::nullopt;
        [[fallthrough]];
      case Builtin::Floor: return floor_divide(numerators(a), fixed(a.denominator));
      case Builtin::Ceil: {
        const Maybe raised = sum(Operation::Add, numerators(a), fixed(a.denominator - 1), false);
        return raised ? floor_divide(*raised, fixed(a.denominator)) : raised;
      }
      case Builtin::Round: return is_whole ? Maybe(as_number(a)) : std::nullopt;
      default: return std::nullopt;
    }
  }

  Maybe binary(Builtin builtin, const Form& a, const Form& b) {
    const bool are_bools = a.kind == Kind::Bool && b.kind == Kind::Bool;
    switch (builtin) {
      case Builtin::Add: return sum(Operation::Add, a, b);
      case Builtin::Subtract: return sum(Operation::Subtract, a, b);
      case Builtin::Multiply: return product(a, b);
      case Builtin::Divide: return is_fixed(b) && b.low != 0 ? product(a, reciprocal(b)) : std::nullopt;
      case Builtin::FloorDivide:
      case Builtin::Modulo: return divide(builtin, a, b);
      case Builtin::Equal: return compare(Operation::Equal, a, b);
      case Builtin::NotEqual: return compare(Operation::NotEqual, a, b);
      case Builtin::Less: return compare(Operation::Less, a, b);
      case Builtin::LessEqual: return compare(Operation::LessEqual, a, b);
      case Builtin::Lesser: return extreme(Operation::Min, a, b);
      case Builtin::Greater: return extreme(Operation::Max, a, b);
      case Builtin::And:
      case Builtin::BitAnd:
        return are_bools ? Maybe(both(builder_, narrowed(a, nullptr), narrowed(b, nullptr))) : std::nullopt;
      case Builtin::Or:
      case Builtin::BitOr:
        return are_bools ? Maybe(either(builder_, narrowed(a, nullptr), narrowed(b, nullptr))) : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  static Form as_number(Form a) {
    a.kind = Kind::Int;
    return a;
  }
  static Form numerators(Form a) {
    a.denominator = 1;
    return as_number(a);
  }
  static Form reciprocal(const Form& a) {
    Form result = fixed(a.low < 0 ? -a.denominator : a.denominator);
    result.denominator = std::abs(a.low);
    return result;
  }

  /// `is_final` says that this is the result that the hint describes.
  Maybe emit(Operation operation, const Forms& operands, Wide low, Wide high, std::int64_t denominator,
             bool is_final) {
    if (low < -largest_exact || high > largest_exact) return std::nullopt;
    Form result = integer_shape(low, high);
    result.denominator = denominator;
    if (is_final) result = exact_shape(narrowed(result, hint_.facts)).value();
    if (is_fixed(result)) return as_number(result);
    result.lane = lane_for(result.low, result.high);
    for (const Form& operand : operands)
      result.lane = std::max(result.lane, lane_for(operand.low, operand.high));
    std::vector<Register> columns;
    for (const Form& operand : operands) columns.push_back(column_of(builder_, operand, result.lane));
    result.column = builder_.map(operation, result.lane, result.lane, columns);
    return result;
  }

  /// Puts both over one denominator.
  bool align(Form& a, Form& b) {
    const Wide common = Wide{a.denominator} / std::gcd(a.denominator, b.denominator) * b.denominator;
    if (common > largest_denominator) return false;
    const Maybe x = over(builder_, a, common), y = over(builder_, b, common);
    if (!x || !y) return false;
    a = *x;
    b = *y;
    return true;
  }

  Maybe sum(Operation operation, Form a, Form b, bool is_final = true) {
    if (!align(a, b)) return std::nullopt;
    const bool adds = operation == Operation::Add;
    if (is_fixed(b) && b.low == 0) return as_number(a);
    if (adds && is_fixed(a) && a.low == 0) return as_number(b);
    return emit(operation, {a, b}, Wide{a.low} + (adds ? b.low : -b.high),
                Wide{a.high} + (adds ? b.high : -b.low), a.denominator, is_final);
  }

  Maybe product(Form a, Form b, bool is_final = true) {
    if (is_fixed(a)) std::swap(a, b);
    if (is_fixed(b)) {
      const std::int64_t shared = std::gcd(b.low, a.denominator);
      a.denominator /= shared;
      b.low = b.high = b.low / shared;
    }
    const Wide denominator = Wide{a.denominator} * b.denominator;
    if (denominator > largest_denominator) return std::nullopt;
    if (is_fixed(b) && b.low == 1) {
      a.denominator = denominator;
      return as_number(a);
    }
    auto [low, high] =
        std::minmax({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
    if (!is_fixed(b) && a.column == b.column) low = std::max<Wide>(low, 0);
    return emit(Operation::Multiply, {a, b}, low, high, denominator, is_final);
  }

  Maybe extreme(Operation operation, Form a, Form b) {
    // max(True, 1) is True.
    const Kind kind = a.kind;
    if (kind != b.kind || kind == Kind::None || !align(a, b)) return std::nullopt;
    const bool is_least = operation == Operation::Min;
    if (a.high <= b.low) return is_least ? a : b;
    if (b.high <= a.low) return is_least ? b : a;
    Maybe result =
        is_least
            ? emit(operation, {a, b}, std::min(a.low, b.low), std::min(a.high, b.high), a.denominator, true)
            : emit(operation, {a, b}, std::max(a.low, b.low), std::max(a.high, b.high), a.denominator, true);
    if (result) result->kind = kind;
    return result;
  }

  Maybe compare(Operation operation, Form a, Form b) {
    if (!align(a, b)) return std::nullopt;
    const bool is_order = operation == Operation::Less || operation == Operation::LessEqual;
    const std::int64_t slack = operation == Operation::LessEqual ? 1 : 0;
    if (is_order && a.high < b.low + slack) return Value::boolean(true);
    if (is_order && a.low >= b.high + slack) return Value::boolean(false);
    if (!is_order && (a.high < b.low || b.high < a.low))
      return Value::boolean(operation == Operation::NotEqual);
    if (is_fixed(a) && is_fixed(b)) return Value::boolean(operation == Operation::Equal);
    Lane lane = std::max(lane_for(a.low, a.high), lane_for(b.low, b.high));
    if (is_fixed(a) || is_fixed(b)) lane = std::max(lane, is_fixed(a) ? b.lane : a.lane);
    return bool_form(builder_.map(operation, lane, Lane::I8,
                                  {column_of(builder_, a, lane), column_of(builder_, b, lane)}));
  }

  Maybe divide(Builtin builtin, const Form& dividend, const Form& divisor) {
    Form a = dividend, b = divisor;
    if (!align(a, b) || (is_fixed(b) && b.low == 0)) return std::nullopt;
    const std::int64_t denominator = a.denominator;
    a = numerators(a);
    b = numerators(b);
    Maybe result;
    if (builtin == Builtin::Modulo && is_fixed(b) && b.low > 0 && std::has_single_bit<std::uint64_t>(b.low)) {
      result = emit(Operation::And, {a, fixed(b.low - 1)}, 0, b.low - 1, 1, false);
    } else {
      result = floor_divide(a, b);
      if (result && builtin == Builtin::Modulo) result = remainder(a, b, *result);
    }
    if (!result) return result;
    if (builtin == Builtin::Modulo) result->denominator = denominator;
    if (hint_.may_fail)
      check_applies(builder_, compare(Operation::Equal, b, fixed(0)).value(), builtin,
                    {narrowed(dividend, nullptr), narrowed(divisor, nullptr)});
    return result;
  }

  Maybe remainder(const Form& a, const Form& b, const Form& quotient) {
    const Maybe multiple = product(quotient, b, false);
    if (!multiple) return multiple;
    const std::int64_t high = std::max<std::int64_t>(b.high - 1, 0);
    return emit(Operation::Subtract, {a, *multiple}, std::min<std::int64_t>(b.low + 1, 0),
                a.low >= 0 ? std::min(high, a.high) : high, 1, false);
  }

  /// Of whole numbers.
  Maybe floor_divide(const Form& a, const Form& b) {
    const std::int64_t size = std::max(-a.low, a.high);
    Wide low = a.low >= 0 && b.low >= 0 ? 0 : -size, high = size;
    if (is_fixed(b)) {
      if (b.low == 1) return as_number(a);
      std::tie(low, high) = std::minmax({floored(a.low, b.low), floored(a.high, b.low)});
      if (low == high) return fixed(low);
      if (Maybe quick = b.low > 0 ? shift_divide(a, b.low, low, high) : std::nullopt) return quick;
    }
    if (size >= std::int64_t{1} << 51) return std::nullopt;
    const Register ratio =
        builder_.map(Operation::Divide, Lane::F64, Lane::F64,
                     {column_of(builder_, a, Lane::F64), column_of(builder_, b, Lane::F64)});
    Form result = integer_shape(low, high);
    result.lane = std::max(result.lane, Lane::I32);
    result.column =
        builder_.map(result.lane == Lane::I32 ? Operation::ToI32 : Operation::ToI64, Lane::F64, result.lane,
                     {builder_.map(Operation::Floor, Lane::F64, Lane::F64, {ratio})});
    return result;
  }

  /// Multiplies by a reciprocal that is rounded up, with so many bits that no dividend notices.
  Maybe shift_divide(const Form& a, std::int64_t divisor, Wide low, Wide high) {
    for (int shift = 0; shift < 62; ++shift) {
      const Wide power = Wide{1} << shift, factor = (power + divisor - 1) / divisor;
      const Wide excess = factor * divisor - power;
      if (excess != 0 && (a.low < 0 || excess * a.high >= power)) continue;
      const Maybe scaled = product(a, fixed(factor), false);
      return scaled ? emit(Operation::ShiftRight, {*scaled, fixed(shift)}, low, high, 1, false) : scaled;
    }
    return std::nullopt;
  }

  Builder& builder_;
  Hint hint_;
};

}  // namespace

std::optional<Form> exact_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  if (builtin > Builtin::ToInt || operands.size() > 2) return std::nullopt;
  for (const Form& operand : operands) {
    if (!exact_shape(operand)) return std::nullopt;
  }
  ExactArithmetic arithmetic(builder, hint);
  const Form first = as_exact(builder, operands[0]).value();
  const Maybe result = operands.size() == 1
                           ? arithmetic.unary(builtin, first)
                           : arithmetic.binary(builtin, first, as_exact(builder, operands[1]).value());
  return result ? Maybe(narrowed(*result, hint.facts)) : result;
}

}  // namespace surely::sample
