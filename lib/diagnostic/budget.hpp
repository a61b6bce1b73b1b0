#pragma once
/// Limits on work. Work is counted in operations, not seconds, so that verdicts do not depend on the machine.

#include <atomic>
#include <cstdint>
#include <string>

#include "diagnostic/error.hpp"

namespace surely {

/// Raised by a timeout or Ctrl-C. Engines poll it, and return what they know.
using StopFlag = std::atomic<bool>;

/// A method cannot answer. This is no mistake of the user's: another method or engine may still do it.
struct GaveUp {
  std::string reason;
  Span span;
};

/// One unit of work is about a nanosecond on a current core.
class Budget {
 public:
  static constexpr std::uint64_t default_work = 5'000'000'000;
  static constexpr std::uint64_t default_memory = std::uint64_t{2} << 30;

  explicit Budget(std::uint64_t work = default_work, std::uint64_t memory = default_memory,
                  const StopFlag* stop = nullptr)
      : left_(work), memory_(memory), stop_(stop) {}

  /// Throws GaveUp once the work is used up or the stop flag is raised. Call it before the work.
  void spend(std::uint64_t work) {
    if (stopped()) give_up();
    for (Budget* payer = this; payer != nullptr; payer = payer->whole_) {
      if (work > payer->left_) give_up();
      payer->left_ -= work;
    }
  }
  /// Throws GaveUp if holding this many bytes at once is too much.
  void require_memory(std::uint64_t bytes) const;
  /// A share of the work that is left, for one attempt. What it spends is also spent here.
  Budget share(double fraction);

  /// A share for another thread. What it spends is for the caller to spend here afterward.
  Budget detached_share(double fraction) const {
    return Budget(static_cast<std::uint64_t>(static_cast<double>(left_) * fraction), memory_, stop_);
  }

  std::uint64_t left() const { return left_; }
  std::uint64_t memory() const { return memory_; }
  bool stopped() const { return stop_ != nullptr && stop_->load(std::memory_order_relaxed); }

 private:
  [[noreturn]] void give_up() const;

  std::uint64_t left_;
  std::uint64_t memory_;
  const StopFlag* stop_;
  Budget* whole_ = nullptr;
};

}  // namespace surely
