#pragma once

#include "compare/quantity.hpp"

namespace surely::compare {

/// The value of each term, given that of each query. Throws ModelError.
std::vector<Quantity> evaluate_terms(std::span<const ir::Term> terms, std::span<const Quantity> queries);

}  // namespace surely::compare
