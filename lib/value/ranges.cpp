/// Ranges, which are never written out unless they are iterated, and the places that a slice picks.

#include <algorithm>

#include "value/operations.hpp"

namespace surely::builtins {
namespace {

/// Keeps the difference of any two elements, and any element plus a step, within a word.
constexpr std::int64_t largest_bound = (std::int64_t{1} << 62) - 1;

std::int64_t range_bound(const Value& value) {
  const std::int64_t bound = clamped_whole(value, "each argument of range");
  if (std::abs(bound) > largest_bound) {
    refuse<LimitError>("a range must stay between -2^62 and 2^62, and {} does not", brief(value));
  }
  return bound;
}

Range range_between(std::int64_t start, std::int64_t stop, std::int64_t step) {
  const std::int64_t distance = step > 0 ? stop - start : start - stop;
  return {start, step, distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1};
}

}  // namespace

Value make_range(const Value& start, const Value& stop, const Value& step) {
  const std::int64_t from = range_bound(start), to = range_bound(stop), by = range_bound(step);
  if (by == 0) refuse("the step of a range cannot be 0");
  const Range range = range_between(from, to, by);
  if (range.size > largest_bound) refuse<LimitError>("a range must have fewer than 2^62 elements");
  return Value::range(range);
}

std::int64_t range_item(Range range, std::int64_t place) { return range.start + place * range.step; }

std::optional<std::int64_t> find_in_range(Range range, const Value& x) {
  if (!x.is_number() || range.size == 0) return std::nullopt;
  const auto [low, high] = std::minmax({range.start, range_item(range, range.size - 1)});
  if (compare(x, Value::integer(low)) < 0 || compare(x, Value::integer(high)) > 0) return std::nullopt;
  const Value whole = floor(x);
  const std::int64_t distance = whole.small() - range.start;
  if (!equal(whole, x) || distance % range.step != 0) return std::nullopt;
  return distance / range.step;
}

Range slice_places(std::int64_t size, const Value& start, const Value& stop, const Value& step) {
  const char* subject = "each part of a slice";
  const std::int64_t by = step.is(Kind::None) ? 1 : clamped_whole(step, subject);
  if (by == 0) refuse("the step of a slice cannot be 0");
  const std::int64_t low = by > 0 ? 0 : -1, high = low + size;
  const auto end = [&](const Value& given, std::int64_t otherwise) {
    if (given.is(Kind::None)) return otherwise;
    const std::int64_t place = clamped_whole(given, subject);
    return std::clamp(place < 0 ? place + size : place, low, high);
  };
  const std::int64_t from = end(start, by > 0 ? low : high);
  return range_between(from, end(stop, by > 0 ? high : low), by);
}

Value slice_range(Range range, Range places) {
  if (places.size == 0) return Value::range({});
  const std::int64_t step = places.size > 1 ? range.step * places.step : 1;
  return Value::range({range_item(range, places.start), step, places.size});
}

}  // namespace surely::builtins
