#pragma once
/// Whether code reads a list in a way that no order of its elements would change.

#include <set>

#include "diagnostic/budget.hpp"
#include "ir/builder.hpp"
#include "ir/facts.hpp"

namespace surely::exact::reduce {

/// Whether its result is the same for each order of the list `id`, whose elements have one spelling.
bool reads_in_any_order(const ir::Instruction& read, ir::Id id);

/// A list of known length, and the places in it that may be swapped.
struct Swappable {
  ir::Id list{};
  std::int64_t length = 0;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Whether these readers, with what is worked out from them, treat those places alike. Throws GaveUp.
bool read_alike(const ir::Program& program, const ir::Analysis& analysis, const Swappable& places,
                const std::set<const ir::Instruction*>& readers, Budget& budget);

/// Draws one of the entries, which must be hashable, and gives the first place that holds the same.
ir::Id first_like_a_drawn_entry(ir::Id entries, ir::Builder& builder);

}  // namespace surely::exact::reduce
