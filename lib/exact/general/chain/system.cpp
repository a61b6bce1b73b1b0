#include "exact/general/chain/system.hpp"

#include <cmath>
#include <functional>

namespace surely::exact::general {
namespace {

bool is_negative(const Weight& weight) { return weight.estimate().middle() < 0; }

template <class Test>
bool any_weight(const System& system, const Test& test) {
  return std::any_of(system.rows.begin(), system.rows.end(), [&](const System::Row& row) {
    return std::any_of(row.begin(), row.end(), [&](const auto& entry) { return test(entry.second); });
  });
}

/// Infinite where all the terms have one sign, and else unknown.
std::vector<Weight> divergent_visits(const System& system) {
  const auto all_inflow = [&](int sign) {
    return std::all_of(system.inflow.begin(), system.inflow.end(), [&](const Weight& weight) {
      return weight.is_zero() || weight.estimate().sign() == sign;
    });
  };
  const double visits = any_weight(system, is_negative) ? NAN
                        : all_inflow(1)                 ? INFINITY
                        : all_inflow(-1)                ? -INFINITY
                                                        : NAN;
  std::vector<Weight> all(system.rows.size(), Enclosure(visits));
  return all;
}

/// Roughly the bits of the exact solution's numbers, by Hadamard's bound.
double solution_bits(const System& system) {
  double bits = 0;
  for (const System::Row& row : system.rows) {
    std::size_t longest = 0;
    for (const auto& [column, weight] : row) {
      if (weight.fraction() != nullptr) longest = std::max(longest, weight.fraction()->denominator().bits());
    }
    bits += static_cast<double>(longest);
  }
  return bits;
}

/// The work of multiplying and adding fractions of this length, which is mostly their gcd.
double fraction_work(double bits) { return 200 + 2 * bits + bits * bits / 4000; }

std::vector<Weight> solve_by_elimination(System system, const Elimination& plan, Context& context) {
  if (!system.may_diverge) return *eliminate(std::move(system), plan, context);
  if (any_weight(system, is_negative)) {
    System sizes = system;
    for (System::Row& row : sizes.rows) {
      for (auto& [column, weight] : row) weight = is_negative(weight) ? -weight : weight;
    }
    if (!eliminate(std::move(sizes), plan, context)) return divergent_visits(system);
    system.may_diverge = false;
  }
  auto visits = eliminate(system, plan, context);
  return visits ? std::move(*visits) : divergent_visits(system);
}

}  // namespace

Weight& entry_of(System::Row& row, std::uint32_t column) {
  const auto found =
      std::find_if(row.begin(), row.end(), [&](const auto& entry) { return entry.first == column; });
  return found != row.end() ? found->second : row.emplace_back(column, 0).second;
}

std::vector<Weight> solve_system(System system, Context& context) {
  const auto size = static_cast<double>(system.rows.size());
  const auto is_finite = [](const Weight& weight) { return weight.is_finite(); };
  if (!std::all_of(system.inflow.begin(), system.inflow.end(), is_finite)) return divergent_visits(system);
  if (size == 1) return solve_by_elimination(std::move(system), {.order = {0}}, context);

  const auto is_rational = [](const Weight& weight) { return weight.is_rational(); };
  const auto is_rounded = [](const Weight& weight) { return weight.is_rounded(); };
  const bool of_fractions = !any_weight(system, std::not_fn(is_rational)) &&
                            std::all_of(system.inflow.begin(), system.inflow.end(), is_rational);
  if (!system.rounds && !std::any_of(system.inflow.begin(), system.inflow.end(), is_rounded)) {
    // Half of the allowance at most, since the moments of the same states may follow.
    const double bits = solution_bits(system);
    const double product_work = of_fractions ? fraction_work(bits / 3) : 5000;
    const double finish_work = 4 * size * fraction_work(bits);
    const double dense_work =
        of_fractions && !system.may_diverge ? size * size * (size + bits / 4 + 300) : INFINITY;
    const double most_work = std::min(dense_work, static_cast<double>(context.budget.left()) / 12);
    if (context.affords(2 * finish_work, bits)) {
      const auto plan = plan_elimination(system, most_work / product_work, context);
      if (plan && context.affords(2 * plan->products * product_work)) {
        return solve_by_elimination(std::move(system), *plan, context);
      }
      if (context.affords(2 * (dense_work + finish_work))) {
        context.spend_on_digits(static_cast<std::uint64_t>(dense_work + finish_work));
        return solve_densely(system);
      }
    }
  }
  if (auto visits = solve_numerically(system, context)) return std::move(*visits);
  const auto plan = plan_elimination(system, static_cast<double>(context.budget.left()) / 300, context);
  if (!plan) throw GaveUp{"its chain is too large for fractions and too delicate for floating point"};
  return solve_by_elimination(std::move(system), *plan, context);
}

}  // namespace surely::exact::general
