#include "sample/compile/options.hpp"

#include <algorithm>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

bool is_none(const Value& value) { return value.is(Kind::None); }

bool may_be_none(const Form& form) {
  if (form.is_constant()) return is_none(form.value);
  return is_option(form) || (form.is(Layout::Coded) && std::ranges::any_of(form.value.items(), is_none));
}

Member member_of(const Form& form) {
  const Form option = as_option(form);
  return option.members->empty() ? Member{whole(0), Value::boolean(false)} : option.members->front();
}

}  // namespace

bool meet_as_options(const Builder& builder, const Form& a, const Form& b) {
  if (!builder.may_use_options() || a.is(Layout::Boxed) || b.is(Layout::Boxed)) return false;
  return (may_be_none(a) || may_be_none(b)) && !unify_coded(a, b);
}

Form as_option(const Form& form) {
  if (is_option(form)) return form;
  if (!may_be_none(form)) return collection(Kind::None, {{form}});
  if (form.is_constant()) return collection(Kind::None, {});
  std::vector<Value> items = possible_values(form, ~std::size_t{0}), present;
  for (const Value& item : items) present.push_back(Value::boolean(!is_none(item)));
  const auto some = std::ranges::find_if_not(items, is_none);
  std::ranges::replace_if(items, is_none, some == items.end() ? Value() : Value(*some));
  return collection(Kind::None, {{coded(form, std::move(items)), coded(form, std::move(present))}});
}

Form unwrapped(Builder& builder, const Form& form) {
  if (!is_option(form)) return form;
  const Member member = member_of(form);
  builder.guard(negation(builder, as_condition(builder, member.present)), Surprise::none);
  return member.item;
}

Form option_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const auto test = [&](Builtin inner, const Forms& arguments) {
    return as_condition(builder, builder.apply(inner, arguments, cannot_fail));
  };
  const Member a = member_of(operands[0]);
  if (builtin == Builtin::IsNone) return negation(builder, a.present);
  if (builtin == Builtin::Truth) return both(builder, a.present, test(builtin, {a.item}));
  if ((builtin == Builtin::Equal || builtin == Builtin::NotEqual) && !operands[0].is(Layout::Boxed) &&
      !operands[1].is(Layout::Boxed)) {
    const Member b = member_of(operands[1]);
    const Form is_equal =
        both(builder, test(Builtin::Equal, {a.present, b.present}),
             either(builder, negation(builder, a.present), test(Builtin::Equal, {a.item, b.item})));
    return builtin == Builtin::Equal ? is_equal : negation(builder, is_equal);
  }
  Forms values;
  for (const Form& operand : operands) values.push_back(unwrapped(builder, operand));
  return builder.apply(builtin, values, hint);
}

}  // namespace surely::sample
