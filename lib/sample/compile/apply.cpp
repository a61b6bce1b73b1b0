/// Chooses how to do each pure operation: the first rule that applies, from the cheapest at run time.

#include <algorithm>

#include "sample/compile/arrays.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/options.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

bool any_is(const Forms& operands, Layout layout) {
  return std::any_of(operands.begin(), operands.end(),
                     [&](const Form& operand) { return operand.is(layout); });
}

/// Whether a table does it with no new column: the operands are constant, or tables of one column.
bool is_free_table(const Forms& operands) {
  const Form* variable = nullptr;
  for (const Form& operand : operands) {
    if (operand.is_constant()) continue;
    if (!operand.is(Layout::Coded) && !operand.is(Layout::Exact)) return false;
    if (variable != nullptr && variable->column != operand.column) return false;
    variable = &operand;
  }
  return variable == nullptr || any_is(operands, Layout::Coded);
}

/// Division of a byte is quicker by a table.
bool is_byte_division(Builtin builtin, const Forms& operands) {
  return (builtin == Builtin::FloorDivide || builtin == Builtin::Modulo) && operands[0].is(Layout::Exact) &&
         operands[1].is_constant() && operands[0].high - Wide{operands[0].low} < 128;
}

std::optional<Form> table_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  // A table that the model wrote out may be as long as it likes.
  const std::size_t written =
      builtin == Builtin::Item || builtin == Builtin::Get ? operands[0].value.items().size() : 0;
  const auto cases = Cases::of(builder, operands, std::max(largest_table, 2 * written));
  if (!cases) return std::nullopt;
  return tabulate(
      builder, *cases, operands, [builtin](std::span<Value> values) { return apply(builtin, values); }, hint);
}

/// Equality of values from small sets, by their codes.
std::optional<Form> code_rule(Builder& builder, Builtin builtin, const Forms& operands) {
  if (builtin != Builtin::Equal && builtin != Builtin::NotEqual) return std::nullopt;
  if (!operands[0].is(Layout::Coded) || !operands[1].is(Layout::Coded)) return std::nullopt;
  const auto codes = common_codes(builder, operands, 0);
  if (!codes) return std::nullopt;
  const Operation test = builtin == Builtin::Equal ? Operation::Equal : Operation::NotEqual;
  return bool_form(builder.map(test, codes->shape.lane, Lane::I8, codes->columns));
}

/// Small whole powers of numbers, by squaring.
std::optional<Form> power_rule(Builder& builder, Builtin builtin, const Forms& operands) {
  if (builtin != Builtin::Power || !operands[1].is_constant() || !operands[1].value.is_small())
    return std::nullopt;
  const std::int64_t exponent = operands[1].value.small();
  const Form& base = operands[0];
  if (exponent < 2 || exponent > 64) return std::nullopt;
  const bool fits =
      base.is(Layout::Exact) &&
      std::bit_width<std::uint64_t>(std::max({-base.low, base.high, base.denominator})) * exponent <= 50;
  if (!fits && !base.is(Layout::Real)) return std::nullopt;
  Form result = base;
  for (int bit = static_cast<int>(std::bit_width<std::uint64_t>(exponent)) - 2; bit >= 0; --bit) {
    result = builder.apply(Builtin::Multiply, {result, result}, cannot_fail);
    if ((exponent >> bit & 1) != 0) result = builder.apply(Builtin::Multiply, {result, base}, cannot_fail);
  }
  return result;
}

/// Whether a change at a random place would cost less in an Array than it does to visit every member.
bool has_outgrown_members(Builtin builtin, const Forms& operands) {
  if (builtin < Builtin::SetItem || builtin > Builtin::Remove || builtin == Builtin::Append ||
      builtin == Builtin::Extend)
    return false;
  const auto changed = as_collection(operands[0], operands[0].is_constant() ? most_moved : most_members);
  if (!changed) return false;
  const Members& members = *changed->members;
  const auto unsure =
      std::ranges::count_if(members, [](const Member& member) { return !member.present.always(true); });
  if (changed->kind >= Kind::Dict) return unsure > 64;
  if (changed->kind != Kind::List) return false;
  return builtin == Builtin::Insert || (unsure > 16 && 2 * unsure > std::ssize(members)) ||
         (std::ssize(members) > 24 && !operands[1].is_constant());
}

/// Operations that are done on an Array though their first operand is not one.
std::optional<Form> moving_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const bool takes_array = operands.size() > 1 && operands[1].is(Layout::Array);
  if (takes_array && (builtin == Builtin::Equal || builtin == Builtin::NotEqual))
    return array_rule(builder, builtin, {operands[1], operands[0]}, hint);
  if (takes_array && builtin == Builtin::Join) return join_array(builder, operands[0], operands[1]);
  if (takes_array && builtin == Builtin::Gather) return gather_array(builder, operands[0], operands[1], hint);
  if (takes_array && (builtin == Builtin::Add || builtin == Builtin::Extend)) {
    auto shape = operands[0].element ? std::nullopt : unify_arrays(builder, operands[0], operands[1]);
    if (!shape) return shape;
    shape->column = conform_array(builder, operands[0], *shape);
    return array_rule(builder, builtin, {*shape, operands[1]}, hint);
  }
  if (!has_outgrown_members(builtin, operands)) return std::nullopt;
  auto moved = as_array(builder, operands[0]);
  if (!moved) moved = as_parallel(builder, operands[0]);
  if (!moved) return moved;
  Forms on_moved = operands;
  on_moved[0] = *moved;
  return (moved->is(Layout::Array) ? array_rule : parallel_rule)(builder, builtin, on_moved, hint);
}

/// Rules that are slow beside the others, but quicker than going through Values.
std::optional<Form> last_resort_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  if (builtin == Builtin::ToStr) return digits_of(builder, operands[0]);
  if (operands[0].is(Layout::Bits) && reads_every_element(builtin)) {
    Forms on_array = operands;
    on_array[0] = bits_as_array(builder, operands[0]).value_or(operands[0]);
    return on_array[0].element ? array_rule(builder, builtin, on_array, hint) : std::nullopt;
  }
  std::optional<Form> result = ordering_rule(builder, builtin, operands, hint);
  if (!result) result = set_algebra_rule(builder, builtin, operands);
  return result ? result : lexicographic_rule(builder, builtin, operands);
}

}  // namespace

Form Builder::apply(Builtin builtin, const Forms& operands, Hint hint) {
  if (builtin == Builtin::Select)
    return select(*this, as_condition(*this, operands[0]), operands[1], operands[2]);
  if (std::ranges::any_of(operands, is_option)) return option_rule(*this, builtin, operands, hint);
  std::optional<Form> result;
  if (is_free_table(operands) || is_byte_division(builtin, operands))
    result = table_rule(*this, builtin, operands, hint);
  if (!result && operands[0].is(Layout::Array)) result = array_rule(*this, builtin, operands, hint);
  if (!result && operands[0].is(Layout::Parallel)) result = parallel_rule(*this, builtin, operands, hint);
  if (!result) result = moving_rule(*this, builtin, operands, hint);
  if (!result) result = exact_rule(*this, builtin, operands, hint);
  if (!result) result = power_rule(*this, builtin, operands);
  if (!result && any_is(operands, Layout::Real)) result = real_rule(*this, builtin, operands, hint);
  if (!result) result = code_rule(*this, builtin, operands);
  if (!result) result = collection_rule(*this, builtin, operands, hint);
  if (!result) result = table_rule(*this, builtin, operands, hint);
  if (!result) result = real_rule(*this, builtin, operands, hint);
  if (!result) result = last_resort_rule(*this, builtin, operands, hint);
  return result ? *result : apply_by_lane(*this, builtin, operands, hint);
}

}  // namespace surely::sample
