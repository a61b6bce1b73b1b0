#pragma once

#include "number/formula.hpp"

namespace surely {

/// A simple formula whose value lies in low..high, such as 5/36 + log(2)/6, if there is one so simple that
/// the match is very unlikely to be chance. It is a match, not a proof.
std::optional<Formula> guess_closed_form(const Rational& low, const Rational& high);

}  // namespace surely
