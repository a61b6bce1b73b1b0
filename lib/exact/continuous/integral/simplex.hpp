#pragma once

#include "exact/continuous/integral/domain.hpp"

namespace surely::exact::continuous {

/// Whether some point meets all of these affine constraints strictly. Their forms differ, and each by itself
/// can be met.
bool is_feasible(const std::vector<Constraint>& constraints);

}  // namespace surely::exact::continuous
