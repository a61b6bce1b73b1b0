/// A sign is broken down before it becomes a constraint, so that as many constraints as can be are affine:
/// `x / y - 2` asks for the signs of `y` and of `x - 2*y`, and `log(x) - 1` for that of `x - e`.

#include "exact/continuous/integral/signs.hpp"

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/algebra/functions.hpp"

namespace surely::exact::continuous {
namespace {

class SignDecider {
 public:
  SignDecider(Domain& domain, std::vector<Domain>& others) : domain_(domain), others_(others) {}

  int of(const Expression& expression) {
    if (expression.variables().none()) return sign_of_constant(expression);
    if (expression.is_affine()) return fork(expression);
    const Term term = factored(expression, true);
    int sign = term.coefficient.sign();
    if (term.factors.size() == 1 && term.factors[0].power == 1 &&
        term.factors[0].atom->kind == Atom::Kind::Group) {
      return sign * of_sum(term.factors[0].atom->argument);
    }
    for (const auto& [atom, exponent] : term.factors) {
      if (atom->is_positive() || !exponent.is_integer() || (exponent / 2).is_integer()) continue;
      sign *= of_atom(*atom);
    }
    return sign;
  }

  bool is_empty = false;

 private:
  int of_atom(const Atom& atom) {
    if (atom.kind == Atom::Kind::Group) return of(atom.argument);
    if (const auto sign = against({&atom}, 0)) return *sign;
    return fork(atom.base());
  }

  int of_sum(const Expression& sum) {
    const Expression expanded = expand_if_short(sum);
    if (expanded.is_affine() || expanded.variables().none()) return of(expanded);
    const std::vector<Term>& terms = sum.terms();
    if (terms.size() == 2 && terms[1].factors.size() == 1) {
      const Formula level = -terms[0].coefficient / terms[1].coefficient;
      std::optional<int> sign;
      if (terms[0].factors.empty()) sign = against(terms[1].factors[0], level);
      if (terms[0].factors.size() == 1) sign = against_alike(terms[1].factors[0], terms[0].factors[0], level);
      if (sign) return *sign * terms[1].coefficient.sign();
    }
    const auto first = domain_.sign_throughout(terms[0]);
    const auto agrees = [&](const Term& term) { return domain_.sign_throughout(term) == first; };
    return first && std::all_of(terms.begin() + 1, terms.end(), agrees) ? *first : fork(sum);
  }

  /// The sign of factor - level, if the factor can be inverted.
  std::optional<int> against(const Factor& factor, const Formula& level) {
    if (factor.power.sign() < 0) return std::nullopt;
    if (factor.power == 1) {
      return factor.atom->kind == Atom::Kind::Call ? call_against(*factor.atom, level) : std::nullopt;
    }
    const Expression base = factor.atom->base();
    const bool is_even = (factor.power / 2).is_integer();
    const int side = level.sign();
    if (side <= 0 && (is_even || !factor.power.is_integer())) return 1;
    const Formula root = side * pow(side * level, 1 / factor.power);
    const int above = of(base - root);
    return is_even && above < 0 ? -of(base + root) : above;
  }

  /// The sign of a - times * b, if they are the same function of different arguments.
  std::optional<int> against_alike(const Factor& a, const Factor& b, const Formula& times) {
    if (a.power != b.power || a.power.sign() < 0 || times.sign() < 0) return std::nullopt;
    if (a.power != 1) {
      const Expression other = b.atom->base() * pow(times, 1 / a.power);
      const int sign = of(a.atom->base() - other);
      return (a.power / 2).is_integer() ? sign * of(a.atom->base() + other) : sign;
    }
    const Function function = a.atom->function;
    if (!a.atom->is(function) || !b.atom->is(function)) return std::nullopt;
    const Expression difference = a.atom->argument - b.atom->argument;
    if (function == Function::Exp) return of(difference - evaluate(Function::Log, times));
    const bool rises = function != Function::Sin && function != Function::Cos && function != Function::Acos;
    return rises && times == 1 ? std::optional(of(difference)) : std::nullopt;
  }

  /// The sign of sin(angle) - level, by finding the crossings that the angle lies between.
  std::optional<int> sine_against(const Expression& angle, const Formula& level) {
    if ((1 - level * level).sign() <= 0) return -level.sign();
    const Interval range = domain_.range(angle);
    if (!angle.is_affine() || !(range.low > -50 && range.high < 50)) return std::nullopt;
    const Formula half_turn = Formula::pi();
    const Formula first = evaluate(Function::Asin, level);
    const auto crossing = [&](std::int64_t k) { return k * half_turn + (k % 2 == 0 ? first : -first); };
    auto k = static_cast<std::int64_t>(std::floor(range.low / 3.14)) - 2;
    if (of(angle - crossing(k)) < 0) return std::nullopt;
    while (of(angle - crossing(k + 1)) > 0) ++k;
    return k % 2 == 0 ? 1 : -1;
  }

  std::optional<int> call_against(const Atom& atom, const Formula& level) {
    const auto rising = [&](Function inverse, const std::optional<Formula>& least,
                            const std::optional<Formula>& most) {
      if (least && (level - *least).sign() <= 0) return 1;
      if (most && (level - *most).sign() >= 0) return -1;
      return of(atom.argument - evaluate(inverse, level));
    };
    const Formula right_angle = Formula::pi() / 2;
    switch (atom.function) {
      case Function::Exp: return rising(Function::Log, Formula(0), {});
      case Function::Log: return rising(Function::Exp, {}, {});
      case Function::Phi: return rising(Function::PhiInverse, Formula(0), Formula(1));
      case Function::PhiInverse: return rising(Function::Phi, {}, {});
      case Function::Atan: return rising(Function::Tan, -right_angle, right_angle);
      case Function::Sin: return sine_against(atom.argument, level);
      case Function::Cos: return sine_against(atom.argument + right_angle, level);
      case Function::Asin: return rising(Function::Sin, -right_angle, right_angle);
      default: return std::nullopt;
    }
  }

  int fork(const Expression& expression) {
    const Expression opposite = -expression;
    if (!domain_.may_be_positive(opposite)) {
      is_empty = is_empty || (!expression.is_affine() && !domain_.may_be_positive(expression));
      return 1;
    }
    if (!domain_.may_be_positive(expression)) return -1;
    others_.emplace_back(domain_).require_positive(opposite);
    domain_.require_positive(expression);
    return 1;
  }

  Domain& domain_;
  std::vector<Domain>& others_;
};

}  // namespace

std::optional<int> decide_sign(const Expression& expression, Domain& domain, std::vector<Domain>& others) {
  SignDecider decider(domain, others);
  const int sign = decider.of(expression);
  if (decider.is_empty) return std::nullopt;
  return sign;
}

std::vector<Domain> where_positive(const Expression& expression, std::vector<Domain> domains, bool or_zero) {
  std::vector<Domain> found;
  while (!domains.empty()) {
    Domain part = std::move(domains.back());
    domains.pop_back();
    if (decide_sign(expression, part, domains) >= (or_zero ? 0 : 1)) found.push_back(std::move(part));
  }
  return found;
}

}  // namespace surely::exact::continuous
