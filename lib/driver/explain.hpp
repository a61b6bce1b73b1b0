#pragma once

#include "driver/run.hpp"
#include "report/explanation.hpp"

namespace surely::driver {

/// A few runs of the model, by preference ones that its conditions keep, and the solver's plan.
/// A mistake in the model comes back in the explanation's result.
report::Explanation explain(const Source& source, const Options& options);

/// The program of each query as the engines get it. Throws ModelError.
std::string print_queries(const Source& source, const Options& options);

}  // namespace surely::driver
