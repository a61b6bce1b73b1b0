#include "sample/compile/shapes.hpp"

#include <algorithm>
#include <numeric>

#include "sample/compile/arrays.hpp"
#include "sample/compile/bit_sets.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/options.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

constexpr std::size_t most_codes = 1024;

std::optional<Form> unify_exact(const Form& a, const Form& b) {
  const auto x = exact_shape(a), y = x ? exact_shape(b) : x;
  if (!x || !y || x->kind != y->kind || x->kind == Kind::None) return std::nullopt;
  const Wide denominator = Wide{x->denominator} / std::gcd(x->denominator, y->denominator) * y->denominator;
  if (denominator > largest_denominator) return std::nullopt;
  const Wide x_factor = denominator / x->denominator, y_factor = denominator / y->denominator;
  const Wide low = std::min(x->low * x_factor, y->low * y_factor),
             high = std::max(x->high * x_factor, y->high * y_factor);
  if (low < -largest_exact || high > largest_exact) return std::nullopt;
  Form shape = integer_shape(low, high, x->kind);
  shape.denominator = denominator;
  return shape;
}

std::optional<Form> unify_real(const Builder& builder, const Form& a, const Form& b) {
  const auto x = rounding_of(a), y = rounding_of(b);
  if (!x || !y) return std::nullopt;
  for (const Form* form : {&a, &b}) {
    if (const auto exact = exact_shape(*form); exact && exact->kind != Kind::Int) return std::nullopt;
  }
  const Rounding rounding = std::max(*x, *y);
  if (rounding >= Rounding::Nearest && !builder.may_round()) return std::nullopt;
  return real_shape(rounding);
}

bool is_real(const Form& form) { return form.is(Layout::Real) || form.value.is(Kind::Real); }

/// Two collections of one kind, member by member. The shorter is padded with absent members.
template <class Combine>
Form zip_members(const Form& a, const Form& b, const Combine& combine) {
  const Form absent = Value::boolean(false);
  Members members(std::max(a.members->size(), b.members->size()));
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i < a.members->size() && i < b.members->size()) {
      const Member &x = (*a.members)[i], &y = (*b.members)[i];
      members[i] = {combine(x.item, y.item), combine(x.present, y.present), combine(x.mapped, y.mapped)};
    } else if (i < a.members->size()) {
      members[i] = (*a.members)[i];
      members[i].present = combine(members[i].present, absent);
    } else {
      members[i] = (*b.members)[i];
      members[i].present = combine(absent, members[i].present);
    }
  }
  Form zipped = collection(a.kind, std::move(members));
  zipped.is_packed = a.is_packed && b.is_packed;
  return zipped;
}

void conform_members(Builder& builder, const Form& form, const Form& shape, std::vector<Register>& columns) {
  const Members members = *(is_option(shape) ? as_option(form) : as_collection(form).value()).members;
  for (std::size_t i = 0; i < shape.members->size(); ++i) {
    const Member& wanted = (*shape.members)[i];
    if (i < members.size()) {
      conform(builder, members[i].item, wanted.item, columns);
      conform(builder, members[i].present, wanted.present, columns);
      conform(builder, members[i].mapped, wanted.mapped, columns);
      continue;
    }
    std::vector<Register> unused;
    for (const Form* part : {&wanted.item, &wanted.present, &wanted.mapped}) {
      list_registers(instantiate(builder, *part), unused);
    }
    for (const Register column : unused) {
      const Lane lane = builder.plan.registers[column].lane;
      columns.push_back(lane == Lane::Boxed ? convert_by_lane(builder, Value(), boxed_shape()).column
                                            : builder.constant(lane, 0));
    }
  }
}

Register conform_exact(Builder& builder, const Form& form, const Form& shape) {
  auto exact = as_exact(builder, form);
  if (exact)
    exact =
        shape.denominator % exact->denominator == 0 ? over(builder, *exact, shape.denominator) : std::nullopt;
  if (!exact) return convert_by_lane(builder, form, shape).column;
  builder.guard(is_outside(builder, *exact, shape.low, shape.high), builder.subject);
  return column_of(builder, *exact, shape.lane);
}

Register conform_scalar(Builder& builder, const Form& form, const Form& shape) {
  switch (shape.layout) {
    case Layout::Exact: return conform_exact(builder, form, shape);
    case Layout::Array: return conform_array(builder, form, shape);
    case Layout::Real: return real_column(builder, form);
    case Layout::Coded:
      return column_of(builder, codes_among(form, shape.value.items(), shape.low), shape.lane);
    default: return form.is(Layout::Boxed) ? form.column : convert_by_lane(builder, form, shape).column;
  }
}

Form select_parallel(Builder& builder, const Form& condition, const Form& a, const Form& b,
                     std::uint32_t side) {
  const auto shape = unify_parallel(builder, a, b);
  if (!shape) return select_boxed(builder, condition, a, b, side);
  std::vector<Register> first, second;
  conform(builder, a, *shape, first);
  conform(builder, b, *shape, second);
  Forms arrays = parallel_lists(*shape).value();
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    arrays[i].column = builder.map(Operation::Select, Lane::I64, Lane::I64,
                                   {column_of(builder, condition, Lane::I8), first[i], second[i]});
  }
  return parallel(shape->kind, arrays);
}

/// Picks among collections of one kind and size, a member at a time.
std::optional<Form> pick_members(Builder& builder, const Form& index, const Forms& choices) {
  const Form& first = choices[0];
  const auto is_alike = [&](const Form& choice) {
    return choice.is(Layout::Collection) && choice.kind == first.kind &&
           choice.members->size() == first.members->size();
  };
  // The lane that can count more choices is too wide for a bool.
  if (choices.size() > 100 || !std::ranges::all_of(choices, is_alike)) return std::nullopt;
  Members members(first.members->size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (Form Member::*part : {&Member::item, &Member::present, &Member::mapped}) {
      Forms parts;
      for (const Form& choice : choices) parts.push_back((*choice.members)[i].*part);
      members[i].*part = pick(builder, index, parts);
    }
  }
  Form picked = collection(first.kind, std::move(members));
  picked.is_packed = std::ranges::all_of(choices, &Form::is_packed);
  return picked;
}

bool is_scalar_column(const Form& shape) {
  return !shape.is_constant() && !shape.members && !shape.is(Layout::Boxed);
}

}  // namespace

std::optional<Form> unify_coded(const Form& a, const Form& b) {
  std::vector<Value> values = possible_values(a, a.is(Layout::Coded) ? largest_table : most_codes);
  const std::vector<Value> more = possible_values(b, b.is(Layout::Coded) ? largest_table : most_codes);
  if (values.empty() || more.empty()) return std::nullopt;
  values.insert(values.end(), more.begin(), more.end());
  values = distinct(values);
  if (values.size() > most_codes) return std::nullopt;
  Form shape = integer_shape(0, static_cast<std::int64_t>(values.size()) - 1);
  shape.layout = Layout::Coded;
  shape.value = Value::tuple(std::move(values));
  return shape;
}

Form unify(Builder& builder, const Form& a, const Form& b) {
  if (a.is_constant() && identical(a, b)) return a;
  const auto unify_parts = [&](const Form& p, const Form& q) { return unify(builder, p, q); };
  if (meet_as_options(builder, a, b)) return zip_members(as_option(a), as_option(b), unify_parts);
  if (a.element || b.element) return unify_arrays(builder, a, b).value_or(boxed_shape());
  if (a.is(Layout::Parallel) || b.is(Layout::Parallel))
    return unify_parallel(builder, a, b).value_or(boxed_shape());
  std::optional<Form> shape = unify_exact(a, b);
  if (!shape && (is_real(a) || is_real(b))) shape = unify_real(builder, a, b);
  if (!shape) shape = unify_bit_sets(a, b);
  if (!shape) shape = unify_coded(a, b);
  if (!shape) shape = unify_real(builder, a, b);
  if (shape) return *shape;
  const auto x = as_collection(a), y = x ? as_collection(b) : x;
  if (!x || !y || x->kind != y->kind) return boxed_shape();
  // A letter cannot be taken apart.
  if (x->kind == Kind::Str && !a.members && !b.members && x->members->size() <= 1 && y->members->size() <= 1)
    return boxed_shape();
  return zip_members(*x, *y, unify_parts);
}

bool same_shape(const Form& a, const Form& b) {
  if (a.layout != b.layout || a.kind != b.kind || a.is_packed != b.is_packed || a.rounding != b.rounding ||
      a.low != b.low || a.high != b.high || a.denominator != b.denominator || a.value != b.value) {
    return false;
  }
  if (a.element) return same_shape(*a.element, *b.element);
  return !a.members || std::equal(a.members->begin(), a.members->end(), b.members->begin(), b.members->end(),
                                  [](const Member& x, const Member& y) {
                                    return same_shape(x.item, y.item) && same_shape(x.present, y.present) &&
                                           same_shape(x.mapped, y.mapped);
                                  });
}

Form instantiate(Builder& builder, const Form& shape) {
  if (shape.is_constant()) return shape;
  if (!shape.members) return builder.renew(shape);
  Members members = *shape.members;
  for (Member& member : members) {
    for (Form* part : {&member.item, &member.present, &member.mapped}) *part = instantiate(builder, *part);
  }
  Form form = shape;
  form.members = std::make_shared<const Members>(std::move(members));
  return form;
}

void conform(Builder& builder, const Form& form, const Form& shape, std::vector<Register>& columns) {
  if (shape.is_constant()) return;
  if (shape.is(Layout::Collection)) return conform_members(builder, form, shape, columns);
  if (shape.is(Layout::Parallel)) {
    const Forms lists = parallel_lists(form, shape.members->size()).value();
    for (std::size_t i = 0; i < lists.size(); ++i)
      columns.push_back(conform_array(builder, lists[i], (*shape.members)[i].item));
    return;
  }
  if (!shape.is(Layout::Bits)) return columns.push_back(conform_scalar(builder, form, shape));
  conform_bit_set(builder, form, shape, columns);
}

Form select(Builder& builder, const Form& condition, const Form& a, const Form& b, std::uint32_t side) {
  if (condition.is_constant()) return truth(condition.value) ? a : b;
  if (a.is_constant() && b.is_constant()) return coded(condition, {b.value, a.value});
  if (identical(a, b) && same_shape(a, b)) return a;
  const auto select_parts = [&](const Form& p, const Form& q) {
    return select(builder, condition, p, q, side);
  };
  if (meet_as_options(builder, a, b)) return zip_members(as_option(a), as_option(b), select_parts);
  if (a.is(Layout::Parallel) || b.is(Layout::Parallel))
    return select_parallel(builder, condition, a, b, side);
  if ((a.members || b.members) && !a.element && !b.element) {
    if (const auto bits = unify_bit_sets(a, b)) return select_bit_sets(builder, condition, a, b, *bits);
    const auto x = as_collection(a), y = x ? as_collection(b) : x;
    if (!x || !y || x->kind != y->kind) return select_boxed(builder, condition, a, b, side);
    return zip_members(*x, *y, select_parts);
  }
  Form shape = unify(builder, a, b);
  if (shape.is(Layout::Collection)) {
    return select(builder, condition, as_collection(a).value(), as_collection(b).value(), side);
  }
  if (!is_scalar_column(shape)) return select_boxed(builder, condition, a, b, side);
  const Register first = conform_scalar(builder, a, shape), second = conform_scalar(builder, b, shape);
  shape.column = first == second && !builder.plan.registers[first].constant
                     ? first
                     : builder.map(Operation::Select, shape.lane, shape.lane,
                                   {column_of(builder, condition, Lane::I8), first, second});
  return narrowed(shape, nullptr);
}

std::optional<Codes> common_codes(Builder& builder, const Forms& forms, std::int64_t spare) {
  Form shape = forms[0];
  for (const Form& form : forms) {
    if (form.members || form.element || form.is(Layout::Boxed) || form.is(Layout::Real)) return std::nullopt;
    if (!form.is(Layout::Coded) || !same_shape(form, forms[0]) || &form == forms.data()) {
      shape = unify(builder, shape, form);
    }
  }
  if (shape.is(Layout::Coded)) {
    const auto items = shape.value.items();
    std::vector<Value> entries(items.begin(), items.end());
    std::sort(entries.begin(), entries.end(), [](const Value& a, const Value& b) { return order(a, b) < 0; });
    if (std::adjacent_find(entries.begin(), entries.end(), surely::equal) != entries.end())
      return std::nullopt;
    shape.value = Value::tuple(std::move(entries));
  } else if (!shape.is(Layout::Exact)) {
    return std::nullopt;
  }
  shape.lane = lane_for(shape.low, std::max(shape.high + 1, spare));
  Codes codes{shape, {}};
  for (const Form& form : forms) codes.columns.push_back(conform_scalar(builder, form, shape));
  return codes;
}

Form pick(Builder& builder, const Form& index, const Forms& choices) {
  const auto count = static_cast<std::int64_t>(choices.size());
  if (const auto picked = pick_members(builder, index, choices)) return *picked;
  // Cards of one deck share a table, and stay as they are.
  std::optional<Codes> codes = Codes{choices[0], {}};
  for (const Form& choice : choices) {
    if (codes && choice.is(Layout::Coded) && same_shape(choice, choices[0]) &&
        choice.lane == choices[0].lane && choice.lane >= lane_for(0, count)) {
      codes->columns.push_back(choice.column);
    } else {
      codes.reset();
    }
  }
  if (!codes && count > 2) codes = common_codes(builder, choices, count);
  if (codes && codes->shape.lane <= Lane::I32) {
    const Lane lane = codes->shape.lane;
    codes->columns.insert(codes->columns.begin(), column_of(builder, index, lane));
    codes->shape.column = builder.map(Operation::Pick, lane, lane, codes->columns);
    return codes->shape;
  }
  Form result = choices[0];
  for (std::int64_t i = 1; i < count; ++i) {
    result = select(builder, as_condition(builder, builder.apply(Builtin::Equal, {index, whole(i)})),
                    choices[i], result);
  }
  return result;
}

}  // namespace surely::sample
