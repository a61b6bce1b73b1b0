/// The arithmetic operators. Two numbers meet in the wider of their types: machine word, Integer, Rational,
/// Formula, double.

#include <algorithm>
#include <cmath>
#include <functional>

#include "diagnostic/limits.hpp"
#include "value/operations.hpp"

namespace surely::builtins {
namespace {

[[noreturn]] void refuse_large_number() {
  refuse<LimitError>("this number would have more than {} bits, the limit for one number",
                     limits::number_bits);
}

std::size_t bits_of(const Rational& x) { return std::max(x.numerator().bits(), x.denominator().bits()); }
std::size_t bits_of(const Formula& x) { return x.size() * 8; }

/// One operation at most doubles the size of its operands, so checking its result bounds the work.
template <class Number>
Value within_limit(const Number& x) {
  if (bits_of(x) > limits::number_bits) refuse_large_number();
  return Value::number(x);
}

Value defined_real(double result, const Value& a, const char* sign, const Value& b) {
  if (std::isnan(result)) refuse("{} {} {} has no value", brief(a), sign, brief(b));
  return Value::real(result);
}

/// The wider kind of two numbers.
Kind common_kind(const Value& a, const char* sign, const Value& b) {
  if (!a.is_number() || !b.is_number())
    refuse("cannot apply '{}' to {} and {}", sign, describe(a), describe(b));
  return std::max({a.kind(), b.kind(), Kind::Int});
}

template <class Calculation>
Value calculate(const Value& a, const char* sign, const Value& b, Calculation operation) {
  switch (common_kind(a, sign, b)) {
    case Kind::Real: return defined_real(operation(a.to_double(), b.to_double()), a, sign, b);
    case Kind::Formula: return within_limit(operation(a.to_formula(), b.to_formula()));
    default: return within_limit(operation(a.to_rational(), b.to_rational()));
  }
}

/// A formula in symbols counts as zero only if it is so for all their values.
bool is_zero_number(const Value& x) { return (Storage::contents(x) & Value::Box::symbols) == 0 && !truth(x); }

Kind check_division(const Value& a, const char* sign, const Value& b) {
  const Kind kind = common_kind(a, sign, b);
  if (is_zero_number(b)) refuse("division by zero: {} {} {}", brief(a), sign, brief(b));
  return kind;
}

bool both_are(Kind kind, const Value& a, const Value& b) { return a.is(kind) && b.is(kind); }

/// Whether machine division is safe: -1 can overflow it.
bool divides_in_a_word(const Value& a, const Value& b) {
  return a.is_small() && b.is_small() && b.small() != 0 && b.small() != -1;
}

/// Has the sign of the divisor.
template <class Number>
Number floored_remainder(Number truncated, Number divisor) {
  return truncated != 0 && (truncated < 0) != (divisor < 0) ? truncated + divisor : truncated;
}

std::optional<std::int64_t> word_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) return std::nullopt;
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return std::nullopt;
  }
  return result;
}

Value whole_power(const Value& base, const Value& exponent) {
  if (base.is_small() && base.small() >= -1 && base.small() <= 1) {
    if (!truth(exponent)) return Value::integer(1);
    const bool odd = truth(modulo(exponent, Value::integer(2)));
    return Value::integer(odd ? base.small() : base.small() * base.small());
  }
  const Rational value = base.to_rational();
  const double least_bits = static_cast<double>(bits_of(value) - 1) * std::abs(exponent.to_double());
  if (least_bits > limits::number_bits) refuse_large_number();
  return Value::number(pow(value, exponent.small()));
}

}  // namespace

Value add(Value& a, const Value& b) {
  std::int64_t word = 0;
  if (a.is_small() && b.is_small() && !__builtin_add_overflow(a.small(), b.small(), &word)) {
    return Value::integer(word);
  }
  if (both_are(Kind::Str, a, b)) {
    Storage::append_text(a, b);
    return std::move(a);
  }
  if (is_array(a) && a.kind() == b.kind()) {
    Storage::push_all(a, b.items());
    return std::move(a);
  }
  if (both_are(Kind::Counter, a, b)) return combine_counters(a, b, plus);
  return calculate(a, "+", b, std::plus());
}

Value subtract(const Value& a, const Value& b) {
  std::int64_t word = 0;
  if (a.is_small() && b.is_small() && !__builtin_sub_overflow(a.small(), b.small(), &word)) {
    return Value::integer(word);
  }
  if (both_are(Kind::Set, a, b)) return set_difference(a, b);
  if (both_are(Kind::Counter, a, b)) return combine_counters(a, b, subtract);
  return calculate(a, "-", b, std::minus());
}

Value multiply(const Value& a, const Value& b) {
  std::int64_t word = 0;
  if (a.is_small() && b.is_small() && !__builtin_mul_overflow(a.small(), b.small(), &word)) {
    return Value::integer(word);
  }
  if ((is_array(a) || a.is(Kind::Str)) && b.is_number()) return repeat(a, b);
  if ((is_array(b) || b.is(Kind::Str)) && a.is_number()) return repeat(b, a);
  return calculate(a, "*", b, std::multiplies());
}

Value divide(const Value& a, const Value& b) {
  if (divides_in_a_word(a, b)) {
    if (a.small() % b.small() == 0) return Value::integer(a.small() / b.small());
    return Value::number(Rational(a.small(), b.small()));
  }
  check_division(a, "/", b);
  return calculate(a, "/", b, std::divides());
}

Value floor_divide(const Value& a, const Value& b) {
  if (divides_in_a_word(a, b)) {
    const std::int64_t truncated = a.small() % b.small();
    return Value::integer(a.small() / b.small() -
                          (floored_remainder(truncated, b.small()) != truncated ? 1 : 0));
  }
  const Kind kind = check_division(a, "//", b);
  if (kind == Kind::Int) return Value::number(surely::floor_divide(a.to_integer(), b.to_integer()));
  if (kind != Kind::Real) return floor(divide(a, b));
  const double divisor = b.to_double();
  const double truncated = std::fmod(a.to_double(), divisor);
  const double quotient = std::round((a.to_double() - truncated) / divisor);
  return defined_real(quotient - (floored_remainder(truncated, divisor) != truncated ? 1 : 0), a, "//", b);
}

Value modulo(const Value& a, const Value& b) {
  if (divides_in_a_word(a, b)) return Value::integer(floored_remainder(a.small() % b.small(), b.small()));
  const Kind kind = check_division(a, "%", b);
  if (kind == Kind::Int) return Value::number(surely::modulo(a.to_integer(), b.to_integer()));
  if (kind != Kind::Real) return subtract(a, multiply(b, floor_divide(a, b)));
  return defined_real(floored_remainder(std::fmod(a.to_double(), b.to_double()), b.to_double()), a, "%", b);
}

Value power(const Value& base, const Value& exponent) {
  if (base.is_small() && exponent.is_small() && exponent.small() >= 0) {
    if (const auto word = word_power(base.small(), exponent.small())) return Value::integer(*word);
  }
  const Kind kind = common_kind(base, "**", exponent);
  const Value zero = Value::integer(0);
  if (is_zero_number(base) && compare(exponent, zero) < 0) {
    refuse("division by zero: 0 to the power {}", brief(exponent));
  }
  const bool whole = exponent.kind() <= Kind::Int ||
                     (exponent.is(Kind::Real) && exponent.to_double() == std::floor(exponent.to_double()));
  if (!whole && compare(base, zero) < 0) {
    require_no_symbols(exponent);
    refuse("{} to the power {} is not a real number", brief(base), brief(exponent));
  }
  if (kind == Kind::Real)
    return defined_real(std::pow(base.to_double(), exponent.to_double()), base, "**", exponent);
  if (whole && base.is_rational()) return whole_power(base, exponent);
  return within_limit(pow(base.to_formula(), exponent.to_formula()));
}

Value negate(const Value& x) {
  if (!x.is_number()) refuse_operand("what follows a minus sign", "a number", x);
  return x.is(Kind::Real) ? Value::real(-x.to_double()) : subtract(Value::integer(0), x);
}

Value absolute(const Value& x) {
  if (!x.is_number()) refuse_operand("the argument of abs", "a number", x);
  if (x.is(Kind::Real)) return Value::real(std::abs(x.to_double()));
  if (compare(x, Value::integer(0)) < 0) return negate(x);
  return x.is(Kind::Bool) ? Value::integer(x.small()) : x;
}

}  // namespace surely::builtins
