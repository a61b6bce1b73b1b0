#pragma once
/// What the parts of the interpreter share for moving lanes about.

#include "sample/machine/pool.hpp"

namespace surely::sample {

/// Some of the current lanes, in columns borrowed from the pool.
struct Subset {
  Column bits, positions;
  std::size_t count = 0, lanes = 0;

  Selection selection() const { return {bits.as<std::uint64_t>(), positions.as<Position>(), count, lanes}; }
  /// Empty unless they have been listed.
  std::span<const Position> places() const { return {positions.as<Position>(), positions.data ? count : 0}; }
};

/// Calls `visit` with a null pointer to a type as wide as the lane.
template <class Visit>
void with_lane_type(Lane lane, const Visit& visit) {
  switch (lane) {
    case Lane::I8: return visit(static_cast<std::int8_t*>(nullptr));
    case Lane::I16: return visit(static_cast<std::int16_t*>(nullptr));
    case Lane::I32: return visit(static_cast<std::int32_t*>(nullptr));
    case Lane::I64: return visit(static_cast<std::int64_t*>(nullptr));
    case Lane::F64: return visit(static_cast<double*>(nullptr));
    case Lane::Boxed: return visit(static_cast<Value*>(nullptr));
  }
}

}  // namespace surely::sample
