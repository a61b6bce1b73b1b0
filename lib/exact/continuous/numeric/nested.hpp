#pragma once

#include "exact/continuous/integral/domain.hpp"

namespace surely::exact::continuous {

/// The integral of the weight over the domain, by quadrature along one axis inside another. Its error is a
/// cautious estimate. Throws GaveUp if there are too many variables or it does not settle.
Estimate integrate_numerically(const Domain& domain, const Expression& weight, bool may_diverge);

}  // namespace surely::exact::continuous
