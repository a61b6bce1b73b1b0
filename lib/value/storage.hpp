#pragma once
/// How values are stored, and the only code that changes one.
///
/// A collection is one allocation: the Box, room for `capacity` items, and for a dict as many values and,
/// once it is large, a hash index of its keys. Every change first makes the value the only holder of its box,
/// copying if it must, so no other value sees it.

#include <cmath>
#include <optional>

#include "value/kinds.hpp"

namespace surely {

/// A box for a big integer, a fraction, a formula, a string or a range.
template <class Payload>
struct BoxOf : Value::Box {
  explicit BoxOf(Payload held) : payload(std::move(held)) {}
  Payload payload;
};

struct Storage {
  using Box = Value::Box;

  static Box* box(const Value& value) { return value.box(); }
  /// Takes over the box's first holder.
  static Value adopt(Kind kind, Box* box) {
    Value value(kind, reinterpret_cast<std::int64_t>(box));
    value.boxed_ = true;
    return value;
  }
  template <class Payload>
  static Payload& payload(const Value& value) {
    return static_cast<BoxOf<Payload>*>(value.box())->payload;
  }
  static bool is_shared(const Value& value) {
    return value.box()->holders.load(std::memory_order_acquire) > 1;
  }
  /// As Box::contents, for any value.
  static std::uint8_t contents(const Value& value) {
    if (value.boxed_) return value.box()->contents;
    if (value.is(Kind::Handle)) return Box::handles;
    return value.is(Kind::Real) && std::isfinite(value.to_double()) ? Box::irrationals : 0;
  }

  /// An empty collection.
  static Value make(Kind kind, std::size_t capacity);
  /// A Tuple or List of copies, or a Set of items that are in order already.
  static Value copy(Kind kind, std::span<const Value> items);

  /// These change a Tuple, List or Set. They throw LimitError before changing anything.
  static void push(Value& collection, Value item) {
    if (collection.box()->size == collection.box()->capacity || is_shared(collection)) own(collection, 1);
    Box* box = collection.box();
    admit(*box, item);
    new (box->items() + box->size++) Value(std::move(item));
  }
  static void push_all(Value& collection, std::span<const Value> items);
  static void insert(Value& collection, std::size_t place, Value item);
  /// Of a dict, this replaces the value, and erase() removes the key too.
  static void replace(Value& collection, std::size_t place, Value item);
  static void erase(Value& collection, std::size_t place);

  /// The place of a key in a Dict or Counter. Refuses a key that is not hashable.
  static std::optional<std::size_t> find(const Value& dict, const Value& key);
  /// Adds a key that find() did not find.
  static void add_entry(Value& dict, Value key, Value value);
  /// `dict[key] = value`.
  static void put(Value& dict, Value key, Value value);

  /// `text += more`.
  static void append_text(Value& text, const Value& more);

 private:
  /// Makes the collection its box's only holder, with room for `extra` more items.
  static void own(Value& collection, std::size_t extra);
  /// Notes that the box is about to hold the item.
  static void admit(Box& box, const Value& item) {
    if (item.boxed_ && item.box()->depth >= box.depth) deepen(box, item);
    box.contents |= contents(item);
    box.hash.store(0, std::memory_order_relaxed);
  }
  static void deepen(Box& box, const Value& item);
};

/// Throws LimitError if a collection of this many elements, or a string of this many bytes, is too long.
void require_room(double size);
/// Refuses what Python cannot hash. Throws CannotKeepSymbol for a formula in symbols.
void require_hashable(const Value& key);

}  // namespace surely
