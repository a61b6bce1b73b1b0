#pragma once
/// Parts of a block: what depends on what, and taking a part out as a program of its own.

#include <algorithm>
#include <optional>

#include "exact/flat_map.hpp"
#include "ir/model.hpp"

namespace surely::exact::reduce {

/// Instructions of one block, in order, and what is read of them.
struct Part {
  std::vector<const ir::Instruction*> instructions;
  ir::Ids outputs;
};

/// Whether the test holds of the instruction or of any inside it.
template <class Test>
bool any_within(const ir::Instruction& instruction, const Test& test) {
  const auto is_in = [&](const ir::Block& block) {
    return std::any_of(block.instructions.begin(), block.instructions.end(),
                       [&](const ir::Instruction& inner) { return any_within(inner, test); });
  };
  return test(instruction) || std::any_of(instruction.blocks.begin(), instruction.blocks.end(), is_in);
}

inline bool holds(const ir::Instruction& instruction, ir::Op op) {
  return any_within(instruction, [&](const ir::Instruction& inner) { return inner.op == op; });
}

/// Places of instructions in a block, in increasing order.
using Places = std::vector<std::uint32_t>;

/// The flow of values between the instructions of one block, which must not change meanwhile.
class Outline {
 public:
  Outline(const ir::Program& program, const ir::Block& block);

  std::uint32_t size() const { return block_.instructions.size(); }
  const ir::Instruction& operator[](std::uint32_t place) const { return block_.instructions[place]; }
  /// The variables that it reads from outside itself, each once.
  std::span<const ir::Id> inputs(std::uint32_t place) const;
  /// The place of the instruction that has it as a result.
  std::optional<std::uint32_t> definition(ir::Id id) const;
  /// Of a result in the block: how many instructions read it, and one more if the block yields it.
  std::uint32_t readers(ir::Id id) const;

  /// The place of the last instruction that reads a result of this one, or its own.
  std::uint32_t last_reader(std::uint32_t place) const;

  /// These and all that they depend on within the block.
  Places ancestors(Places places) const;
  /// The ancestors of a variable, if they read nothing else and nothing else of them is read.
  std::optional<Places> private_ancestors(ir::Id id) const;
  /// Its outputs are the results that anything else reads.
  Part part(const Places& places) const;
  Part part(const Places& places, ir::Ids outputs) const;

 private:
  struct Result {
    std::uint32_t place = 0;
    std::uint32_t readers = 0;
    std::uint32_t last_reader = 0;
  };

  const ir::Block& block_;
  std::vector<ir::Id> inputs_;
  /// By place, and one more.
  std::vector<std::uint32_t> first_input_;
  FlatMap<ir::Id, Result> results_;
};

/// A part that reads nothing from outside, as a program that yields its outputs.
ir::Program excerpt(const ir::Program& program, const Part& part);

/// The same question, of another program.
inline ir::Query with_program(const ir::Query& query, ir::Program program) {
  return {query.statistic, std::move(program), query.conditioned, query.grouped, query.level, query.span};
}

/// Two such parts of one program have the same distribution if they have the same fingerprint.
std::u32string fingerprint(const ir::Program& program, const Part& part);

}  // namespace surely::exact::reduce
