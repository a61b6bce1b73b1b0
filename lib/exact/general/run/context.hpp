#pragma once

#include "diagnostic/budget.hpp"
#include "exact/general/table/table.hpp"

namespace surely::exact::general {

/// The states may be endless, and no Horizon allows leaving some out.
struct Endless {
  Span span;
};

/// How far an endless state space is followed. The weight of the runs beyond is lost.
struct Horizon {
  /// A run is followed while its chance is above 2^-depth, and through this many calls inside one another.
  int depth = 0;
  /// The most states of one loop.
  std::size_t states = 0;
};

/// What all the parts of one attempt share.
class Context {
 public:
  /// `effort` is the work allowed for the whole query, of which `work` may be a share.
  Context(Budget& work, Pool& values, std::uint64_t effort, std::optional<Horizon> limit)
      : budget(work),
        pool(values),
        horizon(limit),
        allowance_(effort / 6),
        longest_(effort / 100'000 + 4096) {}
  /// For a lane of work on another thread, which never starts rounding by itself.
  Context(Budget& work, const Context& whole) : Context(work, whole.pool, 0, whole.horizon) {
    allowance_ = UINT64_MAX / 2;
    longest_ = whole.longest_;
    rounds_ = whole.rounds_;
  }

  Budget& budget;
  Pool& pool;
  const std::optional<Horizon> horizon;
  unsigned threads = 1;
  /// Whether some of the lost weight is an estimate rather than a bound.
  bool is_estimate = false;
  /// Whether little is lost by taking a long chain for an endless one.
  bool has_windows = false;

  /// Whether exact weights have become too costly, so that tables are to be rounded from here on.
  bool rounds() const { return rounds_; }
  /// Whether this much more work on long numbers, or a number of so many bits, would keep within that limit.
  bool affords(double work, double bits = 0) const {
    return !rounds_ && work <= static_cast<double>(allowance_) && bits <= static_cast<double>(longest_);
  }
  /// Pays for the work that the length of exact numbers adds.
  void spend_on_digits(std::uint64_t work) {
    rounds_ |= work > allowance_;
    allowance_ -= std::min(work, allowance_);
    digit_work_ += work;
    budget.spend(work);
  }
  /// What has been paid to spend_on_digits().
  std::uint64_t digit_work() const { return digit_work_; }
  /// Budget::spend for an amount that may be out of range.
  void spend(double work) { budget.spend(static_cast<std::uint64_t>(std::min(work, 1e19))); }

 private:
  std::uint64_t allowance_;
  std::uint64_t longest_;
  std::uint64_t digit_work_ = 0;
  bool rounds_ = false;
};

}  // namespace surely::exact::general
