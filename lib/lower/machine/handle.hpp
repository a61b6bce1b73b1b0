#pragma once
/// While lowering, a Value may hold Handles for what is not a plain constant. So `[die(), 3]` is a list like
/// any other, and the operations that only move elements about need no second definition.

#include "ir/program.hpp"
#include "value/kinds.hpp"

namespace surely::lower {

/// A place in the Store: a variable, or the contents of a mutable object.
using Cell = std::uint32_t;

enum class Tag : std::uint8_t {
  Random,  ///< a variable of the IR. Outside an object's cell, nothing in it is mutable
  Object,  ///< a list, set or dict, by its Cell
  Entity,  ///< a function or an iterator, by its place in Machine::entities
  Marker,  ///< absent() or unusable()
};

inline Value make_handle(Tag tag, std::size_t number) {
  return Value::handle(static_cast<std::int64_t>(number << 2U | static_cast<std::size_t>(tag)));
}
inline bool has_tag(const Value& value, Tag tag) {
  return value.is(Kind::Handle) && static_cast<Tag>(value.small() & 3) == tag;
}
inline std::uint32_t number_of(const Value& handle) {
  return static_cast<std::uint32_t>(handle.small() >> 2);
}

inline Value random_value(ir::Id id) { return make_handle(Tag::Random, ir::index(id)); }
inline bool is_random(const Value& value) { return has_tag(value, Tag::Random); }
inline bool is_object(const Value& value) { return has_tag(value, Tag::Object); }
inline ir::Id id_of(const Value& random) { return static_cast<ir::Id>(number_of(random)); }

/// No value: an argument left out, or a variable not yet assigned.
inline Value absent() { return make_handle(Tag::Marker, 0); }
inline bool is_absent(const Value& value) { return has_tag(value, Tag::Marker) && number_of(value) == 0; }
/// A function or iterator that did not survive the end of a random branch or loop.
inline Value unusable() { return make_handle(Tag::Marker, 1); }

inline bool is_true(const Value& value) { return value.is(Kind::Bool) && value.small() != 0; }
inline bool is_false(const Value& value) { return value.is(Kind::Bool) && value.small() == 0; }

/// The elements of a tuple or list, or the values of a dict: where Handles can stand.
inline std::span<const Value> parts_of(const Value& value) {
  if (is_array(value)) return value.items();
  return is_mapping(value) ? value.values() : std::span<const Value>();
}

/// A collection like `model`, with other parts.
inline Value with_parts(const Value& model, std::vector<Value> parts) {
  if (model.is(Kind::Tuple)) return Value::tuple(std::move(parts));
  if (model.is(Kind::List)) return Value::list(std::move(parts));
  return Value::dict({model.items().begin(), model.items().end()}, std::move(parts), model.kind());
}

/// A mistake that does not depend on the run, or Python that is not supported. Unlike other errors, it is
/// reported even from a branch that no run may take.
class Refusal : public ModelError {
 public:
  using ModelError::ModelError;
};

}  // namespace surely::lower
