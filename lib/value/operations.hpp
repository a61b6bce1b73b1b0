#pragma once
/// The functions behind the table in builtin.cpp, by the file that defines them. Each means what its Builtin
/// says. One that takes `Value&` may move from it, but only once nothing can throw.

#include <limits>
#include <string_view>

#include "value/refuse.hpp"
#include "value/storage.hpp"

namespace surely {

/// Python's `<`, `==` and `>` at once; refuses what it cannot compare. Sets and Counters may be unordered.
std::partial_ordering compare(const Value& a, const Value& b);
/// Throws CannotKeepSymbol if the value is or holds a formula in symbols.
void require_no_symbols(const Value& value);
/// Refuses anything but an Int or a Bool. `subject` begins the message.
void require_whole(const Value& value, const char* subject);
/// A whole number, with those past 62 bits brought back to that size: as good as any, for an index.
std::int64_t clamped_whole(const Value& value, const char* subject);
std::size_t count_characters(std::string_view text);

/// What iterating over a value gives. It must not outlive the value.
class Elements {
 public:
  /// Gives no more than `most`, so that a long range need not be written out.
  explicit Elements(const Value& iterable, std::size_t most = std::numeric_limits<std::size_t>::max());

  std::span<const Value> all() const { return all_; }
  std::size_t size() const { return all_.size(); }
  const Value& operator[](std::size_t place) const { return all_[place]; }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  Value written_out_;
  std::span<const Value> all_;
};

/// How many elements iterating would give.
std::size_t count_elements(const Value& iterable);

}  // namespace surely

namespace surely::builtins {

using Operands = std::span<Value>;

// arithmetic.cpp
Value add(Value& a, const Value& b);
Value subtract(const Value& a, const Value& b);
Value multiply(const Value& a, const Value& b);
Value divide(const Value& a, const Value& b);
Value floor_divide(const Value& a, const Value& b);
Value modulo(const Value& a, const Value& b);
Value power(const Value& base, const Value& exponent);
Value negate(const Value& x);
Value absolute(const Value& x);

// comparison.cpp
Value less(const Value& a, const Value& b);
Value less_equal(const Value& a, const Value& b);
Value lesser(const Value& a, const Value& b);
Value greater(const Value& a, const Value& b);

// mathematics.cpp
Value real_function(Function function, const Value& x);
Value floor(const Value& x);
Value ceil(const Value& x);
Value round(Operands operands);
Value to_int(const Value& x);
Value factorial(const Value& n);
Value comb(const Value& n, const Value& k);
Value perm(const Value& n, const Value& k);
Value gcd(const Value& a, const Value& b);

// ranges.cpp
Value make_range(const Value& start, const Value& stop, const Value& step);
std::int64_t range_item(Range range, std::int64_t place);
std::optional<std::int64_t> find_in_range(Range range, const Value& x);
/// The places that a slice picks from a sequence of this size.
Range slice_places(std::int64_t size, const Value& start, const Value& stop, const Value& step);
Value slice_range(Range range, Range places);

// sequences.cpp
Value make_tuple(Operands items);
Value make_list(Operands items);
Value to_tuple(const Value& xs);
Value to_list(const Value& xs);
Value copy(const Value& xs);
Value repeat(const Value& xs, const Value& times);
Value length(const Value& xs);
Value item(const Value& xs, const Value& index);
Value slice(const Value& xs, const Value& start, const Value& stop, const Value& step);
Value contains(const Value& xs, const Value& x);
Value count(const Value& xs, const Value& x);
Value index(const Value& xs, const Value& x);
Value set_item(Value& xs, const Value& index, const Value& x);
Value append(Value& xs, const Value& x);
Value extend(Value& xs, const Value& more);
Value insert(Value& xs, const Value& index, const Value& x);
Value pop(Value& xs, const Value& index);
Value remove(Value& xs, const Value& x);

// iteration.cpp
Value unpack(const Value& xs, const Value& wanted, const Value& starred);
Value gather(const Value& xs, const Value& indices);
Value reversed(const Value& xs);
Value sorted(const Value& xs, const Value& reverse);
Value sorted_by(const Value& xs, const Value& keys, const Value& reverse);
Value zip(Operands iterables);
Value product(Operands iterables);
Value permutations(const Value& xs, const Value& k);
Value combinations(const Value& xs, const Value& k);

// statistics.cpp
Value sum(const Value& xs);
Value prod(const Value& xs);
Value min(const Value& xs);
Value max(const Value& xs);
Value mean(const Value& xs);
Value median(const Value& xs);
Value variance(const Value& xs);

// sets.cpp
Value make_set(std::span<const Value> items);
Value to_set(const Value& xs);
std::optional<std::size_t> find_in_set(const Value& set, const Value& x);
Value set_union(const Value& set, const Value& xs);
Value set_intersection(const Value& set, const Value& xs);
Value set_difference(const Value& a, const Value& b);
Value bit_or(const Value& a, const Value& b);
Value bit_and(const Value& a, const Value& b);
Value add_to(Value& set, const Value& x);
Value discard(Value& set, const Value& x);

// dicts.cpp
Value make_dict(Operands operands);
Value to_dict(const Value& xs);
Value to_counter(const Value& xs);
/// The place of a key that must be there.
std::size_t place_of_key(const Value& dict, const Value& key);
/// `counter[key]`.
Value count_of(const Value& counter, const Value& key);
/// Applies `combine` to the two counts of each key, and keeps the positive results.
Value combine_counters(const Value& a, const Value& b, Value (*combine)(const Value&, const Value&));
Value keys(const Value& dict);
Value values(const Value& dict);
Value items(const Value& dict);
Value get(const Value& dict, const Value& key, const Value& otherwise);
Value most_common(const Value& counter, const Value& n);
Value update(Value& xs, const Value& more);

// strings.cpp
Value to_str(const Value& x);
/// A list of its characters.
Value characters(const Value& text);
/// The characters at these places, as one string.
Value pick_characters(const Value& text, Range places);
/// The place, in characters, where `part` first occurs.
std::optional<std::int64_t> find_in_text(const Value& text, const Value& part);
std::int64_t count_in_text(const Value& text, const Value& part);
Value parse_int(const Value& text);
Value join(const Value& separator, const Value& parts);
Value split(const Value& text, const Value& separator, const Value& most);
Value starts_with(const Value& text, const Value& prefix);
Value ends_with(const Value& text, const Value& suffix);

/// `a + b`, leaving both as they are.
inline Value plus(const Value& a, const Value& b) {
  Value left = a;
  return add(left, b);
}

}  // namespace surely::builtins
