#include "exact/reduce/count/outcomes.hpp"

namespace surely::exact::reduce {

void Mass::add(const Mass& other, const Integer& times, std::int64_t more, Detail detail) {
  weight.add_product(other.weight, times);
  if (!other.gain.is_zero()) gain.add_product(other.gain, times);
  if (!other.square.is_zero()) square.add_product(other.square, times);
  if (more == 0) return;
  gain.add_product(other.weight, times * more);
  if (detail == Detail::Variance) square.add_product(other.gain * 2 + other.weight * more, times * more);
}

Mass Mass::divided(const Integer& parts) const {
  return {floor_divide(weight, parts), floor_divide(gain, parts), floor_divide(square, parts)};
}

}  // namespace surely::exact::reduce
