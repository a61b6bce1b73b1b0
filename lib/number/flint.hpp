#pragma once
/// FLINT and Arb under one name, whether Arb is a library of its own (FLINT 2.9) or part of FLINT 3.
/// For source files only, and after every other header: FLINT 2.9 defines `ulong` as a macro.

#include "number/ball.hpp"

// clang-format off
#include <gmp.h>
#include <flint/flint.h>
#include <flint/fmpz.h>
#include <flint/fmpq.h>
#if __FLINT_VERSION >= 3
#include <flint/arb.h>
#include <flint/arb_hypgeom.h>
#else
#include <arb.h>
#include <arb_hypgeom.h>
#endif
// clang-format on

namespace surely {

static_assert(sizeof(Integer) == sizeof(fmpz) && sizeof(Rational) == sizeof(fmpq));
static_assert(sizeof(arb_struct) == 6 * sizeof(long));

/// The 64-bit words in a number, or 0 if they are too few for its work to be worth counting.
inline double long_words(const Integer& value) {
  const std::size_t words = COEFF_IS_MPZ(*value.raw()) ? mpz_size(COEFF_TO_PTR(*value.raw())) : 0;
  return words > 16 ? static_cast<double>(words) : 0;
}

inline fmpq* raw(Rational& value) { return reinterpret_cast<fmpq*>(&value); }
inline const fmpq* raw(const Rational& value) { return reinterpret_cast<const fmpq*>(&value); }
inline arb_ptr raw(Ball& value) { return static_cast<arb_ptr>(value.raw()); }
inline arb_srcptr raw(const Ball& value) { return static_cast<arb_srcptr>(value.raw()); }

}  // namespace surely
