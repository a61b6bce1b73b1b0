#include "number/integer.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "number/flint.hpp"
#include "number/guards.hpp"
#include "number/work.hpp"

namespace surely {
namespace {

/// The logarithm to base 2 of the size of a number that is not zero.
double binary_logarithm(const Integer& value) { return fmpz_dlog(abs(value).raw()) / std::numbers::ln2; }

int digit_value(unsigned char letter) {
  if (std::isdigit(letter) != 0) return letter - '0';
  return std::isalpha(letter) != 0 ? std::tolower(letter) - 'a' + 10 : 36;
}

/// Checks and counts the making of a number with this many bits, by so many products of its size.
void require_result(double bits, double products) {
  require_bits(bits);
  if (bits > 1024) Operation::count(products * product_work(bits / 64, bits / 64));
}

/// Counts a division, or with gcd_work() a greatest common divisor.
void count_division(const Integer& a, const Integer& b, double (*work)(double, double) = product_work) {
  const double left = long_words(a), right = long_words(b);
  if (left + right > 0) Operation::count(8 * (left + right) + work(left, right));
}

template <void (*Routine)(fmpz*, const fmpz*, const fmpz*)>
Integer combine(const Integer& a, const Integer& b) {
  Integer result;
  Routine(result.raw(), a.raw(), b.raw());
  return result;
}

/// The common case, which takes no call of FLINT.
bool are_short(const Integer& a, const Integer& b) { return !a.is_big() && !b.is_big(); }

}  // namespace

void Integer::set_big(std::int64_t value) { fmpz_set_si(raw(), value); }
void Integer::set_big(const Integer& other) { fmpz_set(raw(), other.raw()); }
void Integer::release() { fmpz_clear(raw()); }

std::optional<Integer> Integer::parse(std::string_view digits, int base) {
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const auto is_digit = [base](char letter) { return digit_value(letter) < base; };
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), is_digit)) return std::nullopt;
  require_result(static_cast<double>(digits.size()) * std::log2(base), 3);
  Integer result;
  fmpz_set_str(result.raw(), std::string(digits).c_str(), base);
  return negative ? -result : result;
}

int Integer::sign() const { return is_big() ? fmpz_sgn(raw()) : (word_ > 0) - (word_ < 0); }
std::size_t Integer::big_bits() const { return fmpz_bits(raw()); }

std::optional<std::int64_t> Integer::to_int64() const {
  if (!is_big()) return word_;
  if (fmpz_fits_si(raw()) == 0) return std::nullopt;
  return fmpz_get_si(raw());
}

double Integer::to_double() const {
  return is_big() ? Rational(*this).to_double() : static_cast<double>(word_);
}

std::string Integer::to_string() const {
  if (!is_big()) return std::to_string(word_);
  Operation::count(text_work(long_words(*this)));
  std::string text(fmpz_sizeinbase(raw(), 10) + 2, '\0');
  fmpz_get_str(text.data(), 10, raw());
  text.resize(std::strlen(text.c_str()));
  return text;
}

std::size_t Integer::hash() const {
  // Not 2^61 - 1, under which the powers of two would have only 61 hashes.
  constexpr std::uint64_t prime = 0x1c3b5a7e9d2f489b;
  const std::uint64_t mixed = (is_big() ? fmpz_fdiv_ui(raw(), prime) : word_) * 0x9e3779b97f4a7c15U;
  return mixed ^ (mixed >> 32);
}

Integer Integer::operator-() const {
  Integer result;
  fmpz_neg(result.raw(), raw());
  return result;
}

Integer& Integer::operator+=(const Integer& other) {
  if (!are_short(*this, other) || !set_small(word_ + other.word_)) fmpz_add(raw(), raw(), other.raw());
  return *this;
}

Integer& Integer::operator-=(const Integer& other) {
  if (!are_short(*this, other) || !set_small(word_ - other.word_)) fmpz_sub(raw(), raw(), other.raw());
  return *this;
}

Integer& Integer::operator*=(const Integer& other) {
  fmpz_mul(raw(), raw(), other.raw());
  return *this;
}

void Integer::add_big_product(const Integer& a, const Integer& b) { fmpz_addmul(raw(), a.raw(), b.raw()); }

Integer operator+(const Integer& a, const Integer& b) {
  return are_short(a, b) ? a.word_ + b.word_ : combine<fmpz_add>(a, b);
}
Integer operator-(const Integer& a, const Integer& b) {
  return are_short(a, b) ? a.word_ - b.word_ : combine<fmpz_sub>(a, b);
}
Integer operator*(const Integer& a, const Integer& b) {
  long product = 0;
  if (are_short(a, b) && !__builtin_mul_overflow(a.word_, b.word_, &product)) return product;
  return combine<fmpz_mul>(a, b);
}

bool Integer::equals_big(const Integer& other) const {
  if (const double words = std::min(long_words(*this), long_words(other)); words > 0) Operation::count(words);
  return fmpz_equal(raw(), other.raw()) != 0;
}

std::strong_ordering operator<=>(const Integer& a, const Integer& b) {
  return are_short(a, b) ? a.word_ <=> b.word_ : fmpz_cmp(a.raw(), b.raw()) <=> 0;
}

Integer floor_divide(const Integer& a, const Integer& b) {
  if (b.is_zero()) fail_division_by_zero();
  if (are_short(a, b) && *a.raw() >= 0 && *b.raw() > 0) return *a.raw() / *b.raw();
  count_division(a, b);
  return combine<fmpz_fdiv_q>(a, b);
}

Integer modulo(const Integer& a, const Integer& b) {
  if (b.is_zero()) fail_division_by_zero();
  count_division(a, b);
  return combine<fmpz_fdiv_r>(a, b);
}

Integer abs(const Integer& a) { return a.sign() < 0 ? -a : a; }

Integer gcd(const Integer& a, const Integer& b) {
  if (are_short(a, b)) return std::gcd(*a.raw(), *b.raw());
  count_division(a, b, gcd_work);
  return combine<fmpz_gcd>(a, b);
}

Integer lcm(const Integer& a, const Integer& b) {
  count_division(a, b, gcd_work);
  return combine<fmpz_lcm>(a, b);
}

Integer pow(const Integer& base, std::uint64_t exponent) {
  if (exponent == 0) return 1;
  if (base.bits() <= 1) return exponent % 2 == 0 ? abs(base) : base;
  require_result(binary_logarithm(base) * static_cast<double>(exponent), 0.5);
  Integer result;
  fmpz_pow_ui(result.raw(), base.raw(), exponent);
  return result;
}

Integer factorial(std::uint64_t n) {
  const auto size = static_cast<double>(n);
  if (n > 2) require_result(size * std::log2(size / std::numbers::e), 2);
  Integer result;
  fmpz_fac_ui(result.raw(), n);
  return result;
}

Integer choose(const Integer& n, std::uint64_t k) {
  if (k == 0) return 1;
  Integer lower;
  fmpz_set_ui(lower.raw(), k);
  if (n.sign() < 0) return choose(lower - n - 1, k) * (k % 2 == 0 ? 1 : -1);
  if (n < lower) return 0;
  if (n - lower < lower) return choose(n, fmpz_get_ui((n - lower).raw()));
  // The result is at most (e*n/k)^k.
  require_result(
      static_cast<double>(k) * (binary_logarithm(n) - binary_logarithm(lower) + std::numbers::log2e), 3);
  Integer result;
  if (const auto small = n.to_int64()) {
    fmpz_bin_uiui(result.raw(), *small, k);
    return result;
  }
  fmpz_rfac_ui(result.raw(), (n - lower + 1).raw(), k);
  return floor_divide(result, factorial(k));
}

}  // namespace surely
