#pragma once
/// Writes instructions into the innermost open block, and keeps the facts of each variable.

#include <deque>

#include "ir/facts.hpp"

namespace surely::lower {

class Emitter {
 public:
  explicit Emitter(std::size_t most_instructions) : most_instructions_(most_instructions), blocks_(1) {}

  ir::Id constant(const Value& value);
  ir::Id variable(ir::Facts facts);
  ir::Ids variables(std::vector<ir::Facts> facts);
  const ir::Facts& facts(ir::Id id) const { return facts_[ir::index(id)]; }

  ir::Id apply(Builtin builtin, ir::Ids operands);
  ir::Id draw(Distribution distribution, ir::Ids arguments);
  /// Gives the instruction the current span, unless it has one.
  void add(ir::Instruction instruction);

  ir::Block& block() { return blocks_.back(); }
  void open(ir::Block block = {}) { blocks_.push_back(std::move(block)); }
  ir::Block close();
  std::size_t depth() const { return blocks_.size(); }

  ir::Program program;
  /// The source that is being lowered.
  Span span;
  /// How many instructions have been added.
  std::size_t count = 0;

 private:
  ir::Id define(ir::Instruction instruction);

  std::size_t most_instructions_;
  std::vector<ir::Block> blocks_;
  std::deque<ir::Facts> facts_;
};

}  // namespace surely::lower
