#pragma once
/// Which operations treat values as mere names, so that renaming them all at once changes nothing else.

#include <optional>
#include <span>
#include <string_view>

#include "ir/facts.hpp"

namespace surely::exact::reduce {

/// What may be asked of two names. With Order, a renaming must keep it.
enum class Comparison : std::uint8_t { Sameness, Order };

/// How a renaming bears on a value.
enum class Naming : char {
  Plain = 'p',     ///< it stays as it is
  Name = 'n',      ///< it is renamed
  Holder = 'h',    ///< a list, tuple or set whose elements are renamed
  Sorted = 's',    ///< a list of names that is then sorted again
  Unsorted = 'u',  ///< such a list with one more name at its end
  Counter = 'c',   ///< of names
  Counts = 'v',    ///< its values, whose order may change
  Fixed = 'f',     ///< a constant, which may stand for any of these if the renaming leaves it alone
};

inline bool holds_names(Naming naming) { return naming != Naming::Plain && naming != Naming::Fixed; }

/// Whether the rules treat all values that fit alike, as long as they are not sorted.
bool can_be_names(const ir::Facts& facts);
/// Whether any of these names can be sorted with any other. If not, a renaming could hide the mistake.
bool can_sort_names(std::span<const Value> names);

struct NamingRule {
  Builtin builtin;
  /// A letter for each operand. The last goes for any further ones.
  std::string_view operands;
  Naming result;
  bool needs_order = false;

  Naming operand(std::size_t place) const { return Naming{operands[std::min(place, operands.size() - 1)]}; }
};

/// The rule that lets the operation take these operands, of which some hold names. Null if there is none.
const NamingRule* find_rule(Builtin builtin, std::span<const Naming> operands, Comparison comparison);

}  // namespace surely::exact::reduce
