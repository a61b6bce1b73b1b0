#pragma once
/// The IR: SSA over immutable values, with structured control flow.
///
/// A variable is defined once: as a constant of the program, a parameter of a block, or a result of an
/// instruction. It can be read from there to the end of its block, nested blocks included.
///
/// Lowering unrolls loops of modest known length and keeps lists of known length as their elements, so all
/// the ways to spell "50 dice and their sum" meet as 50 draws and a chain of additions. Order-free operations
/// stay whole, as `sorted(make_list(a, b, c))`. `choice(xs)` is an Integer draw and `item(xs, i)`; a deck is
/// one Permutation, each card an `item` of it, and a card's rank an `item` of a constant table. A bounded
/// loop that may end early unrolls to Ifs inside one another.
///
/// Observing, failing and not ending are effects: see ir/effects.hpp.

#include <string>
#include <unordered_map>
#include <vector>

#include "diagnostic/error.hpp"
#include "ir/small_vector.hpp"
#include "value/builtin.hpp"
#include "value/distribution.hpp"

namespace surely::ir {

enum class Id : std::uint32_t {};
using Ids = SmallVector<Id>;
inline std::size_t index(Id id) { return static_cast<std::size_t>(id); }

enum class Op : std::uint8_t {
  /// results[0] = builtin(operands).
  Apply,
  /// results[0] is a fresh draw from distribution(operands).
  Draw,
  /// Drops the run unless the bool operands[0] holds.
  Observe,
  /// Multiplies the run's weight by the density or mass of distribution(operands but the last) at the last.
  Weigh,
  /// A mistake in the model, if reached. operands[0] is the message, a constant.
  Fail,
  /// Runs blocks[0] if the bool operands[0] holds, else blocks[1]. The results are what that block yields.
  If,
  /// operands: a count, then the first values of the carried variables.
  /// The count is an int, or the constant None for no bound.
  /// blocks[0] takes (step from 0, carried...) and yields (go on, carried...).
  /// It runs until it yields False or has run `count` times. The results are the last carried values.
  Loop,
  /// operands: the first values of the carried variables.
  /// blocks[0] takes the carried variables and yields their next values, without end.
  /// The results have the long-run distribution of those.
  Forever,
  /// Defines the recursive function blocks[0], named `function`, and calls it with the operands. The results
  /// are what it yields. Its body may read the variables around it.
  Recursion,
  /// Calls the enclosing Recursion named `function`.
  Call,
  /// results[0] is the answer to the query whose number is the constant operands[0]. Only lowering sees it.
  Answer,
};

struct Instruction;

struct Block {
  Ids parameters;
  std::vector<Instruction> instructions;
  Ids yields;
};

struct Instruction {
  Op op = Op::Apply;
  Builtin builtin = Builtin::Add;
  Distribution distribution = Distribution::Flip;
  std::uint32_t function = 0;
  Span span;
  Ids operands;
  Ids results;
  std::vector<Block> blocks;

  bool is(Builtin wanted) const { return op == Op::Apply && builtin == wanted; }
  bool is(Distribution wanted) const { return op == Op::Draw && distribution == wanted; }
};

/// One run of a model. The body has no parameters, and yields the outputs.
class Program {
 public:
  Block body;

  Id add_variable();
  /// Equal constants share one id.
  Id add_constant(const Value& value);
  /// The value of a constant, or null. The pointer lasts until the next id is added.
  const Value* constant(Id id) const {
    const Variable& variable = variables_[index(id)];
    return variable.is_constant ? &variable.value : nullptr;
  }
  /// One more than the largest index of an id.
  std::size_t size() const { return variables_.size(); }

  /// The model's name for the variable, or "": for messages only.
  const std::string& name(Id id) const { return names_[variables_[index(id)].name]; }
  void set_name(Id id, const std::string& name);

 private:
  struct Variable {
    Value value;
    std::uint32_t name = 0;
    bool is_constant = false;
  };

  std::vector<Variable> variables_;
  std::vector<std::string> names_{""};
  std::unordered_map<Value, Id, ValueHash> constants_;
};

/// Calls `visit` on each instruction of the block and of the blocks within, outer before inner.
template <class AnyBlock, class Visit>
void for_each_instruction(AnyBlock& block, const Visit& visit) {
  for (auto& instruction : block.instructions) {
    visit(instruction);
    for (auto& inner : instruction.blocks) for_each_instruction(inner, visit);
  }
}

}  // namespace surely::ir
