/// Sines and their inverses: exact at multiples of pi/12, and otherwise reduced by their symmetries.

#include <cmath>
#include <numbers>

#include "diagnostic/error.hpp"
#include "number/formula/functions.hpp"

namespace surely::formula {
namespace {

Formula square_root(const Formula& x) { return pow(x, Rational(1, 2)); }

/// sin(twelfths * pi/12), from 0 to 6 twelfths.
Formula known_sine(std::int64_t twelfths) {
  switch (twelfths) {
    case 0: return 0;
    case 1: return (square_root(6) - square_root(2)) / 4;
    case 5: return (square_root(6) + square_root(2)) / 4;
    case 6: return 1;
    default: return square_root(twelfths - 1) / 2;
  }
}

/// The coefficient of pi in a sum.
Rational half_turns(const Formula& x) {
  for (const auto& [coefficient, powers] : expand(x).value_or(std::vector<Term>{})) {
    if (powers.size() == 1 && powers[0].atom->kind == Atom::Kind::Pi && powers[0].exponent == 1)
      return coefficient;
  }
  return 0;
}

/// The sine or cosine of an angle that no symmetry reduces.
Formula of_reduced_angle(Function function, const Formula& angle) {
  const Atom* inner = as_atom(angle);
  if (inner != nullptr && (inner->is(Function::Asin) || inner->is(Function::Atan))) {
    const Formula& x = inner->argument;
    if (inner->is(Function::Asin)) return function == Function::Sin ? x : square_root(1 - x * x);
    return (function == Function::Sin ? x : 1) / square_root(1 + x * x);
  }
  return call(function, angle);
}

/// The multiple of pi/12 nearest to an angle.
Formula nearest_twelfth(double angle) {
  return Rational(std::lround(angle * 12 / std::numbers::pi), 12) * Formula::pi();
}

}  // namespace

Formula sine(const Formula& x) {
  const Rational turns = half_turns(x);
  const Formula rest = x - turns * Formula::pi();
  if (leads_with_minus(rest)) return -sine(-x);
  const Integer whole_turns = turns.floor();
  const int sign = modulo(whole_turns, 2).is_zero() ? 1 : -1;
  const Rational half(1, 2);
  Rational part = turns - whole_turns;
  if (rest.is_zero()) {
    if (part > half) part = 1 - part;
    if ((part * 12).is_integer()) return sign * known_sine(*(part * 12).numerator().to_int64());
    if (part * 4 > 1) return sign * call(Function::Cos, (half - part) * Formula::pi());
  }
  if (part >= half) return sign * of_reduced_angle(Function::Cos, rest + (part - half) * Formula::pi());
  return sign * of_reduced_angle(Function::Sin, rest + part * Formula::pi());
}

Formula cosine(const Formula& x) { return sine(x + Formula::pi() / 2); }

Formula arcsine(const Formula& x) {
  const int room = (1 - x * x).sign();
  if (room < 0) throw ModelError("asin and acos need a number from -1 to 1");
  if (room == 0) return x.sign() * Formula::pi() / 2;
  if (!x.has_symbols()) {
    if (Formula angle = nearest_twelfth(std::asin(x.to_double())); sine(angle) == x) return angle;
  }
  return leads_with_minus(x) ? -call(Function::Asin, -x) : call(Function::Asin, x);
}

Formula arctangent(const Formula& x) {
  if (!x.has_symbols()) {
    if (x.sign() < 0) return -arctangent(-x);
    if ((x - 1).sign() > 0) return Formula::pi() / 2 - arctangent(1 / x);
    Formula angle = nearest_twelfth(std::atan(x.to_double()));
    return sine(angle) == x * cosine(angle) ? angle : call(Function::Atan, x);
  }
  return leads_with_minus(x) ? -call(Function::Atan, -x) : call(Function::Atan, x);
}

}  // namespace surely::formula
