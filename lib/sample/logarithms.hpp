#pragma once

#include "ir/facts.hpp"
#include "sample/variates.hpp"

namespace surely::sample {

/// How near to the ends of their ranges some draws, and what comes of them, may be.
struct Ends {
  double above_zero = just_above_zero;
  double below_one = 1 - just_below_one;
  /// The least that a second term adds to the logarithm of a sum.
  double above_a_term = 0x1p-46;
};

/// How many of its first operands are the shapes of a gamma or a beta.
inline std::size_t count_shapes(const ir::Instruction& x) {
  return x.is(Distribution::Beta) ? 2 : x.is(Distribution::Gamma) ? 1 : 0;
}

/// Whether it may be a gamma or a beta that is too near to 0 or 1 for a double once in 100,000 times.
bool has_small_shape(const ir::Instruction& x, const ir::Analysis& analysis);

inline bool is_comparison(const ir::Instruction& x) {
  return x.op == ir::Op::Apply && x.builtin >= Builtin::Equal && x.builtin <= Builtin::LessEqual;
}

/// Makes the draws of small shape in logarithms, and works with those wherever it
/// can.
void carry_logarithms(ir::Program& program, const Ends& ends);

}  // namespace surely::sample
