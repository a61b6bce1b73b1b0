#pragma once

#include <limits>

#include "value/value.hpp"

namespace surely::exact::general {

/// The values of one variable that the rest of the run cannot tell apart. The default tells all apart.
struct Classes {
  static constexpr std::int64_t open = std::numeric_limits<std::int64_t>::max();

  /// Ints at or below `low` are alike, and so are those at or above `high`...
  std::int64_t low = -open;
  std::int64_t high = open;
  /// ...if they differ by a multiple of this, unless it is 0.
  std::int64_t period = 0;

  bool operator==(const Classes&) const = default;
  bool merges() const { return *this != Classes{}; }

  /// The one that stands for all of its class.
  std::int64_t representative(std::int64_t value) const {
    if (value > high)
      return period == 0 ? high : high + (value % period - high % period + 2 * period) % period;
    if (value < low) return period == 0 ? low : low - (low % period - value % period + 2 * period) % period;
    return value;
  }
  Value representative(const Value& value) const {
    return value.is_small() && value.is(Kind::Int) ? Value::integer(representative(value.small())) : value;
  }
};

}  // namespace surely::exact::general
