#pragma once

#include <string>
#include <string_view>

namespace surely::report {

/// An expression in the model language as LaTeX mathematics: "p / (2 - p)" is "\frac{p}{2 - p}".
/// What is not arithmetic is set as text.
std::string latex_formula(std::string_view formula);

}  // namespace surely::report
