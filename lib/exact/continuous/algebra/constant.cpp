#include "exact/continuous/algebra/constant.hpp"

#include <cmath>

#include "exact/continuous/algebra/rewrite.hpp"
#include "exact/continuous/numeric/estimate.hpp"

namespace surely::exact::continuous {
namespace {

bool is_inexact(const Factor& factor) { return factor.atom->kind >= Atom::Kind::LogGamma; }

constexpr double most_formula_terms = 300;

struct TooLong {};

/// Formulas, as long as they stay short.
struct Exactly {
  using Number = Formula;

  static Formula leaf(const Formula& value) { return value; }
  static Formula roughly(const Atom&, const Formula&) { throw TooLong{}; }
  static void check(const Formula& value, const Rational& exponent = 1) {
    Workspace::budget().spend(1000 + 200 * value.size());
    if (value.to_rational()) return;
    if (value.size() > 60'000 || abs(exponent) > 200) throw TooLong{};
  }
};

struct InBalls {
  using Number = Ball;
  long precision;

  Ball leaf(const Formula& value) const { return value.to_ball(precision); }
  static Ball roughly(const Atom& atom, const Ball& argument) {
    if (atom.kind == Atom::Kind::Inexact) return Estimate{atom.value, atom.error}.to_ball();
    const double near = argument.to_double();
    return log_gamma(Estimate{near, near * rounding}).to_ball();
  }
  void check(const Ball&, const Rational& = 1) const { Workspace::budget().spend(2 * precision); }
};

template <class Arithmetic>
class ConstantEvaluator {
 public:
  using Number = typename Arithmetic::Number;

  explicit ConstantEvaluator(Arithmetic arithmetic) : arithmetic_(arithmetic) {}

  Number operator()(const Expression& expression) {
    Number sum = 0;
    for (const Term& term : expression.terms()) {
      Number product = arithmetic_.leaf(term.coefficient);
      for (const auto& [atom, exponent] : term.factors) {
        const Number& base = value_of(*atom);
        arithmetic_.check(base, exponent);
        product *= exponent == 1 ? base : exponent == 2 ? base * base : pow(base, arithmetic_.leaf(exponent));
        arithmetic_.check(product);
      }
      arithmetic_.check(sum += product);
    }
    return sum;
  }

 private:
  const Number& value_of(const Atom& atom) {
    if (const auto known = values_.find(&atom); known != values_.end()) return known->second;
    Number value = (*this)(atom.argument);
    if (atom.kind == Atom::Kind::Call) value = evaluate(atom.function, value);
    if (atom.kind >= Atom::Kind::LogGamma) value = arithmetic_.roughly(atom, value);
    return values_[&atom] = value;
  }

  Arithmetic arithmetic_;
  std::unordered_map<const Atom*, Number> values_;
};

}  // namespace

std::optional<Formula> to_formula(const Expression& constant) {
  if (auto value = constant.plain()) return value;
  const auto any_group = [](const Atom&) { return true; };
  if (!is_proven(constant) || count_expanded(constant, any_group) > most_formula_terms) return std::nullopt;
  try {
    return ConstantEvaluator(Exactly{})(constant);
  } catch (const TooLong&) {
    return std::nullopt;
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

Ball to_ball(const Expression& constant) {
  const long most_bits = is_proven(constant) ? 8192 : 512;
  for (long precision = Ball::default_precision;; precision *= 4) {
    Ball ball = ConstantEvaluator(InBalls{precision})(constant);
    const Ball twin = ball;
    const Ball spread = (ball / twin - 1) * (std::int64_t{1} << 62);
    if (precision >= most_bits || ball.is_zero() || (spread.is_finite() && spread.high() < 1)) return ball;
  }
}

bool is_proven(const Expression& constant) { return !any_factor(constant, is_inexact); }

double relative_error(const Expression& constant) {
  if (is_proven(constant)) return 0;
  const Estimate estimate = Estimate::of(to_ball(constant));
  const bool is_about_zero = std::abs(estimate.value) <= estimate.error && estimate.at_scale(0).error < 1e-12;
  return is_about_zero ? 0 : estimate.error / std::abs(estimate.value);
}

int sign_of_constant(const Expression& constant) {
  if (const auto formula = to_formula(constant)) return formula->sign();
  if (has_symbols(constant)) throw CannotKeepSymbol{};
  if (const auto sign = to_ball(constant).sign()) return *sign;
  throw GaveUp{"a number is too close to zero to tell its sign"};
}

}  // namespace surely::exact::continuous
