/// Operations that take any iterable and give a list: sorting, zipping, and those of itertools.

#include <algorithm>
#include <numeric>

#include "value/operations.hpp"

namespace surely {

std::size_t count_elements(const Value& iterable) {
  if (iterable.is(Kind::Range)) return iterable.as_range().size;
  if (iterable.kind() < Kind::Str || iterable.kind() > Kind::Counter) {
    refuse("cannot loop over {}: it is not a collection, a string or a range", describe(iterable));
  }
  return Storage::box(iterable)->size;
}

Elements::Elements(const Value& iterable, std::size_t most) {
  const std::size_t size = std::min(most, count_elements(iterable));
  if (iterable.is(Kind::Str)) {
    written_out_ = builtins::characters(iterable);
  } else if (iterable.is(Kind::Range)) {
    const Range range = iterable.as_range();
    written_out_ = Storage::make(Kind::List, size);
    for (std::size_t i = 0; i < size; ++i) {
      Storage::push(written_out_, Value::integer(builtins::range_item(range, static_cast<std::int64_t>(i))));
    }
  }
  all_ = (written_out_.is(Kind::None) ? iterable : written_out_).items().first(size);
}

namespace builtins {
namespace {

using Places = std::vector<std::size_t>;

Places first_places(std::size_t count) {
  Places places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

Value pick_places(Kind kind, const Elements& elements, std::span<const std::size_t> places) {
  Value result = Storage::make(kind, places.size());
  for (const std::size_t place : places) Storage::push(result, elements[place]);
  return result;
}

/// An empty list with room for `count` tuples of `width`, if so many elements in all are allowed.
Value room_for_tuples(double count, std::size_t width) {
  constexpr double ordinary_width = 4;
  require_room(count * std::max(1.0, static_cast<double>(width) / ordinary_width));
  return Storage::make(Kind::List, static_cast<std::size_t>(std::round(count)));
}

bool sorts_before(const Value& a, const Value& b) {
  const std::partial_ordering ordering = compare(a, b);
  if (ordering == std::partial_ordering::unordered) {
    refuse("cannot sort {} and {}: neither contains the other", describe(a), describe(b));
  }
  return ordering < 0;
}

std::size_t selection_length(const Value& k, std::size_t otherwise) {
  if (k.is(Kind::None)) return otherwise;
  const char* subject = "the number of elements to take";
  const std::int64_t length = clamped_whole(k, subject);
  if (length < 0) refuse_operand(subject, "at least 0", k);
  return length;
}

}  // namespace

Value unpack(const Value& xs, const Value& wanted, const Value& starred) {
  const auto size = static_cast<std::int64_t>(count_elements(xs));
  if (size < wanted.small() || (size > wanted.small() && !truth(starred))) {
    refuse("cannot unpack {}: expected {}{} {}, found {}", describe(xs), truth(starred) ? "at least " : "",
           wanted.small(), wanted.small() == 1 ? "value" : "values", size);
  }
  return to_list(xs);
}

Value gather(const Value& xs, const Value& indices) {
  const Elements places(indices);
  Value result = Storage::make(Kind::List, places.size());
  for (const Value& place : places) Storage::push(result, item(xs, place));
  return result;
}

Value reversed(const Value& xs) {
  if (xs.is(Kind::Set)) refuse("cannot reverse {}: a set has no order; sort it first", describe(xs));
  const Elements elements(xs);
  Value result = Storage::make(Kind::List, elements.size());
  for (std::size_t place = elements.size(); place > 0; --place) Storage::push(result, elements[place - 1]);
  return result;
}

Value sorted(const Value& xs, const Value& reverse) {
  const Elements elements(xs);
  const auto is_plain = [](const Value& x) { return x.is(Kind::Int) && x.is_small(); };
  if (!std::all_of(elements.begin(), elements.end(), is_plain)) return sorted_by(xs, xs, reverse);

  thread_local std::vector<std::int64_t> words;
  words.clear();
  for (const Value& element : elements) words.push_back(element.small());
  std::sort(words.begin(), words.end());
  if (truth(reverse)) std::reverse(words.begin(), words.end());
  Value result = Storage::make(Kind::List, words.size());
  for (const std::int64_t word : words) Storage::push(result, Value::integer(word));
  return result;
}

Value sorted_by(const Value& xs, const Value& keys, const Value& reverse) {
  const Elements elements(xs), ranks(keys);
  if (ranks.size() != elements.size()) refuse("sorting needs one key for each element");
  const bool descending = truth(reverse);
  Places places = first_places(elements.size());
  std::stable_sort(places.begin(), places.end(), [&](std::size_t a, std::size_t b) {
    return descending ? sorts_before(ranks[b], ranks[a]) : sorts_before(ranks[a], ranks[b]);
  });
  return pick_places(Kind::List, elements, places);
}

Value zip(Operands iterables) {
  std::size_t size = iterables.empty() ? 0 : count_elements(iterables[0]);
  for (const Value& iterable : iterables) size = std::min(size, count_elements(iterable));
  Value result = room_for_tuples(static_cast<double>(size), iterables.size());
  std::vector<Elements> columns;
  for (const Value& iterable : iterables) columns.emplace_back(iterable, size);
  for (std::size_t place = 0; place < size; ++place) {
    Value row = Storage::make(Kind::Tuple, columns.size());
    for (const Elements& column : columns) Storage::push(row, column[place]);
    Storage::push(result, std::move(row));
  }
  return result;
}

Value product(Operands iterables) {
  double count = 1;
  for (const Value& iterable : iterables)
    count = std::min(count * static_cast<double>(count_elements(iterable)), 1e30);
  Value result = room_for_tuples(count, iterables.size());
  if (count == 0) return result;
  const std::vector<Elements> columns(iterables.begin(), iterables.end());
  Places places(columns.size());
  while (true) {
    Value row = Storage::make(Kind::Tuple, columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) Storage::push(row, columns[i][places[i]]);
    Storage::push(result, std::move(row));
    std::size_t turning = columns.size();
    for (; turning > 0 && ++places[turning - 1] == columns[turning - 1].size(); --turning)
      places[turning - 1] = 0;
    if (turning == 0) return result;
  }
}

Value permutations(const Value& xs, const Value& k) {
  const Elements elements(xs);
  const std::size_t length = selection_length(k, elements.size());
  if (length > elements.size()) return Value::list({});
  double count = 1;
  for (std::size_t i = 0; i < length; ++i) count *= static_cast<double>(elements.size() - i);
  Value result = room_for_tuples(count, length);
  // An odometer of places, where each wheel passes over those in use to its left.
  Places places = first_places(elements.size());
  Places turns(length);
  while (true) {
    Storage::push(result, pick_places(Kind::Tuple, elements, std::span(places).first(length)));
    std::size_t wheel = length;
    for (; wheel > 0 && wheel + turns[wheel - 1] == places.size(); --wheel) {
      const auto first = places.begin() + static_cast<std::ptrdiff_t>(wheel - 1);
      std::rotate(first, first + 1, places.end());
      turns[wheel - 1] = 0;
    }
    if (wheel == 0) return result;
    std::swap(places[wheel - 1], places[wheel + turns[wheel - 1]++]);
  }
}

Value combinations(const Value& xs, const Value& k) {
  const Elements elements(xs);
  require_whole(k, "the number of elements to take");
  const std::size_t length = selection_length(k, 0);
  if (length > elements.size()) return Value::list({});
  const std::size_t spare = elements.size() - length;
  double count = 1;
  for (std::size_t i = 0; i < std::min(length, spare); ++i) {
    count = count * static_cast<double>(elements.size() - i) / static_cast<double>(i + 1);
  }
  Value result = room_for_tuples(count, length);
  Places places = first_places(length);
  while (true) {
    Storage::push(result, pick_places(Kind::Tuple, elements, places));
    std::size_t moving = length;
    while (moving > 0 && places[moving - 1] == spare + moving - 1) --moving;
    if (moving == 0) return result;
    std::iota(places.begin() + static_cast<std::ptrdiff_t>(moving - 1), places.end(), places[moving - 1] + 1);
  }
}

}  // namespace builtins
}  // namespace surely
