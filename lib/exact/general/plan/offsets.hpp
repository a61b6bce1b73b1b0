#pragma once
/// Changes of variable in loops, made on the IR before it is analysed.
///
/// If a step of a loop only adds to a carried variable, each value on the way is that variable plus an offset
/// that does not depend on it. The step's code then need not read the variable at all (Risk: the dice decide
/// the losses), and two such variables that are compared can be compared through a third that carries their
/// difference (deuce: the scores are endless, but the lead is not).

#include <optional>

#include "ir/facts.hpp"

namespace surely::exact::general {

/// The program with those changes, if there are any to make.
std::optional<ir::Program> with_offsets(const ir::Program& program, const ir::Analysis& analysis);

}  // namespace surely::exact::general
