#pragma once
/// The distributions, with arguments that may depend on continuous draws.

#include "exact/continuous/walk/case.hpp"
#include "value/distribution.hpp"

namespace surely::exact::continuous {

/// Adds a row for each outcome, with the outcome as its last value. A continuous draw has one: a new
/// variable. A Uniform with several pairs of fractions for ends is the sum of as many draws.
void draw(Case& now, Distribution distribution, std::span<const Value> arguments, std::vector<Row>& rows);

/// The density or mass at a value.
Expression likelihood(Case& now, Distribution distribution, std::span<const Value> arguments,
                      const Value& at);

}  // namespace surely::exact::continuous
