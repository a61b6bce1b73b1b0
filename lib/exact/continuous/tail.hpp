#pragma once
/// The error of a mean when rare runs were left out. It is an estimate: the change when the cutoff is made
/// far smaller, and room for a prize that only runs beyond both cutoffs would win.

#include "exact/solve.hpp"

namespace surely::exact::continuous {

/// Whether it is exact, digits or bounds.
bool is_number(const Answer& answer);
/// The answer with this much more room on each side. Throws CannotKeepSymbol.
Answer widened(const Answer& answer, const Rational& radius, bool is_proven);

/// The finer solution with room for what it lacks, which is this share of the runs.
Solution settled(const ir::Query& query, const Solution& coarse, Solution fine, double lost_share);

/// For a mean whose tails on the two sides could cancel, the query for its variance. Unless that settles too,
/// the mean may not exist.
std::optional<ir::Query> spread_to_check(const ir::Query& query);

}  // namespace surely::exact::continuous
