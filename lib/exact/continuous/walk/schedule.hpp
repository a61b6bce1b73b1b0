#pragma once

#include "ir/program.hpp"

namespace surely::exact::continuous {

/// Reorders each block so that few draws are live at once: a draw is made when it is first needed, and all
/// that can then be computed is computed before the next.
void schedule(ir::Program& program);

}  // namespace surely::exact::continuous
