#pragma once
/// Finds the strings and lists that only grow at their end, are only cut at their start, and are only
/// searched for constant patterns.

#include <map>
#include <set>

#include "ir/program.hpp"

namespace surely::exact::reduce {

struct Stream {
  /// The variables that it passes through.
  std::set<ir::Id> versions;
  /// The elements of each sequence that it starts as or grows by.
  std::map<ir::Id, ir::Ids> pieces;
  std::vector<Value> patterns;
  /// Those that are sought anywhere in it, and not just at its end. It is then never cut.
  std::vector<Value> sought;
  bool is_cut = false;
};

/// Only those with a pattern that is long enough to be worth it. It may add constants to the program.
std::vector<Stream> find_streams(ir::Program& program);

}  // namespace surely::exact::reduce
