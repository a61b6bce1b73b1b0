#pragma once

#include "compare/result.hpp"

namespace surely::report {

/// The rows of a table that a reader sees: at most `most`, in their order, and one more for the rest. Of a
/// distribution they are the likeliest, and the last row is the sum of the others.
std::vector<compare::QuestionResult::Row> shown_rows(const compare::QuestionResult& question,
                                                     std::size_t most);

/// The solver's number if it has one, else the sampler's.
std::optional<double> best_value(const compare::Comparison& comparison);

}  // namespace surely::report
