/// The numerical value and the sign of a formula, by ball arithmetic at rising precision.

#include <algorithm>

#include "diagnostic/error.hpp"
#include "number/formula/quotient.hpp"

namespace surely {
namespace formula {
namespace {

thread_local Region* innermost_region = nullptr;

Ball ball_of(const Formula& formula, long precision);

Ball ball_of(const Variable& variable, long precision) {
  const Atom& atom = *variable.atom;
  Ball value = atom.kind == Atom::Kind::Pi ? Ball::pi(precision) : ball_of(atom.argument, precision);
  if (variable.root == 1) return atom.kind == Atom::Kind::Call ? evaluate(atom.function, value) : value;
  const Ball exponent(Rational(1, variable.root), precision);
  if (atom.is(Function::Exp)) return evaluate(Function::Exp, value * exponent);
  return pow(atom.kind == Atom::Kind::Call ? evaluate(atom.function, value) : value, exponent);
}

Ball ball_of(const Polynomial& polynomial, const std::vector<Ball>& values, long precision) {
  Ball sum(0, precision);
  Ball factor;
  for (std::size_t term = 0; term < polynomial.length(); ++term) {
    Ball product(polynomial.coefficient(term), precision);
    const std::vector<Integer> exponents = polynomial.exponents(term);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (exponents[i].is_zero()) continue;
      arb_pow_fmpz(raw(factor), raw(values[i]), exponents[i].raw(), precision);
      product *= factor;
    }
    sum += product;
  }
  return sum;
}

Ball ball_of(const Formula& formula, long precision) {
  const auto& [constant, ratio] = Formula::Quotient::of(formula);
  if (!ratio) return Ball(constant, precision);
  std::vector<Ball> values;
  for (const Variable& variable : ratio->ring->variables()) values.push_back(ball_of(variable, precision));
  return ball_of(ratio->numerator, values, precision) / ball_of(ratio->denominator, values, precision);
}

/// The bits of the longest number in the formula, which bound how much of it can plausibly cancel.
std::size_t longest_number(const Formula& formula) {
  const auto& [constant, ratio] = Formula::Quotient::of(formula);
  if (!ratio) return std::max(constant.numerator().bits(), constant.denominator().bits());
  std::size_t bits = std::max(ratio->numerator.coefficient_bits(), ratio->denominator.coefficient_bits());
  for (const auto& [atom, root] : ratio->ring->variables()) {
    bits = std::max({bits, root.bits(), longest_number(atom->argument)});
  }
  return bits;
}

/// A ball with this many right bits, or else the best at a precision past which the formula is taken for
/// zero.
Ball refine(const Formula& formula, long accuracy) {
  long precision = accuracy + 60;
  Ball ball = ball_of(formula, precision);
  const auto is_accurate = [&] { return ball.is_finite() && arb_rel_accuracy_bits(raw(ball)) >= accuracy; };
  if (is_accurate()) return ball;
  if (formula.has_symbols()) return refine(formula.at_check_values(), accuracy);
  const long ceiling = accuracy + std::min<long>(4096 + 8 * longest_number(formula), 1 << 20);
  while (!is_accurate() && precision < ceiling) {
    precision *= 3;
    ball = ball_of(formula, precision);
  }
  return ball;
}

}  // namespace
}  // namespace formula

Ball Formula::to_ball(long precision) const {
  if (formula::ratio_of(*this) == nullptr) return Ball(Quotient::of(*this).constant, precision);
  Ball result(0, precision);
  arb_set_round(raw(result), raw(formula::refine(*this, precision)), precision);
  return result;
}

double Formula::to_double() const {
  if (formula::ratio_of(*this) == nullptr) return Quotient::of(*this).constant.to_double();
  const Ball ball = formula::refine(*this, 64);
  return ball.is_finite() && !ball.sign() ? 0 : ball.to_double();
}

int Formula::sign() const {
  if (formula::ratio_of(*this) == nullptr) return Quotient::of(*this).constant.sign();
  const Ball ball = formula::refine(*this, 4);
  if (!ball.is_finite()) throw LimitError("this number is too large to compute");
  const int sign = ball.sign().value_or(0);
  if (!has_symbols()) return sign;
  if (sign == 0) throw CannotKeepSymbol{};
  const Formula positive = sign > 0 ? *this : -*this;
  for (Region* region = formula::innermost_region; region != nullptr; region = region->outer_) {
    std::vector<Formula>& known = region->positive_;
    if (std::find(known.begin(), known.end(), positive) == known.end()) known.push_back(positive);
  }
  return sign;
}

Region::Region() : outer_(std::exchange(formula::innermost_region, this)) {}
Region::~Region() { formula::innermost_region = outer_; }

}  // namespace surely
