/// Brings a ratio of polynomials to the normal form that quotient.hpp describes.

#include <algorithm>

#include "number/formula/quotient.hpp"
#include "number/guards.hpp"
#include "number/work.hpp"

namespace surely::formula {
namespace {

bool is_radical(const Variable& variable) { return variable.atom->kind == Atom::Kind::Radicand; }

/// Applies sqrt(x)^2 = x to one variable.
Formula lower_power(const SharedRing& ring, const Polynomial& polynomial, std::size_t index) {
  const Variable& variable = ring->variables()[index];
  auto [high, low] = divide(polynomial, Polynomial::power(ring->context(), index, variable.root));
  return whole(ring, std::move(low)) + whole(ring, std::move(high)) * variable.atom->argument;
}

/// The polynomial with the sign of one square root changed.
Polynomial conjugate(const Polynomial& polynomial, std::size_t index) {
  const Polynomial root = Polynomial::power(polynomial.context(), index, 1);
  const auto [with, without] = divide(polynomial, root);
  return without + -(with * root);
}

/// Whether the polynomial is in a few square roots of primes alone. Its conjugates then cannot be zero.
bool has_safe_conjugates(const Ring& ring, const Polynomial& polynomial) {
  int count = 0;
  for (std::size_t i = 0; i < ring.variables().size(); ++i) {
    if (polynomial.degree(i).is_zero()) continue;
    const Variable& variable = ring.variables()[i];
    const auto radicand = variable.atom->argument.to_rational();
    if (!is_radical(variable) || variable.root != 2 || !radicand || radicand->numerator().bits() > 62) {
      return false;
    }
    ++count;
  }
  return count <= 4;
}

/// What to multiply above and below by, to take a radical out of the denominator.
std::optional<Polynomial> rationaliser(const Ratio& ratio, std::size_t index) {
  if (ratio.denominator.degree(index).is_zero()) return std::nullopt;
  const Integer common = ratio.denominator.common_term().degree(index);
  if (!common.is_zero()) {
    return Polynomial::power(ratio.ring->context(), index, ratio.ring->variables()[index].root - common);
  }
  if (has_safe_conjugates(*ratio.ring, ratio.denominator)) return conjugate(ratio.denominator, index);
  return std::nullopt;
}

/// The ratio after one step of simplifying its radicals, if any step applies.
std::optional<Formula> simplify_radicals(const Ratio& ratio) {
  const auto& [ring, numerator, denominator] = ratio;
  const std::vector<Variable>& variables = ring->variables();
  for (std::size_t i = 0; i < variables.size() && is_radical(variables[i]); ++i) {
    if (std::max(numerator.degree(i), denominator.degree(i)) >= variables[i].root) {
      return lower_power(ring, numerator, i) / lower_power(ring, denominator, i);
    }
  }
  for (std::size_t i = 0; i < variables.size() && is_radical(variables[i]); ++i) {
    if (const auto factor = rationaliser(ratio, i)) {
      return whole(ring, numerator * *factor) / whole(ring, denominator * *factor);
    }
  }
  return std::nullopt;
}

/// The variables that occur, each with its lowest root, or nothing if the ring has just those.
std::optional<std::vector<Variable>> needed_variables(const Ratio& ratio) {
  const std::vector<Variable>& variables = ratio.ring->variables();
  if (!ratio.ring->has_roots()) {
    if (variables.size() == 1) return std::nullopt;
    std::vector<int> used(variables.size());
    ratio.numerator.mark_used(used);
    ratio.denominator.mark_used(used);
    if (std::find(used.begin(), used.end(), 0) == used.end()) return std::nullopt;
  }
  const std::vector<Integer> above = ratio.numerator.strides();
  const std::vector<Integer> below = ratio.denominator.strides();
  std::vector<Variable> needed;
  bool changed = false;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Integer stride = gcd(above[i], below[i]);
    const Integer root = floor_divide(variables[i].root, gcd(stride, variables[i].root));
    if (!stride.is_zero()) needed.push_back({variables[i].atom, root});
    changed |= stride.is_zero() || root != variables[i].root;
  }
  return changed ? std::optional(std::move(needed)) : std::nullopt;
}

}  // namespace

Formula normalise(Ratio ratio) {
  if (ratio.denominator.length() == 0) fail_division_by_zero();
  if (ratio.numerator.length() == 0) return {};
  if (ratio.numerator.is_constant() && ratio.denominator.is_constant()) {
    return Rational(ratio.numerator.coefficient(0), ratio.denominator.coefficient(0));
  }
  if (auto needed = needed_variables(ratio)) {
    const auto ring = std::make_shared<const Ring>(std::move(*needed));
    return normalise(
        {ring, ring->adopt(ratio.numerator, *ratio.ring), ring->adopt(ratio.denominator, *ratio.ring)});
  }
  if (auto simpler = simplify_radicals(ratio)) return *simpler;
  if (ratio.denominator.coefficient(0).sign() < 0) {
    ratio.numerator = -ratio.numerator;
    ratio.denominator = -ratio.denominator;
  }
  Formula result = Formula::Quotient::wrap(std::move(ratio));
  Operation::count(2500 + 5 * static_cast<double>(result.size()));
  return result;
}

Formula whole(const SharedRing& ring, Polynomial polynomial) {
  return normalise({ring, std::move(polynomial), Polynomial(ring->context(), 1)});
}

Formula power(const SharedAtom& atom, const Rational& exponent) {
  if (atom->kind == Atom::Kind::Radicand && !exponent.floor().is_zero()) {
    const Rational whole_part = exponent.floor();
    return pow(atom->argument, whole_part) * power(atom, exponent - whole_part);
  }
  const auto ring = std::make_shared<const Ring>(std::vector<Variable>{{atom, exponent.denominator()}});
  Ratio ratio{ring, Polynomial::power(ring->context(), 0, abs(exponent.numerator())),
              Polynomial(ring->context(), 1)};
  if (exponent.sign() < 0) std::swap(ratio.numerator, ratio.denominator);
  return normalise(std::move(ratio));
}

}  // namespace surely::formula
