/// Taking a formula apart into terms, and putting it together again with other values for its symbols.

#include <set>

#include "number/symbols.hpp"

// Last, since it brings in FLINT.
#include "number/formula/quotient.hpp"

namespace surely {
namespace formula {
namespace {

Term term_of(const Ring& ring, Rational coefficient, const std::vector<Integer>& exponents) {
  Term term{std::move(coefficient), {}};
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    const Variable& variable = ring.variables()[i];
    if (!exponents[i].is_zero())
      term.powers.push_back({variable.atom, Rational(exponents[i], variable.root)});
  }
  return term;
}

/// The polynomial's value, given the value of each variable.
Formula value_at(const Polynomial& polynomial, const std::vector<Formula>& values) {
  Formula sum;
  for (std::size_t term = 0; term < polynomial.length(); ++term) {
    Formula product = Rational(polynomial.coefficient(term));
    const std::vector<Integer> exponents = polynomial.exponents(term);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!exponents[i].is_zero()) product *= pow(values[i], Rational(exponents[i]));
    }
    sum += product;
  }
  return sum;
}

void collect_symbols(const Formula& formula, std::set<std::string>& names) {
  if (!formula.has_symbols()) return;
  for (const auto& [atom, root] : ratio_of(formula)->ring->variables()) {
    if (atom->kind == Atom::Kind::Symbol) names.insert(atom->name);
    collect_symbols(atom->argument, names);
  }
}

}  // namespace

std::vector<Term> terms(const Ring& ring, const Polynomial& polynomial) {
  std::vector<Term> result;
  for (std::size_t term = 0; term < polynomial.length(); ++term) {
    result.push_back(term_of(ring, polynomial.coefficient(term), polynomial.exponents(term)));
  }
  return result;
}

std::optional<std::vector<Term>> expand(const Formula& formula) {
  std::vector<Term> result;
  const Ratio* ratio = ratio_of(formula);
  if (ratio == nullptr) {
    if (!formula.is_zero()) result.push_back({*formula.to_rational(), {}});
    return result;
  }
  if (ratio->denominator.length() != 1) return std::nullopt;
  const std::vector<Integer> below = ratio->denominator.exponents(0);
  for (std::size_t term = 0; term < ratio->numerator.length(); ++term) {
    std::vector<Integer> exponents = ratio->numerator.exponents(term);
    for (std::size_t i = 0; i < below.size(); ++i) exponents[i] -= below[i];
    const Rational coefficient(ratio->numerator.coefficient(term), ratio->denominator.coefficient(0));
    result.push_back(term_of(*ratio->ring, coefficient, exponents));
  }
  return result;
}

Formula to_formula(const Term& term) {
  Formula product = term.coefficient;
  for (const auto& [atom, exponent] : term.powers) product *= power(atom, exponent);
  return product;
}

const Atom* as_atom(const Formula& formula) {
  const Ratio* ratio = ratio_of(formula);
  if (ratio == nullptr || ratio->ring->variables().size() != 1 || !ratio->denominator.is_one())
    return nullptr;
  const auto& [atom, root] = ratio->ring->variables().front();
  return ratio->numerator == Polynomial::power(ratio->ring->context(), 0, root) ? atom.get() : nullptr;
}

Formula replace_symbols(const Formula& formula, const std::function<Formula(const SharedAtom&)>& value_of) {
  if (!formula.has_symbols()) return formula;
  const Ratio& ratio = *ratio_of(formula);
  std::vector<Formula> values;
  for (const auto& [atom, root] : ratio.ring->variables()) {
    const Rational exponent(1, root);
    if (!atom->has_symbols) {
      values.push_back(power(atom, exponent));
      continue;
    }
    Formula value =
        atom->kind == Atom::Kind::Symbol ? value_of(atom) : replace_symbols(atom->argument, value_of);
    if (atom->kind == Atom::Kind::Call) value = evaluate(atom->function, value);
    values.push_back(pow(value, exponent));
  }
  return value_at(ratio.numerator, values) / value_at(ratio.denominator, values);
}

}  // namespace formula

Formula Formula::at_check_values() const {
  return formula::replace_symbols(*this, [](const formula::SharedAtom& atom) { return atom->argument; });
}

std::vector<std::string> symbols_of(const Formula& formula) {
  std::set<std::string> names;
  formula::collect_symbols(formula, names);
  return {names.begin(), names.end()};
}

Formula substitute(const Formula& formula, const std::string& symbol, const Formula& value) {
  return formula::replace_symbols(
      formula, [&](const formula::SharedAtom& atom) { return atom->name == symbol ? value : power(atom); });
}

}  // namespace surely
