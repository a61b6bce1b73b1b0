/// Writes each function through as few others as can be: tan through sin and cos, acos through asin, and erf
/// through Phi.

#include <cmath>

#include "diagnostic/error.hpp"
#include "number/formula/functions.hpp"

namespace surely {
namespace formula {
namespace {

Formula normal_cdf(const Formula& x) {
  if (x.is_zero()) return Rational(1, 2);
  // Textbooks write 1 - Phi(1), but a far tail keeps its digits only as Phi(-9).
  const double value = x.has_symbols() ? 0 : x.to_double();
  const bool mirrored = value == 0 ? leads_with_minus(x) : (value < 0) != (std::abs(value) > 4);
  for (const int side : {1, -1}) {
    const Formula signed_x = side * x;
    const Atom* inner = as_atom(signed_x);
    if (inner != nullptr && inner->is(Function::PhiInverse))
      return side > 0 ? inner->argument : 1 - inner->argument;
  }
  return mirrored ? 1 - call(Function::Phi, -x) : call(Function::Phi, x);
}

Formula normal_quantile(const Formula& level) {
  if (level.sign() <= 0 || (1 - level).sign() <= 0)
    throw ModelError("Phi_inv needs a number between 0 and 1");
  const Formula above_half = level - Rational(1, 2);
  if (above_half.is_zero()) return {};
  for (const int side : {1, -1}) {
    const Formula mirrored = side > 0 ? level : 1 - level;
    const Atom* inner = as_atom(mirrored);
    if (inner != nullptr && inner->is(Function::Phi)) return side * inner->argument;
  }
  if (level.has_symbols() ? leads_with_minus(above_half) : above_half.sign() < 0) {
    return -call(Function::PhiInverse, 1 - level);
  }
  return call(Function::PhiInverse, level);
}

}  // namespace

Formula call(Function function, const Formula& argument) {
  return power(make_atom({.kind = Atom::Kind::Call, .function = function, .argument = argument}));
}

bool leads_with_minus(const Formula& x) {
  const auto& [constant, ratio] = Formula::Quotient::of(x);
  return (ratio ? ratio->numerator.coefficient(0).sign() : constant.sign()) < 0;
}

}  // namespace formula

Formula evaluate(Function function, const Formula& x) {
  switch (function) {
    case Function::Sqrt:
      if (x.sign() < 0) throw ModelError("sqrt needs a number that is not negative");
      return pow(x, Rational(1, 2));
    case Function::Exp: return formula::exponential(x);
    case Function::Log: return formula::logarithm(x);
    case Function::Sin: return formula::sine(x);
    case Function::Cos: return formula::cosine(x);
    case Function::Tan: return formula::sine(x) / formula::cosine(x);
    case Function::Asin: return formula::arcsine(x);
    case Function::Acos: return Formula::pi() / 2 - formula::arcsine(x);
    case Function::Atan: return formula::arctangent(x);
    case Function::Erf: return 2 * formula::normal_cdf(x * evaluate(Function::Sqrt, Formula(2))) - 1;
    case Function::Phi: return formula::normal_cdf(x);
    case Function::PhiInverse: return formula::normal_quantile(x);
  }
  return x;
}

}  // namespace surely
