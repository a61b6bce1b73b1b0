/// Sets, kept as sorted arrays, and the operators `|` and `&`.

#include <algorithm>
#include <iterator>

#include "value/operations.hpp"

namespace surely::builtins {
namespace {

constexpr auto precedes = [](const Value& a, const Value& b) {
  return a.is_small() && b.is_small() ? a.small() < b.small() : order(a, b) < 0;
};

void require_set(const Value& xs, const char* method) {
  if (!xs.is(Kind::Set)) refuse("'{}' is for a set, not {}", method, describe(xs));
}

/// Where `x` is or would go, and whether it is there.
std::pair<std::size_t, bool> search_set(const Value& set, const Value& x) {
  if (!x.is_small()) require_hashable(x);
  const auto all = set.items();
  const auto found = std::lower_bound(all.begin(), all.end(), x, precedes);
  return {found - all.begin(), found != all.end() && !precedes(x, *found)};
}

/// The elements of `a` that are in `b`, or those that are not.
Value filter_set(const Value& a, const Value& b, bool inside) {
  Value result = Storage::make(Kind::Set, a.items().size());
  for (const Value& x : a.items()) {
    if (search_set(b, x).second == inside) Storage::push(result, x);
  }
  return result;
}

[[noreturn]] void refuse_bits(const Value& a, const char* sign, const Value& b, const char* word) {
  refuse("cannot apply '{}' to {} and {}: it is for two sets or two bools; for logic write '{}'", sign,
         describe(a), describe(b), word);
}

}  // namespace

Value make_set(std::span<const Value> items) {
  constexpr std::size_t few = 64;
  if (items.size() <= few) {
    Value result = Storage::make(Kind::Set, items.size());
    for (const Value& x : items) {
      if (const auto [place, present] = search_set(result, x); !present) Storage::insert(result, place, x);
    }
    return result;
  }
  const Value left = make_set(items.first(items.size() / 2));
  return set_union(left, make_set(items.subspan(items.size() / 2)));
}

Value to_set(const Value& xs) { return xs.is(Kind::Set) ? xs : make_set(Elements(xs).all()); }

std::optional<std::size_t> find_in_set(const Value& set, const Value& x) {
  const auto [place, present] = search_set(set, x);
  return present ? std::optional(place) : std::nullopt;
}

Value set_union(const Value& set, const Value& xs) {
  require_set(set, "union");
  const Value other = to_set(xs);
  const auto a = set.items(), b = other.items();
  std::vector<Value> merged;
  merged.reserve(a.size() + b.size());
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(merged), precedes);
  return Storage::copy(Kind::Set, merged);
}

/// Of equal elements such as 1 and True, Python keeps the one in the collection that it runs through.
Value set_intersection(const Value& set, const Value& xs) {
  require_set(set, "intersection");
  if (xs.is(Kind::Set) && xs.items().size() > set.items().size()) return filter_set(set, xs, true);
  return filter_set(to_set(xs), set, true);
}

Value set_difference(const Value& a, const Value& b) { return filter_set(a, b, false); }

Value bit_or(const Value& a, const Value& b) {
  if (a.is(Kind::Bool) && b.is(Kind::Bool)) return Value::boolean(truth(a) || truth(b));
  if (a.is(Kind::Set) && b.is(Kind::Set)) return set_union(a, b);
  if (a.is(Kind::Counter) && b.is(Kind::Counter)) return combine_counters(a, b, greater);
  if (!is_mapping(a) || !is_mapping(b)) refuse_bits(a, "|", b, "or");
  Value merged = to_dict(a);
  return update(merged, b);
}

Value bit_and(const Value& a, const Value& b) {
  if (a.is(Kind::Bool) && b.is(Kind::Bool)) return Value::boolean(truth(a) && truth(b));
  if (a.is(Kind::Set) && b.is(Kind::Set)) return set_intersection(a, b);
  if (a.is(Kind::Counter) && b.is(Kind::Counter)) return combine_counters(a, b, lesser);
  refuse_bits(a, "&", b, "and");
}

Value add_to(Value& set, const Value& x) {
  require_set(set, "add");
  if (const auto [place, present] = search_set(set, x); !present) Storage::insert(set, place, x);
  return std::move(set);
}

Value discard(Value& set, const Value& x) {
  require_set(set, "discard");
  if (const auto place = find_in_set(set, x)) Storage::erase(set, *place);
  return std::move(set);
}

}  // namespace surely::builtins
