#include "exact/answer.hpp"

namespace surely::exact {

Answer Answer::between(std::optional<Rational> low, std::optional<Rational> high, bool proven) {
  const auto is_narrow = [&] {
    const Rational width = *high - *low;
    if (low->sign() <= 0 && high->sign() >= 0) return low->sign() < 0 && width * 1'000'000'000'000 <= 1;
    return width * 10'000'000 <= abs(*low);
  };
  const Kind kind = low && high && (*low == *high || is_narrow()) ? Kind::Digits : Kind::Bounds;
  return {.kind = kind, .low = std::move(low), .high = std::move(high), .proven = proven};
}

}  // namespace surely::exact
