#pragma once
/// Results as SVG pictures, with a panel for each of the first few questions.

#include "compare/result.hpp"

namespace surely::report {

/// A number is shown as its estimate converging inside the ±2σ funnel around the exact value, and a table as
/// exact against sampled.
std::string plot(const compare::RunResult& result);

}  // namespace surely::report
