/// A term is written in powers of one line u = a*x + b, the pivot, and integrated as u^p log(u)^m or
/// u^p exp(r*u). A term that vanishes at both ends is Euler's beta integral, which needs no multiplying out.

#include "exact/continuous/integral/closed_form.hpp"

#include "exact/continuous/algebra/functions.hpp"

namespace surely::exact::continuous {
namespace {

constexpr std::size_t most_terms = 4000;
constexpr std::int64_t most_parts = 2000;

/// The slope of an expression that is a constant times the variable, plus what lacks it.
std::optional<Formula> plain_slope(const Expression& expression, std::size_t variable) {
  std::optional<Formula> slope;
  for (const Term& term : expression.terms()) {
    if (!term.variables().test(variable)) continue;
    const Factor& first = term.factors[0];
    if (term.factors.size() > 1 || first.atom->kind != Atom::Kind::Variable || first.power != 1) return {};
    slope = term.coefficient;
  }
  return slope;
}

bool is_wave(const Factor& factor) {
  return factor.atom->is(Function::Sin) || factor.atom->is(Function::Cos);
}

/// A polynomial times the sine or cosine of a line, by parts.
std::optional<Expression> integrate_wave(Term term, const Stretch& stretch) {
  const std::size_t x = stretch.variable;
  const auto place = std::find_if(term.factors.begin(), term.factors.end(), is_wave);
  const Factor factor = std::move(*place);
  term.factors.erase(place);
  const auto slope = plain_slope(factor.atom->argument, x);
  if (!slope || factor.power != 1 || !stretch.low || !stretch.high ||
      !is_polynomial(term, Variables().set(x))) {
    return std::nullopt;
  }
  if (std::any_of(term.factors.begin(), term.factors.end(), [](auto& one) { return one.power > 12; }))
    return std::nullopt;
  Expression primitive;
  Expression wave = factor.atom->base();
  for (Expression polynomial = term; !polynomial.is_zero(); polynomial = -derivative(polynomial, x)) {
    wave = derivative(wave, x) / (-*slope * *slope);
    primitive = primitive + multiply_out(polynomial, wave);
  }
  return Substitution(x, *stretch.high)(primitive) - Substitution(x, *stretch.low)(primitive);
}

/// u^exponent * log(u)^logs * exp(rate * u).
struct Monomial {
  Rational exponent;
  std::int64_t logs = 0;
  Expression rate;
};

/// The antiderivative that is zero at zero or at infinity, whichever it is finite at.
Expression primitive_of_power(const Monomial& monomial, const Expression& u) {
  const Rational next = monomial.exponent + 1;
  const auto log_power = [&](std::int64_t times) {
    return times == 0 ? 1 : power(call(Function::Log, u), times);
  };
  if (next.is_zero()) return log_power(monomial.logs + 1) / (monomial.logs + 1);
  std::vector<Expression> parts;
  Rational coefficient = 1 / next;
  for (std::int64_t logs = monomial.logs; logs >= 0; coefficient *= Rational(-logs--) / next) {
    parts.push_back(multiply_out(log_power(logs), power(u, next) * Formula(coefficient)));
  }
  return sum_of(parts);
}

Expression primitive_of_exponential(const Monomial& monomial, const Expression& u) {
  std::vector<Expression> parts;
  const Expression inverse = power(monomial.rate, -1);
  Expression coefficient = inverse * call(Function::Exp, expand_if_short(monomial.rate * u));
  for (Rational degree = monomial.exponent; degree.sign() >= 0; degree -= 1) {
    parts.push_back(coefficient * power(u, degree));
    coefficient = coefficient * inverse * Formula(-degree);
  }
  return sum_of(parts);
}

std::optional<Expression> integrate_power(const Monomial& monomial, const Stretch& stretch) {
  const int growth = (monomial.exponent + 1).sign();
  const auto at = [&](const std::optional<Expression>& end) -> std::optional<Expression> {
    if (end && !end->is_zero()) return primitive_of_power(monomial, *end);
    if (growth == (end ? 1 : -1)) return 0;
    return std::nullopt;
  };
  const auto high = at(stretch.high);
  const auto low = at(stretch.low);
  if (!high || !low) return std::nullopt;
  return *high - *low;
}

std::optional<Expression> integrate_exponential(const Monomial& monomial, const Stretch& stretch) {
  const auto& [variable, low, high, domain] = stretch;
  // A rate that varies may come near zero, where the difference of two finite ends cancels.
  if (monomial.logs > 0 || (low && high && monomial.rate.variables().any())) return std::nullopt;
  const auto sign = domain->sign_throughout(monomial.rate);
  if (!sign || (!high && *sign > 0) || (!low && *sign < 0)) return std::nullopt;
  const Rational shape = monomial.exponent + 1;
  if (shape.sign() <= 0) return std::nullopt;
  if (low && low->is_zero() && !high) return gamma_function(Formula(shape)) * power(-monomial.rate, -shape);
  if (!shape.is_integer() || shape > most_parts) return std::nullopt;
  const auto at = [&](const std::optional<Expression>& end) {
    return end ? primitive_of_exponential(monomial, *end) : 0;
  };
  return at(high) - at(low);
}

/// Integrates a product of factors that all have the variable.
class TermIntegral {
 public:
  TermIntegral(Term term, const Stretch& stretch)
      : term_(std::move(term)), stretch_(stretch), x_(stretch.variable) {}

  std::optional<Expression> run() {
    if (std::any_of(term_.factors.begin(), term_.factors.end(), is_wave))
      return integrate_wave(term_, stretch_);
    if (!term_.factors.empty() && term_.factors.back().atom->is(Function::Exp)) {
      auto exponent = coefficients(term_.factors.back().atom->argument, x_);
      if (!exponent || (!exponent->empty() && exponent->rbegin()->first > 2)) return std::nullopt;
      term_.factors.pop_back();
      if (exponent->contains(2)) return integrate_bell(term_, *exponent, stretch_);
      rate_ = (*exponent)[1];
      outside_ = call(Function::Exp, (*exponent)[0]);
    }
    for (const Factor& factor : term_.factors) {
      if (!plain_slope(line_of(factor), x_)) return std::nullopt;
    }
    auto result = as_beta();
    if (!result) result = by_pivot();
    if (result) result = multiply_out(*result, outside_);
    return result;
  }

 private:
  static bool is_log(const Factor& factor) { return factor.atom->is(Function::Log); }
  static Expression line_of(const Factor& factor) {
    return is_log(factor) ? factor.atom->argument : factor.atom->base();
  }

  /// The product with `origin + slope * x` for x, as a sum of powers of x.
  std::optional<Expression> shifted(const Term& product, const Expression& origin,
                                    const Formula& slope) const {
    Substitution shift(x_, origin + Expression::variable(x_) * slope);
    return expand(shift(product), Variables().set(x_), most_terms);
  }

  std::optional<Expression> as_beta() const {
    if (!rate_.is_zero() || !stretch_.low || !stretch_.high || term_.factors.size() < 2) return std::nullopt;
    const Expression ends[] = {*stretch_.low, *stretch_.high};
    Rational powers[2];
    Term others;
    Formula scale = 1;
    for (const Factor& factor : term_.factors) {
      if (is_log(factor)) return std::nullopt;
      const auto vanishes = [&](const Expression& end) {
        return Substitution(x_, end)(line_of(factor)).is_zero();
      };
      const auto end = std::find_if(ends, ends + 2, vanishes) - ends;
      if (end == 2 && !factor.is_natural()) return std::nullopt;
      if (end == 2) others.factors.push_back(factor);
      if (end == 2) continue;
      powers[end] += factor.power;
      scale *= pow(*plain_slope(line_of(factor), x_) * (end == 0 ? 1 : -1), factor.power);
    }
    if (powers[0] <= -1 || powers[1] <= -1 || powers[0].is_zero() || powers[1].is_zero()) return std::nullopt;
    const auto polynomial = shifted(others, ends[0], 1);
    if (!polynomial) return std::nullopt;
    std::vector<Expression> parts;
    const auto by_degree = coefficients(*polynomial, x_);
    for (const auto& [degree, coefficient] : *by_degree) {
      const Rational a = powers[0] + degree + 1;
      const Rational b = powers[1] + 1;
      parts.push_back(multiply_out(
          coefficient, beta_function(Formula(a), Formula(b)) * power(ends[1] - ends[0], a + b - 1) * scale));
    }
    return sum_of(parts);
  }

  /// The line that cannot be multiplied out, or else the one with the highest power. Positive if it must be.
  std::optional<Expression> choose_pivot() const {
    const auto need = [](const Factor& factor) {
      const int rigidity = is_log(factor) || !factor.power.is_integer() ? 2 : factor.power.sign() < 0 ? 1 : 0;
      return std::pair(rigidity, factor.power);
    };
    const auto best = std::max_element(term_.factors.begin(), term_.factors.end(),
                                       [&](auto& a, auto& b) { return need(a) < need(b); });
    if (best == term_.factors.end()) return Expression::variable(x_);
    if (need(*best).first != 1) return line_of(*best);
    const auto sign = stretch_.domain->sign_throughout(line_of(*best));
    if (!sign) return std::nullopt;
    return line_of(*best) * *sign;
  }

  std::optional<Expression> by_pivot() const {
    const auto pivot = choose_pivot();
    if (!pivot) return std::nullopt;
    const Formula slope = *plain_slope(*pivot, x_);
    const Expression origin = Expression::variable(x_) - *pivot / slope;
    const auto in_pivot = shifted(term_, origin, 1 / slope);
    if (!in_pivot) return std::nullopt;
    Stretch moved = stretch_;
    for (auto* end : {&moved.low, &moved.high}) {
      if (*end) *end = (**end - origin) * slope;
    }
    if (slope.sign() < 0) std::swap(moved.low, moved.high);
    std::vector<Expression> parts;
    for (const Term& term : in_pivot->terms()) {
      const auto [inside, outside] = separate(term, Variables().set(x_));
      const auto monomial = as_monomial(inside, rate_ / slope);
      if (!monomial) return std::nullopt;
      const auto part = (rate_.is_zero() ? integrate_power : integrate_exponential)(*monomial, moved);
      if (!part) return std::nullopt;
      parts.push_back(multiply_out(*part, outside));
    }
    const Expression scale = call(Function::Exp, expand_if_short(rate_ * origin)) / (slope * slope.sign());
    return multiply_out(sum_of(parts), scale);
  }

  std::optional<Monomial> as_monomial(const Term& product, const Expression& rate) const {
    Monomial monomial{.rate = rate};
    for (const Factor& factor : product.factors) {
      if (line_of(factor) != Expression::variable(x_)) return std::nullopt;
      if (!is_log(factor)) {
        monomial.exponent = factor.power;
      } else if (factor.is_natural() && factor.power < most_parts) {
        monomial.logs = *factor.power.numerator().to_int64();
      } else {
        return std::nullopt;
      }
    }
    return monomial;
  }

  Term term_;
  const Stretch& stretch_;
  std::size_t x_;
  Expression rate_;
  Expression outside_ = 1;
};

/// Whether it is plain, before anything is multiplied out, that no rule applies or that there are too many
/// terms.
bool is_hopeless(const Expression& integrand, std::size_t x) {
  const auto has_no_rule = [&](const Factor& factor) {
    const Atom& atom = *factor.atom;
    if (!atom.variables[x] || atom.kind == Atom::Kind::Variable) return false;
    if (atom.is(Function::Exp)) return !is_polynomial(atom.argument, Variables().set(x));
    if (atom.kind == Atom::Kind::Group) return !factor.is_natural() && !plain_slope(atom.argument, x);
    return !factor.is_natural() || !(atom.is(Function::Phi) || atom.is(Function::Log) || is_wave(factor));
  };
  const auto has_exponential = [&](const Atom& atom) {
    return atom.variables[x] &&
           any_factor(atom.argument, [](auto& one) { return one.atom->is(Function::Exp); });
  };
  return any_factor(integrand, has_no_rule) || count_expanded(integrand, has_exponential) > most_terms;
}

}  // namespace

std::optional<Expression> integrate_along(const Expression& integrand, const Stretch& stretch) {
  const std::size_t x = stretch.variable;
  if (is_hopeless(integrand, x)) return std::nullopt;
  const auto is_curved = [&](const Atom& atom) {
    return atom.variables[x] && !plain_slope(atom.argument, x);
  };
  const auto expanded = expand(integrand, is_curved, most_terms);
  if (!expanded) return std::nullopt;
  // A line is worth keeping whole, since its powers are short only as they stand.
  const bool is_line = plain_slope(*expanded, x).has_value();
  std::map<std::size_t, std::pair<Term, std::vector<Term>>> by_inside;
  for (const Term& term : is_line ? std::vector{factored(*expanded)} : expanded->terms()) {
    auto [inside, outside] = separate(term, Variables().set(x));
    auto& [own, scales] = by_inside[Workspace::number_of(inside)];
    own = std::move(inside);
    scales.push_back(std::move(outside));
  }
  std::vector<Expression> parts;
  for (auto& [number, like_terms] : by_inside) {
    const auto part = TermIntegral(std::move(like_terms.first), stretch).run();
    if (!part) return std::nullopt;
    const Expression scale(std::move(like_terms.second));
    parts.push_back(part->is_affine() && (scale.terms().size() == 1 || scale.is_affine())
                        ? *part * scale
                        : multiply_out(*part, scale));
  }
  return sum_of(parts);
}

}  // namespace surely::exact::continuous
