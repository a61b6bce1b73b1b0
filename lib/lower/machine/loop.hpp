#pragma once
/// Loops. One that has a modest fixed bound is unrolled; any other becomes a Loop of the IR, whose body is
/// lowered again and again until the shapes of the variables that it changes settle.

#include "lower/machine/branch.hpp"

namespace surely::lower {

/// Unrolling stops past this many instructions, or this many steps that each may be the last.
inline constexpr std::size_t most_unrolled_instructions = 60'000;
inline constexpr std::int64_t most_unrolled_exits = 200;

struct Repetition {
  Span span;
  /// The most steps, or None.
  Value count;
  /// If set, a bool that must hold before each step.
  std::function<Value(const Value& step)> test;
  /// Whether `test` stays false once it is, so that unrolled steps can follow one another instead of nesting.
  bool is_flat = false;
  /// Whether only a mistake can end it before its count.
  bool takes_all_steps = false;
  std::function<void(const Value& step)> body;
};

/// Runs that leave the body by break or return leave the loop, and keep that flow.
void repeat(Machine& machine, const Repetition& loop);

/// Gives the variables that `body` changes their long-run distribution.
void repeat_forever(Machine& machine, const Action& body);

/// Follows Machine::progress from one step to the next.
class Progress {
 public:
  explicit Progress(const Machine& machine) : total_(machine.progress) {}

  /// Ends a step, and gives the number of steps in a row that have tested the same constants as the one
  /// before.
  int end_step(const Machine& machine) {
    const std::uint64_t tested = machine.progress - std::exchange(total_, machine.progress);
    stalls_ = std::exchange(last_step_, tested) == tested ? stalls_ + 1 : 0;
    return stalls_;
  }

 private:
  std::uint64_t total_;
  std::uint64_t last_step_ = ~std::uint64_t{0};
  int stalls_ = 0;
};

}  // namespace surely::lower
