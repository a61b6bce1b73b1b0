/// The numerical value and the sign of a formula, by ball arithmetic at rising precision.
///
/// No precision shows that a value is zero. It is taken for zero if it still cannot be told from zero at a
/// precision far beyond the sizes of all its parts. If that would take too long, its value is not known.

#include <algorithm>
#include <cmath>

#include "diagnostic/error.hpp"
#include "number/formula/quotient.hpp"
#include "number/work.hpp"

namespace surely {
namespace formula {
namespace {

thread_local Region* innermost_region = nullptr;

/// Past this many bits, an exponent goes through a logarithm, and not through squaring.
constexpr std::size_t longest_squared_exponent = 256;

/// About how many products of this precision it takes to evaluate the formula.
double count_products(const Formula& formula, long precision) {
  const Ratio* ratio = ratio_of(formula);
  if (ratio == nullptr) return 2;
  const double elementary = 10 + std::sqrt(static_cast<double>(precision)) / 4;
  double products = 0, for_each_term = 1;
  for (std::size_t i = 0; i < ratio->ring->variables().size(); ++i) {
    const auto& [atom, root] = ratio->ring->variables()[i];
    const bool is_special = atom->is(Function::Phi) || atom->is(Function::PhiInverse);
    products += count_products(atom->argument, precision) + (is_special ? 40 : 1) * elementary;
    const std::size_t bits = std::max(ratio->numerator.degree(i), ratio->denominator.degree(i)).bits();
    for_each_term += bits > longest_squared_exponent ? 2 * elementary : static_cast<double>(bits);
  }
  return products +
         for_each_term * static_cast<double>(ratio->numerator.length() + ratio->denominator.length());
}

double evaluation_work(const Formula& formula, long precision) {
  const double words = static_cast<double>(precision) / 64;
  return count_products(formula, precision) * (20 + product_work(words, words) / 2);
}

bool is_affordable(const Formula& formula, long precision) {
  return precision <= 5000 || evaluation_work(formula, precision) <= 1e9;
}

Ball raised(const Ball& base, const Integer& exponent) {
  Ball result(0, base.precision());
  if (exponent.bits() <= longest_squared_exponent) {
    arb_pow_fmpz(raw(result), raw(base), exponent.raw(), base.precision());
    return result;
  }
  const bool is_negative = base.sign() == -1;
  result = evaluate(Function::Exp,
                    evaluate(Function::Log, is_negative ? -base : base) * Ball(exponent, base.precision()));
  return is_negative && fmpz_is_odd(exponent.raw()) != 0 ? -result : result;
}

/// A formula at one precision.
class Evaluation {
 public:
  Evaluation(const Formula& formula, long precision) : precision_(precision) {
    Operation::count(evaluation_work(formula, precision));
    ball_ = value_of(formula);
  }

  const Ball& ball() const { return ball_; }
  bool has_right_bits(long bits) const {
    return ball_.is_finite() && arb_rel_accuracy_bits(raw(ball_)) >= bits;
  }
  /// Whether all of the ball is nearer to zero than any double.
  bool is_tiny() const {
    return ball_.is_finite() && arf_cmpabs_2exp_si(arb_midref(raw(ball_)), -1100) < 0 &&
           mag_cmp_2exp_si(arb_radref(raw(ball_)), -1100) < 0;
  }
  /// The precision at which what cannot be told from zero is taken for zero.
  double decisive_precision() const { return 4096 + 8 * scale_; }
  bool is_taken_for_zero() const {
    return ball_.is_zero() ||
           (!ball_.sign() && is_tiny() && static_cast<double>(precision_) >= decisive_precision());
  }

 private:
  Ball number(const Rational& value) {
    scale_ = std::max<double>({scale_, static_cast<double>(value.numerator().bits()),
                               static_cast<double>(value.denominator().bits())});
    return Ball(value, precision_);
  }

  /// Takes in the size of a part. One that cannot be told from zero may be zero, and so has no size.
  Ball measured(Ball part) {
    if (!part.sign()) return part;
    Integer exponent;
    fmpz_abs(exponent.raw(), ARF_EXPREF(arb_midref(raw(part))));
    scale_ = std::max(scale_, exponent.to_double());
    return part;
  }

  Ball value_of(const Variable& variable) {
    const Atom& atom = *variable.atom;
    const Ball argument = atom.kind == Atom::Kind::Pi ? Ball::pi(precision_) : value_of(atom.argument);
    const Ball exponent = number(Rational(1, variable.root));
    Ball value = atom.is(Function::Exp)          ? evaluate(Function::Exp, argument * exponent)
                 : atom.kind == Atom::Kind::Call ? evaluate(atom.function, argument)
                                                 : argument;
    // These are never zero, so one that seems so is too small to measure.
    if ((atom.is(Function::Exp) || atom.is(Function::Phi)) && !value.sign()) scale_ = HUGE_VAL;
    return measured(variable.root == 1 || atom.is(Function::Exp) ? value : pow(value, exponent));
  }

  Ball value_of(const Polynomial& polynomial, const std::vector<Ball>& values) {
    Ball sum(0, precision_);
    for (std::size_t term = 0; term < polynomial.length(); ++term) {
      Ball product = number(polynomial.coefficient(term));
      const std::vector<Integer> exponents = polynomial.exponents(term);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (exponents[i].is_zero()) continue;
        const Ball factor = raised(values[i], exponents[i]);
        if (values[i].sign() && !factor.sign()) scale_ = HUGE_VAL;
        product *= factor;
      }
      sum += measured(std::move(product));
    }
    return sum;
  }

  Ball value_of(const Formula& formula) {
    const auto& [constant, ratio] = Formula::Quotient::of(formula);
    if (!ratio) return number(constant);
    std::vector<Ball> values;
    for (const Variable& variable : ratio->ring->variables()) values.push_back(value_of(variable));
    return measured(value_of(ratio->numerator, values) / value_of(ratio->denominator, values));
  }

  long precision_;
  /// In bits: the longest number in the formula, or how far from 1 any part of it is.
  double scale_ = 0;
  Ball ball_;
};

/// Raises the precision until the ball has so many right bits, is taken for zero, or would take too long.
Evaluation refine(const Formula& formula, long bits, bool is_tiny_enough = false) {
  long precision = bits + 60;
  while (!is_affordable(formula, precision)) precision /= 2;
  Evaluation evaluation(formula, precision);
  if (!evaluation.has_right_bits(bits) && formula.has_symbols())
    return refine(formula.at_check_values(), bits, is_tiny_enough);
  while (!evaluation.has_right_bits(bits) && !evaluation.is_taken_for_zero() &&
         !(is_tiny_enough && evaluation.is_tiny())) {
    const double decisive = evaluation.decisive_precision();
    precision = precision < decisive && decisive < 3.0 * precision ? std::lround(decisive) : 3 * precision;
    if (!is_affordable(formula, precision)) break;
    evaluation = Evaluation(formula, precision);
  }
  return evaluation;
}

[[noreturn]] void refuse_to_compute() {
  throw LimitError("this number is too large or too small to compute");
}

}  // namespace
}  // namespace formula

Ball Formula::to_ball(long precision) const {
  if (formula::ratio_of(*this) == nullptr) return Ball(Quotient::of(*this).constant, precision);
  Ball result(0, precision);
  arb_set_round(raw(result), raw(formula::refine(*this, precision).ball()), precision);
  return result;
}

double Formula::to_double() const {
  if (formula::ratio_of(*this) == nullptr) return Quotient::of(*this).constant.to_double();
  const formula::Evaluation evaluation = formula::refine(*this, 64, true);
  if (evaluation.has_right_bits(53)) return evaluation.ball().to_double();
  if (!evaluation.is_tiny()) formula::refuse_to_compute();
  return 0;
}

int Formula::sign() const {
  if (formula::ratio_of(*this) == nullptr) return Quotient::of(*this).constant.sign();
  const formula::Evaluation evaluation = formula::refine(*this, 4);
  const int sign = evaluation.ball().sign().value_or(0);
  if (sign == 0 && !evaluation.is_taken_for_zero()) formula::refuse_to_compute();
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
