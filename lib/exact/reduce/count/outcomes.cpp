#include "exact/reduce/count/outcomes.hpp"

namespace surely::exact::reduce {

void Mass::add(const Mass& other, const Integer& times) {
  weight.add_product(other.weight, times);
  if (!other.gain.is_zero()) gain.add_product(other.gain, times);
  if (!other.square.is_zero()) square.add_product(other.square, times);
}

Mass Mass::after(std::int64_t more, Detail detail) const {
  Mass result = *this;
  if (more == 0) return result;
  result.gain.add_product(weight, more);
  if (detail == Detail::Variance) result.square.add_product(gain + result.gain, more);
  return result;
}

Mass Mass::divided(const Integer& parts) const {
  return {floor_divide(weight, parts), floor_divide(gain, parts), floor_divide(square, parts)};
}

}  // namespace surely::exact::reduce
