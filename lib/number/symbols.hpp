#pragma once
/// The symbols in a formula.

#include "number/formula.hpp"

namespace surely {

/// Their names, sorted, each once.
std::vector<std::string> symbols_of(const Formula& formula);

/// The formula with `value` in place of the symbol. Throws ModelError if it is not defined there.
Formula substitute(const Formula& formula, const std::string& symbol, const Formula& value);

/// The formula as sums over paths, in powers of each probability `p` and of `1 - p`:
/// "p^2 + 2*p*(1 - p)". One that has no such form is given as Formula::to_string() gives it.
std::string to_paths(const Formula& formula);

}  // namespace surely
