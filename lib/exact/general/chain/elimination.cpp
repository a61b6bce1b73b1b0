/// Sparse Gaussian elimination: a state is removed by joining each step into it with each step out of it. The
/// order is Markowitz's: next comes the state with the fewest such pairs.

#include <queue>
#include <set>

#include "exact/general/chain/system.hpp"

namespace surely::exact::general {
namespace {

/// Removes a column from a row, and returns its weight.
Weight take_entry(System::Row& row, std::uint32_t column) {
  Weight& entry = entry_of(row, column);
  Weight weight = std::move(entry);
  std::erase_if(row, [&](const auto& other) { return other.first == column; });
  return weight;
}

}  // namespace

std::optional<Elimination> plan_elimination(const System& system, double most, Context& context) {
  const std::uint32_t size = system.rows.size();
  std::vector<std::set<std::uint32_t>> sources(size), targets(size);
  for (std::uint32_t state = 0; state < size; ++state) {
    context.budget.spend(150 * system.rows[state].size());
    for (const auto& [column, weight] : system.rows[state]) {
      if (column == state) continue;
      targets[state].insert(column);
      sources[column].insert(state);
    }
  }
  const auto pairs = [&](std::uint32_t state) { return sources[state].size() * targets[state].size(); };
  using Candidate = std::pair<std::size_t, std::uint32_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  for (std::uint32_t state = 0; state < size; ++state) candidates.emplace(pairs(state), state);

  Elimination plan;
  std::vector<bool> is_gone(size);
  while (plan.order.size() < size) {
    const auto [count, state] = candidates.top();
    candidates.pop();
    if (is_gone[state] || count != pairs(state)) continue;
    plan.products += static_cast<double>(count + sources[state].size() + targets[state].size());
    if (plan.products > most) return std::nullopt;
    context.budget.spend(200 + 80 * count);
    is_gone[state] = true;
    plan.order.push_back(state);
    for (const std::uint32_t source : sources[state]) {
      targets[source].erase(state);
      for (const std::uint32_t target : targets[state]) {
        if (source != target && targets[source].insert(target).second) sources[target].insert(source);
      }
    }
    for (const std::uint32_t target : targets[state]) sources[target].erase(state);
    for (const std::uint32_t source : sources[state]) candidates.emplace(pairs(source), source);
    for (const std::uint32_t target : targets[state]) candidates.emplace(pairs(target), target);
  }
  return plan;
}

std::optional<std::vector<Weight>> eliminate(System system, const Elimination& plan, Context& context) {
  std::vector<System::Row>& rows = system.rows;
  std::vector<Weight>& visits = system.inflow;
  // For each state, the rows that have a step into it; once it is gone, those steps over its pivot.
  std::vector<System::Row> into(rows.size());
  for (std::uint32_t state = 0; state < rows.size(); ++state) {
    for (const auto& [column, weight] : rows[state]) into[column].emplace_back(state, 0);
  }
  const auto add_product = [&](Weight& sum, const Weight& a, const Weight& b) {
    if (a.is_zero() || b.is_zero()) return;
    context.budget.spend(100);
    context.spend_on_digits(a.length() + b.length() + sum.length());
    sum.add_product(a, b);
  };
  std::vector<bool> is_gone(rows.size());
  for (const std::uint32_t state : plan.order) {
    is_gone[state] = true;
    const Weight pivot = Weight(1) - take_entry(rows[state], state);
    if (pivot.is_rounded() && !pivot.sign()) throw GaveUp{"its chain is too delicate for floating point"};
    if (pivot.is_zero() || (system.may_diverge && pivot.sign() < 0)) {
      if (system.may_diverge) return std::nullopt;
      throw GaveUp{"the series of a mean does not converge"};
    }
    const Weight stays = Weight(1) / pivot;
    visits[state] *= stays;
    for (const auto& [target, weight] : rows[state]) add_product(visits[target], visits[state], weight);
    std::erase_if(into[state], [&](const auto& step) { return is_gone[step.first]; });
    for (auto& [source, share] : into[state]) {
      share = take_entry(rows[source], state) * stays;
      for (const auto& [target, weight] : rows[state]) {
        const std::size_t before = rows[source].size();
        add_product(entry_of(rows[source], target), share, weight);
        if (rows[source].size() > before) into[target].emplace_back(source, 0);
      }
    }
    rows[state] = {};
  }
  for (auto state = plan.order.rbegin(); state != plan.order.rend(); ++state) {
    for (const auto& [source, share] : into[*state]) add_product(visits[*state], visits[source], share);
  }
  return std::move(visits);
}

}  // namespace surely::exact::general
