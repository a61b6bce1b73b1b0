#pragma once
/// The linear system of one component of a chain, visits = inflow + visits * A, and three ways to solve it.

#include "exact/general/run/context.hpp"

namespace surely::exact::general {

struct System {
  /// Pairs of a column and a weight, each column once.
  using Row = std::vector<std::pair<std::uint32_t, Weight>>;

  std::vector<Row> rows;
  std::vector<Weight> inflow;
  /// Whether the series of the powers of A might not converge.
  bool may_diverge = false;
  /// Whether there is no use in exact arithmetic.
  bool rounds = false;
};

/// The weight in a column, which starts at zero.
Weight& entry_of(System::Row& row, std::uint32_t column);

/// The visits, by whichever way is cheapest. If the series diverges, they are not finite.
std::vector<Weight> solve_system(System system, Context& context);

/// An order in which to eliminate the states, and the multiplications that it takes.
struct Elimination {
  std::vector<std::uint32_t> order;
  double products = 0;
};

/// Nothing, if it would take more than `most` products.
std::optional<Elimination> plan_elimination(const System& system, double most, Context& context);

/// Nothing if the series of a system without negative weights diverges.
std::optional<std::vector<Weight>> eliminate(System system, const Elimination& plan, Context& context);

/// For a system of fractions whose series converges.
std::vector<Weight> solve_densely(const System& system);

/// In floating point. Nothing if it cannot prove that the series converges and bound the error.
std::optional<std::vector<Weight>> solve_numerically(const System& system, Context& context);

}  // namespace surely::exact::general
