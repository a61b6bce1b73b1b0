#pragma once
/// Interval arithmetic on doubles. An end is moved outward only when it is not exact.

#include <limits>

namespace surely::ir {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
/// Doubles hold every whole number up to this.
inline constexpr double exact_limit = 9007199254740992.0;

/// Closed, and rounded outward.
struct Interval {
  double low = -infinity;
  double high = infinity;

  bool empty() const { return low > high; }
  bool is_point() const { return low == high; }
  bool is_bounded() const { return low > -infinity && high < infinity; }
  bool has(double x) const { return low <= x && x <= high; }
  bool within(Interval other) const { return other.low <= low && high <= other.high; }
  bool operator==(const Interval&) const = default;
};

inline constexpr Interval no_numbers{infinity, -infinity};
inline constexpr Interval non_negative{0, infinity};

Interval hull(Interval a, Interval b);
Interval intersection(Interval a, Interval b);
/// With room for the error of a library function.
Interval padded(Interval a);

Interval operator-(Interval a);
Interval operator+(Interval a, Interval b);
Interval operator-(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
/// Of the quotients whose divisor is not zero.
Interval operator/(Interval a, Interval b);
Interval magnitude(Interval a);
Interval power(Interval base, unsigned exponent);

}  // namespace surely::ir
