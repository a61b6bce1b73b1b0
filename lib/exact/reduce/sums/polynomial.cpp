#include "exact/reduce/sums/polynomial.hpp"

#include <flint/fmpz_poly.h>

#include <algorithm>
#include <cmath>

namespace surely::exact::reduce {
namespace {

constexpr std::uint64_t binary_places = 192;

fmpz* coefficients(Polynomial& polynomial) { return polynomial.weights.front().raw(); }
const fmpz* coefficients(const Polynomial& polynomial) { return polynomial.weights.front().raw(); }

void spend_on(double length, double bits, Budget& budget) {
  const double size = length * (bits + 64);
  budget.require_memory(static_cast<std::uint64_t>(std::min(size, 1e18)));
  budget.spend(static_cast<std::uint64_t>(2 * size));
}

Polynomial multiply(const Polynomial& a, const Polynomial& b, Budget& budget) {
  if (a.weights.size() < b.weights.size()) return multiply(b, a, budget);
  Polynomial product{a.first + b.first, {}, a.total * b.total};
  const std::size_t length = a.weights.size() + b.weights.size() - 1;
  spend_on(length, product.total.bits(), budget);
  product.weights.resize(length);
  _fmpz_poly_mul(coefficients(product), coefficients(a), std::ssize(a.weights), coefficients(b),
                 std::ssize(b.weights));
  return product;
}

Polynomial exact_power(const Factor& factor, Budget& budget) {
  const Polynomial& base = factor.polynomial;
  Polynomial power{
      base.first * factor.copies, {}, pow(base.total, static_cast<std::uint64_t>(factor.copies))};
  const std::size_t length = (base.weights.size() - 1) * factor.copies + 1;
  spend_on(length, power.total.bits(), budget);
  power.weights.resize(length);
  _fmpz_poly_pow(coefficients(power), coefficients(base), std::ssize(base.weights), factor.copies);
  return power;
}

Polynomial rounded(Polynomial polynomial) {
  const Integer scale = pow(Integer(2), binary_places);
  std::vector<Integer>& weights = polynomial.weights;
  for (Integer& weight : weights) weight = floor_divide(weight * scale, polynomial.total);
  while (weights.back().is_zero()) weights.pop_back();
  const auto first =
      std::find_if(weights.begin(), weights.end(), [](const Integer& weight) { return !weight.is_zero(); });
  polynomial.first += first - weights.begin();
  weights.erase(weights.begin(), first);
  polynomial.total = scale;
  return polynomial;
}

/// Multiplies neighbours, then neighbouring products, so that the two sides are of a size.
template <class Multiply>
Polynomial product_of(std::vector<Polynomial> parts, const Multiply& times) {
  for (std::size_t gap = 1; gap < parts.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < parts.size(); i += 2 * gap) {
      parts[i] = times(parts[i], std::exchange(parts[i + gap], Polynomial()));
    }
  }
  return std::move(parts.front());
}

}  // namespace

double exact_size(const std::vector<Factor>& factors) {
  double length = 1;
  double bits = 64;
  for (const auto& [polynomial, copies] : factors) {
    length += static_cast<double>(copies) * static_cast<double>(polynomial.weights.size() - 1);
    bits += static_cast<double>(copies) * static_cast<double>((polynomial.total - 1).bits());
  }
  return length * bits;
}

Polynomial exact_product(const std::vector<Factor>& factors, Budget& budget) {
  std::vector<Polynomial> powers;
  for (const Factor& factor : factors) powers.push_back(exact_power(factor, budget));
  return product_of(std::move(powers),
                    [&](const Polynomial& a, const Polynomial& b) { return multiply(a, b, budget); });
}

Polynomial rounded_product(const std::vector<Factor>& factors, Budget& budget) {
  const auto times = [&](const Polynomial& a, const Polynomial& b) {
    return rounded(multiply(a, b, budget));
  };
  std::vector<Polynomial> squares;
  for (const Factor& factor : factors) {
    Polynomial square = rounded(factor.polynomial);
    for (std::int64_t copies = factor.copies; copies > 0; copies /= 2) {
      if (copies % 2 == 1) squares.push_back(square);
      if (copies > 1) square = times(square, square);
    }
  }
  return product_of(std::move(squares), times);
}

}  // namespace surely::exact::reduce
