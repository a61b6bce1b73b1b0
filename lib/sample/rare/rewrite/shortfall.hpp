#pragma once
/// Turns conditions into a measure of how far a trial is from meeting them: 3, for `x > 10` at x = 7.

#include <optional>

#include "ir/program.hpp"

namespace surely::sample::rare {

struct Shortfall {
  /// A bool, and a number that is not negative. Both are defined at the end of the body.
  ir::Id is_met{}, amount{};
};

/// Removes the Observes of the body, but for those that later code may rely on to be free of errors or to
/// end. Gives nothing if none is removed.
std::optional<Shortfall> relax_observations(ir::Program& program);

}  // namespace surely::sample::rare
