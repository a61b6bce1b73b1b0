/// Inference for operations on numbers.

#include <algorithm>
#include <cmath>

#include "ir/facts/lattice.hpp"

namespace surely::ir {
namespace {

/// The result of a field operation: Real if either is, and else as wide as the wider.
Facts field_result(const Facts& a, const Facts& b, Interval range, std::int64_t denominator) {
  const Kinds either = a.kinds | b.kinds;
  Facts result{.kinds = either & Kinds{Kind::Real},
               .range = range,
               .denominator = either.has(Kind::Formula) ? 0 : denominator,
               .infinite = a.infinite || b.infinite,
               .symbolic = a.symbolic || b.symbolic};
  if (!a.is({Kind::Real}) && !b.is({Kind::Real})) {
    result.kinds = result.kinds | Kinds{Kind::Int, Kind::Fraction} | (either & Kinds{Kind::Formula});
  }
  return tightened(std::move(result));
}

Interval point(std::int64_t x) { return {static_cast<double>(x), static_cast<double>(x)}; }

/// A divisor's range, less the gap around zero that its denominator leaves.
Interval divisor_range(const Facts& b, bool positive) {
  const bool has_gap = b.kinds.within(rational_kinds) && b.denominator != 0;
  const Interval side{has_gap ? (point(1) / point(b.denominator)).low : 0, infinity};
  return intersection(b.range, positive ? side : -side);
}

Interval quotient_range(const Facts& a, const Facts& b) {
  Interval range = no_numbers;
  if (b.range.high > 0) range = a.range / divisor_range(b, true);
  if (b.range.low < 0) range = hull(range, a.range / divisor_range(b, false));
  return range;
}

/// A common multiple of all the numerators that `b` may have.
std::int64_t common_numerator(const Facts& b) {
  const Interval scaled = magnitude(b.range) * point(b.denominator);
  if (b.denominator == 0 || scaled.high >= exact_limit) return 0;
  std::int64_t common = 1;
  for (auto k = static_cast<std::int64_t>(std::max(1., std::ceil(scaled.low)));
       common != 0 && static_cast<double>(k) <= scaled.high; ++k) {
    common = common_denominator(common, k);
  }
  return common;
}

/// Whole numbers computed from a symbol have no range that holds for its other values.
Facts rounded_from(bool symbolic, Interval range) { return integers(symbolic ? Interval{} : range); }

Facts floor_quotient(const Facts& a, const Facts& b) {
  const Interval range = quotient_range(a, b);
  const Interval floors{std::floor(range.low), std::floor(range.high)};
  if (!(a.kinds | b.kinds).has(Kind::Real)) return rounded_from(a.symbolic || b.symbolic, floors);
  Facts result = field_result(a, b, a.symbolic || b.symbolic ? Interval{} : floors + Interval{-1, 1}, 1);
  return restricted(result, result.kinds.without({Kind::Formula}));
}

Facts remainder_of(const Facts& a, const Facts& b) {
  Interval range = hull(b.range, {0, 0});
  if ((a.kinds | b.kinds).within(whole_kinds)) {
    range = {std::min(0., (b.range + point(1)).low), std::max(0., (b.range - point(1)).high)};
  }
  if (a.range.low >= 0 && b.range.low >= 0) {
    range = a.range.high < b.range.low ? a.range : intersection(range, {0, a.range.high});
  }
  return field_result(a, b, range, common_denominator(a.denominator, b.denominator));
}

Interval power_range(Interval base, Interval exponent) {
  if (exponent.is_point() && exponent.within({0, 1024}) && exponent.low == std::floor(exponent.low)) {
    return power(base, static_cast<unsigned>(exponent.low));
  }
  const Interval size = magnitude(base);
  Interval range = no_numbers;
  for (const double x : {size.low, size.high}) {
    for (const double y : {exponent.low, exponent.high})
      range = hull(range, {std::pow(x, y), std::pow(x, y)});
  }
  range = padded({std::min(range.low, 1e300), std::max(range.high, 1e-300)});
  if (range.low < 1e-300) range.low = 0;
  if (size.high <= 1 && exponent.low >= 0) range.high = 1;
  return base.low >= 0 ? range : hull(range, -range);
}

Inference infer_power(const Facts& base, const Facts& exponent) {
  const bool whole = exponent.is(whole_kinds);
  std::int64_t denominator = 0;
  if (whole && exponent.range.low >= 0 && (base.denominator == 1 || exponent.range.high < 64)) {
    denominator = 1;
    for (int i = 0; base.denominator != 1 && i < exponent.range.high; ++i) {
      denominator = product_denominator(denominator, base.denominator);
    }
  }
  Facts widest = exponent;
  if (exponent.kinds.has(Kind::Fraction)) widest.kinds = widest.kinds | Kinds{Kind::Formula};
  return {field_result(base, widest, power_range(base.range, exponent.range), denominator),
          (base.range.has(0) && exponent.range.low < 0) || (base.range.low < 0 && !whole) || base.infinite ||
              exponent.infinite};
}

Inference infer_function(Builtin builtin, const Facts& x) {
  const auto result = [&](Interval range, bool defined) {
    const Facts any_exact{.kinds = exact_kinds};
    return Inference{field_result(x, any_exact, range, 0), !defined || x.infinite};
  };
  const Interval positive{std::max(x.range.low, 0.), std::max(x.range.high, 0.)};
  switch (builtin) {
    case Builtin::Sqrt: return result(power_range(positive, {0.5, 0.5}), x.range.low >= 0);
    case Builtin::Exp: return result(power_range(padded({M_E, M_E}), x.range), true);
    case Builtin::Log:
      return result(padded({std::log(positive.low), std::log(positive.high)}), x.range.low > 0);
    case Builtin::Sin:
    case Builtin::Cos:
    case Builtin::Erf: return result({-1, 1}, true);
    case Builtin::Asin: return result({-1.571, 1.571}, x.range.within({-1, 1}));
    case Builtin::Acos: return result({0, 3.142}, x.range.within({-1, 1}));
    case Builtin::Atan: return result({-1.571, 1.571}, true);
    case Builtin::Phi: return result({0, 1}, true);
    case Builtin::PhiInverse: return result({}, x.range.low > 0 && x.range.high < 1);
    default: return result({}, !x.kinds.has(Kind::Formula));
  }
}

Inference infer_rounding(Builtin builtin, const Facts& x) {
  const auto round = [&](double end) {
    if (builtin == Builtin::Floor) return std::floor(end);
    if (builtin == Builtin::Ceil) return std::ceil(end);
    return builtin == Builtin::ToInt ? std::trunc(end) : std::nearbyint(end);
  };
  return {rounded_from(x.symbolic, {round(x.range.low), round(x.range.high)}), x.infinite};
}

Inference infer_counting(Builtin builtin, const Facts& n, const Facts& k) {
  const bool whole = n.is(whole_kinds) && k.is(whole_kinds);
  const Interval size = hull(magnitude(n.range), magnitude(k.range));
  if (builtin == Builtin::Gcd) return {integers({0, size.high}), !whole};
  const double most = builtin == Builtin::Comb ? std::exp2(size.high) : std::tgamma(size.high + 1);
  return {integers(padded({builtin == Builtin::Factorial ? 1. : 0., most})),
          !whole || n.range.low < 0 || k.range.low < 0};
}

Inference infer_numbers(Builtin builtin, const Facts& a, const Facts& b, bool binary) {
  const bool infinite = a.infinite || b.infinite;
  const std::int64_t common = common_denominator(a.denominator, b.denominator);
  switch (builtin) {
    case Builtin::Add: return {field_result(a, b, a.range + b.range, common), a.infinite && b.infinite};
    case Builtin::Subtract: return {field_result(a, b, a.range - b.range, common), a.infinite && b.infinite};
    case Builtin::Multiply:
      return {field_result(a, b, a.range * b.range, product_denominator(a.denominator, b.denominator)),
              infinite};
    case Builtin::Divide:
      return {
          field_result(a, b, quotient_range(a, b), product_denominator(a.denominator, common_numerator(b))),
          b.range.has(0) || infinite};
    case Builtin::FloorDivide: return {floor_quotient(a, b), b.range.has(0) || infinite};
    case Builtin::Modulo: return {remainder_of(a, b), b.range.has(0) || infinite};
    case Builtin::Power: return infer_power(a, b);
    case Builtin::Negate: return {field_result(a, a, -a.range, a.denominator), false};
    case Builtin::Abs: return {field_result(a, a, magnitude(a.range), a.denominator), false};
    case Builtin::Round:
      if (binary)
        return {join(field_result(a, a, {}, 0), {.kinds = {Kind::Int, Kind::Fraction}}),
                infinite || !b.is(whole_kinds)};
      [[fallthrough]];
    case Builtin::Floor:
    case Builtin::Ceil:
    case Builtin::ToInt: return infer_rounding(builtin, a);
    case Builtin::Factorial:
    case Builtin::Comb:
    case Builtin::Perm:
    case Builtin::Gcd: return infer_counting(builtin, a, b);
    default: return infer_function(builtin, a);
  }
}

}  // namespace

std::optional<Inference> infer_arithmetic(Builtin builtin, Operands operands) {
  if (builtin > Builtin::Abs && (builtin < Builtin::Sqrt || builtin > Builtin::Gcd)) return {};
  const Facts& a = *operands.front();
  const Facts& b = *operands.back();
  const bool binary = operands.size() == 2;
  if (a.is(number_kinds) && b.is(number_kinds)) return infer_numbers(builtin, a, b, binary);
  if (binary && b.kinds.has(Kind::None) && (builtin == Builtin::Perm || builtin == Builtin::Round))
    return Inference{restricted(anything(), number_kinds)};
  Inference inference = infer_collection(builtin, operands);
  if (a.kinds.meets(number_kinds) && b.kinds.meets(number_kinds)) {
    const Inference numbers =
        infer_numbers(builtin, restricted(a, number_kinds), restricted(b, number_kinds), binary);
    inference = {join(inference.result, numbers.result), true};
  }
  return inference;
}

}  // namespace surely::ir
