#pragma once
/// The separate ways in which a query's conditions can be met.
///
/// A method for rare cases follows the first way that it finds, and gives a sharp estimate of that alone. So
/// the runs are divided at each thing that seldom happens, and each part is searched by itself (stratified
/// sampling).

#include "sample/rare/attempt.hpp"

namespace surely::sample::rare {

/// Queries whose evidences add up to that of this one, which is conditioned. Those that plainly have none are
/// left out.
std::vector<ir::Query> ways_to_meet(const ir::Query& query, const Task& task, double unlikely);

/// The runs with no outcome whose chance is below `unlikely`, unless plainly none of them meets the
/// conditions.
std::optional<ir::Query> ordinary_runs(ir::Query query, double unlikely);

}  // namespace surely::sample::rare
