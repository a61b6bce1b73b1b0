#include "value/storage.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "diagnostic/limits.hpp"
#include "value/refuse.hpp"

namespace surely {
namespace {

using Box = Value::Box;

static_assert(sizeof(Value) == 16 && sizeof(Box) % alignof(Value) == 0);
static_assert(limits::nesting < 255, "Box::depth is one byte");

/// A dict with no more room than this is searched from end to end.
constexpr std::size_t unindexed_capacity = 8;
/// In a collection that is nested no deeper, only the outermost elements count toward the limit.
constexpr unsigned unexamined_depth = 8;

std::size_t index_size(std::size_t capacity) {
  return capacity <= unindexed_capacity ? 0 : std::bit_ceil(2 * capacity);
}

/// Open addressing with linear probing. A slot holds a key's place plus one, or 0.
std::span<std::uint32_t> key_index(Box& dict) {
  return {reinterpret_cast<std::uint32_t*>(dict.values() + dict.capacity), index_size(dict.capacity)};
}

void index_key(Box& dict, std::size_t place) {
  const auto slots = key_index(dict);
  if (slots.empty()) return;
  const std::size_t mask = slots.size() - 1;
  std::size_t slot = dict.items()[place].hash() & mask;
  while (slots[slot] != 0) slot = (slot + 1) & mask;
  slots[slot] = static_cast<std::uint32_t>(place + 1);
}

void rebuild_index(Box& dict) {
  const auto slots = key_index(dict);
  if (slots.empty()) return;
  std::fill(slots.begin(), slots.end(), 0);
  for (std::size_t place = 0; place < dict.size; ++place) index_key(dict, place);
}

/// Moves values as bytes, which is safe since none points into itself. The source is left unconstructed.
void relocate(Value* to, const Value* from, std::size_t count) {
  std::memmove(static_cast<void*>(to), static_cast<const void*>(from), count * sizeof(Value));
}

void close_gap(Value* items, std::size_t size, std::size_t place) {
  std::destroy_at(items + place);
  relocate(items + place, items + place + 1, size - place - 1);
}

bool same_key(const Value& a, const Value& b) {
  return a.is_small() && b.is_small() ? a.small() == b.small() : equal(a, b);
}

/// Counts a shared part each time that it appears. Throws LimitError as soon as there are too many.
void count_nested(const Value& value, std::size_t& elements) {
  require_room(static_cast<double>(elements += value.items().size()));
  for (const auto part : {value.items(), value.values()}) {
    for (const Value& item : part) count_nested(item, elements);
  }
}

}  // namespace

void require_room(double size) {
  if (size <= limits::collection) return;
  refuse<LimitError>("this would have more than {} elements, the limit for one collection or string",
                     limits::collection);
}

void require_hashable(const Value& key) {
  const std::uint8_t contents = Storage::contents(key);
  if ((contents & Box::mutables) != 0) {
    refuse("{} can be changed, so it cannot be a dict key or be in a set; use a tuple", describe(key));
  }
  if ((contents & Box::symbols) != 0) throw CannotKeepSymbol{};
}

void Storage::deepen(Box& box, const Value& item) {
  const unsigned depth = item.box()->depth + 1U;
  // Each x = (x, x) takes no more memory, but doubles the time to compare x or to print it.
  if (std::size_t elements = 0; depth > unexamined_depth) count_nested(item, elements);
  if (depth > limits::nesting)
    refuse<LimitError>("collections are nested more than {} deep", limits::nesting);
  box.depth = static_cast<std::uint8_t>(depth);
}

Value Storage::make(Kind kind, std::size_t capacity) {
  require_room(static_cast<double>(capacity));
  const bool mapping = kind == Kind::Dict || kind == Kind::Counter;
  std::size_t bytes = capacity * sizeof(Value);
  if (mapping) bytes = 2 * bytes + index_size(capacity) * sizeof(std::uint32_t);
  Box* box = new (::operator new(sizeof(Box) + bytes)) Box;
  box->capacity = static_cast<std::uint32_t>(capacity);
  box->depth = 1;
  box->contents = kind == Kind::Tuple ? 0 : Box::mutables;
  if (mapping) rebuild_index(*box);
  return adopt(kind, box);
}

Value Storage::copy(Kind kind, std::span<const Value> items) {
  Value result = make(kind, items.size());
  push_all(result, items);
  return result;
}

void Storage::own(Value& collection, std::size_t extra) {
  Box& old = *collection.box();
  const std::size_t size = old.size;
  const bool shared = is_shared(collection);
  if (!shared && size + extra <= old.capacity) return;

  // A copy is tight, since the solver keeps many; a collection that grows in place doubles.
  const std::size_t roomy = std::min(std::max<std::size_t>(2 * size, 4), limits::collection);
  Value fresh = make(collection.kind(), shared ? size + extra : std::max(size + extra, roomy));
  Box& box = *fresh.box();
  const bool mapping = is_mapping(collection);
  if (shared) {
    std::uninitialized_copy_n(old.items(), size, box.items());
    if (mapping) std::uninitialized_copy_n(old.values(), size, box.values());
  } else {
    relocate(box.items(), old.items(), size);
    if (mapping) relocate(box.values(), old.values(), size);
    old.size = 0;
  }
  box.size = static_cast<std::uint32_t>(size);
  box.depth = old.depth;
  box.contents = old.contents;
  box.key_contents = old.key_contents;
  if (mapping) rebuild_index(box);
  collection = std::move(fresh);
}

void Storage::push_all(Value& collection, std::span<const Value> items) {
  own(collection, items.size());
  Box& box = *collection.box();
  for (const Value& item : items) admit(box, item);
  std::uninitialized_copy(items.begin(), items.end(), box.items() + box.size);
  box.size += static_cast<std::uint32_t>(items.size());
}

void Storage::insert(Value& collection, std::size_t place, Value item) {
  own(collection, 1);
  Box& box = *collection.box();
  admit(box, item);
  relocate(box.items() + place + 1, box.items() + place, box.size - place);
  new (box.items() + place) Value(std::move(item));
  ++box.size;
}

void Storage::replace(Value& collection, std::size_t place, Value item) {
  own(collection, 0);
  Box& box = *collection.box();
  admit(box, item);
  (is_mapping(collection) ? box.values() : box.items())[place] = std::move(item);
}

void Storage::erase(Value& collection, std::size_t place) {
  own(collection, 0);
  Box& box = *collection.box();
  box.hash.store(0, std::memory_order_relaxed);
  const std::size_t size = box.size--;
  close_gap(box.items(), size, place);
  if (!is_mapping(collection)) return;
  close_gap(box.values(), size, place);
  rebuild_index(box);
}

std::optional<std::size_t> Storage::find(const Value& dict, const Value& key) {
  if (!key.is_small()) require_hashable(key);
  Box& box = *dict.box();
  if (const auto slots = key_index(box); !slots.empty()) {
    const std::size_t mask = slots.size() - 1;
    for (std::size_t slot = key.hash() & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
      if (same_key(box.items()[slots[slot] - 1], key)) return slots[slot] - 1;
    }
    // Only formulas and reals can be equal to a key that hashes differently.
    if (((box.key_contents | contents(key)) & Box::irrationals) == 0) return std::nullopt;
  }
  for (std::size_t place = 0; place < box.size; ++place) {
    if (same_key(box.items()[place], key)) return place;
  }
  return std::nullopt;
}

void Storage::add_entry(Value& dict, Value key, Value value) {
  own(dict, 1);
  Box& box = *dict.box();
  admit(box, key);
  admit(box, value);
  box.key_contents |= contents(key);
  new (box.items() + box.size) Value(std::move(key));
  new (box.values() + box.size) Value(std::move(value));
  index_key(box, box.size++);
}

void Storage::put(Value& dict, Value key, Value value) {
  if (const auto place = find(dict, key)) {
    replace(dict, *place, std::move(value));
  } else {
    add_entry(dict, std::move(key), std::move(value));
  }
}

void Storage::append_text(Value& text, const Value& more) {
  require_room(static_cast<double>(text.text().size() + more.text().size()));
  if (is_shared(text)) {
    text = Value::str(text.text() + more.text());
    return;
  }
  payload<std::string>(text) += more.text();
  text.box()->size += more.box()->size;
  text.box()->hash.store(0, std::memory_order_relaxed);
}

}  // namespace surely
