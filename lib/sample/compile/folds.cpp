/// Operations that read every member of a collection: sums, extremes and searches.

#include <algorithm>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

Form any_of(Builder& builder, const Forms& conditions) {
  Form any = Value::boolean(false);
  for (const Form& condition : conditions) any = either(builder, any, condition);
  return any;
}

Form is_not_empty(const CollectionCall& call) {
  return call.test(Builtin::Less, {whole(0), length_of(call.builder, call.members)});
}

Form total(const CollectionCall& call, Builtin combine, std::int64_t neutral) {
  Form result = whole(neutral);
  for (const Member& member : call.members) {
    const Form term =
        select(call.builder, as_condition(call.builder, member.present), member.item, whole(neutral));
    result = call.apply(combine, {result, term});
  }
  return result;
}

std::optional<Form> extreme(const CollectionCall& call) {
  if (call.members.empty()) return std::nullopt;
  const bool is_least = call.builtin == Builtin::Min;
  call.require(is_not_empty(call));
  if (!are_numbers(call.members)) {
    const auto sorted = sorted_members(call.builder, call.members, !is_least);
    return sorted ? std::optional(call.apply(Builtin::Item, {collection(Kind::List, *sorted), whole(0)}))
                  : std::nullopt;
  }
  Form best = call.members[0].item, has_best = as_condition(call.builder, call.members[0].present);
  for (const Member& member : std::span(call.members).subspan(1)) {
    const Form better = call.apply(is_least ? Builtin::Lesser : Builtin::Greater, {best, member.item});
    const Form present = as_condition(call.builder, member.present);
    best = select(call.builder, present, select(call.builder, has_best, better, member.item), best);
    has_best = either(call.builder, has_best, present);
  }
  return best;
}

std::optional<Form> mean(const CollectionCall& call) {
  call.require(is_not_empty(call));
  const Form length = narrowed(length_of(call.builder, call.members), 1, largest_exact);
  return call.apply(Builtin::Divide, {total(call, Builtin::Add, 0), length});
}

std::optional<Form> median(const CollectionCall& call) {
  const auto sorted = is_dense(call.members) && !call.members.empty()
                          ? sorted_members(call.builder, call.members, false)
                          : std::nullopt;
  if (!sorted) return std::nullopt;
  const std::size_t middle = sorted->size() / 2;
  if (sorted->size() % 2 == 1) return (*sorted)[middle].item;
  return call.apply(
      Builtin::Divide,
      {call.apply(Builtin::Add, {(*sorted)[middle - 1].item, (*sorted)[middle].item}), whole(2)});
}

std::optional<Form> variance(const CollectionCall& call) {
  const auto size = static_cast<std::int64_t>(call.members.size());
  if (!is_dense(call.members) || size < 2) return std::nullopt;
  const Form centre = call.apply(Builtin::Divide, {total(call, Builtin::Add, 0), whole(size)});
  Form squares = whole(0);
  for (const Member& member : call.members) {
    const Form gap = call.apply(Builtin::Subtract, {member.item, centre});
    squares = call.apply(Builtin::Add, {squares, call.apply(Builtin::Multiply, {gap, gap})});
  }
  return call.apply(Builtin::Divide, {squares, whole(size - 1)});
}

Form count(const CollectionCall& call, const Form& x) {
  Forms forms{x};
  for (const Member& member : call.members) forms.push_back(member.item);
  const auto size = static_cast<std::int64_t>(call.members.size());
  // A constant is better compared through each member's table.
  const bool is_tabled = x.is_constant() && !exact_shape(x);
  const auto codes =
      is_dense(call.members) && !is_tabled ? common_codes(call.builder, forms, size) : std::nullopt;
  if (codes && codes->shape.lane <= Lane::I32) {
    Form result = integer_shape(0, size);
    result.lane = codes->shape.lane;
    result.column = call.builder.map(Operation::CountEqual, result.lane, result.lane, codes->columns);
    return narrowed(result, nullptr);
  }
  Form result = whole(0);
  for (const Form& match : matches(call, x)) result = call.apply(Builtin::Add, {result, match});
  return result;
}

Form index_of(const CollectionCall& call, const Form& x) {
  const Forms found = matches(call, x);
  Form index = whole(0), seen = Value::boolean(false);
  for (std::size_t i = 0; i < found.size(); ++i) {
    seen = either(call.builder, seen, found[i]);
    index = call.apply(Builtin::Add,
                       {index, both(call.builder, call.members[i].present, negation(call.builder, seen))});
  }
  call.require(seen);
  return narrowed(index, 0, static_cast<std::int64_t>(found.size()) - 1);
}

std::optional<Form> number_fold(const CollectionCall& call) {
  if (!are_numbers(call.members)) return std::nullopt;
  switch (call.builtin) {
    case Builtin::Sum: return total(call, Builtin::Add, 0);
    case Builtin::Prod: return total(call, Builtin::Multiply, 1);
    case Builtin::Mean: return mean(call);
    case Builtin::Median: return median(call);
    default: return variance(call);
  }
}

}  // namespace

bool are_numbers(const Members& members) {
  return std::all_of(members.begin(), members.end(),
                     [](const Member& member) { return rounding_of(member.item).has_value(); });
}

Forms matches(const CollectionCall& call, const Form& x) {
  Forms found;
  for (const Member& member : call.members) {
    found.push_back(both(call.builder, member.present, call.test(Builtin::Equal, {member.item, x})));
  }
  return found;
}

std::optional<Form> fold_rule(const CollectionCall& call) {
  const bool is_sequence = call.kind <= Kind::List;
  switch (call.builtin) {
    case Builtin::Length: return length_of(call.builder, call.members);
    case Builtin::Truth: return is_not_empty(call);
    case Builtin::Sum:
    case Builtin::Prod:
    case Builtin::Mean:
    case Builtin::Median:
    case Builtin::Variance: return number_fold(call);
    case Builtin::Min:
    case Builtin::Max: return extreme(call);
    case Builtin::Contains:
      if (!is_sequence && call.operands[1].members && call.operands[1].kind != Kind::Tuple)
        return std::nullopt;
      if (!is_dense(call.members)) return any_of(call.builder, matches(call, call.operands[1]));
      return call.test(Builtin::Less, {whole(0), count(call, call.operands[1])});
    case Builtin::Count: return is_sequence ? std::optional(count(call, call.operands[1])) : std::nullopt;
    case Builtin::Index: return is_sequence ? std::optional(index_of(call, call.operands[1])) : std::nullopt;
    default: return sorting_rule(call);
  }
}

}  // namespace surely::sample
