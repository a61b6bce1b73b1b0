/// Facts as a lattice: making them, joining, meeting and comparing them.

#include "ir/facts/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace surely::ir {
namespace {

using Contents = std::shared_ptr<const Facts>;

/// How many collections inside one another are described.
constexpr int most_depth = 4;

Contents borrowed(const Facts& lasting) { return {Contents(), &lasting}; }

const Facts& character() {
  static const Facts facts{.kinds = {Kind::Str}, .length = {1, 1}};
  return facts;
}

bool is_anything(const Facts& facts) {
  return facts.kinds == anything().kinds && facts.element.get() == &anything() &&
         facts.mapped.get() == &anything();
}

bool has_contents(const Contents& contents) {
  return contents && contents.get() != &anything() && contents.get() != &character();
}

int depth_of(const Facts& facts) {
  const auto below = [](const Contents& inner) { return has_contents(inner) ? 1 + depth_of(*inner) : 0; };
  return std::max(below(facts.element), below(facts.mapped));
}

Facts cut_to_depth(Facts facts, int depth) {
  if (depth_of(facts) <= depth) return facts;
  for (Contents* inner : {&facts.element, &facts.mapped}) {
    if (!has_contents(*inner)) continue;
    *inner = depth == 0 ? borrowed(anything()) : std::make_shared<Facts>(cut_to_depth(**inner, depth - 1));
  }
  if (depth == 0) facts.fields.clear();
  for (Facts& field : facts.fields) field = cut_to_depth(std::move(field), depth - 1);
  return facts;
}

Contents contents(const Facts& facts) {
  if (facts.kinds.empty()) return nullptr;
  if (is_anything(facts)) return borrowed(anything());
  return std::make_shared<Facts>(cut_to_depth(facts, most_depth - 1));
}

bool covers_contents(const Contents& outer, const Contents& inner) {
  if (!inner || outer == inner || outer.get() == &anything()) return true;
  return outer && covers(*outer, *inner);
}

Contents join_contents(const Contents& a, const Contents& b) {
  if (covers_contents(a, b)) return a;
  if (covers_contents(b, a)) return b;
  return std::make_shared<Facts>(join(*a, *b));
}

Contents meet_contents(const Contents& a, const Contents& b) {
  if (!has_contents(a)) return a.get() == &anything() && b ? b : a;
  return has_contents(b) ? contents(meet(*a, *b)) : a;
}

/// The join of one aspect, which says something only of the values of some kinds.
template <class Aspect, class Join>
Aspect join_aspect(const Facts& a, const Facts& b, Aspect Facts::*aspect, Kinds kinds, Join join_both) {
  if (!b.kinds.meets(kinds)) return a.*aspect;
  return a.kinds.meets(kinds) ? join_both(a.*aspect, b.*aspect) : b.*aspect;
}

std::vector<Facts> join_fields(const std::vector<Facts>& a, const std::vector<Facts>& b) {
  std::vector<Facts> fields;
  if (a.size() != b.size()) return fields;
  for (std::size_t i = 0; i < a.size(); ++i) fields.push_back(join(a[i], b[i]));
  return fields;
}

}  // namespace

const Facts& anything() {
  static const Facts facts{.kinds = number_kinds | sized_kinds | Kinds{Kind::None},
                           .length = non_negative,
                           .element = borrowed(facts),
                           .mapped = borrowed(facts),
                           .infinite = true,
                           .symbolic = true};
  return facts;
}

Facts booleans(bool may_be_false, bool may_be_true) {
  if (!may_be_false && !may_be_true) return {};
  return {.kinds = {Kind::Bool}, .range = {may_be_false ? 0. : 1., may_be_true ? 1. : 0.}, .denominator = 1};
}

Facts integers(Interval range) { return tightened({.kinds = {Kind::Int}, .range = range, .denominator = 1}); }

Facts reals(Interval range) { return {.kinds = {Kind::Real}, .range = range}; }

Facts collection(Kinds kinds, Interval length, const Facts& element, const Facts& mapped) {
  length = intersection({std::ceil(length.low), std::floor(length.high)}, non_negative);
  if (kinds.empty() || length.empty()) return {};
  Facts facts{.kinds = kinds, .length = length};
  if (length.high == 0) return facts;
  if (kinds == Kinds{Kind::Str}) {
    facts.element = borrowed(character());
  } else {
    facts.element = contents(kinds.has(Kind::Str) ? join(element, character()) : element);
  }
  if (kinds.meets(mapping_kinds)) facts.mapped = contents(mapped);
  return facts;
}

Facts array(Kind kind, Operands items) {
  Facts element;
  for (const Facts* item : items) include(element, *item);
  const auto size = static_cast<double>(items.size());
  Facts facts = collection({kind}, {size, size}, element);
  if (items.size() > most_fields) return facts;
  for (const Facts* item : items) facts.fields.push_back(cut_to_depth(*item, most_depth - 1));
  return facts;
}

Facts element_of(const Facts& facts) {
  if (!facts.element) return facts.kinds.has(Kind::Str) && facts.length.high > 0 ? character() : Facts{};
  return facts.kinds.has(Kind::Str) ? join(*facts.element, character()) : *facts.element;
}

Facts mapped_of(const Facts& facts) { return facts.mapped ? *facts.mapped : Facts{}; }

std::int64_t product_denominator(std::int64_t a, std::int64_t b) {
  return static_cast<double>(a) * static_cast<double>(b) < exact_limit ? a * b : 0;
}

std::int64_t common_denominator(std::int64_t a, std::int64_t b) {
  return a == b ? a : product_denominator(a / std::gcd(a, b), b);
}

Facts tightened(Facts facts) {
  if (!facts.kinds.meets(number_kinds)) return facts;
  Interval& range = facts.range;
  if (facts.denominator == 1) facts.kinds = facts.kinds.without({Kind::Fraction});
  if (!facts.kinds.has(Kind::Fraction)) facts.denominator = facts.kinds.meets(whole_kinds) ? 1 : 0;
  const Kinds numbers = facts.kinds & number_kinds;
  if (numbers == Kinds{Kind::Bool}) range = intersection(range, {0, 1});
  if (numbers.within(whole_kinds)) {
    range = {std::ceil(range.low) + 0.0, std::floor(range.high)};
  } else if (numbers.within(rational_kinds) && facts.denominator != 0 && !range.empty()) {
    const Interval scale{static_cast<double>(facts.denominator), static_cast<double>(facts.denominator)};
    const Interval scaled = range * scale;
    const Interval numerators{std::ceil(scaled.low), std::floor(scaled.high)};
    range = numerators.empty() ? no_numbers : intersection(range, numerators / scale);
  }
  if (range.empty()) facts.kinds = facts.kinds.without(number_kinds);
  facts.infinite = facts.infinite && facts.kinds.has(Kind::Real) && !range.is_bounded();
  facts.symbolic = facts.symbolic && facts.kinds.meets({Kind::Formula, Kind::Real});
  return facts;
}

Facts restricted(Facts facts, Kinds kinds) {
  facts.kinds = facts.kinds & kinds;
  if (!facts.kinds.meets(sized_kinds)) {
    facts.element = facts.mapped = nullptr;
    facts.fields.clear();
  }
  if (!facts.kinds.meets(number_kinds)) facts.infinite = facts.symbolic = false;
  return tightened(std::move(facts));
}

Facts restricted(Facts facts, Interval range) {
  facts.range = intersection(facts.range, range);
  return tightened(std::move(facts));
}

Facts join(const Facts& a, const Facts& b) {
  if (a.kinds.empty()) return b;
  if (b.kinds.empty()) return a;
  Facts facts{.kinds = a.kinds | b.kinds,
              .range = join_aspect(a, b, &Facts::range, number_kinds, hull),
              .denominator = join_aspect(a, b, &Facts::denominator, rational_kinds, common_denominator),
              .infinite = a.infinite || b.infinite,
              .symbolic = a.symbolic || b.symbolic};
  if (!facts.kinds.meets(sized_kinds)) return facts;
  facts.length = join_aspect(a, b, &Facts::length, sized_kinds, hull);
  facts.element = join_contents(a.element, b.element);
  facts.mapped = join_contents(a.mapped, b.mapped);
  facts.fields = join_aspect(a, b, &Facts::fields, sized_kinds, join_fields);
  return facts;
}

void include(Facts& facts, const Facts& more) {
  if (facts.is(whole_kinds) && facts.kinds == more.kinds) {
    facts.range = hull(facts.range, more.range);
  } else {
    facts = join(facts, more);
  }
}

Facts meet(const Facts& a, const Facts& b) {
  Facts facts{.kinds = a.kinds & b.kinds,
              .range = intersection(a.range, b.range),
              .denominator = std::gcd(a.denominator, b.denominator),
              .length = intersection(a.length, b.length),
              .element = meet_contents(a.element, b.element),
              .mapped = meet_contents(a.mapped, b.mapped),
              .fields = a.fields.empty() ? b.fields : a.fields,
              .infinite = a.infinite && b.infinite,
              .symbolic = a.symbolic && b.symbolic};
  if (a.fields.size() == b.fields.size()) {
    for (std::size_t i = 0; i < a.fields.size(); ++i) facts.fields[i] = meet(a.fields[i], b.fields[i]);
  }
  const Kinds kinds = facts.length.empty() ? facts.kinds.without(sized_kinds) : facts.kinds;
  return restricted(std::move(facts), kinds);
}

bool covers(const Facts& outer, const Facts& inner) {
  if (!inner.kinds.within(outer.kinds)) return false;
  if (inner.kinds.meets(number_kinds)) {
    if (!inner.range.within(outer.range)) return false;
    if ((inner.infinite && !outer.infinite) || (inner.symbolic && !outer.symbolic)) return false;
    if (inner.kinds.has(Kind::Fraction) && outer.denominator != 0 &&
        (inner.denominator == 0 || outer.denominator % inner.denominator != 0)) {
      return false;
    }
  }
  if (!inner.kinds.meets(sized_kinds)) return true;
  if (!inner.length.within(outer.length) || !covers_contents(outer.mapped, inner.mapped)) return false;
  if (!covers_contents(outer.element, inner.element) && inner.element.get() != &character() &&
      !(outer.kinds.has(Kind::Str) && covers(element_of(outer), *inner.element))) {
    return false;
  }
  return outer.fields.empty() || std::equal(outer.fields.begin(), outer.fields.end(), inner.fields.begin(),
                                            inner.fields.end(), covers);
}

Facts kinds_only(const Facts& facts) {
  Facts loose = facts;
  loose.range = {};
  loose.denominator = 0;
  if (loose.fields.empty()) loose.length = non_negative;
  if (!loose.element && loose.kinds.has(Kind::Str)) loose.element = borrowed(character());
  for (Contents* inner : {&loose.element, &loose.mapped}) {
    if (has_contents(*inner)) *inner = std::make_shared<Facts>(kinds_only(**inner));
  }
  for (Facts& field : loose.fields) field = kinds_only(field);
  return tightened(std::move(loose));
}

Kinds nested_kinds(const Facts& facts) {
  Kinds kinds;
  for (const Contents* inner : {&facts.element, &facts.mapped}) {
    if (*inner) kinds = kinds | (*inner)->kinds;
    if (has_contents(*inner)) kinds = kinds | nested_kinds(**inner);
  }
  return kinds;
}

std::optional<Value> only_value(const Facts& facts) {
  if (facts.kinds == Kinds{Kind::None}) return Value();
  if (!facts.range.is_point() || std::abs(facts.range.low) >= exact_limit) return {};
  if (facts.kinds == Kinds{Kind::Bool}) return Value::boolean(facts.range.low != 0);
  if (facts.kinds == Kinds{Kind::Int}) return Value::integer(static_cast<std::int64_t>(facts.range.low));
  return {};
}

std::optional<Value> some_value(const Facts& facts) {
  if (!facts.kinds.meets(number_kinds)) return {};
  const double nearest = std::clamp(0., facts.range.low, facts.range.high);
  if (facts.kinds.meets(whole_kinds)) {
    const double whole = nearest > 0 ? std::ceil(nearest) : std::floor(nearest);
    if (!facts.range.has(whole) || std::abs(whole) >= exact_limit) return {};
    return facts.kinds.has(Kind::Int) ? Value::integer(static_cast<std::int64_t>(whole))
                                      : Value::boolean(whole != 0);
  }
  return facts.kinds.has(Kind::Real) ? std::optional(Value::real(nearest)) : std::nullopt;
}

bool may_equal(const Facts& a, const Facts& b) {
  const auto both = [&](Kinds kinds) { return a.kinds.meets(kinds) && b.kinds.meets(kinds); };
  if (both({Kind::None}) || both(mapping_kinds)) return true;
  if (both(number_kinds) && (a.symbolic || b.symbolic || !intersection(a.range, b.range).empty()))
    return true;
  return (a.kinds & b.kinds).meets(sized_kinds) && !intersection(a.length, b.length).empty();
}

bool comparable(const Facts& a, const Facts& b) {
  if (a.kinds.empty() || b.kinds.empty()) return true;
  const Kinds kinds = a.kinds | b.kinds;
  if (kinds.within(number_kinds) || kinds == Kinds{Kind::Str}) return true;
  if (kinds != Kinds{Kind::Tuple} && kinds != Kinds{Kind::List}) return false;
  if (a.fields.empty() || a.fields.size() != b.fields.size()) return comparable(element_of(a), element_of(b));
  return std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), comparable);
}

bool hashable(const Facts& facts) { return !(facts.kinds | nested_kinds(facts)).meets(mutable_kinds); }

}  // namespace surely::ir
