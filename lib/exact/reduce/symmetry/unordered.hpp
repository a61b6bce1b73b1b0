#pragma once
/// Finds the lists whose order nothing can notice.
///
/// The versions of such a list are read as wholes, by operations that ignore order, or at places that are
/// drawn uniformly. A place is used for nothing else, and only on one version (its base) and on what setting
/// that place, or one that it is compared with, has made of it.

#include "diagnostic/budget.hpp"
#include "ir/program.hpp"

#include <map>
#include <set>

namespace surely::exact::reduce {

struct UnorderedLists {
  /// The versions that may be sorted as soon as they are made.
  std::set<ir::Id> sortable;
  /// The draws of a place that matter only for what their base holds there, and that base, which comes first.
  std::map<ir::Id, ir::Id> picks;
};

/// Only those that are worth sorting: they are drawn from, or gather many values.
UnorderedLists find_unordered_lists(const ir::Program& program, Budget& budget);

}  // namespace surely::exact::reduce
