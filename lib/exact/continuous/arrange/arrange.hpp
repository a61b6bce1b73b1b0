#pragma once
/// Rewrites that keep a program's meaning and make it cheaper to walk.

#include "ir/program.hpp"

namespace surely::exact::continuous {

/// All of the rest, in order. The program is then fit only for a Walk.
void arrange(ir::Program& program);

/// Reads the least, greatest and median of a list from the sorted list, if there is one, so that one sort of
/// exchangeable draws serves them all.
void share_sorts(ir::Program& program);
/// Before a rounding that is only compared with constants, brings the value into their range.
void clamp_roundings(ir::Program& program);
/// Turns `max(a, b) < c` into `a < c and b < c`, where a maximum or minimum is only compared with constants.
void distribute_thresholds(ir::Program& program);
/// Makes `a and b` and `a or b` branches, so that rows which `a` has decided are not split by `b`.
void short_circuit(ir::Program& program);
/// Reorders each block so that few draws are live at once: a draw is made when it is first needed, and all
/// that can then be computed is computed before the next.
void schedule(ir::Program& program);
/// Makes a sum of uniform draws one Uniform with the ends of them all, which only a Walk understands.
void fuse_uniform_sums(ir::Program& program);

}  // namespace surely::exact::continuous
