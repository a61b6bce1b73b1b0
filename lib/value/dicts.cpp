/// Dicts and Counters.

#include "value/operations.hpp"

namespace surely::builtins {
namespace {

void require_mapping(const Value& xs, const char* method) {
  if (!is_mapping(xs)) refuse("'{}' is for a dict, not {}", method, describe(xs));
}

void put_all(Value& dict, const Value& more) {
  for (std::size_t i = 0; i < more.items().size(); ++i) Storage::put(dict, more.items()[i], more.values()[i]);
}

Value with_kind(Kind kind, const Value& dict) {
  if (dict.is(kind)) return dict;
  Value result = Storage::make(kind, dict.items().size());
  put_all(result, dict);
  return result;
}

/// The keys of `more`, with the sums of the two counts.
Value added_counts(const Value& counter, const Value& more) {
  Value sums = to_counter(more);
  for (std::size_t i = 0; i < sums.items().size(); ++i) {
    if (const auto place = Storage::find(counter, sums.items()[i])) {
      Storage::replace(sums, i, plus(counter.values()[*place], sums.values()[i]));
    }
  }
  return sums;
}

}  // namespace

Value make_dict(Operands operands) {
  Value result = Storage::make(Kind::Dict, operands.size() / 2);
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) Storage::put(result, operands[i], operands[i + 1]);
  return result;
}

Value to_dict(const Value& xs) {
  if (is_mapping(xs)) return with_kind(Kind::Dict, xs);
  const Elements pairs(xs);
  Value result = Storage::make(Kind::Dict, pairs.size());
  for (const Value& pair : pairs) {
    if (pair.kind() < Kind::Str || count_elements(pair) != 2) {
      refuse_operand("each entry of a dict", "a pair of a key and a value", pair);
    }
    const Elements entry(pair);
    Storage::put(result, entry[0], entry[1]);
  }
  return result;
}

Value to_counter(const Value& xs) {
  if (is_mapping(xs)) return with_kind(Kind::Counter, xs);
  const Elements elements(xs);
  Value result = Storage::make(Kind::Counter, std::min<std::size_t>(elements.size(), 8));
  for (const Value& element : elements) {
    if (const auto place = Storage::find(result, element)) {
      Storage::replace(result, *place, Value::integer(result.values()[*place].small() + 1));
    } else {
      Storage::add_entry(result, element, Value::integer(1));
    }
  }
  return result;
}

std::size_t place_of_key(const Value& dict, const Value& key) {
  const auto place = Storage::find(dict, key);
  if (!place) refuse("there is no key {} in {}", brief(key), describe(dict));
  return *place;
}

Value count_of(const Value& counter, const Value& key) { return get(counter, key, Value::integer(0)); }

Value combine_counters(const Value& a, const Value& b, Value (*combine)(const Value&, const Value&)) {
  Value result = Storage::make(Kind::Counter, a.items().size());
  const auto keep = [&](const Value& key) {
    Value combined = combine(count_of(a, key), count_of(b, key));
    if (compare(combined, Value::integer(0)) > 0) Storage::add_entry(result, key, std::move(combined));
  };
  for (const Value& key : a.items()) keep(key);
  for (const Value& key : b.items()) {
    if (!Storage::find(a, key)) keep(key);
  }
  return result;
}

Value keys(const Value& dict) {
  require_mapping(dict, "keys");
  return Storage::copy(Kind::List, dict.items());
}

Value values(const Value& dict) {
  require_mapping(dict, "values");
  return Storage::copy(Kind::List, dict.values());
}

Value items(const Value& dict) {
  require_mapping(dict, "items");
  Value columns[] = {dict, values(dict)};
  return zip(columns);
}

Value get(const Value& dict, const Value& key, const Value& otherwise) {
  require_mapping(dict, "get");
  const auto place = Storage::find(dict, key);
  return place ? dict.values()[*place] : otherwise;
}

Value most_common(const Value& counter, const Value& n) {
  if (!counter.is(Kind::Counter)) refuse("'most_common' is for a Counter, not {}", describe(counter));
  Value ranked = sorted_by(items(counter), values(counter), Value::boolean(true));
  if (n.is(Kind::None)) return ranked;
  const std::int64_t most = std::max<std::int64_t>(clamped_whole(n, "the argument of most_common"), 0);
  return slice(ranked, {}, Value::integer(most), {});
}

Value update(Value& xs, const Value& more) {
  if (xs.is(Kind::Set)) return set_union(xs, more);
  if (!is_mapping(xs)) refuse("'update' changes a set or a dict, not {}", describe(xs));
  const Value entries = xs.is(Kind::Counter) ? added_counts(xs, more) : to_dict(more);
  require_room(static_cast<double>(xs.items().size() + entries.items().size()));
  put_all(xs, entries);
  return std::move(xs);
}

}  // namespace surely::builtins
