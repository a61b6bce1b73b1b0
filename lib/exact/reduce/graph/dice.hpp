#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// A draw's source, and the number on its first face.
struct Die {
  Source source;
  std::int64_t first = 0;
};

/// If the draw has a few outcomes, whose chances are constant and rational.
std::optional<Die> die_of(const ir::Program& program, const ir::Instruction& draw);

/// Whether the instruction holds nothing but Apply, Observe, Fail, If, Loop and such draws.
bool can_unfold(const ir::Program& program, const ir::Instruction& instruction);

}  // namespace surely::exact::reduce
