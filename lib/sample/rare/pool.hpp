#pragma once
/// Pools batches whose trials are not independent.
///
/// Each batch is weighed by its own estimate of the evidence, which makes the pooled sums unbiased however
/// small the batches. They fall into independent groups, and every standard error comes from leaving out one
/// group at a time (the jackknife).

#include "sample/rare/attempt.hpp"

namespace surely::sample::rare {

inline constexpr std::size_t group_count = 64;

struct Group {
  Tally tally;
  /// The sum over its batches of the method's measure of trouble, whose mean should be below 1.
  double trouble = 0;
};

/// Adds one batch to a group, with these random numbers and this gauge.
using Batch = std::function<void(Group&, StreamKey, const Gauge&)>;

struct Batches {
  /// Makes a Batch for one thread.
  std::function<Batch()> make;
  /// How many each group gets, unless a precision needs more.
  std::uint64_t each = 1;
  /// How many runs of the program one makes.
  std::uint64_t runs = 1;
  /// The doubt to raise when there is too much trouble.
  std::string trouble;
};

Attempt pool(const Task& task, const Batches& batches);

/// How many runs of this cost each group can have.
double runs_per_group(const Task& task, double work_per_run);

}  // namespace surely::sample::rare
