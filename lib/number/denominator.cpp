#include "number/denominator.hpp"

#include <algorithm>

#include "number/flint.hpp"

namespace surely {

Denominator::Denominator(Integer value) : value_(std::move(value)), rest_(value_) {
  constexpr std::int64_t largest_tried = 400;
  for (std::int64_t divisor = 2; divisor <= largest_tried && rest_ != 1; ++divisor) {
    if (fmpz_fdiv_ui(rest_.raw(), divisor) == 0)
      factors_.emplace_back(divisor, fmpz_remove(rest_.raw(), rest_.raw(), Integer(divisor).raw()));
  }
}

Rational Denominator::under(Integer numerator) const {
  if (numerator.is_zero()) return {};
  Integer common = rest_ == 1 ? rest_ : gcd(numerator, rest_);
  for (const auto& [prime, most] : factors_) {
    if (fmpz_fdiv_ui(numerator.raw(), prime) != 0) continue;
    Integer without;
    const std::uint64_t exponent =
        std::min(most, fmpz_remove(without.raw(), numerator.raw(), Integer(prime).raw()));
    common *= pow(Integer(prime), exponent);
  }
  Rational fraction;
  fmpz_divexact(fmpq_numref(raw(fraction)), numerator.raw(), common.raw());
  fmpz_divexact(fmpq_denref(raw(fraction)), value_.raw(), common.raw());
  return fraction;
}

}  // namespace surely
