#pragma once

#include <cmath>

#include "sample/estimate.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace surely::testing {

/// Samples the model's last query.
inline sample::Estimate sample_source(std::string_view source,
                                      const sample::Options& options = {.trials = 100'000}) {
  const ir::Model model = lower_source(source);
  REQUIRE(!model.queries.empty());
  return sample::estimate(model.queries.back(), options);
}

struct SampledCase {
  const char* source;
  double truth;
};

/// Each estimate is within five standard errors of the truth, and those are small enough to mean something.
inline void check_estimates(std::initializer_list<SampledCase> cases, std::uint64_t trials = 100'000) {
  for (const auto& [source, truth] : cases) {
    INFO(source);
    const sample::Estimate estimate = sample_source(source, {.trials = trials});
    INFO(estimate.reason);
    CHECK(estimate.figure);
    if (!estimate.figure) continue;
    INFO(estimate.figure->value << " ± " << estimate.figure->standard_error << ", not " << truth);
    CHECK(std::abs(estimate.figure->value - truth) <=
          5 * estimate.figure->standard_error + 1e-12 * std::abs(truth));
    CHECK(estimate.figure->standard_error <= (truth == 0 ? 0.02 : 0.1 * std::abs(truth)));
  }
}

}  // namespace surely::testing
