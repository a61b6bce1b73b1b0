#pragma once
/// What lowering knows of objects that may be one and the same. The IR has only immutable values, so after
/// `b = a if flip() else [0]` the object `b` has contents of its own, and a change to either is written
/// through to the other in the runs where their identities match. Where an identity is not known (see
/// identities.hpp), the change spoils the other, and reading that one is refused.

#include <map>
#include <optional>

#include "lower/machine/handle.hpp"

namespace surely::lower {

/// The object made in a cell. Once that cell is out of reach, the mark of the branch or loop that it was made
/// in stands for it, with the site to tell it from the others made there.
struct Origin {
  Cell cell = 0;
  std::uint32_t site = 0;

  auto operator<=>(const Origin&) const = default;
};

/// Sorted.
using Origins = std::vector<Origin>;

bool overlap(const Origins& a, const Origins& b);
/// Says whether `into` grew.
bool unite(Origins& into, const Origins& more);

/// The objects whose contents were copied into a variable of the IR, at any depth.
struct Holdings {
  Origins origins;
  /// Whether one of them may be there twice.
  bool repeats = false;

  /// Adds those of another part of the same collection.
  void include(const Holdings& more) {
    repeats = repeats || more.repeats || overlap(origins, more.origins);
    unite(origins, more.origins);
  }
};

/// Kept for each object that may be another, or whose contents have Holdings.
struct Alias {
  struct Parent {
    Cell cell = 0;
    Value key;
    std::uint64_t time = 0;
  };

  Origins origins;
  /// Equal exactly when the objects are the same; None if not known.
  Value identity;
  /// The collection that it was read from, if it was.
  std::optional<Parent> parent;
  /// The last time that it was changed, other than through one of its elements.
  std::uint64_t changed = 0;
};

using Aliases = std::map<Cell, Alias>;

}  // namespace surely::lower
