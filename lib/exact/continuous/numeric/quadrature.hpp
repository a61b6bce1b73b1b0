#pragma once
/// Adaptive Gauss-Kronrod quadrature in one dimension, over pieces on each of which the integrand is smooth.

#include <functional>
#include <vector>

#include "exact/continuous/numeric/interval.hpp"

namespace surely::exact::continuous {

struct QuadratureRule {
  /// The error to aim for, relative to the integral of the absolute value.
  double tolerance = 1e-13;
  std::size_t most_panels = 200;
  /// Whether the integrand may have a root or a pole at the end of a piece.
  bool has_rough_ends = true;
  /// Whether to look for a pole or a heavy tail that is too faint to show at the nodes.
  bool may_diverge = false;
};

/// The error is infinite if the integral does not settle.
Estimate integrate_pieces(const std::function<Estimate(double)>& integrand,
                          const std::vector<Interval>& pieces, const QuadratureRule& rule);

}  // namespace surely::exact::continuous
