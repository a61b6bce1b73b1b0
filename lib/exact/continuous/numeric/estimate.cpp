#include "exact/continuous/numeric/estimate.hpp"

#include <numbers>

#include "diagnostic/budget.hpp"

namespace surely::exact::continuous {
namespace {

using std::numbers::ln2;

/// 2^(exponent ± error).
Estimate power_of_two(double exponent, double error) {
  if (std::abs(exponent) < 300 && error < 1e-3) {
    const double value = std::exp2(exponent);
    return {value, value * (error * 0.7 + rounding)};
  }
  if (!(error < 1)) return {0, 1, std::ceil(exponent + error)};
  const double scale = std::round(exponent);
  const double value = std::exp2(exponent - scale);
  return {value, value * (error + rounding), scale};
}

Estimate exp_of(const Estimate& argument) {
  const Estimate x = argument.at_scale(0);
  if (x.value < -1e300 && std::abs(argument.value) > argument.error) return {0, 1, -1e300};
  return power_of_two(x.value / ln2, (x.error + std::abs(x.value) * rounding) / ln2);
}

Estimate log_of(const Estimate& x) {
  const double size = std::max(x.value, x.error / 4);
  const double shift = x.scale * ln2;
  const double value = std::log(size) + shift;
  return {value, 1.5 * x.error / size + (std::abs(value) + std::abs(shift)) * rounding};
}

/// Phi(x) far below zero, by its asymptotic series.
Estimate lower_tail(const Estimate& x) {
  double series = 1;
  for (int odd = 19; odd > 0; odd -= 2) series = 1 - odd * series / (x.value * x.value);
  const double factor = series / (-x.value * std::sqrt(2 * std::numbers::pi));
  return exp_of(x * x * Estimate{-0.5}) * Estimate{factor, 4 * factor * rounding};
}

/// How much the function can change within the error of its argument.
double change(Function function, const Estimate& x, double value) {
  constexpr double root_two_pi = 2.5066282746310002;
  switch (function) {
    case Function::Asin:
    case Function::Acos: return 2 * x.error / std::sqrt(std::max(1 - x.value * x.value, x.error + 1e-300));
    case Function::Atan: return x.error / (1 + x.value * x.value);
    case Function::Erf: return 1.2 * x.error * std::exp(-x.value * x.value);
    case Function::Phi:
      return (x.error + std::abs(x.value) * rounding) * std::exp(-x.value * x.value / 2) / 2;
    case Function::PhiInverse: return std::min(x.error * root_two_pi * std::exp(value * value / 2), 40.0);
    default: return std::min(x.error, 2.0);
  }
}

}  // namespace

Estimate Estimate::of(const Ball& ball) {
  const double near = ball.to_double();
  if (ball.is_zero() || !ball.sign() || (std::abs(near) > 1e-100 && std::abs(near) < 1e100)) {
    if (!ball.is_finite() || !std::isfinite(near)) return {0, HUGE_VAL};
    const Ball off = ball - Ball(Rational::from_double(near));
    return {near, off.is_zero() ? 0 : std::max(-off.low(), off.high()).to_double()};
  }
  const double scale = std::round(evaluate(Function::Log, ball * *ball.sign()).to_double() / ln2);
  Estimate scaled = of(ball * pow(Ball(2), Ball(Rational::from_double(-scale))));
  scaled.scale += scale;
  return scaled;
}

Ball Estimate::to_ball() const {
  if (!is_finite() || std::abs(scale) > 1e7) throw GaveUp{"a number is too large or too small to work with"};
  const Rational middle = Rational::from_double(value);
  const Rational radius = Rational::from_double(error);
  return Ball::between(middle - radius, middle + radius) *
         pow(Ball(2), Ball(static_cast<std::int64_t>(scale)));
}

Estimate power(const Estimate& base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 3) return base * base * base;
  const bool is_whole = exponent == std::floor(exponent);
  const double size = is_whole ? std::abs(base.value) : std::max(base.value, 0.0);
  const auto raised = [&](double x) {
    if (x == 0) return Estimate{exponent > 0 ? 0 : HUGE_VAL};
    if (base.scale == 0) {
      const double value = exponent == 0.5 ? std::sqrt(x) : exponent == -1 ? 1 / x : std::pow(x, exponent);
      if (value > 1e-100 && value < 1e100) return Estimate{value, value * rounding};
    }
    const double bits = exponent * (std::log2(x) + base.scale);
    return power_of_two(bits, (std::abs(bits) + std::abs(exponent * base.scale)) * 2 * rounding);
  };
  const double relative = base.error * std::max(std::abs(exponent), 1.0);
  if (relative > size / 2) {
    // Only a size is known.
    const Estimate most = raised(exponent > 0 ? size + base.error : std::max(size, base.error));
    return {0, (most.value + most.error) * (exponent > 0 ? 1 : 8), most.scale};
  }
  Estimate result = raised(size);
  if (size > 0)
    result.error += result.value * std::abs(exponent) * base.error / size * (1 + 2 * relative / size);
  if (is_whole && base.value < 0 && std::fmod(exponent, 2) != 0) result.value = -result.value;
  return result;
}

Estimate call(Function function, const Estimate& argument) {
  if (function == Function::Exp) return exp_of(argument);
  if (function == Function::Log) return log_of(argument);
  Estimate x = argument.at_scale(0);
  if (function == Function::Phi && x.value < -20) return lower_tail(x);
  if (function == Function::Asin || function == Function::Acos) x.value = std::clamp(x.value, -1.0, 1.0);
  if (function == Function::PhiInverse) x.value = std::clamp(x.value, 1e-300, 1 - rounding / 2);
  const double value = evaluate(function, x.value);
  return {value, change(function, x, value) + 2 * std::abs(value) * rounding};
}

Estimate log_gamma(const Estimate& argument) {
  const Estimate x = argument.at_scale(0);
  if (!(x.value > 0)) return {0, HUGE_VAL};
  int sign = 0;
  const double value = lgamma_r(x.value, &sign);
  return {value, x.error * (1 / x.value + std::log(x.value + 2)) + 4 * (std::abs(value) + 1) * rounding};
}

}  // namespace surely::exact::continuous
