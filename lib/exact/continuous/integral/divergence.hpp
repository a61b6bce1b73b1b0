#pragma once

#include "exact/continuous/integral/eliminate.hpp"

namespace surely::exact::continuous {

/// Whether the integral of a piece in one variable is shown to be infinite.
bool diverges(const Piece& piece);

}  // namespace surely::exact::continuous
