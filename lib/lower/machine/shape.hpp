#pragma once
/// What several values have in common (anti-unification). Where runs meet, after a branch or at the top of a
/// loop, only the parts that differ become variables of the IR: `(a, 1)` and `(b, 1)` meet as `(hole, 1)`.

#include "lower/machine/machine.hpp"

namespace surely::lower {

struct Shape {
  enum class Form : std::uint8_t {
    Any,        ///< no value has been seen
    Fixed,      ///< always `value`
    Parts,      ///< a tuple, list or dict like `value`, with these `parts`
    Object,     ///< always the object `value`, unless that is None; parts: contents, validity, identity
    Functions,  ///< one of the tuple `value`
    Hole,       ///< a variable of the IR
  };

  Form form = Form::Any;
  Value value;
  std::vector<Shape> parts;
  /// For a Hole.
  ir::Facts facts;
  /// For an Object, what it may be; for a Hole, what it may hold.
  Holdings objects;
  /// For a Hole: whether has_identities() holds of all that it covers. If there are objects, their identities
  /// then take a second variable.
  bool has_identities = false;
};

/// The shape of a value as it is now, with holes for all that is younger than the horizon.
Shape describe(Machine& machine, const Value& value, const Horizon& horizon);
/// Makes `shape` cover `other` too, and says whether it changed. In code that repeats, holes keep only their
/// kinds, so that the changes come to an end.
bool widen(Machine& machine, Shape& shape, Shape other, const Horizon& horizon);
/// Makes a list or dict that is an object's contents one hole.
void flatten_objects(Machine& machine, Shape& shape);

/// These three go through the holes in the same order.
void hole_facts(const Shape& shape, std::vector<ir::Facts>& into);
void extract(Machine& machine, const Shape& shape, const Value& value, ir::Ids& into);
/// Takes the ids of the holes from the front of `ids`. With `is_contents`, it fills an object's own cell.
Value instantiate(Machine& machine, const Shape& shape, std::span<const ir::Id>& ids,
                  bool is_contents = false);

}  // namespace surely::lower
