#include "compare/distance.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

namespace surely::compare {
namespace {

/// The signed root of the likelihood ratio statistic: close to the exact tail when counts are large.
double deviance_sigmas(double hits, double trials, double probability) {
  const auto part = [](double seen, double expected) {
    return seen == 0 ? expected : seen * std::log1p((seen - expected) / expected) - (seen - expected);
  };
  const double expected = trials * probability;
  const double deviance = 2 * (part(hits, expected) + part(trials - hits, trials - expected));
  return std::copysign(std::sqrt(std::max(deviance, 0.0)), hits - expected);
}

/// How much rounding alone may have moved an average of doubles.
double rounding_of(const sample::Figure& figure) {
  const double cancelled = std::min(-figure.least, figure.most);
  return 1e-13 * std::max(std::abs(figure.value), cancelled);
}

}  // namespace

double binomial_sigmas(double hits, double trials, double probability) {
  if (hits > trials / 2) return -binomial_sigmas(trials - hits, trials, 1 - probability);
  if (probability <= 0) return hits == 0 ? 0 : ir::infinity;
  if (probability >= 1) return -ir::infinity;
  const double rough = deviance_sigmas(hits, trials, probability);
  if (hits > 1000 || std::abs(rough) > 30) return rough;
  const boost::math::policies::policy<boost::math::policies::promote_double<false>> in_doubles;
  const auto tail = [&](double count) {
    if (count <= 0) return rough > 0 ? 1.0 : 0.0;
    if (count > trials) return rough > 0 ? 0.0 : 1.0;
    return rough > 0 ? boost::math::ibeta(count, trials - count + 1, probability, in_doubles)
                     : boost::math::ibetac(count, trials - count + 1, probability, in_doubles);
  };
  const double deviate = evaluate(Function::PhiInverse, (tail(hits) + tail(hits + 1)) / 2);
  return rough > 0 ? -deviate : deviate;
}

double distance(const sample::Figure& figure, ir::Interval target) {
  const double nearest = std::clamp(figure.value, target.low, target.high);
  const double gap = figure.value - nearest;
  if (std::abs(gap) <= rounding_of(figure)) return 0;
  if (figure.hits) return binomial_sigmas(static_cast<double>(*figure.hits), figure.effective, nearest);
  // In doubles, sin(pi) is not quite zero.
  if (nearest == 0 && std::max({std::abs(gap), -figure.least, figure.most}) < 1e-13) return 0;
  if (figure.standard_error > 0) return gap / std::hypot(figure.standard_error, rounding_of(figure));
  // Each trial did the same arithmetic in doubles, with the same error.
  return std::abs(gap) <= 1e-10 * std::abs(nearest) ? 0 : std::copysign(ir::infinity, gap);
}

bool rules_out(const Sampled& sampled, ir::Interval target) {
  const double room = 1e4 * rounding_of(sampled.figure);
  return target.low > sampled.possible.high + room || target.high < sampled.possible.low - room;
}

double sigmas_for_rows(double sigmas, std::size_t rows) {
  return std::sqrt(sigmas * sigmas + 2 * std::log(static_cast<double>(std::max<std::size_t>(rows, 1))));
}

double missable_share(double effective, double sigmas) {
  // This is at least -log(Phi(-sigmas)).
  const double surprise = sigmas * sigmas / 2 + std::log(2.51 * (sigmas + 1));
  return std::min(surprise / effective, 1.0);
}

}  // namespace surely::compare
