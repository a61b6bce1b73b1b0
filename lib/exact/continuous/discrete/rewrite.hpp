#pragma once
/// Replaces continuous draws by discrete ones that give the same answer, so that chains, decks and long sums
/// can go to the discrete methods.

#include "diagnostic/budget.hpp"
#include "ir/model.hpp"

namespace surely::exact::continuous {

/// Says what it did, or gives null if something continuous is left. The query is then of no use.
std::optional<std::vector<std::string>> make_discrete(ir::Query& query, bool with_decisions, Budget& budget);

/// Where continuous draws only decide discrete values, draws those values instead. Says whether it did.
bool replace_decisions(ir::Program& program, Budget& budget);

/// If the outputs of a Mean or a Covariance are linear in the continuous draws, and nothing else depends on
/// them, replaces each by a draw of two values with the same mean and variance. Says whether it did.
bool replace_by_two_points(ir::Query& query);

}  // namespace surely::exact::continuous
