#include "exact/continuous/algebra/functions.hpp"

#include <cmath>

namespace surely::exact::continuous {
namespace {

/// Past this, the gamma function of a fraction is not written out as a product.
constexpr std::int64_t longest_rising_product = 5000;
/// Past this, nor is that of a whole number.
constexpr std::uint64_t largest_factorial = 500'000;

Expression single(Atom atom) { return Term{1, {{Workspace::intern(std::move(atom))}}}; }

Expression unsimplified(Function function, const Expression& argument) {
  return single({.kind = Atom::Kind::Call, .function = function, .argument = argument});
}

Expression exponential(const Expression& argument) {
  Expression powers = 1;
  std::vector<Term> rest;
  for (const Term& term : argument.terms()) {
    const auto exponent = term.coefficient.to_rational();
    if (exponent && term.factors.size() == 1 && term.factors[0].atom->is(Function::Log) &&
        term.factors[0].power == 1) {
      powers = powers * power(term.factors[0].atom->argument, *exponent);
    } else {
      rest.push_back(term);
    }
  }
  return rest.empty() ? powers : powers * unsimplified(Function::Exp, Expression(std::move(rest)));
}

Expression logarithm(const Expression& argument) {
  Term term = factored(argument);
  Expression result;
  if (!term.factors.empty() && term.factors.back().atom->is(Function::Exp)) {
    result = term.factors.back().atom->argument;
    term.factors.pop_back();
  }
  const int sign = term.coefficient.sign();
  result = result + evaluate(Function::Log, std::exchange(term.coefficient, sign) * sign);
  if (term.factors.empty()) return result;
  if (sign > 0 && term.factors.size() == 1 && !(term.factors[0].power / 2).is_integer()) {
    return result +
           unsimplified(Function::Log, term.factors[0].atom->base()) * Formula(term.factors[0].power);
  }
  return result + unsimplified(Function::Log, term);
}

std::optional<std::uint64_t> as_natural(const Expression& expression) {
  const auto value = as_rational(expression);
  if (!value || !value->is_integer() || value->sign() <= 0) return std::nullopt;
  return value->numerator().to_int64();
}

}  // namespace

Expression call(Function function, const Expression& argument) {
  if (function == Function::Exp) return exponential(argument);
  if (const auto value = argument.plain()) return evaluate(function, *value);
  switch (function) {
    case Function::Sqrt: return power(argument, Rational(1, 2));
    case Function::Log: return logarithm(argument);
    case Function::Tan: return call(Function::Sin, argument) / call(Function::Cos, argument);
    default: return unsimplified(function, argument);
  }
}

Expression real_power(const Expression& base, const Expression& exponent) {
  if (const auto rational = as_rational(exponent)) return power(base, *rational);
  return base.is_zero() ? base : call(Function::Exp, exponent * call(Function::Log, base));
}

Expression gamma_function(const Expression& argument) {
  if (const auto whole = as_natural(argument); whole && *whole <= largest_factorial)
    return Formula(factorial(*whole - 1));
  const auto value = as_rational(argument);
  if (!value || *value > longest_rising_product) {
    return call(Function::Exp, single({.kind = Atom::Kind::LogGamma, .argument = argument}));
  }
  // Only the fractional part stays unknown, so it cancels between a posterior's moments and its evidence.
  const Rational part = *value - value->floor();
  Rational rising = 1;
  for (Rational step = part; step < *value; step += 1) rising *= step;
  if (part == Rational(1, 2)) return evaluate(Function::Sqrt, Formula::pi()) * rising;
  const double near = std::tgamma(part.to_double());
  return single(
             {.kind = Atom::Kind::Inexact, .argument = Formula(part), .value = near, .error = near * 4e-15}) *
         Formula(rising);
}

Expression beta_function(const Expression& a, const Expression& b) {
  const auto first = as_natural(a);
  const auto second = as_natural(b);
  if (!first || !second) return gamma_function(a) * gamma_function(b) / gamma_function(a + b);
  const Integer total = Integer(*first) + Integer(*second) - 1;
  return Formula(Rational(1, total * choose(total - 1, *first - 1)));
}

Expression root_two_pi() {
  return Term{1, {{Workspace::intern({.argument = 2 * Formula::pi()}), Rational(1, 2)}}};
}

Expression inexact(double value, double error) {
  const auto serial = static_cast<std::int64_t>(Workspace::size()) + 1;
  return single({.kind = Atom::Kind::Inexact, .argument = serial, .value = value, .error = error});
}

std::optional<Rational> as_rational(const Expression& expression) {
  const auto value = expression.plain();
  return value ? value->to_rational() : std::nullopt;
}

}  // namespace surely::exact::continuous
