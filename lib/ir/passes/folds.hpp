#pragma once
/// The reads of a sequence that can be kept up to date as it grows, in less room than the sequence takes.

#include <functional>

#include "ir/builder.hpp"
#include "ir/facts.hpp"

namespace surely::ir::passes {

struct Fold {
  using State = Ids;

  /// The state for an empty sequence.
  State initial;
  std::function<State(Builder&, const State&, Id element)> step;
  /// Gives the results of the read, and raises its errors.
  std::function<State(Builder&, const State&)> finish;
  /// The variables that `initial` and `step` read.
  Ids inputs;
  /// Whether the state is itself a piece of the sequence.
  bool is_window = false;
};

/// The fold for an Apply whose first operand is the sequence. `sequence` holds of it at every stage of its
/// growth.
std::optional<Fold> fold_for_operation(Program& program, const Analysis& analysis, const Instruction& read,
                                       const Facts& sequence);
/// The fold for a Loop over all of `sequence`. Its steps are marked as speculative.
std::optional<Fold> fold_for_loop(Program& program, const Instruction& loop, Id sequence);

/// How long a sequence must be for `item` or `pop` at a constant place near one of its ends.
std::optional<std::int64_t> length_needed(const Program& program, Id position);
/// Emits the errors that `read` raises if its sequence, of this `kind`, has a `length` below `least`.
void require_length(Program& program, Builder& builder, const Instruction& read, Kind kind, Id length,
                    std::int64_t least);
/// Str, Tuple or List, if it is always the same one.
std::optional<Kind> sequence_kind(const Facts& facts);

}  // namespace surely::ir::passes
