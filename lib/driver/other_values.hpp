#pragma once
/// Where the solver cannot keep a symbol, an equality is tested at a few values beside the check values.

#include "compare/study.hpp"
#include "driver/run.hpp"

namespace surely::driver {

/// Decides the model's claims with these values for its symbols.
using Rerun =
    std::function<std::vector<compare::ClaimResult>(const std::vector<ir::Parameter>&, const Options&)>;

/// Revises the claims that were tested at one point. One that passes everywhere is consistent, not shown.
/// Values at which the model has a mistake are passed over.
void test_at_other_values(compare::Conclusions& conclusions, std::span<const ir::Parameter> parameters,
                          const Options& options, const Rerun& rerun);

}  // namespace surely::driver
