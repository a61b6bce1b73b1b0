/// Equality, truth, Python's partial order, and the total order that extends it.

#include <algorithm>
#include <cmath>
#include <tuple>

#include "number/work.hpp"
#include "value/operations.hpp"

namespace surely {
namespace {

using Items = std::span<const Value>;

/// Values that share their parts can take far longer to compare than they did to make.
void count_comparing(const Value& value) {
  if (value.is(Kind::Str)) {
    if (value.text().size() > 1000) Operation::count(static_cast<double>(value.text().size()) / 16);
  } else if (const std::size_t size = value.items().size();
             size > 100 || (size > 0 && Storage::box(value)->depth > 1)) {
    Operation::count(5 * static_cast<double>(size));
  }
}

/// A double is compared with the double nearest to the other number, so that `u * 0 + 0.1 == 0.1`.
std::weak_ordering compare_with_real(const Value& a, const Value& b) {
  const auto nearest = [](const Value& x) {
    require_no_symbols(x);
    constexpr double largest = std::numeric_limits<double>::max();
    return x.is(Kind::Real) ? x.to_double() : std::clamp(x.to_double(), -largest, largest);
  };
  const auto infinity = [](const Value& x) {
    return x.is(Kind::Real) && std::isinf(x.to_double()) ? (x.to_double() > 0 ? 1 : -1) : 0;
  };
  if (infinity(a) != 0 || infinity(b) != 0) return infinity(a) <=> infinity(b);
  const double x = nearest(a), y = nearest(b);
  return (x > y ? 1 : 0) <=> (x < y ? 1 : 0);
}

std::weak_ordering compare_numbers(const Value& a, const Value& b) {
  if (a.is_small() && b.is_small()) return a.small() <=> b.small();
  switch (std::max(a.kind(), b.kind())) {
    case Kind::Real: return compare_with_real(a, b);
    case Kind::Formula: return (a.to_formula() - b.to_formula()).sign() <=> 0;
    default: return a.to_rational() <=> b.to_rational();
  }
}

/// What tells a range from those with other elements.
auto range_signature(const Value& value) {
  const Range range = value.as_range();
  return std::tuple(range.size > 0 ? range.start : 0, range.size > 1 ? range.step : 0, range.size);
}

std::partial_ordering by_inclusion(bool within, bool around) {
  if (within) return around ? std::partial_ordering::equivalent : std::partial_ordering::less;
  return around ? std::partial_ordering::greater : std::partial_ordering::unordered;
}

bool is_subset(Items a, Items b) {
  return std::includes(b.begin(), b.end(), a.begin(), a.end(),
                       [](const Value& x, const Value& y) { return order(x, y) < 0; });
}

/// Whether the two counts of every key are so related; a missing key counts 0.
template <class Relation>
bool all_counts(const Value& a, const Value& b, Relation related) {
  const auto holds = [&](const Value& key) {
    return related(builtins::count_of(a, key), builtins::count_of(b, key));
  };
  return std::all_of(a.items().begin(), a.items().end(), holds) &&
         std::all_of(b.items().begin(), b.items().end(), holds);
}

bool is_subcounter(const Value& a, const Value& b) {
  return all_counts(a, b, [](const Value& x, const Value& y) { return compare(x, y) <= 0; });
}

bool equal_mappings(const Value& a, const Value& b) {
  if (a.is(Kind::Counter) && b.is(Kind::Counter)) return all_counts(a, b, equal);
  if (a.items().size() != b.items().size()) return false;
  for (std::size_t i = 0; i < a.items().size(); ++i) {
    const auto place = Storage::find(b, a.items()[i]);
    if (!place || !equal(a.values()[i], b.values()[*place])) return false;
  }
  return true;
}

std::partial_ordering compare_arrays(Items a, Items b) {
  const auto [x, y] = std::mismatch(a.begin(), a.end(), b.begin(), b.end(), equal);
  if (x == a.end() || y == b.end()) return a.size() <=> b.size();
  return compare(*x, *y);
}

std::weak_ordering order_items(Items a, Items b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), order);
}

/// Its (key, value) pairs by key, without a Counter's zeros.
std::vector<Value> entries_in_order(const Value& dict) {
  std::vector<Value> entries;
  for (std::size_t i = 0; i < dict.items().size(); ++i) {
    if (dict.is(Kind::Counter) && equal(dict.values()[i], Value::integer(0))) continue;
    entries.push_back(Value::tuple({dict.items()[i], dict.values()[i]}));
  }
  std::sort(entries.begin(), entries.end(), [](const Value& x, const Value& y) { return order(x, y) < 0; });
  return entries;
}

/// Values of different families are never equal.
Kind family(const Value& value) {
  if (value.is_number()) return Kind::Int;
  return value.is(Kind::Counter) ? Kind::Dict : value.kind();
}

}  // namespace

bool equal(const Value& a, const Value& b) {
  if (a.is_small() && b.is_small()) return a.small() == b.small();
  if (family(a) != family(b)) return false;
  if (is_array(a) && Storage::box(a) == Storage::box(b)) return true;
  count_comparing(a);
  switch (family(a)) {
    case Kind::Int: return a.is_rational() && b.is_rational() ? a == b : compare_numbers(a, b) == 0;
    case Kind::Tuple:
    case Kind::List:
    case Kind::Set:
      return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), equal);
    case Kind::Dict: return equal_mappings(a, b);
    case Kind::Range: return range_signature(a) == range_signature(b);
    default: return a == b;
  }
}

bool truth(const Value& value) {
  if (value.is_small()) return value.small() != 0;
  switch (value.kind()) {
    case Kind::None: return false;
    case Kind::Int:
    case Kind::Fraction:
    case Kind::Handle: return true;
    case Kind::Formula: return value.to_formula().sign() != 0;
    case Kind::Real: return value.to_double() != 0;
    default: return count_elements(value) != 0;
  }
}

std::partial_ordering compare(const Value& a, const Value& b) {
  if (a.is_number() && b.is_number()) return compare_numbers(a, b);
  if (a.kind() == b.kind()) {
    count_comparing(a);
    if (a.is(Kind::Str)) return a.text() <=> b.text();
    if (is_array(a)) return compare_arrays(a.items(), b.items());
    if (a.is(Kind::Set))
      return by_inclusion(is_subset(a.items(), b.items()), is_subset(b.items(), a.items()));
    if (a.is(Kind::Counter)) return by_inclusion(is_subcounter(a, b), is_subcounter(b, a));
  }
  refuse("cannot tell which is larger of {} and {}", describe(a), describe(b));
}

std::weak_ordering order(const Value& a, const Value& b) {
  if (a.is_small() && b.is_small()) return a.small() <=> b.small();
  if (family(a) != family(b)) return family(a) <=> family(b);
  count_comparing(a);
  switch (family(a)) {
    case Kind::None: return std::weak_ordering::equivalent;
    case Kind::Int: return compare_numbers(a, b);
    case Kind::Str: return a.text() <=> b.text();
    case Kind::Set:
      if (a.items().size() != b.items().size()) return a.items().size() <=> b.items().size();
      return order_items(a.items(), b.items());
    case Kind::Dict: return order_items(entries_in_order(a), entries_in_order(b));
    case Kind::Range: return range_signature(a) <=> range_signature(b);
    case Kind::Handle: return a.small() <=> b.small();
    default: return order_items(a.items(), b.items());
  }
}

namespace builtins {

Value less(const Value& a, const Value& b) {
  return Value::boolean(a.is_small() && b.is_small() ? a.small() < b.small() : compare(a, b) < 0);
}

Value less_equal(const Value& a, const Value& b) {
  return Value::boolean(a.is_small() && b.is_small() ? a.small() <= b.small() : compare(a, b) <= 0);
}

Value lesser(const Value& a, const Value& b) { return truth(less(b, a)) ? b : a; }
Value greater(const Value& a, const Value& b) { return truth(less(a, b)) ? b : a; }

}  // namespace builtins
}  // namespace surely
