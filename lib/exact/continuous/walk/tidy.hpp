#pragma once
/// Keeps a table small: integrates out the draws that no value needs, and merges the rows that then agree.

#include "exact/continuous/integral/integrator.hpp"
#include "exact/continuous/walk/row.hpp"

namespace surely::exact::continuous {

/// Variables numbered below `frozen` are left as they are.
std::vector<Row> tidy(std::vector<Row> rows, Integrator& integrator, std::size_t frozen);

}  // namespace surely::exact::continuous
