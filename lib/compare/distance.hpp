#pragma once
/// How far a sample is from a value, in standard deviations.

#include "compare/quantity.hpp"

namespace surely::compare {

/// The normal deviate with the same tail as this many hits have in the binomial distribution. Half of the
/// count's own probability is in the tail. It is infinite for a count that cannot occur.
double binomial_sigmas(double hits, double trials, double probability);

/// (sampled - target) in standard deviations, for the nearest point of the target. It is infinite if the
/// figure has no spread and misses the target.
double distance(const sample::Figure& figure, ir::Interval target);

/// Whether the sample rules out the whole target.
bool rules_out(const Sampled& sampled, ir::Interval target);

/// The distance that any of this many rows passes as seldom as one row passes `sigmas`.
double sigmas_for_rows(double sigmas, std::size_t rows);

/// Outcomes of this total probability could be missing from the sample, or add to any count in it, without
/// its being more than `sigmas` unusual.
double missable_share(double effective, double sigmas);

}  // namespace surely::compare
