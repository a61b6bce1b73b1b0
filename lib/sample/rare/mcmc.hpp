#pragma once
/// Markov chain Monte Carlo. Each batch of chains climbs the ladder as its warm-up, then all count equally.
/// R-hat compares the spread between chains with the spread within them (Gelman and Rubin).

#include "sample/rare/attempt.hpp"

namespace surely::sample::rare {

Attempt run_chains(const ir::Query& query, const Task& task);

}  // namespace surely::sample::rare
