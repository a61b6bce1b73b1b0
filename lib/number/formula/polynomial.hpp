#pragma once
/// Polynomials with whole coefficients in numbered variables: FLINT's fmpz_mpoly, with its sizes checked.

#include <optional>
#include <span>
#include <vector>

#include "number/flint.hpp"

// After flint.hpp, which sets FLINT up.
#include <flint/fmpz_mpoly.h>

namespace surely::formula {

/// The context must outlive the polynomial, and operands must share a number of variables.
class Polynomial {
 public:
  using Context = const fmpz_mpoly_ctx_struct*;

  explicit Polynomial(Context context, const Integer& constant = 0);
  Polynomial(const Polynomial& other);
  Polynomial(Polynomial&& other) noexcept;
  Polynomial& operator=(Polynomial other) noexcept;
  ~Polynomial();
  static Polynomial power(Context context, std::size_t variable, const Integer& exponent);

  std::size_t length() const { return value_.length; }
  std::size_t variables() const { return fmpz_mpoly_ctx_nvars(context_); }
  bool is_one() const { return fmpz_mpoly_is_one(&value_, context_) != 0; }
  bool is_constant() const { return fmpz_mpoly_is_fmpz(&value_, context_) != 0; }
  /// Terms are in falling lexicographic order.
  Integer coefficient(std::size_t term) const;
  std::vector<Integer> exponents(std::size_t term) const;
  /// Adds a term that comes after all the others.
  void append(const Integer& coefficient, std::vector<Integer> exponents);
  Integer degree(std::size_t variable) const;
  /// For each variable, the greatest common divisor of its exponents: 0 if it does not occur.
  std::vector<Integer> strides() const;
  /// Sets the flags of the variables that occur.
  void mark_used(std::span<int> used) const;
  std::size_t coefficient_bits() const;
  /// The greatest term that divides every term. Its coefficient is positive.
  Polynomial common_term() const;

  Polynomial operator-() const;
  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  /// Throws LimitError, before any work, if the product could be too large.
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend bool operator==(const Polynomial& a, const Polynomial& b);

  Context context() const { return context_; }
  fmpz_mpoly_struct* raw() { return &value_; }
  const fmpz_mpoly_struct* raw() const { return &value_; }

 private:
  Context context_;
  fmpz_mpoly_struct value_;
};

/// The quotient and the remainder.
std::pair<Polynomial, Polynomial> divide(const Polynomial& a, const Polynomial& b);
/// Divides both by their greatest common divisor, and returns that. Past a degree at which finding it could
/// take very long, only a common term is removed.
Polynomial cancel(Polynomial& a, Polynomial& b);
/// The irreducible factors, with their multiplicities, of a polynomial whose common_term() is 1. Their
/// product is the polynomial or its negative. One that is too large to factor quickly is its own only factor.
std::vector<std::pair<Polynomial, std::int64_t>> factors(const Polynomial& polynomial);

}  // namespace surely::formula
