#pragma once
/// Runs the solver and the sampler on a model's queries, at the same time.

#include "compare/study.hpp"
#include "driver/run.hpp"

namespace surely::driver {

/// A test may put another engine in the place of either.
struct Engines {
  std::function<exact::Solution(const ir::Query&, const exact::Options&, Budget&)> solve = exact::solve;
  std::function<sample::Estimate(const ir::Query&, const sample::Options&)> estimate = sample::estimate;
};

compare::RunResult run(const Source& source, const Options& options, const Engines& engines);

/// Fills in the study's findings. Throws ModelError: the solver's if both find a mistake, since that does not
/// depend on the seed. `engines` and `options` must outlive the study.
void run_engines(compare::Study& study, const Options& options, const Engines& engines);

/// Samples one query again, until its standard errors are below `precision`.
void sample_again(compare::Study& study, std::size_t query, double precision, const Options& options,
                  const Engines& engines);

}  // namespace surely::driver
