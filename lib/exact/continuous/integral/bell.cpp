/// Integrals against a normal density. The square is completed, which leaves u^k exp(-a*u^2) times powers of
/// Phi. Two kinds of those have closed forms: powers of the density's own Phi, which order statistics bring,
/// and one Phi of any line over the whole axis, by Stein's identity.

#include "exact/continuous/algebra/functions.hpp"
#include "exact/continuous/integral/closed_form.hpp"

namespace surely::exact::continuous {
namespace {

constexpr std::int64_t highest_degree = 200;

/// Against exp(-steepness * u^2).
class Bell {
 public:
  Bell(const Expression& steepness, Stretch stretch)
      : stretch_(std::move(stretch)),
        u_(Expression::variable(stretch_.variable)),
        steepness_(steepness),
        variance_(power(2 * steepness, -1)),
        per_deviation_(power(2 * steepness, Rational(1, 2))),
        area_(root_two_pi() / per_deviation_) {}

  std::optional<Expression> integrate(const Term& product) const {
    std::int64_t degree = 0;
    std::vector<Factor> steps;
    for (const Factor& factor : product.factors) {
      if (!factor.is_natural() || factor.power > highest_degree) return std::nullopt;
      if (factor.atom->kind == Atom::Kind::Variable) {
        degree = *factor.power.numerator().to_int64();
      } else if (factor.atom->is(Function::Phi)) {
        steps.push_back(factor);
      } else {
        return std::nullopt;
      }
    }
    if (steps.empty()) return moment(degree);
    if (auto own = degree == 0 ? of_own_steps(steps) : std::nullopt) return own;
    if (stretch_.low || stretch_.high || steps.size() > 1 || steps[0].power != 1) return std::nullopt;
    return moment_with_step(degree, steps[0].atom->argument);
  }

 private:
  Expression height(const Expression& u) const {
    return call(Function::Exp, expand_if_short(-steepness_ * u * u));
  }

  /// The share of the area below an end, or with `side` -1, above it.
  Expression share(bool at_high, int side) const {
    const std::optional<Expression>& end = at_high ? stretch_.high : stretch_.low;
    if (!end) return at_high == (side > 0) ? 1 : 0;
    return call(Function::Phi, *end * per_deviation_ * side);
  }

  /// The side from which shares are small, so that their difference keeps its digits.
  int safer_side() const {
    if (!stretch_.low || !stretch_.high) return stretch_.low ? -1 : 1;
    return stretch_.domain->range(*stretch_.low).low >= 0 ? -1 : 1;
  }

  Expression moment(std::int64_t degree) const {
    if (degree < 0) return 0;
    if (degree == 0) {
      const int side = safer_side();
      return multiply_out(share(true, side) - share(false, side), area_ * side);
    }
    const auto at = [&](const std::optional<Expression>& end) {
      return end ? power(*end, degree - 1) * height(*end) : 0;
    };
    return multiply_out(at(stretch_.low) - at(stretch_.high) + moment(degree - 2) * (degree - 1), variance_);
  }

  /// With t = Phi(u / deviation), a polynomial in t and 1 - t.
  std::optional<Expression> of_own_steps(const std::vector<Factor>& steps) const {
    Rational rising, falling;
    for (const Factor& step : steps) {
      const Expression ratio = step.atom->argument / (u_ * per_deviation_);
      if (ratio != 1 && ratio != -1) return std::nullopt;
      (ratio == 1 ? rising : falling) += step.power;
    }
    const int side = rising >= falling ? 1 : -1;
    const Expression integrand =
        power(u_, std::max(rising, falling)) * power(1 - u_, std::min(rising, falling));
    const auto result = integrate_along(
        integrand, {stretch_.variable, share(side < 0, side), share(side > 0, side), stretch_.domain});
    if (!result) return std::nullopt;
    return multiply_out(*result, area_);
  }

  std::optional<Expression> moment_with_step(std::int64_t degree, const Expression& step) const {
    const auto line = as_line(step, stretch_.variable);
    if (!line) return std::nullopt;
    if (degree < 0) return 0;
    if (degree == 0) {
      const Expression spread = 1 + line->slope * line->slope * variance_;
      return area_ * call(Function::Phi, line->rest * power(spread, Rational(-1, 2)));
    }
    const Expression slope = derivative(call(Function::Phi, step), stretch_.variable);
    const auto turned = integrate_along(power(u_, degree - 1) * height(u_) * slope, stretch_);
    if (!turned) return std::nullopt;
    const auto lower = moment_with_step(degree - 2, step);
    if (!lower) return std::nullopt;
    return multiply_out(*turned + *lower * (degree - 1), variance_);
  }

  Stretch stretch_;
  Expression u_, steepness_, variance_, per_deviation_, area_;
};

}  // namespace

std::optional<Expression> integrate_bell(const Expression& rest, const Coefficients& exponent,
                                         const Stretch& stretch) {
  const auto coefficient = [&](int degree) { return exponent.contains(degree) ? exponent.at(degree) : 0; };
  const Expression steepness = -coefficient(2);
  if (stretch.low && stretch.high && steepness.variables().any()) return std::nullopt;
  if (stretch.domain->sign_throughout(steepness) != 1) return std::nullopt;
  const std::size_t x = stretch.variable;
  const Expression centre = coefficient(1) / (2 * steepness);
  const auto centred =
      expand(Substitution(x, Expression::variable(x) + centre)(rest), Variables().set(x), 4000);
  if (!centred) return std::nullopt;
  Stretch moved = stretch;
  for (auto* end : {&moved.low, &moved.high}) {
    if (*end) *end = **end - centre;
  }
  const Bell bell(steepness, moved);
  std::vector<Expression> parts;
  for (const Term& term : centred->terms()) {
    const auto [inside, outside] = separate(term, Variables().set(x));
    const auto part = bell.integrate(inside);
    if (!part) return std::nullopt;
    parts.push_back(multiply_out(*part, outside));
  }
  const Expression peak = coefficient(0) + multiply_out(centre / 2, coefficient(1));
  return multiply_out(sum_of(parts), call(Function::Exp, expand_if_short(peak)));
}

}  // namespace surely::exact::continuous
