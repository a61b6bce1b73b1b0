#pragma once
/// Case analysis on signs. Code asks for a sign as if there were one. Where there are two, the domain is
/// narrowed to one side, and the code is run again on the other.

#include "exact/continuous/integral/domain.hpp"

namespace surely::exact::continuous {

/// The sign that the expression has almost everywhere on the domain, once that is narrowed. What is cut away
/// goes to `others`. Null if the domain turns out to be empty.
std::optional<int> decide_sign(const Expression& expression, Domain& domain, std::vector<Domain>& others);

/// The parts of the domains on which the expression is positive, or with `or_zero`, not negative.
std::vector<Domain> where_positive(const Expression& expression, std::vector<Domain> domains,
                                   bool or_zero = false);

}  // namespace surely::exact::continuous
