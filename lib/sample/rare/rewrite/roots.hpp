#pragma once
/// Roots are draws with fixed arguments. They are independent, so a method may choose their values itself and
/// knows their joint density without running the program.

#include <functional>

#include "ir/program.hpp"

namespace surely::sample::rare {

struct Root {
  ir::Id id{};
  Distribution distribution = Distribution::Flip;
  /// As log_density takes them.
  std::vector<double> arguments;
};

/// Whether it is a Draw of one number, with valid constant arguments, that a double can hold.
bool is_root(const ir::Program& program, const ir::Instruction& instruction);

/// Moves the chosen draws, which must be roots, out of the Ifs around them.
void hoist_draws(ir::Program& program, const std::function<bool(const ir::Instruction&)>& is_chosen);

/// The draws that some observation depends on, at any depth.
std::vector<ir::Instruction> observed_causes(const ir::Program& program);

/// Writes those draws as functions of roots where it can, as `m + s * normal()` for `normal(m, sd=s)`, moves
/// the roots to the body, and lists them. Draws in loops stay as they are.
std::vector<Root> expose_roots(ir::Program& program);

}  // namespace surely::sample::rare
