#pragma once
/// The laws of Counts.

#include "exact/continuous/walk/row.hpp"

namespace surely::exact::continuous {

/// The chance of this value, whether or not it is excluded. Throws ValueNeeded if the law is unknown.
Expression mass_at(const Count& count, std::int64_t value);
/// Whether it is in the support and not excluded.
bool may_be(const Count& count, std::int64_t value);
/// The least value that it may be. Null if none is left.
std::optional<std::int64_t> least_value(const Count& count);

/// Sums these counts out of the row's weight, by their factorial moments. Nothing else may have them.
void sum_out(Row& row, const Variables& variables);
/// The row's weight, with all counts summed out.
Piece without_counts(Row row);

}  // namespace surely::exact::continuous
