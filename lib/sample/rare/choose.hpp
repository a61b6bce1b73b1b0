#pragma once
/// Chooses among the methods for rare cases, from what plain simulation saw.

#include "sample/pilot.hpp"

namespace surely::sample::rare {

/// The plain estimate, unless it kept too few trials or hits and another method does better.
Estimate improve(const ir::Query& query, const Options& options, const Setup& setup, const Estimate& plain);

/// By the method that the options name, which is not Auto. Throws GaveUp if it does not suit the query.
Estimate sample_posterior(const ir::Query& query, const Options& options, const Setup& setup);

}  // namespace surely::sample::rare
