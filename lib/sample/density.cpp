#include "sample/density.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "sample/kernels/elementary.hpp"
#include "sample/variates.hpp"
#include "value/builtin.hpp"

namespace surely::sample {
namespace {

constexpr double impossible = -elementary::infinity;

/// std::lgamma writes to a global.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

/// x * log(y), where 0 * log(0) is 0.
double times_log(double x, double y) { return x == 0 ? 0 : x * elementary::log(y); }
double times_log_of_rest(double x, double p) { return x == 0 ? 0 : x * std::log1p(-p); }

/// Of a number that is not negative, however far outside the range of doubles.
double log_of_value(const Value& x) {
  const double near = x.to_double();
  if (std::isnormal(near) || !truth(x) || x.is(Kind::Real)) return elementary::log(near);
  return evaluate(Function::Log, x.to_formula().to_ball()).to_double();
}

double log_mass(Distribution distribution, std::span<const double> arguments, double x) {
  const double a = arguments[0], b = arguments.back();
  if (x != std::floor(x) || std::isinf(x) || (x < 0 && distribution != Distribution::Integer))
    return impossible;
  switch (distribution) {
    case Distribution::Flip: return x > 1 ? impossible : elementary::log(x == 1 ? a : 1 - a);
    case Distribution::Integer: return x < a || x > b ? impossible : -elementary::log(b - a + 1);
    case Distribution::Binomial:
      if (x > a) return impossible;
      return log_gamma(a + 1) - log_gamma(x + 1) - log_gamma(a - x + 1) + times_log(x, b) +
             times_log_of_rest(a - x, b);
    case Distribution::Geometric:
      return x < 1 ? impossible : elementary::log(a) + times_log_of_rest(x - 1, a);
    case Distribution::Poisson: return times_log(x, a) - a - log_gamma(x + 1);
    default:
      if (x >= static_cast<double>(arguments.size())) return impossible;
      return elementary::log(arguments[static_cast<std::size_t>(x)] /
                             std::accumulate(arguments.begin(), arguments.end(), 0.0));
  }
}

}  // namespace

double log_density(Distribution distribution, std::span<const double> arguments, double x) {
  const double a = arguments[0], b = arguments.back();
  switch (distribution) {
    case Distribution::Uniform: return x < a || x > b ? impossible : -elementary::log(b - a);
    case Distribution::Exponential: return x < 0 ? impossible : elementary::log(a) - a * x;
    case Distribution::Normal:
      return -0.5 * ((x - a) / b) * ((x - a) / b) - elementary::log(b * std::sqrt(2 * std::numbers::pi));
    case Distribution::Gamma:
      return x < 0 ? impossible : a * elementary::log(b) + times_log(a - 1, x) - b * x - log_gamma(a);
    case Distribution::Beta:
      if (x < 0 || x > 1) return impossible;
      return times_log(a - 1, x) + times_log_of_rest(b - 1, x) + log_gamma(a + b) - log_gamma(a) -
             log_gamma(b);
    default: return log_mass(distribution, arguments, x);
  }
}

double log_density(Distribution distribution, std::span<const Value> arguments, const Value& x) {
  check_arguments(distribution, arguments);
  if (!x.is_number()) return impossible;
  const bool is_whole =
      x.is(Kind::Int) || x.is(Kind::Bool) || (x.is(Kind::Real) && x.to_double() == std::floor(x.to_double()));
  if (!is_continuous(distribution) && !is_whole) return impossible;
  const Value one = Value::integer(1);
  switch (distribution) {
    case Distribution::Flip:
      if (truth(x)) return equal(x, one) ? log_of_value(arguments[0]) : impossible;
      return log_of_value(apply(Builtin::Subtract, {one, arguments[0]}));
    case Distribution::Integer:
      if (order(x, arguments[0]) < 0 || order(x, arguments[1]) > 0) return impossible;
      return -log_of_value(
          apply(Builtin::Add, {apply(Builtin::Subtract, {arguments[1], arguments[0]}), one}));
    case Distribution::Categorical:
      return log_density(distribution, relative_weights(arguments[0]), x.to_double());
    default:
      return log_density(distribution, std::array{arguments[0].to_double(), arguments.back().to_double()},
                         x.to_double());
  }
}

}  // namespace surely::sample
