#pragma once
/// A gamma or a beta of small shape is often nearer to an end of its range than a double can be. All such
/// draws become one number, which changes no ordinary mean, but does change their logarithms and their order.

#include "sample/estimate.hpp"

namespace surely::sample {

using Sampler = std::function<Estimate(const ir::Query&, const Options&)>;

/// Where that would show, makes such draws in logarithms. Where it still would, the estimate gets a doubt or
/// is left out.
Estimate estimate_despite_underflow(const ir::Query& query, const Options& options, const Sampler& sampler);

}  // namespace surely::sample
