#include "sample/compile/outputs.hpp"

#include <algorithm>
#include <cmath>

#include "sample/compile/by_lane.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {

Form for_averaging(Builder& builder, const Form& output, bool is_shift_free) {
  const auto rounding = rounding_of(output);
  if (is_shift_free && output.is(Layout::Boxed)) return output;
  Form shifted = output;
  if (is_shift_free && rounding && (output.is(Layout::Exact) || output.is(Layout::Coded))) {
    const Value origin = decode(
        output, output.is(Layout::Exact) ? std::clamp<std::int64_t>(0, output.low, output.high) : output.low);
    if (std::isfinite(origin.to_double()) && std::abs(origin.to_double()) > 1e6) {
      shifted = builder.apply(Builtin::Subtract, {output, origin}, cannot_fail);
    }
  }
  // Rough is kept only where errors may have piled up.
  Form reals = real_shape(shifted.is(Layout::Real) ? shifted.rounding : Rounding::Nearest);
  reals.column = real_column(builder, shifted);
  if (builder.plan.registers[reals.column].constant) reals.column = builder.copy(reals.column);
  return reals;
}

Form for_counting(Builder& builder, const Form& output, bool must_be_number) {
  if (must_be_number && !rounding_of(output)) real_column(builder, output);
  if (output.is(Layout::Real) && output.rounding == Rounding::Continuous) return output;
  if (holds_rounded(output)) throw Surprise{};
  const auto cases = output.members ? Cases::of(builder, {output}) : std::nullopt;
  if (!cases) return output;
  const auto itself = [](std::span<Value> values) { return values[0]; };
  return tabulate(builder, *cases, {output}, itself, cannot_fail).value_or(output);
}

}  // namespace surely::sample
