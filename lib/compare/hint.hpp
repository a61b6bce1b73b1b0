#pragma once

#include "compare/quantity.hpp"
#include "compare/study.hpp"

namespace surely::compare {

/// How a false equality is wrong, if it looks like a common slip; else empty. `terms` are the values of the
/// model's terms.
std::string hint_for(const ir::Claim& claim, std::span<const Quantity> terms, const Study& study);

}  // namespace surely::compare
