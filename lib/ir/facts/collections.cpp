/// Inference for operations on collections and strings.

#include <algorithm>
#include <cmath>

#include "ir/facts/lattice.hpp"

namespace surely::ir {
namespace {

constexpr Interval one{1, 1};
constexpr Kinds list_kind{Kind::List};
constexpr Kinds set_kind{Kind::Set};
constexpr Kinds str_kind{Kind::Str};
constexpr Kinds counter_kind{Kind::Counter};

Interval up_to(Interval length) { return {0, length.high}; }
/// The length once repeats are dropped.
Interval distinct(Interval length) { return {std::min(length.low, 1.), length.high}; }
Interval length_of(const Facts& xs) { return xs.kinds.meets(sized_kinds) ? xs.length : non_negative; }
bool is_iterable(const Facts& xs) { return xs.is(sized_kinds); }
bool has_numbers(const Facts& xs) { return is_iterable(xs) && element_of(xs).kinds.within(number_kinds); }
bool is_sortable(const Facts& xs) { return is_iterable(xs) && comparable(element_of(xs), element_of(xs)); }
bool can_fill_set(const Facts& xs) { return is_iterable(xs) && hashable(element_of(xs)); }
bool is_bound(const Facts& x) { return x.is(whole_kinds | Kinds{Kind::None}); }

/// The length of `str(x)`.
Interval printed_length(const Facts& x) {
  if (!x.is({Kind::Int}) || !x.range.within({0, 1e15})) return non_negative;
  const auto digits = [](double end) {
    return static_cast<double>(std::to_string(static_cast<std::int64_t>(end)).size());
  };
  return {digits(x.range.low), digits(x.range.high)};
}

Inference unless(bool safe, Facts result) { return {std::move(result), !safe}; }

Facts combine(Builtin builtin, const Facts& a, const Facts& b) {
  return infer(builtin, std::initializer_list<const Facts*>{&a, &b}).result;
}

Facts pair_of(const Facts& a, const Facts& b) {
  return array(Kind::Tuple, std::initializer_list<const Facts*>{&a, &b});
}

/// Those of its values that are of these kinds, with a new length and one more thing that they may hold.
Facts changed(const Facts& xs, Kinds kinds, Interval length, const Facts& element = {},
              const Facts& mapped = {}) {
  return collection(xs.kinds & kinds, length, join(element_of(xs), element), join(mapped_of(xs), mapped));
}

Facts converted(const Facts& xs, Kind kind) {
  Facts result = collection({kind}, length_of(xs), element_of(xs));
  result.fields = xs.fields;
  return result;
}

bool is_index(const Facts& xs, const Facts& i) {
  return i.is(whole_kinds) && i.range.high < xs.length.low && i.range.low >= -xs.length.low;
}

/// Any sum of counts from the two, or of ones.
Facts counts(const Facts& a, const Facts& b) {
  const Facts all = join(join(mapped_of(a), mapped_of(b)), integers({}));
  return kinds_only(join(all, combine(Builtin::Add, all, all)));
}

Inference infer_item(const Facts& xs, const Facts& i) {
  Facts result = mapped_of(xs);
  if (xs.kinds.has(Kind::Counter)) result = join(result, integers({0, 0}));
  if (const auto size = static_cast<double>(xs.fields.size()); size > 0 && i.is(whole_kinds)) {
    for (std::size_t k = 0; k < xs.fields.size(); ++k) {
      const auto place = static_cast<double>(k);
      if (i.range.has(place) || i.range.has(place - size)) result = join(result, xs.fields[k]);
    }
  } else if (xs.kinds.meets(sequence_kinds)) {
    result = join(result, element_of(xs));
  }
  return unless((xs.is(sequence_kinds) && is_index(xs, i)) || (xs.is(counter_kind) && hashable(i)), result);
}

/// Where a bound of a slice with step 1 falls in a sequence of length `n`.
Interval slice_place(const Facts& bound, double n, double absent) {
  Interval place = bound.kinds.has(Kind::None) ? Interval{absent, absent} : no_numbers;
  if (!bound.kinds.meets(number_kinds)) return place;
  const Interval at = bound.range;
  if (at.high >= 0) place = hull(place, {std::clamp(at.low, 0., n), std::min(at.high, n)});
  if (at.low < 0) place = hull(place, {std::max(at.low + n, 0.), std::max(std::min(at.high, -1.) + n, 0.)});
  return place;
}

Interval slice_length(Interval length, const Facts& start, const Facts& stop, const Facts& step) {
  if (!step.is({Kind::None}) && !(step.is(whole_kinds) && step.range == one)) return up_to(length);
  if (length.is_point() && length.high < exact_limit) {
    const Interval size = slice_place(stop, length.low, length.low) - slice_place(start, length.low, 0);
    return {std::max(size.low, 0.), std::max(size.high, 0.)};
  }
  Interval size = up_to(length);
  if (start.is(whole_kinds) && start.range.high < 0) {
    size = {stop.is({Kind::None}) ? std::min(length.low, -start.range.high) : 0,
            std::min(size.high, -start.range.low)};
  } else if (stop.is(whole_kinds) && stop.range.low >= 0) {
    size = {start.is({Kind::None}) ? std::min(length.low, stop.range.low) : 0,
            std::min(size.high, stop.range.high)};
  }
  return size;
}

Inference infer_slice(const Facts& xs, const Facts& start, const Facts& stop, const Facts& step) {
  return unless(xs.is(sequence_kinds) && is_bound(start) && is_bound(stop) && is_bound(step) &&
                    !(step.kinds.meets(whole_kinds) && step.range.has(0)),
                changed(xs, sequence_kinds, slice_length(length_of(xs), start, stop, step)));
}

Inference infer_range(const Facts& start, const Facts& stop, const Facts& step) {
  Interval length = non_negative;
  Interval element = hull(start.range, stop.range);
  if (!step.range.has(0)) {
    const Interval steps = (stop.range - start.range) / step.range;
    length = {std::max(std::ceil(steps.low), 0.), std::max(std::ceil(steps.high), 0.)};
    element = step.range.low > 0 ? Interval{start.range.low, (stop.range - one).high}
                                 : Interval{(stop.range + one).low, start.range.high};
  }
  return unless((start.kinds | stop.kinds | step.kinds).within(whole_kinds) && !step.range.has(0),
                collection({Kind::Range}, length, integers(element)));
}

Inference infer_literal(Builtin builtin, Operands operands) {
  if (builtin == Builtin::MakeTuple) return {array(Kind::Tuple, operands), false};
  if (builtin == Builtin::MakeList) return {array(Kind::List, operands), false};
  const bool is_dict = builtin == Builtin::MakeDict;
  Facts keys;
  Facts values;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    Facts& all = is_dict && i % 2 == 1 ? values : keys;
    all = join(all, *operands[i]);
  }
  const auto size = static_cast<double>(is_dict ? operands.size() / 2 : operands.size());
  return unless(hashable(keys),
                collection({is_dict ? Kind::Dict : Kind::Set}, distinct({size, size}), keys, values));
}

/// The dict that a dict, or a collection of pairs, stands for.
Facts as_dict(const Facts& xs) {
  Facts result = collection(xs.kinds.meets(mapping_kinds) ? Kinds{Kind::Dict} : Kinds{}, xs.length,
                            element_of(xs), mapped_of(xs));
  if (xs.is(mapping_kinds)) return result;
  const Facts pair = element_of(xs);
  const auto part = [&](std::size_t k) {
    return pair.fields.size() == 2 ? pair.fields[k] : element_of(pair);
  };
  return join(result, collection({Kind::Dict}, distinct(length_of(xs)), part(0), part(1)));
}

Inference infer_zip(Builtin builtin, Operands operands) {
  std::vector<Facts> elements;
  std::vector<const Facts*> pointers;
  elements.reserve(operands.size());
  Interval length = builtin == Builtin::Product ? one
                    : operands.empty()          ? Interval{0, 0}
                                                : length_of(*operands[0]);
  for (const Facts* xs : operands) {
    pointers.push_back(&elements.emplace_back(element_of(*xs)));
    const Interval own = length_of(*xs);
    length = builtin == Builtin::Product
                 ? length * own
                 : Interval{std::min(length.low, own.low), std::min(length.high, own.high)};
  }
  return unless(
      std::all_of(operands.begin(), operands.end(), [](const Facts* xs) { return is_iterable(*xs); }),
      collection(list_kind, length, array(Kind::Tuple, pointers)));
}

Inference infer_statistic(Builtin builtin, const Facts& xs) {
  const Facts element = restricted(element_of(xs), number_kinds);
  const Interval length = length_of(xs);
  const bool safe = has_numbers(xs) && !element.infinite;
  Facts total = combine(Builtin::Multiply, element, integers(length));
  if (total.kinds.has(Kind::Real)) total.range = total.range * Interval{1 - 1e-8, 1 + 1e-8};
  switch (builtin) {
    case Builtin::Sum: return unless(safe, length.has(0) ? join(total, integers({0, 0})) : total);
    case Builtin::Prod: {
      if (!has_numbers(xs)) return {anything()};
      Facts product = join(kinds_only(combine(Builtin::Multiply, element, element)), integers(one));
      return unless(safe, element.range.low >= 0 ? restricted(std::move(product), non_negative) : product);
    }
    case Builtin::Mean: {
      const Facts mean = combine(Builtin::Divide, total, integers(length));
      return unless(safe && length.low > 0,
                    mean.kinds.has(Kind::Real) ? mean : restricted(mean, element.range));
    }
    case Builtin::Median: {
      const Facts middle =
          combine(Builtin::Divide, combine(Builtin::Add, element, element), integers({2, 2}));
      return unless(safe && length.low > 0, join(element_of(xs), middle));
    }
    default:
      return unless(safe && length.low > 1,
                    restricted(kinds_only(combine(Builtin::Divide, element, integers({}))), non_negative));
  }
}

Facts repeated(const Facts& xs, const Facts& times) {
  if (!times.kinds.meets(whole_kinds)) return {};
  const Interval copies{std::max(times.range.low, 0.), std::max(times.range.high, 0.)};
  return changed(xs, array_kinds | str_kind, length_of(xs) * copies);
}

Inference infer_operator(Builtin builtin, const Facts& a, const Facts& b) {
  const Kinds shared = a.kinds & b.kinds;
  const auto both_are = [&](Kind kind) { return a.is({kind}) && b.is({kind}); };
  const Interval total = length_of(a) + length_of(b);
  const Facts counter = collection(shared & counter_kind, up_to(total), join(element_of(a), element_of(b)),
                                   shared.has(Kind::Counter) ? counts(a, b) : Facts{});
  const Facts logical = shared.has(Kind::Bool) ? booleans() : Facts{};
  switch (builtin) {
    case Builtin::Add:
      return unless(both_are(Kind::List) || both_are(Kind::Tuple) || both_are(Kind::Str),
                    join(changed(a, shared & (array_kinds | str_kind), total, element_of(b)), counter));
    case Builtin::Multiply:
      return unless((a.is(array_kinds | str_kind) && b.is(whole_kinds)) ||
                        (b.is(array_kinds | str_kind) && a.is(whole_kinds)),
                    join(repeated(a, b), repeated(b, a)));
    case Builtin::Subtract:
      return unless(both_are(Kind::Set), join(changed(a, shared & set_kind, up_to(length_of(a))), counter));
    case Builtin::BitAnd:
      return unless(
          both_are(Kind::Set),
          join(join(changed(a, shared & set_kind, up_to(length_of(a)), element_of(b)), counter), logical));
    default: {
      const Kinds dicts =
          a.kinds.meets(mapping_kinds) && b.kinds.meets(mapping_kinds) ? Kinds{Kind::Dict} : Kinds{};
      const Facts merged =
          collection((shared & set_kind) | dicts, {std::max(length_of(a).low, length_of(b).low), total.high},
                     join(element_of(a), element_of(b)), join(mapped_of(a), mapped_of(b)));
      return unless(both_are(Kind::Set) || both_are(Kind::Dict), join(join(merged, counter), logical));
    }
  }
}

Inference infer_change(Builtin builtin, const Facts& xs, const Facts& b, const Facts& last) {
  const Interval length = length_of(xs);
  const Interval grown{std::max(length.low, 1.), length.high + 1};
  const Interval merged{length.low, (length + length_of(b)).high};
  switch (builtin) {
    case Builtin::SetItem:
      return unless((xs.is(list_kind) && is_index(xs, b)) || (xs.is(mapping_kinds) && hashable(b)),
                    join(changed(xs, list_kind, length, last), changed(xs, mapping_kinds, grown, b, last)));
    case Builtin::Append: return unless(xs.is(list_kind), changed(xs, list_kind, length + one, b));
    case Builtin::Extend:
      return unless(xs.is(list_kind) && is_iterable(b),
                    changed(xs, list_kind, length + length_of(b), element_of(b)));
    case Builtin::Insert:
      return unless(xs.is(list_kind) && b.is(whole_kinds), changed(xs, list_kind, length + one, last));
    case Builtin::Pop:
      return unless(xs.is(list_kind) && is_index(xs, b),
                    changed(xs, list_kind | mapping_kinds, length - one));
    case Builtin::Remove: return {changed(xs, list_kind | set_kind, length - one)};
    case Builtin::AddTo: return unless(xs.is(set_kind) && hashable(b), changed(xs, set_kind, grown, b));
    case Builtin::Discard:
      return unless(xs.is(set_kind) && hashable(b), changed(xs, set_kind, length - Interval{0, 1}));
    default: {
      const Facts pairs = as_dict(b);
      const Facts dict = changed(xs, {Kind::Dict}, merged, element_of(pairs), mapped_of(pairs));
      return unless((xs.is(set_kind) && can_fill_set(b)) || (xs.is({Kind::Dict}) && b.is(mapping_kinds)),
                    join(dict, changed(xs, set_kind | counter_kind, merged, element_of(b), counts(xs, b))));
    }
  }
}

Inference infer_search(Builtin builtin, const Facts& xs, const Facts& x) {
  const bool is_text = xs.kinds.has(Kind::Str);
  const bool safe = xs.is(array_kinds | Kinds{Kind::Range}) || (xs.is(str_kind) && x.is(str_kind));
  const bool may_hold = is_text || may_equal(element_of(xs), x);
  const double most = length_of(xs).high + (is_text && length_of(x).has(0) ? 1 : 0);
  if (builtin == Builtin::Contains) {
    return unless(safe || (xs.is(mutable_kinds) && hashable(x)), booleans(true, may_hold));
  }
  if (builtin == Builtin::Count) return unless(safe, integers({0, may_hold ? most : 0}));
  return {integers(Interval{1, most} - one)};
}

Facts counter_of(const Facts& xs) {
  const Facts tallies = xs.is(mapping_kinds) ? Facts{} : integers({1, length_of(xs).high});
  return collection(counter_kind, distinct(length_of(xs)), element_of(xs), join(tallies, mapped_of(xs)));
}

}  // namespace

Inference infer_collection(Builtin builtin, Operands operands) {
  if (builtin >= Builtin::MakeTuple && builtin <= Builtin::MakeDict) return infer_literal(builtin, operands);
  if (builtin == Builtin::Zip || builtin == Builtin::Product) return infer_zip(builtin, operands);
  const Facts& xs = *operands.front();
  const Facts& b = *operands[operands.size() > 1 ? 1 : 0];
  const Facts& last = *operands.back();
  if (builtin >= Builtin::SetItem) return infer_change(builtin, xs, b, last);
  const Interval length = length_of(xs);
  const auto list_of = [&](const Facts& element) { return collection(list_kind, length, element); };
  switch (builtin) {
    case Builtin::Add:
    case Builtin::Subtract:
    case Builtin::Multiply:
    case Builtin::BitOr:
    case Builtin::BitAnd: return infer_operator(builtin, xs, b);
    case Builtin::ToInt: return {xs.kinds.has(Kind::Str) ? integers({}) : Facts{}};
    case Builtin::MakeRange: return infer_range(xs, b, last);
    case Builtin::ToTuple: return unless(is_iterable(xs), converted(xs, Kind::Tuple));
    case Builtin::ToList: return unless(is_iterable(xs), converted(xs, Kind::List));
    case Builtin::ToSet:
      return unless(can_fill_set(xs), collection(set_kind, distinct(length), element_of(xs)));
    case Builtin::ToDict: return unless(xs.is(mapping_kinds), as_dict(xs));
    case Builtin::ToCounter: return unless(can_fill_set(xs) && !xs.kinds.has(Kind::Dict), counter_of(xs));
    case Builtin::ToStr: return {xs.is(str_kind) ? xs : collection(str_kind, printed_length(xs), {}), false};
    case Builtin::Copy: return unless(xs.is(mutable_kinds), restricted(xs, mutable_kinds));
    case Builtin::Length: return unless(is_iterable(xs), integers(length));
    case Builtin::Item: return infer_item(xs, b);
    case Builtin::Slice: return infer_slice(xs, b, *operands[2], last);
    case Builtin::Contains:
    case Builtin::Count:
    case Builtin::Index: return infer_search(builtin, xs, b);
    case Builtin::Unpack: {
      const Interval wanted{b.range.low, last.range.has(1) ? infinity : b.range.high};
      Facts result = converted(xs, Kind::List);
      result.length = intersection(length, wanted);
      return unless(is_iterable(xs) && b.range.is_point() && last.range.is_point() && length.within(wanted),
                    result.length.empty() ? Facts{} : result);
    }
    case Builtin::Gather: {
      const Inference item = infer_item(xs, element_of(b));
      return unless(!item.may_fail && is_iterable(b), collection(list_kind, length_of(b), item.result));
    }
    case Builtin::Reversed: return unless(xs.is(sequence_kinds), list_of(element_of(xs)));
    case Builtin::Sorted: return unless(is_sortable(xs) && b.is(whole_kinds), list_of(element_of(xs)));
    case Builtin::SortedBy:
      return unless(is_iterable(xs) && is_sortable(b) && last.is(whole_kinds), list_of(element_of(xs)));
    case Builtin::Permutations:
    case Builtin::Combinations:
      return unless(
          is_iterable(xs) && b.is(whole_kinds) && b.range.low >= 0,
          collection(list_kind, non_negative,
                     collection({Kind::Tuple}, b.is(whole_kinds) ? b.range : non_negative, element_of(xs))));
    case Builtin::Sum:
    case Builtin::Prod:
    case Builtin::Mean:
    case Builtin::Median:
    case Builtin::Variance: return infer_statistic(builtin, xs);
    case Builtin::Min:
    case Builtin::Max: return unless(is_sortable(xs) && length.low > 0, element_of(xs));
    case Builtin::Keys: return unless(xs.is(mapping_kinds), list_of(element_of(xs)));
    case Builtin::Values: return unless(xs.is(mapping_kinds), list_of(mapped_of(xs)));
    case Builtin::Items: return unless(xs.is(mapping_kinds), list_of(pair_of(element_of(xs), mapped_of(xs))));
    case Builtin::Get: return unless(xs.is(mapping_kinds) && hashable(b), join(mapped_of(xs), last));
    case Builtin::MostCommon: {
      const Interval most = b.is({Kind::None}) ? length : b.is(whole_kinds) ? b.range : non_negative;
      return unless(
          xs.is(counter_kind) && is_bound(b) && mapped_of(xs).kinds.within(number_kinds),
          collection(list_kind, {std::min(length.low, most.low), std::clamp(most.high, 0., length.high)},
                     pair_of(element_of(xs), mapped_of(xs))));
    }
    case Builtin::Union:
      return unless(xs.is(set_kind) && can_fill_set(b),
                    changed(xs, set_kind, length + up_to(length_of(b)), element_of(b)));
    case Builtin::Intersection:
      return unless(xs.is(set_kind) && can_fill_set(b), changed(xs, set_kind, up_to(length), element_of(b)));
    case Builtin::Join: {
      const Interval size = length_of(b) * (length_of(element_of(b)) + up_to(length));
      return unless(xs.is(str_kind) && is_iterable(b) && element_of(b).kinds.within(str_kind),
                    collection(str_kind, size, {}));
    }
    case Builtin::Split:
      return {collection(list_kind, {0, length.high + 1}, collection(str_kind, up_to(length), {}))};
    case Builtin::StartsWith:
    case Builtin::EndsWith: return unless(xs.is(str_kind) && b.is(str_kind), booleans());
    default: return {};
  }
}

}  // namespace surely::ir
