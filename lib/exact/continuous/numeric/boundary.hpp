#pragma once
/// Where to split an integral so that its integrand is smooth, found by interval arithmetic so that no part
/// of a region is too thin to be seen.

#include <array>

#include "exact/continuous/integral/domain.hpp"
#include "exact/continuous/numeric/tape.hpp"

namespace surely::exact::continuous {

inline constexpr std::size_t most_dimensions = 4;
/// The outermost axis is first.
using Box = std::array<Interval, most_dimensions>;
using Point = std::array<Estimate, most_dimensions>;

/// A function, and the levels at which it bounds a region or has some other feature.
struct Boundary {
  Boundary(const Constraint& constraint, const std::vector<std::size_t>& axes);

  bool may_cross(const Interval& range) const;
  bool excludes(const Interval& range) const { return range.high < allowed.low || range.low > allowed.high; }

  Tape function;
  /// Along each axis that the function depends on.
  std::array<std::optional<Tape>, most_dimensions> slopes;
  /// The innermost of those axes.
  std::size_t depth = 0;
  /// The second derivative along it.
  std::optional<Tape> bend;
  std::vector<Estimate> levels;
  Interval allowed;
};

/// A place on an axis, and how far off it may be.
struct Cut {
  double place = 0;
  double error = 0;
};

/// Adds the places in `range` where the boundary crosses its innermost axis. `point` has the outer ones.
/// False if it stays so close to its level that the search gives up.
bool find_crossings(Boundary& boundary, Point point, const Interval& range, std::vector<Cut>& cuts);

/// Adds the places on `axis` where the region's section across the inner axes changes its shape. The outer
/// axes of the box are points. `resolution` is relative. False if some were found only roughly.
bool find_turns(std::vector<Boundary>& boundaries, const Box& box, std::size_t axis, std::size_t dimensions,
                double resolution, std::vector<Cut>& cuts);

}  // namespace surely::exact::continuous
