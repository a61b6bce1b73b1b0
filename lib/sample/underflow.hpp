#pragma once
/// A gamma or a beta of small shape is often nearer to an end of its range than a double can be. All such
/// draws become one number, which changes no ordinary mean, but does change their logarithms and their order.

#include "ir/program.hpp"

namespace surely::sample {

/// Whether that may alter about one trial in 100,000, or more.
bool may_show_underflow(const ir::Program& program);

}  // namespace surely::sample
