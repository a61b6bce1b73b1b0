#pragma once
/// Puts the two engines' results for one query side by side.

#include "compare/quantity.hpp"
#include "compare/study.hpp"

namespace surely::compare {

/// With fewer effective trials than this, a standard error says little.
inline constexpr double fewest_trials = 30;

/// At the check values, with the sample.
Quantity read_query(const Study& study, std::size_t query);
/// In the symbols. Whatever is not an exact formula is unknown.
Quantity read_symbolic(const Study& study, std::size_t query);

}  // namespace surely::compare
