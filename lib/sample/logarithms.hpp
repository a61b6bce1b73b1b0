#pragma once

#include "ir/facts.hpp"

namespace surely::sample {

/// `is_marked` has some gamma and beta draws, and the reals that come of them. Makes those draws in
/// logarithms, and works with those wherever it can. Tells which results are now sure to come out as they
/// would from the true values. Both are by index of id.
std::vector<bool> carry_logarithms(ir::Program& program, const ir::Analysis& analysis,
                                   const std::vector<bool>& is_marked);

}  // namespace surely::sample
