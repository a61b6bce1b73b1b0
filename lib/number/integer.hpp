#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace surely {

/// An integer of any size: FLINT's fmpz, which holds up to 62 bits in place.
class Integer {
 public:
  Integer() = default;
  Integer(std::int64_t value) {
    if (!set_small(value)) set_big(value);
  }
  Integer(const Integer& other) : word_(other.is_big() ? 0 : other.word_) {
    if (other.is_big()) set_big(other);
  }
  Integer(Integer&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
  Integer& operator=(Integer other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~Integer() {
    if (is_big()) release();
  }
  static std::optional<Integer> parse(std::string_view digits, int base = 10);

  int sign() const;
  bool is_zero() const { return word_ == 0; }
  std::size_t bits() const { return is_big() ? big_bits() : std::bit_width<std::uint64_t>(std::abs(word_)); }
  std::optional<std::int64_t> to_int64() const;
  double to_double() const;
  std::string to_string() const;
  std::size_t hash() const;

  Integer operator-() const;
  Integer& operator+=(const Integer& other);
  Integer& operator-=(const Integer& other);
  Integer& operator*=(const Integer& other);
  /// `*this += a * b`, without a temporary.
  void add_product(const Integer& a, const Integer& b) {
    long sum = 0;
    if (is_big() || a.is_big() || b.is_big() || __builtin_mul_overflow(a.word_, b.word_, &sum) ||
        __builtin_add_overflow(sum, word_, &sum) || !set_small(sum)) {
      add_big_product(a, b);
    }
  }
  friend Integer operator+(const Integer& a, const Integer& b);
  friend Integer operator-(const Integer& a, const Integer& b);
  friend Integer operator*(const Integer& a, const Integer& b);
  friend bool operator==(const Integer& a, const Integer& b) {
    return a.word_ == b.word_ || (a.is_big() && b.is_big() && a.equals_big(b));
  }
  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b);

  /// The `fmpz*`, for files that call FLINT.
  long* raw() { return &word_; }
  const long* raw() const { return &word_; }
  /// Whether it is too long to be held in place. If not, `*raw()` is its value.
  bool is_big() const { return (word_ >> 62) == 1; }

 private:
  /// False, with nothing changed, if the value is too long to be held in place.
  bool set_small(std::int64_t value) {
    constexpr std::int64_t limit = std::int64_t{1} << 62;
    if (value <= -limit || value >= limit) return false;
    word_ = value;
    return true;
  }
  void set_big(std::int64_t value);
  void set_big(const Integer& other);
  std::size_t big_bits() const;
  bool equals_big(const Integer& other) const;
  void add_big_product(const Integer& a, const Integer& b);
  void release();

  long word_ = 0;
};

/// Division as in Python. A zero divisor throws ModelError.
Integer floor_divide(const Integer& a, const Integer& b);
Integer modulo(const Integer& a, const Integer& b);
Integer abs(const Integer& a);
Integer gcd(const Integer& a, const Integer& b);
Integer lcm(const Integer& a, const Integer& b);
/// These three throw LimitError, before any work, for a result past limits::number_bits.
Integer pow(const Integer& base, std::uint64_t exponent);
Integer factorial(std::uint64_t n);
Integer choose(const Integer& n, std::uint64_t k);

}  // namespace surely
