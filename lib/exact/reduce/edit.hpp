#pragma once

#include <functional>
#include <map>

#include "ir/builder.hpp"

namespace surely::exact::reduce {

/// Calls `change` on each instruction, those inside another before that one. It may change the instruction,
/// and build code to stand before it.
void edit(ir::Program& program, const std::function<void(ir::Instruction&, ir::Builder&)>& change);

/// Changes to a block that are put off, so that the places of its instructions stay as they are meanwhile.
class Changes {
 public:
  /// Takes out the instructions at `places`, and puts the code at `place`, which is one of them.
  void replace(std::span<const std::uint32_t> places, std::uint32_t place, ir::Block code);
  ir::Block& code_at(std::uint32_t place) { return code_.at(place); }
  bool removes(std::uint32_t place) const { return place < is_removed_.size() && is_removed_[place]; }
  bool empty() const { return is_removed_.empty(); }
  void apply(ir::Block& block);

 private:
  std::vector<bool> is_removed_;
  std::map<std::uint32_t, ir::Block> code_;
};

/// Makes it an Apply with the same result.
void become(ir::Instruction& instruction, Builtin builtin, ir::Ids operands);

}  // namespace surely::exact::reduce
