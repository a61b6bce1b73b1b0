/// The facts of a constant.

#include <algorithm>
#include <cmath>

#include "ir/facts/lattice.hpp"

namespace surely::ir {
namespace {

Interval near_double(double x) { return {std::nextafter(x, -infinity), std::nextafter(x, infinity)}; }

Interval range_of(const Integer& value) {
  const double x = value.to_double();
  return std::abs(x) < exact_limit ? Interval{x, x} : near_double(x);
}

Facts facts_of_fraction(const Rational& value) {
  const Interval denominator = range_of(value.denominator());
  if (denominator.is_point()) {
    return {.kinds = {Kind::Fraction},
            .range = range_of(value.numerator()) / denominator,
            .denominator = static_cast<std::int64_t>(denominator.low)};
  }
  const Interval cell = hull(range_of(value.floor()), range_of(value.ceil()));
  return {.kinds = {Kind::Fraction}, .range = intersection(near_double(value.to_double()), cell)};
}

Facts facts_of_formula(const Formula& value) {
  Facts facts{.kinds = {Kind::Formula}, .symbolic = value.has_symbols()};
  const double x = value.to_double();
  if (std::isfinite(x)) facts.range = padded(near_double(x)) + Interval{-1e-30, 1e-30};
  return facts;
}

Facts facts_of_range(const Value& value) {
  const Range range = value.as_range();
  const Interval first = range_of(range.start);
  const Interval size = range_of(range.size);
  const Interval last = first + range_of(range.step) * (size - Interval{1, 1});
  return collection({Kind::Range}, size, integers(hull(first, last)));
}

Facts facts_of_text(const std::string& text) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const auto size = static_cast<double>(std::count_if(text.begin(), text.end(), starts_character));
  return collection({Kind::Str}, {size, size}, {});
}

/// Values share their parts, so one may hold far more elements than it took steps to make.
class Describer {
 public:
  Facts describe(const Value& value, int depth) {
    switch (value.kind()) {
      case Kind::None: return {.kinds = {Kind::None}};
      case Kind::Bool: return booleans(value.small() == 0, value.small() != 0);
      case Kind::Int: return {.kinds = {Kind::Int}, .range = range_of(value.to_integer()), .denominator = 1};
      case Kind::Fraction: return facts_of_fraction(value.to_rational());
      case Kind::Formula: return facts_of_formula(value.to_formula());
      case Kind::Real: {
        const double x = value.to_double();
        return {.kinds = {Kind::Real}, .range = {x, x}, .infinite = std::isinf(x)};
      }
      case Kind::Str: return facts_of_text(value.text());
      case Kind::Range: return facts_of_range(value);
      case Kind::Handle: return anything();
      default: return describe_collection(value, depth);
    }
  }

 private:
  Facts describe_collection(const Value& value, int depth) {
    const std::span<const Value> items = value.items();
    if (array_kinds.has(value.kind()) && items.size() <= most_fields && may_look(items, depth)) {
      std::vector<Facts> fields;
      std::vector<const Facts*> pointers;
      fields.reserve(items.size());
      for (const Value& item : items) pointers.push_back(&fields.emplace_back(describe(item, depth + 1)));
      return array(value.kind(), pointers);
    }
    const auto size = static_cast<double>(items.size());
    return collection({value.kind()}, {size, size}, describe_all(items, depth),
                      mapping_kinds.has(value.kind()) ? describe_all(value.values(), depth) : Facts{});
  }

  Facts describe_all(std::span<const Value> items, int depth) {
    if (!may_look(items, depth)) return anything();
    Facts all;
    for (const Value& item : items) include(all, describe(item, depth + 1));
    return all;
  }

  bool may_look(std::span<const Value> items, int depth) {
    if (depth > 0) looked_at_ += items.size();
    return depth == 0 || (depth < 5 && looked_at_ < 4'000'000);
  }

  std::size_t looked_at_ = 0;
};

}  // namespace

Facts facts_of(const Value& value) { return Describer().describe(value, 0); }

}  // namespace surely::ir
