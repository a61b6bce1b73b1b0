#pragma once
/// Searches of a domain for points, by bisection.

#include "exact/continuous/integral/domain.hpp"

namespace surely::exact::continuous {

/// Whether a search finds a point that is surely in the domain. If it does, the domain has volume.
bool has_point(const Domain& domain);

/// Whether a search finds points of the domain at which the function cannot be told from zero.
bool may_vanish_in_part(const Expression& function, const Domain& domain);

}  // namespace surely::exact::continuous
