#pragma once

#include "ir/program.hpp"

namespace surely::exact::reduce {

/// A loop that only adds up independent copies of one term.
struct RepeatedSum {
  /// Yields the term. It does not observe.
  ir::Program term;
  std::int64_t count = 0;
  /// What the sum starts from.
  ir::Id start{};
};

std::optional<RepeatedSum> as_repeated_sum(const ir::Program& program, const ir::Instruction& loop);

}  // namespace surely::exact::reduce
