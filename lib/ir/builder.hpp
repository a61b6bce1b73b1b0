#pragma once

#include "ir/program.hpp"

namespace surely::ir {

/// Appends instructions to a block, and folds nothing. The block must stay where it is meanwhile.
class Builder {
 public:
  Builder(Program& program, Block& block, Span span = {}) : span(span), program_(program), block_(block) {}

  Id constant(const Value& value) { return program_.add_constant(value); }
  Id integer(std::int64_t value) { return constant(Value::integer(value)); }
  Id boolean(bool value) { return constant(Value::boolean(value)); }

  Id apply(Builtin builtin, std::vector<Id> operands);
  Id draw(Distribution distribution, std::vector<Id> arguments);
  void observe(Id condition);
  void weigh(Distribution distribution, std::vector<Id> arguments, Id value);
  /// These give the results. `count` may be the constant None.
  std::vector<Id> branch(Id condition, Block then, Block otherwise);
  std::vector<Id> loop(Id count, std::vector<Id> initial, Block body);
  /// An empty block with fresh parameters.
  Block block(std::size_t parameters = 0);

  /// Of the instructions to come.
  Span span;

 private:
  Instruction& add(Op op, std::vector<Id> operands, std::size_t results);

  Program& program_;
  Block& block_;
};

}  // namespace surely::ir
