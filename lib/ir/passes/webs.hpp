#pragma once
/// A web is a set of variables that hand one value on to each other: through the arms of Ifs and Selects, and
/// round loops. A pass can change how a web's value is held if it can change all the reads of it.

#include <functional>

#include "ir/program.hpp"

namespace surely::ir::passes {

/// Union-find over ids.
class Webs {
 public:
  explicit Webs(const Program& program);

  void unite(Id a, Id b) { parents_[index(root(a))] = root(b); }
  Id root(Id id);

 private:
  Ids parents_;
};

/// Calls `hand_on` for each use that only hands a value on to another variable, and `read` for every other
/// use, with the instruction that reads it: null for an output.
void classify_uses(Program& program, const std::function<void(Id& from, Id to)>& hand_on,
                   const std::function<void(Id& id, Instruction* reader)>& read);

}  // namespace surely::ir::passes
