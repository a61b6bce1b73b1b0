#pragma once
/// How much of a mean the runs beyond the horizon can carry. Their chance alone does not say: the mean of
/// 2^geometric(1/2) is all in its tail.

#include <optional>

#include "ir/facts.hpp"

namespace surely::exact::general {

/// For each p that is a power of two, the p-th root of the mean of |x|^p is at most `scale * p^order`.
struct Growth {
  double scale = 0;
  double order = 0;
  /// False if it rests on a loop or a recursion taking, with its tails, no more than a billion steps.
  bool is_proven = true;

  double norm(double p) const;
};

/// Of a product.
Growth operator*(const Growth& a, const Growth& b);

/// Of each output, if it can be bounded.
std::vector<std::optional<Growth>> output_growth(const ir::Program& program, const ir::Analysis& analysis);

}  // namespace surely::exact::general
