#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace surely {

/// An integer of any size: FLINT's fmpz, which holds up to 62 bits in place.
class Integer {
 public:
  Integer() = default;
  Integer(std::int64_t value);
  Integer(const Integer& other);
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
  std::size_t bits() const;
  std::optional<std::int64_t> to_int64() const;
  double to_double() const;
  std::string to_string() const;
  std::size_t hash() const;

  Integer operator-() const;
  Integer& operator+=(const Integer& other);
  Integer& operator-=(const Integer& other);
  Integer& operator*=(const Integer& other);
  /// `*this += a * b`, without a temporary.
  void add_product(const Integer& a, const Integer& b);
  friend Integer operator+(const Integer& a, const Integer& b);
  friend Integer operator-(const Integer& a, const Integer& b);
  friend Integer operator*(const Integer& a, const Integer& b);
  friend bool operator==(const Integer& a, const Integer& b);
  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b);

  /// The `fmpz*`, for files that call FLINT.
  long* raw() { return &word_; }
  const long* raw() const { return &word_; }

 private:
  bool is_big() const { return (word_ >> 62) == 1; }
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
