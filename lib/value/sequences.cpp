/// Making, indexing, searching and changing tuples and lists. Where Python spells an operation on another
/// collection in the same way, it starts here too.

#include <algorithm>

#include "value/operations.hpp"

namespace surely::builtins {
namespace {

bool is_sequence(const Value& xs) { return is_array(xs) || xs.is(Kind::Str) || xs.is(Kind::Range); }

std::int64_t signed_size(const Value& xs) { return static_cast<std::int64_t>(count_elements(xs)); }

void require_list(const Value& xs, const char* method) {
  if (!xs.is(Kind::List)) refuse("'{}' changes a list, not {}", method, describe(xs));
}

void require_sequence(const Value& xs, const char* action) {
  if (!is_sequence(xs))
    refuse("cannot {} {}: it is not a list, tuple, string or range", action, describe(xs));
}

std::int64_t place_of_index(const Value& xs, const Value& index) {
  const std::int64_t size = signed_size(xs);
  const std::int64_t place = clamped_whole(index, "an index");
  if (place < -size || place >= size) {
    refuse("index {} is out of range for a {} of length {}", brief(index), name(xs.kind()), size);
  }
  return place < 0 ? place + size : place;
}

std::optional<std::int64_t> find_in_sequence(const Value& xs, const Value& x) {
  if (xs.is(Kind::Str)) return find_in_text(xs, x);
  if (xs.is(Kind::Range)) return find_in_range(xs.as_range(), x);
  const auto all = xs.items();
  const auto found = std::find_if(all.begin(), all.end(), [&](const Value& y) { return equal(x, y); });
  if (found == all.end()) return std::nullopt;
  return found - all.begin();
}

[[noreturn]] void refuse_absent(const Value& xs, const Value& x) {
  refuse("{} is not in {}", brief(x), describe(xs));
}

}  // namespace

Value make_tuple(Operands items) { return Storage::copy(Kind::Tuple, items); }
Value make_list(Operands items) { return Storage::copy(Kind::List, items); }
Value to_tuple(const Value& xs) {
  return xs.is(Kind::Tuple) ? xs : Storage::copy(Kind::Tuple, Elements(xs).all());
}
Value to_list(const Value& xs) {
  return xs.is(Kind::List) ? xs : Storage::copy(Kind::List, Elements(xs).all());
}

Value copy(const Value& xs) {
  if (xs.is(Kind::List) || xs.is(Kind::Set) || is_mapping(xs)) return xs;
  refuse("'copy' is for a list, set or dict, not {}", describe(xs));
}

Value repeat(const Value& xs, const Value& times) {
  const std::int64_t wanted = clamped_whole(times, "the number of repeats");
  const std::size_t size = xs.is(Kind::Str) ? xs.text().size() : xs.items().size();
  const std::size_t repeats = size == 0 || wanted < 0 ? 0 : wanted;
  require_room(static_cast<double>(size) * static_cast<double>(repeats));
  if (xs.is(Kind::Str)) {
    std::string text;
    for (std::size_t i = 0; i < repeats; ++i) text += xs.text();
    return Value::str(std::move(text));
  }
  Value result = Storage::make(xs.kind(), size * repeats);
  for (std::size_t i = 0; i < repeats; ++i) Storage::push_all(result, xs.items());
  return result;
}

Value length(const Value& xs) {
  if (xs.kind() < Kind::Str) refuse("{} has no length", describe(xs));
  return Value::integer(signed_size(xs));
}

Value item(const Value& xs, const Value& index) {
  if (is_array(xs)) {
    const bool plain = index.is_small() && static_cast<std::size_t>(index.small()) < xs.items().size();
    return xs.items()[plain ? index.small() : place_of_index(xs, index)];
  }
  if (xs.is(Kind::Dict)) return xs.values()[place_of_key(xs, index)];
  if (xs.is(Kind::Counter)) return count_of(xs, index);
  require_sequence(xs, "index");
  const std::int64_t place = place_of_index(xs, index);
  return xs.is(Kind::Str) ? pick_characters(xs, {place, 1, 1})
                          : Value::integer(range_item(xs.as_range(), place));
}

Value slice(const Value& xs, const Value& start, const Value& stop, const Value& step) {
  require_sequence(xs, "slice");
  const Range places = slice_places(signed_size(xs), start, stop, step);
  if (xs.is(Kind::Str)) return pick_characters(xs, places);
  if (xs.is(Kind::Range)) return slice_range(xs.as_range(), places);
  Value result = Storage::make(xs.kind(), places.size);
  for (std::int64_t i = 0; i < places.size; ++i) Storage::push(result, xs.items()[range_item(places, i)]);
  return result;
}

Value contains(const Value& xs, const Value& x) {
  if (xs.is(Kind::Set)) return Value::boolean(find_in_set(xs, x).has_value());
  if (is_mapping(xs)) return Value::boolean(Storage::find(xs, x).has_value());
  if (!is_sequence(xs)) refuse_operand("what follows 'in'", "a collection or a string", xs);
  return Value::boolean(find_in_sequence(xs, x).has_value());
}

Value count(const Value& xs, const Value& x) {
  require_sequence(xs, "count in");
  if (xs.is(Kind::Str)) return Value::integer(count_in_text(xs, x));
  if (xs.is(Kind::Range)) return Value::integer(find_in_sequence(xs, x) ? 1 : 0);
  return Value::integer(
      std::count_if(xs.items().begin(), xs.items().end(), [&](const Value& y) { return equal(x, y); }));
}

Value index(const Value& xs, const Value& x) {
  require_sequence(xs, "find a position in");
  const auto place = find_in_sequence(xs, x);
  if (!place) refuse_absent(xs, x);
  return Value::integer(*place);
}

Value set_item(Value& xs, const Value& index, const Value& x) {
  if (is_mapping(xs)) {
    Storage::put(xs, index, x);
  } else if (xs.is(Kind::List)) {
    Storage::replace(xs, place_of_index(xs, index), x);
  } else {
    refuse("cannot assign to an element of {}; only lists and dicts allow that", describe(xs));
  }
  return std::move(xs);
}

Value append(Value& xs, const Value& x) {
  require_list(xs, "append");
  Storage::push(xs, x);
  return std::move(xs);
}

Value extend(Value& xs, const Value& more) {
  require_list(xs, "extend");
  Storage::push_all(xs, Elements(more).all());
  return std::move(xs);
}

Value insert(Value& xs, const Value& index, const Value& x) {
  require_list(xs, "insert");
  const std::int64_t size = signed_size(xs), place = clamped_whole(index, "an index");
  Storage::insert(xs, std::clamp<std::int64_t>(place < 0 ? place + size : place, 0, size), x);
  return std::move(xs);
}

Value pop(Value& xs, const Value& index) {
  if (!is_mapping(xs)) require_list(xs, "pop");
  Storage::erase(xs, is_mapping(xs) ? place_of_key(xs, index) : place_of_index(xs, index));
  return std::move(xs);
}

Value remove(Value& xs, const Value& x) {
  if (xs.is(Kind::Set)) {
    if (!find_in_set(xs, x)) refuse_absent(xs, x);
    return discard(xs, x);
  }
  require_list(xs, "remove");
  Storage::erase(xs, index(xs, x).small());
  return std::move(xs);
}

}  // namespace surely::builtins
