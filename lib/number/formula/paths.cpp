/// Polynomials in probabilities as sums over paths: the Bernstein basis p^k * (1 - p)^(n - k), for the least
/// n that leaves no negative coefficient.

#include <algorithm>
#include <map>

#include "number/symbols.hpp"

// Last, since it brings in FLINT.
#include "number/formula/quotient.hpp"

namespace surely {
namespace formula {
namespace {

/// The number of paths with each count of successes for each symbol, the most successes first.
using Paths = std::map<std::vector<std::int64_t>, Integer, std::greater<>>;

/// Multiplies each term by (p + (1 - p))^k, to bring it to `steps` factors of one symbol.
Paths lengthen(const Paths& terms, std::size_t symbol, std::int64_t steps) {
  Paths paths;
  for (const auto& [successes, count] : terms) {
    std::vector<std::int64_t> key = successes;
    const std::int64_t missing = steps - successes[symbol];
    for (std::int64_t more = 0; more <= missing; ++more, ++key[symbol]) {
      paths[key].add_product(count, choose(missing, more));
    }
  }
  std::erase_if(paths, [](const auto& path) { return path.second.is_zero(); });
  return paths;
}

std::string paths_text(const Ring& ring, const Paths& paths, const std::vector<std::int64_t>& steps) {
  std::string text;
  for (const auto& [successes, count] : paths) {
    std::string product = count == 1 ? "" : count.to_string();
    const auto multiply = [&product](const std::string& base, std::int64_t exponent) {
      if (exponent == 0) return;
      product += (product.empty() ? "" : "*") + base + (exponent > 1 ? "^" + std::to_string(exponent) : "");
    };
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const std::string& name = ring.variables()[i].atom->name;
      multiply(name, successes[i]);
      multiply("(1 - " + name + ")", steps[i] - successes[i]);
    }
    text += (text.empty() ? "" : " + ") + (product.empty() ? "1" : product);
  }
  return text;
}

std::optional<std::string> sum_over_paths(const Ring& ring, const Polynomial& polynomial) {
  constexpr double most_paths = 1100;
  for (std::int64_t extra = 0; extra <= 8; ++extra) {
    std::vector<std::int64_t> steps;
    double size = 1;
    for (std::size_t i = 0; i < polynomial.variables(); ++i) {
      const Integer degree = polynomial.degree(i);
      size *= (degree + extra + 1).to_double();
      if (size > most_paths) return std::nullopt;
      steps.push_back(degree.is_zero() ? 0 : *degree.to_int64() + extra);
    }
    Paths paths;
    for (std::size_t term = 0; term < polynomial.length(); ++term) {
      std::vector<std::int64_t> key;
      for (const Integer& exponent : polynomial.exponents(term)) key.push_back(*exponent.to_int64());
      paths[key] = polynomial.coefficient(term);
    }
    for (std::size_t i = 0; i < steps.size(); ++i) paths = lengthen(paths, i, steps[i]);
    const auto is_positive = [](const auto& path) { return path.second.sign() > 0; };
    if (std::all_of(paths.begin(), paths.end(), is_positive)) return paths_text(ring, paths, steps);
  }
  return std::nullopt;
}

bool is_probability(const Variable& variable) {
  if (variable.atom->kind != Atom::Kind::Symbol || variable.root != 1) return false;
  const Rational value = *variable.atom->argument.to_rational();
  return value >= 0 && value <= 1;
}

std::string bracketed_if(bool needed, const std::string& text) { return needed ? "(" + text + ")" : text; }

}  // namespace
}  // namespace formula

std::string to_paths(const Formula& formula) {
  const formula::Ratio* ratio = formula::ratio_of(formula);
  if (ratio == nullptr) return formula.to_string();
  const auto& variables = ratio->ring->variables();
  if (!std::all_of(variables.begin(), variables.end(), formula::is_probability)) return formula.to_string();
  for (const int sign : {1, -1}) {
    const auto above = formula::sum_over_paths(*ratio->ring, sign > 0 ? ratio->numerator : -ratio->numerator);
    const auto below =
        formula::sum_over_paths(*ratio->ring, sign > 0 ? ratio->denominator : -ratio->denominator);
    if (!above || !below) continue;
    if (*below == "1") return *above;
    return formula::bracketed_if(above->find('+') != std::string::npos, *above) + " / " +
           formula::bracketed_if(below->find_first_of("+*") != std::string::npos, *below);
  }
  return formula.to_string();
}

}  // namespace surely
