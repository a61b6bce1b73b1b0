#pragma once
/// The passes that optimise() is made of. Those that return a bool say whether they changed anything that
/// another round could build on.

#include "ir/facts.hpp"

namespace surely::ir::passes {

/// Folds, applies identities, shares equal expressions and flattens branches. It keeps `analysis` true.
/// With `speculate` it also moves cheap code out of branches and loops.
bool simplify(Program& program, Analysis& analysis, bool speculate);
/// Splits each observation of a conjunction, and moves the parts up to where their conditions are computed.
bool split_observations(Program& program, const Analysis& analysis);
/// Puts each link of a chain of `and` or `or` that reads cards inside the link before it.
void nest_short_circuits(Program& program);
/// Moves draws and cards, with the code that only they feed, into the one branch that uses them.
void sink(Program& program, const Analysis& analysis);
/// Turns tail recursion, and recursion that only adds to or multiplies its result, into loops.
bool loop_recursions(Program& program, const Analysis& analysis);
/// Gives a count to each loop that only a counter ends.
bool count_loops(Program& program);

/// Replaces each None that is passed along but never read by a value of the kind that is read.
bool fill_placeholders(Program& program, const Analysis& analysis);
/// Replaces a collection that only grows by the folds that read it, or one that only shrinks by cursors.
/// The steps of a fold now run whether or not it would have been read, so they are marked as speculative.
bool fuse_collections(Program& program, const Analysis& analysis, bool fuse_loops);
/// Turns `draw integer(0, 5) + 1` into `draw integer(1, 6)`.
void shift_draws(Program& program);
/// Regroups chains of `+`, `and`, `or` and Select so that what is drawn first is taken in first.
bool turn_chains(Program& program, const Analysis& analysis);
/// Orders each block so that few values are live at once. `analysis` must not be in order.
void schedule(Program& program, const Analysis& analysis);

/// An Apply has no use for Instruction::function, which holds this mark until it is known not to fail.
inline constexpr std::uint32_t speculative = 1;

/// Whether the instruction deals a card: reading one costs as much as a draw, and cannot be taken back.
inline bool is_card(const Instruction& instruction, const Instruction* of_first_operand) {
  return instruction.is(Builtin::Item) && of_first_operand != nullptr &&
         of_first_operand->is(Distribution::Permutation);
}

/// The result of an operation on constants, or nothing if it fails, may be huge, or would ask about the value
/// of a symbol, which is for the solver to do.
std::optional<Value> try_apply(Builtin builtin, std::span<Value> operands);

}  // namespace surely::ir::passes
