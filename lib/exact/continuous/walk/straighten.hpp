#pragma once
/// Nonlinear changes of variables, after which a sum of squares or of logarithms, a product or a ratio is a
/// line.

#include "exact/continuous/walk/row.hpp"

namespace surely::exact::continuous {

/// The same row, with one such value of several draws made affine, and with affine constraints. Null if there
/// is none. The `frozen` variables are left alone.
std::optional<Row> straightened(const Row& row, const Variables& frozen);

}  // namespace surely::exact::continuous
