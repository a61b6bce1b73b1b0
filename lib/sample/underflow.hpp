#pragma once
/// A gamma or a beta of small shape is often nearer to an end of its range than a double can be. All such
/// draws become one number, which changes no ordinary mean, but does change their logarithms and their order.

#include "ir/program.hpp"

namespace surely::sample {

/// How many of the trials that may alter.
enum class Underflow : std::uint8_t {
  None,    ///< under one in 100,000
  Slight,  ///< under one in 1,000
  Grave,
};

/// Where it would show, carries such draws in logarithms. Tells what is left that those do not reach.
Underflow mend_underflow(ir::Program& program);

}  // namespace surely::sample
