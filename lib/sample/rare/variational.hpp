#pragma once
/// Variational inference: the normal distribution nearest to the posterior of the roots, each mapped to the
/// whole line. It takes natural-gradient steps, found by regressing the log joint density on a quadratic, so
/// it needs no derivatives (Salimans and Knowles).

#include "sample/rare/attempt.hpp"

namespace surely::sample::rare {

/// Throws GaveUp unless the observations are weights that depend on a few continuous roots alone.
Attempt fit_normal(const ir::Query& query, const Task& task);

}  // namespace surely::sample::rare
