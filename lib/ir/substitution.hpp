#pragma once
/// Renaming variables and copying code.

#include "ir/uses.hpp"

namespace surely::ir {

class Substitution {
 public:
  void set(Id from, Id to) { replacements_[from] = to; }
  /// What `id` stands for. If that is replaced too, the chain is followed; it must not come round.
  Id operator()(Id id) const;

  /// Replaces what an instruction or a block reads.
  template <class Code>
  void apply(Code& code) const {
    if (!replacements_.empty()) for_each_use(code, [&](Id& id) { id = (*this)(id); });
  }

  /// A copy of an instruction or a block that defines fresh variables, and reads each id's replacement,
  /// without following chains. The fresh variables are set as replacements, for the next copy to read.
  /// To inline a block, set its parameters and copy its instructions one by one.
  template <class Code>
  Code clone(Program& program, Code code) {
    for_each_definition(code, [&](Id& id) { id = rename(program, id); });
    for_each_use(code, [&](Id& id) { id = once(id); });
    return code;
  }
  /// The replacement itself, or `id`.
  Id once(Id id) const;

 private:
  Id rename(Program& program, Id id);

  std::unordered_map<Id, Id> replacements_;
};

/// Numbers the variables afresh, without those that the program no longer has.
void compact(Program& program);

}  // namespace surely::ir
