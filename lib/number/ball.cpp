#include "number/ball.hpp"

#include <algorithm>
#include <cmath>

#include "diagnostic/error.hpp"
#include "number/flint.hpp"
#include "number/guards.hpp"

namespace surely {
namespace {

/// A ball's end as a fraction. One too near zero to write down moves outward, to zero or away from it.
Rational end_of(const Ball& ball, int side) {
  constexpr long smallest_exponent = -(1L << 20);
  if (!ball.is_finite()) throw LimitError("this number is too large or too small to compute");
  Ball holder;
  arf_ptr end = arb_midref(raw(holder));
  (side < 0 ? arb_get_lbound_arf : arb_get_ubound_arf)(end, raw(ball), ball.precision() + 8);
  if (arf_cmpabs_2exp_si(end, smallest_exponent) < 0) {
    arf_set_si_2exp_si(end, arf_sgn(end) == side ? side : 0, smallest_exponent);
  }
  require_bits(static_cast<double>(arf_abs_bound_lt_2exp_si(end)));
  Rational result;
  arf_get_fmpq(raw(result), end);
  return result;
}

Ball root_two(long precision) { return evaluate(Function::Sqrt, Ball(2, precision)); }

}  // namespace

Ball::Ball() { arb_init(surely::raw(*this)); }
Ball::Ball(std::int64_t whole) : Ball() { arb_set_si(surely::raw(*this), whole); }

Ball::Ball(const Rational& value, long precision) : Ball() {
  precision_ = precision;
  arb_set_fmpq(surely::raw(*this), surely::raw(value), precision);
}

Ball::Ball(const Ball& other) : Ball() {
  precision_ = other.precision_;
  arb_set(surely::raw(*this), surely::raw(other));
}

Ball::Ball(Ball&& other) noexcept : Ball() {
  precision_ = other.precision_;
  arb_swap(surely::raw(*this), surely::raw(other));
}

Ball& Ball::operator=(Ball other) noexcept {
  precision_ = other.precision_;
  arb_swap(surely::raw(*this), surely::raw(other));
  return *this;
}

Ball::~Ball() { arb_clear(surely::raw(*this)); }

Ball Ball::between(const Rational& low, const Rational& high) {
  Ball result(low);
  arb_union(surely::raw(result), surely::raw(result), surely::raw(Ball(high)), default_precision);
  return result;
}

Ball Ball::pi(long precision) {
  Ball result(0, precision);
  arb_const_pi(surely::raw(result), precision);
  return result;
}

bool Ball::is_finite() const { return arb_is_finite(surely::raw(*this)) != 0; }
bool Ball::is_zero() const { return arb_is_zero(surely::raw(*this)) != 0; }

std::optional<int> Ball::sign() const {
  if (is_zero()) return 0;
  if (arb_is_positive(surely::raw(*this)) != 0) return 1;
  if (arb_is_negative(surely::raw(*this)) != 0) return -1;
  return std::nullopt;
}

Rational Ball::low() const { return end_of(*this, -1); }
Rational Ball::high() const { return end_of(*this, 1); }
double Ball::to_double() const { return arf_get_d(arb_midref(surely::raw(*this)), ARF_RND_NEAR); }

Ball Ball::operator-() const {
  Ball result = *this;
  arb_neg(surely::raw(result), surely::raw(result));
  return result;
}

Ball& Ball::operator+=(const Ball& other) {
  precision_ = std::max(precision_, other.precision_);
  arb_add(surely::raw(*this), surely::raw(*this), surely::raw(other), precision_);
  return *this;
}

Ball& Ball::operator-=(const Ball& other) {
  precision_ = std::max(precision_, other.precision_);
  arb_sub(surely::raw(*this), surely::raw(*this), surely::raw(other), precision_);
  return *this;
}

Ball& Ball::operator*=(const Ball& other) {
  precision_ = std::max(precision_, other.precision_);
  arb_mul(surely::raw(*this), surely::raw(*this), surely::raw(other), precision_);
  return *this;
}

Ball& Ball::operator/=(const Ball& other) {
  precision_ = std::max(precision_, other.precision_);
  arb_div(surely::raw(*this), surely::raw(*this), surely::raw(other), precision_);
  return *this;
}

void Ball::add_product(const Ball& a, const Ball& b) {
  precision_ = std::max({precision_, a.precision_, b.precision_});
  arb_addmul(surely::raw(*this), surely::raw(a), surely::raw(b), precision_);
}

Ball evaluate(Function function, const Ball& x) {
  const long precision = x.precision();
  const auto apply = [precision](void (*routine)(arb_ptr, arb_srcptr, long), Ball argument) {
    routine(raw(argument), raw(argument), precision);
    return argument;
  };
  switch (function) {
    case Function::Sqrt: return apply(arb_sqrt, x);
    case Function::Exp: return apply(arb_exp, x);
    case Function::Log: return apply(arb_log, x);
    case Function::Sin: return apply(arb_sin, x);
    case Function::Cos: return apply(arb_cos, x);
    case Function::Tan: return apply(arb_tan, x);
    case Function::Asin: return apply(arb_asin, x);
    case Function::Acos: return apply(arb_acos, x);
    case Function::Atan: return apply(arb_atan, x);
    case Function::Erf: return apply(arb_hypgeom_erf, x);
    case Function::Phi: return apply(arb_hypgeom_erfc, -x / root_two(precision)) / 2;
    case Function::PhiInverse: return -root_two(precision) * apply(arb_hypgeom_erfcinv, x * 2);
  }
  return x;
}

Ball pow(const Ball& base, const Ball& exponent) {
  Ball result(0, std::max(base.precision(), exponent.precision()));
  arb_pow(raw(result), raw(base), raw(exponent), result.precision());
  return result;
}

}  // namespace surely
