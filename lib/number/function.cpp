#include "number/function.hpp"

#include <array>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace surely {
namespace {

double normal_quantile(double probability) {
  if (probability == 0 || probability == 1) return probability == 0 ? -HUGE_VAL : HUGE_VAL;
  if (!(probability > 0 && probability < 1)) return std::nan("");
  const boost::math::policies::policy<boost::math::policies::promote_double<false>> in_doubles;
  return 0.0 - std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, in_doubles);
}

}  // namespace

const char* name(Function function) {
  static constexpr std::array names = {"sqrt", "exp",  "log",  "sin", "cos", "tan",
                                       "asin", "acos", "atan", "erf", "Phi", "Phi_inv"};
  return names.at(static_cast<std::size_t>(function));
}

double evaluate(Function function, double x) {
  switch (function) {
    case Function::Sqrt: return std::sqrt(x);
    case Function::Exp: return std::exp(x);
    case Function::Log: return std::log(x);
    case Function::Sin: return std::sin(x);
    case Function::Cos: return std::cos(x);
    case Function::Tan: return std::tan(x);
    case Function::Asin: return std::asin(x);
    case Function::Acos: return std::acos(x);
    case Function::Atan: return std::atan(x);
    case Function::Erf: return std::erf(x);
    case Function::Phi: return std::erfc(-x / std::numbers::sqrt2) / 2;
    case Function::PhiInverse: return normal_quantile(x);
  }
  return std::nan("");
}

}  // namespace surely
