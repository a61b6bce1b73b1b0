#include "sample/compile/integers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sample/compile/by_lane.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

struct SmallFraction {
  std::int64_t numerator, denominator;
};

std::optional<SmallFraction> small_fraction(const Value& value) {
  if (value.is_small()) return SmallFraction{value.small(), 1};
  if (!value.is(Kind::Fraction)) return std::nullopt;
  const Rational rational = value.to_rational();
  const auto numerator = rational.numerator().to_int64(), denominator = rational.denominator().to_int64();
  if (!numerator || !denominator) return std::nullopt;
  return SmallFraction{*numerator, *denominator};
}

/// The shape that holds all the values, and their numerators in it.
std::optional<Form> common_shape(std::span<const Value> values, std::vector<std::int64_t>& numerators) {
  std::vector<SmallFraction> fractions;
  Wide denominator = 1;
  std::size_t bools = 0;
  for (const Value& value : values) {
    const auto fraction = small_fraction(value);
    if (!fraction) return std::nullopt;
    fractions.push_back(*fraction);
    if (fraction->denominator != 1) {
      denominator *= fraction->denominator / std::gcd<std::int64_t>(denominator, fraction->denominator);
    }
    if (denominator > largest_denominator) return std::nullopt;
    bools += value.is(Kind::Bool) ? 1 : 0;
  }
  for (const SmallFraction& fraction : fractions) {
    const Wide numerator =
        Wide{fraction.numerator} * (static_cast<std::int64_t>(denominator) / fraction.denominator);
    if (numerator > largest_exact || numerator < -largest_exact) return std::nullopt;
    numerators.push_back(numerator);
  }
  const auto [low, high] = std::minmax_element(numerators.begin(), numerators.end());
  Form shape = integer_shape(*low, *high,
                             bools == 0               ? Kind::Int
                             : bools == values.size() ? Kind::Bool
                                                      : Kind::None);
  shape.denominator = denominator;
  return shape;
}

std::span<const Value> listed_values(const Form& form) {
  return form.is_constant() ? std::span(&form.value, 1) : form.value.items();
}

Form logic(Builder& builder, Operation operation, const Form& a, const Form& b) {
  return bool_form(builder.map(operation, Lane::I8, Lane::I8,
                               {column_of(builder, a, Lane::I8), column_of(builder, b, Lane::I8)}));
}

}  // namespace

Lane lane_for(std::int64_t low, std::int64_t high) {
  const auto magnitude = static_cast<std::uint64_t>(std::max({high, ~low, std::int64_t{0}}));
  return magnitude < 1U << 7    ? Lane::I8
         : magnitude < 1U << 15 ? Lane::I16
         : magnitude < 1U << 31 ? Lane::I32
                                : Lane::I64;
}

Form integer_shape(std::int64_t low, std::int64_t high, Kind kind) {
  Form form;
  form.layout = Layout::Exact;
  form.lane = lane_for(low, high);
  form.kind = kind;
  form.low = low;
  form.high = high;
  return form;
}

Form bool_form(Register column) {
  Form form = integer_shape(0, 1, Kind::Bool);
  form.column = column;
  return form;
}

std::optional<Form> exact_shape(const Form& form) {
  if (form.is(Layout::Exact)) return form;
  if (!form.is_constant() && !form.is(Layout::Coded)) return std::nullopt;
  std::vector<std::int64_t> numerators;
  return common_shape(listed_values(form), numerators);
}

bool is_whole_number(const Form& form) {
  const auto exact = exact_shape(form);
  return exact && exact->kind == Kind::Int && exact->denominator == 1;
}

std::optional<Form> as_exact(Builder& builder, const Form& form) {
  if (!form.is(Layout::Coded)) return exact_shape(form);
  std::vector<std::int64_t> numerators;
  auto exact = common_shape(listed_values(form), numerators);
  if (!exact || exact->low == exact->high) return exact;
  return builder.remember(Value::tuple({whole(form.column).value, whole(form.low).value, form.value}), [&] {
    exact->column = look_up(builder, form, numerators, exact->lane);
    return *exact;
  });
}

Register column_of(Builder& builder, const Form& form, Lane lane) {
  const Form exact = as_exact(builder, form).value();
  if (exact.low == exact.high) {
    return lane == Lane::F64 ? builder.constant(static_cast<double>(exact.low))
                             : builder.constant(lane, exact.low);
  }
  if (exact.lane == lane) return exact.column;
  const auto conversion = static_cast<Operation>(static_cast<int>(Operation::ToI8) + static_cast<int>(lane));
  return builder.map(conversion, exact.lane, lane, {exact.column});
}

std::optional<Form> over(Builder& builder, Form exact, std::int64_t denominator) {
  const std::int64_t factor = denominator / exact.denominator;
  if (factor == 1) return exact;
  const Wide low = Wide{exact.low} * factor, high = Wide{exact.high} * factor;
  if (low < -largest_exact || high > largest_exact) return std::nullopt;
  Form result = integer_shape(low, high);
  result.denominator = denominator;
  if (low == high) return result;
  result.column =
      builder.map(Operation::Multiply, result.lane, result.lane,
                  {column_of(builder, exact, result.lane), builder.constant(result.lane, factor)});
  return result;
}

Form narrowed(Form form, std::int64_t low, std::int64_t high) {
  if (!form.is(Layout::Exact)) return form;
  // Bounds that leave nothing describe code that no trial reaches.
  if (std::max(form.low, low) <= std::min(form.high, high)) {
    form.low = std::max(form.low, low);
    form.high = std::min(form.high, high);
  }
  return form.low == form.high ? Form(decode(form, form.low)) : form;
}

Form narrowed(Form form, const ir::Facts* facts) {
  if (!form.is(Layout::Exact)) return form;
  const auto scaled = [&](double bound, double outward) {
    const double product = bound * static_cast<double>(form.denominator);
    if (!(std::abs(product) < 0x1p48)) return outward > 0 ? largest_exact : -largest_exact;
    return static_cast<std::int64_t>(outward > 0 ? std::floor(product + 0.25) : std::ceil(product - 0.25));
  };
  if (facts == nullptr || !facts->kinds.meets(ir::number_kinds)) return narrowed(form, form.low, form.high);
  return narrowed(form, scaled(facts->range.low, -1), scaled(facts->range.high, 1));
}

Form as_condition(Builder& builder, const Form& form) {
  if (form.is_constant()) return Value::boolean(truth(form.value));
  if (form.is(Layout::Exact) && form.kind == Kind::Bool) return narrowed(form, nullptr);
  const Form truths = builder.apply(Builtin::Truth, {form}, cannot_fail);
  return narrowed(as_exact(builder, truths).value(), nullptr);
}

Form both(Builder& builder, const Form& a, const Form& b) {
  if (a.always(false) || b.always(false)) return Value::boolean(false);
  if (a.always(true) || b.always(true) || identical(a, b))
    return as_condition(builder, a.always(true) ? b : a);
  return logic(builder, Operation::And, a, b);
}

Form either(Builder& builder, const Form& a, const Form& b) {
  if (a.always(true) || b.always(true)) return Value::boolean(true);
  if (a.always(false) || b.always(false) || identical(a, b))
    return as_condition(builder, a.always(false) ? b : a);
  return logic(builder, Operation::Or, a, b);
}

Form negation(Builder& builder, const Form& a) {
  if (a.is_constant()) return Value::boolean(!truth(a.value));
  return logic(builder, Operation::Xor, a, Value::boolean(true));
}

Form is_outside(Builder& builder, const Form& exact, std::int64_t low, std::int64_t high) {
  if (exact.low >= low && exact.high <= high) return Value::boolean(false);
  if (exact.high < low || exact.low > high) return Value::boolean(true);
  const Lane lane = exact.lane;
  const std::int64_t top = std::numeric_limits<std::int64_t>::max() >> (64 - 8 * width(lane));
  return bool_form(builder.map(Operation::Outside, lane, Lane::I8,
                               {exact.column, builder.constant(lane, low <= exact.low ? ~top : low),
                                builder.constant(lane, high >= exact.high ? top : high)}));
}

}  // namespace surely::sample
