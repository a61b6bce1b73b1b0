#pragma once
/// Decides an equality in symbols: it must hold throughout the region where the answer keeps one formula.

#include "compare/claim.hpp"

namespace surely::compare {

/// For sides that are equal at the check values. Absent if either is not known as a formula. `region` is
/// what the formulas take to be positive.
std::optional<Ruling> decide_identity(const Quantity& left, const Quantity& right,
                                      std::span<const ir::Parameter> parameters,
                                      std::span<const Formula> region);

/// "0 < p < 1 and q < p", or empty if there is no condition.
std::string describe_region(std::span<const Formula> region, std::span<const ir::Parameter> parameters);

}  // namespace surely::compare
