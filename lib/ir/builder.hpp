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

  Id apply(Builtin builtin, Ids operands);
  Id draw(Distribution distribution, Ids arguments);
  void observe(Id condition);
  void weigh(Distribution distribution, Ids arguments, Id value);
  /// These give the results. `count` may be the constant None.
  Ids branch(Id condition, Block then, Block otherwise);
  Ids loop(Id count, Ids initial, Block body);
  /// An empty block with fresh parameters.
  Block block(std::size_t parameters = 0);

  /// Of the instructions to come.
  Span span;

 private:
  Instruction& add(Op op, Ids operands, std::size_t results);

  Program& program_;
  Block& block_;
};

}  // namespace surely::ir
