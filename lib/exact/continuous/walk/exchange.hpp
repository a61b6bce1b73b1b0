#pragma once
/// Sorting n exchangeable draws takes one row, not n!: they are put in order, and weigh n! times as much.

#include "exact/continuous/walk/row.hpp"

namespace surely::exact::continuous {

/// Narrows the row to where each set of exchangeable items rises, for an operation that ignores their order.
/// `survives` says which of the row's values are read later. True if all the items are one such set.
bool order_exchangeable(Row& row, std::span<const Value> items, const std::vector<bool>& survives);

}  // namespace surely::exact::continuous
