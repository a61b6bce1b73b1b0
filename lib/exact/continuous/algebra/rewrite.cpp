#include "exact/continuous/algebra/rewrite.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "exact/continuous/algebra/functions.hpp"

namespace surely::exact::continuous {
namespace {

class Expander {
 public:
  Expander(const std::function<bool(const Atom&)>& wanted, std::size_t most_terms)
      : wanted_(wanted), most_terms_(most_terms) {}

  std::optional<Expression> operator()(const Expression& expression) {
    const auto has_work = [&](const Term& term) {
      return std::any_of(term.factors.begin(), term.factors.end(), [&](auto& one) { return opens(one); });
    };
    if (std::none_of(expression.terms().begin(), expression.terms().end(), has_work)) return expression;
    std::vector<Expression> parts;
    std::size_t size = 0;
    for (const Term& term : expression.terms()) {
      Term kept = term;
      std::erase_if(kept.factors, [&](const Factor& factor) { return opens(factor); });
      std::optional<Expression> part = kept;
      for (const Factor& factor : term.factors) {
        if (part && opens(factor)) part = times(*part, power_of(factor));
      }
      if (!part || (size += part->terms().size()) > 10 * most_terms_) return std::nullopt;
      parts.push_back(*part);
    }
    return sum_of(parts);
  }

 private:
  static constexpr std::int64_t highest_power = 400;

  bool opens(const Factor& factor) const {
    return factor.atom->kind == Atom::Kind::Group && factor.is_natural() && wanted_(*factor.atom);
  }

  std::optional<Expression> times(const Expression& a, const std::optional<Expression>& b) const {
    if (!b || a.terms().size() * b->terms().size() > 5 * most_terms_) return std::nullopt;
    Expression result = multiply_out(a, *b);
    if (result.terms().size() > most_terms_) return std::nullopt;
    return result;
  }

  std::optional<Expression> power_of(const Factor& factor) {
    if (factor.power > std::min<std::int64_t>(highest_power, most_terms_)) return std::nullopt;
    const auto exponent = static_cast<std::size_t>(*factor.power.numerator().to_int64());
    std::vector<Expression>& powers = powers_[factor.atom];
    while (powers.size() < exponent) {
      const auto next = powers.empty() ? (*this)(factor.atom->argument) : times(powers.back(), powers[0]);
      if (!next) return std::nullopt;
      powers.push_back(*next);
    }
    return powers[exponent - 1];
  }

  const std::function<bool(const Atom&)>& wanted_;
  std::size_t most_terms_;
  std::unordered_map<const Atom*, std::vector<Expression>> powers_;
};

Expression slope_of_call(const Atom& atom) {
  const Expression& x = atom.argument;

  switch (atom.function) {
    case Function::Log: return power(x, -1);
    case Function::Sin: return call(Function::Cos, x);
    case Function::Cos: return -call(Function::Sin, x);
    case Function::Asin: return power(1 - x * x, Rational(-1, 2));
    case Function::Acos: return -power(1 - x * x, Rational(-1, 2));
    case Function::Atan: return power(1 + x * x, -1);
    case Function::Erf: return call(Function::Exp, -x * x) * (2 / evaluate(Function::Sqrt, Formula::pi()));
    case Function::Phi: return call(Function::Exp, -x * x / 2) / root_two_pi();
    case Function::PhiInverse: return call(Function::Exp, power(atom.base(), 2) / 2) * root_two_pi();
    default: return atom.base();
  }
}

Expression slope_of_atom(const Atom& atom, std::size_t variable) {
  switch (atom.kind) {
    case Atom::Kind::Variable: return 1;
    case Atom::Kind::Group: return derivative(atom.argument, variable);
    case Atom::Kind::Call: return slope_of_call(atom) * derivative(atom.argument, variable);
    default: throw GaveUp{"a random shape is too hard to integrate here"};
  }
}

double count_terms(const Expression& expression, const std::function<bool(const Atom&)>& wanted,
                   std::unordered_map<const Atom*, double>& known) {
  Workspace::budget().spend(100 * expression.terms().size());
  double sum = 0;
  for (const Term& term : expression.terms()) {
    double product = 1;
    for (const auto& [atom, exponent] : term.factors) {
      if (atom->kind != Atom::Kind::Group || exponent.sign() < 0) continue;
      if (!known.contains(atom))
        known.emplace(atom, wanted(*atom) ? count_terms(atom->argument, wanted, known) : 1);
      const double times = std::ceil(exponent.to_double());
      for (int i = 1, terms = static_cast<int>(std::min(known[atom], 1e4)); i < terms && product < 1e9; ++i)
        product *= (times + i) / i;
    }
    sum += product;
  }
  return sum;
}

void visit_factors(const Expression& expression, const std::function<void(const Factor&)>& visit,
                   std::unordered_set<const Atom*>& seen) {
  for (const Term& term : expression.terms()) {
    Workspace::budget().spend(30 + 50 * term.factors.size());
    for (const Factor& factor : term.factors) {
      visit(factor);
      const Expression& inside = factor.atom->argument;
      if (!inside.is_zero() && seen.insert(factor.atom).second) visit_factors(inside, visit, seen);
    }
  }
}

}  // namespace

void Substitution::set(std::size_t variable, const Expression& image) {
  set(*Workspace::intern({.kind = Atom::Kind::Variable, .number = variable}), image);
}

void Substitution::set(const Atom& atom, const Expression& image) {
  replaced_ |= atom.variables;
  images_[&atom] = image;
}

const Expression& Substitution::image_of(const Atom& atom) {
  if (const auto known = images_.find(&atom); known != images_.end()) return known->second;
  Expression image = atom.kind == Atom::Kind::Variable ? atom.base() : (*this)(atom.argument);
  if (atom.kind == Atom::Kind::Call) image = call(atom.function, image);
  if (atom.kind == Atom::Kind::LogGamma) image = call(Function::Log, gamma_function(image));
  return images_[&atom] = image;
}

Expression Substitution::operator()(const Expression& expression) {
  if ((expression.variables() & replaced_).none()) return expression;
  const auto changes = [&](const Factor& factor) { return (factor.atom->variables & replaced_).any(); };
  std::vector<Expression> parts;
  for (const Term& term : expression.terms()) {
    Term kept = term;
    std::erase_if(kept.factors, changes);
    Expression part = std::move(kept);
    for (const Factor& factor : term.factors) {
      if (changes(factor)) part = part * power(image_of(*factor.atom), factor.power);
    }
    parts.push_back(part);
  }
  return sum_of(parts);
}

std::optional<Expression> expand(const Expression& expression, const std::function<bool(const Atom&)>& wanted,
                                 std::size_t most_terms) {
  return Expander(wanted, most_terms)(expression);
}

std::optional<Expression> expand(const Expression& expression, const Variables& variables,
                                 std::size_t most_terms) {
  return expand(
      expression, [&](const Atom& atom) { return (atom.variables & variables).any(); }, most_terms);
}

double count_expanded(const Expression& expression, const std::function<bool(const Atom&)>& wanted) {
  std::unordered_map<const Atom*, double> known;
  return count_terms(expression, wanted, known);
}

Expression expand_if_short(const Expression& expression) {
  return expand(expression, expression.variables(), 64).value_or(expression);
}

std::optional<Coefficients> coefficients(const Expression& expression, std::size_t variable) {
  if (!is_polynomial(expression, Variables().set(variable))) return std::nullopt;
  const auto expanded = expand(expression, Variables().set(variable));
  if (!expanded) return std::nullopt;
  std::map<std::int64_t, std::vector<Term>> by_power;
  for (Term term : expanded->terms()) {
    std::int64_t exponent = 0;
    for (const Factor& factor : term.factors) {
      if (!factor.atom->variables[variable]) continue;
      if (factor.power > 1'000'000) return std::nullopt;
      exponent = *factor.power.numerator().to_int64();
    }
    std::erase_if(term.factors, [&](const Factor& factor) { return factor.atom->variables[variable]; });
    by_power[exponent].push_back(std::move(term));
  }
  Coefficients result;
  for (auto& [exponent, terms] : by_power) result[exponent] = Expression(std::move(terms));
  return result;
}

std::optional<Line> as_line(const Expression& expression, std::size_t variable) {
  const auto is_curved = [&](const Factor& factor) {
    return factor.atom->variables[variable] && (factor.power != 1 || factor.atom->kind == Atom::Kind::Call);
  };
  if (!expression.is_affine() && any_factor(expression, is_curved)) return std::nullopt;
  auto found = coefficients(expression, variable);
  if (!found || found->empty() || found->rbegin()->first != 1) return std::nullopt;
  return Line{(*found)[1], (*found)[0]};
}

bool is_polynomial(const Expression& expression, const Variables& among) {
  return !any_factor(expression, [&](const Factor& factor) {
    return (factor.atom->variables & among).any() &&
           (!factor.is_natural() || factor.atom->kind > Atom::Kind::Group);
  });
}

std::pair<Term, Term> separate(const Term& term, const Variables& variables) {
  Term with;
  Term without{term.coefficient, {}};
  for (const Factor& factor : term.factors) {
    if ((factor.atom->variables & variables).none()) {
      without.factors.push_back(factor);
    } else if (!factor.atom->is(Function::Exp)) {
      with.factors.push_back(factor);
    } else {
      std::vector<Term> exponents[2];
      for (const Term& part : factor.atom->argument.terms()) {
        exponents[(part.variables() & variables).any()].push_back(part);
      }
      for (const bool has : {false, true}) {
        if (exponents[has].empty()) continue;
        const Atom atom{.kind = Atom::Kind::Call, .argument = Expression(exponents[has])};
        (has ? with : without).factors.push_back({Workspace::intern(atom)});
      }
    }
  }
  return {with, without};
}

Expression derivative(const Expression& expression, std::size_t variable) {
  std::vector<Expression> parts;
  for (const Term& term : expression.terms()) {
    for (const auto& [atom, exponent] : term.factors) {
      if (!atom->variables[variable]) continue;
      const Expression over = atom->is(Function::Exp) ? power(atom->base(), -1) : Term{1, {{atom, -1}}};
      parts.push_back(multiply_out(term, over) * slope_of_atom(*atom, variable) * Formula(exponent));
    }
  }
  return sum_of(parts);
}

void for_each_factor(const Expression& expression, const std::function<void(const Factor&)>& visit) {
  std::unordered_set<const Atom*> seen;
  visit_factors(expression, visit, seen);
}

bool any_factor(const Expression& expression, const std::function<bool(const Factor&)>& test) {
  bool found = false;
  for_each_factor(expression, [&](const Factor& factor) { found = found || test(factor); });
  return found;
}

bool has_symbols(const Expression& expression) {
  const auto on_top = [](const Expression& sum) {
    return std::any_of(sum.terms().begin(), sum.terms().end(),
                       [](const Term& term) { return term.coefficient.has_symbols(); });
  };
  return on_top(expression) ||
         any_factor(expression, [&](auto& factor) { return on_top(factor.atom->argument); });
}

}  // namespace surely::exact::continuous
