/// Roots, logarithms and exponentials. The first two split their argument into positive factors, and the last
/// into terms, so that equal values meet in one form. Any other power is exp(exponent * log(base)).

#include <algorithm>

#include "diagnostic/error.hpp"
#include "number/formula/functions.hpp"
#include "number/guards.hpp"

// After FLINT's other headers.
#include <flint/fmpz_factor.h>
#include <flint/ulong_extras.h>

namespace surely {
namespace formula {
namespace {

SharedAtom radicand(const Formula& value) {
  return make_atom({.kind = Atom::Kind::Radicand, .argument = value});
}

/// A long number is freed only of its small primes.
void add_primes(Integer number, const Rational& exponent, std::vector<Power>& found) {
  for (std::int64_t prime = 2; prime < 1000 && number.bits() > 62; prime = n_nextprime(prime, 0)) {
    const long count = fmpz_remove(number.raw(), number.raw(), Integer(prime).raw());
    if (count > 0) found.push_back({radicand(prime), exponent * count});
  }
  if (number.bits() <= 62) {
    n_factor_t primes;
    n_factor_init(&primes);
    if (number != 1) n_factor(&primes, *number.to_int64(), 1);
    for (int i = 0; i < primes.num; ++i) {
      found.push_back({radicand(static_cast<std::int64_t>(primes.p[i])), exponent * primes.exp[i]});
    }
  } else if (fmpz_is_square(number.raw()) != 0) {
    fmpz_sqrt(number.raw(), number.raw());
    add_primes(number, exponent * 2, found);
  } else {
    found.push_back({radicand(Rational(number)), exponent});
  }
}

/// Adds the factors of the polynomial's absolute value, with their exponents times `side`.
void add_factors(const SharedRing& ring, const Polynomial& polynomial, int side, std::vector<Power>& found) {
  const Polynomial common = polynomial.common_term();
  const Term term = terms(*ring, common).front();
  add_primes(term.coefficient.numerator(), side, found);
  for (const auto& [atom, exponent] : term.powers) {
    const bool positive =
        atom->kind == Atom::Kind::Radicand || atom->is(Function::Exp) || power(atom).sign() > 0;
    found.push_back({positive ? atom : radicand(-power(atom)), exponent * side});
  }
  const Polynomial rest = divide(polynomial, common).first;
  // The factors of exp(6) - 1 would only obscure it.
  const auto is_exponential = [](const Variable& variable) { return variable.atom->is(Function::Exp); };
  const bool stays_whole =
      !rest.is_constant() && std::any_of(ring->variables().begin(), ring->variables().end(), is_exponential);
  for (const auto& [factor, count] : stays_whole ? decltype(factors(rest)){{rest, 1}} : factors(rest)) {
    const Formula value = whole(ring, factor);
    found.push_back({radicand(value.sign() > 0 ? value : -value), count * side});
  }
}

/// A positive formula as a product of powers of positive atoms.
std::vector<Power> positive_factors(const Formula& x) {
  std::vector<Power> found;
  if (const auto& [constant, ratio] = Formula::Quotient::of(x); ratio) {
    add_factors(ratio->ring, ratio->numerator, 1, found);
    add_factors(ratio->ring, ratio->denominator, -1, found);
  } else {
    add_primes(constant.numerator(), 1, found);
    add_primes(constant.denominator(), -1, found);
  }
  return found;
}

Formula whole_power(const Formula& base, const Integer& exponent) {
  if (const auto rational = base.to_rational()) {
    if (const auto small = exponent.to_int64()) return pow(*rational, *small);
    if (!rational->is_integer() || rational->numerator().bits() > 1) require_bits(abs(exponent).to_double());
    return pow(*rational, exponent.sign() * (2 + *modulo(exponent, 2).to_int64()));
  }
  if (exponent.sign() < 0) return whole_power(Formula(1) / base, -exponent);
  if (exponent.bits() > 256) require_bits(exponent.to_double());
  Formula result = 1;
  for (std::size_t bit = exponent.bits(); bit-- > 0;) {
    result *= result;
    if (fmpz_tstbit(exponent.raw(), bit) != 0) result *= base;
  }
  return result;
}

/// exp(coefficient * unit)
Formula exponential_of_term(const Rational& coefficient, const Formula& unit) {
  const Atom* atom = as_atom(unit);
  if (atom != nullptr && atom->is(Function::Log)) return pow(atom->argument, coefficient);
  return power(make_atom({.kind = Atom::Kind::Call, .function = Function::Exp, .argument = unit}),
               coefficient);
}

}  // namespace

Formula exponential(const Formula& x) {
  Formula product = 1;
  if (const auto sum = expand(x)) {
    for (const Term& term : *sum)
      product *= exponential_of_term(term.coefficient, to_formula({1, term.powers}));
    return product;
  }
  const Ratio& ratio = *ratio_of(x);
  const Rational content = ratio.denominator.common_term().coefficient(0);
  const Formula divisor = whole(ratio.ring, ratio.denominator) / content;
  for (const Term& term : terms(*ratio.ring, ratio.numerator)) {
    product *= exponential_of_term(term.coefficient / content, to_formula({1, term.powers}) / divisor);
  }
  return product;
}

Formula logarithm(const Formula& x) {
  if (x.sign() <= 0) throw ModelError("log needs a positive number");
  Formula sum;
  for (const auto& [atom, exponent] : positive_factors(x)) {
    sum += exponent * (atom->is(Function::Exp) ? atom->argument : call(Function::Log, power(atom)));
  }
  return sum;
}

}  // namespace formula

Formula pow(const Formula& base, const Formula& exponent) {
  const std::optional<Rational> rational = exponent.to_rational();
  if (rational && rational->is_integer()) return formula::whole_power(base, rational->numerator());
  const int sign = base.sign();
  if (sign < 0 && exponent.has_symbols()) throw CannotKeepSymbol{};
  if (sign < 0) throw ModelError("a negative number has no real power that is not whole");
  if (sign == 0) {
    if (exponent.sign() < 0) fail_division_by_zero();
    return {};
  }
  if (!rational) return formula::exponential(exponent * formula::logarithm(base));
  Formula product = 1;
  for (const auto& [atom, count] : formula::positive_factors(base)) product *= power(atom, count * *rational);
  return product;
}

}  // namespace surely
