/// A chain is solved one strongly connected component at a time (Tarjan's), in the order that weight flows.

#include "exact/general/chain/chain.hpp"

#include <cmath>

#include "exact/general/chain/system.hpp"

namespace surely::exact::general {
namespace {

using Members = std::span<const std::uint32_t>;

class Components {
 public:
  explicit Components(const Chain& chain)
      : chain_(chain),
        component_(chain.nodes.size(), none),
        rank_(chain.nodes.size()),
        low_(chain.nodes.size()) {
    for (std::uint32_t node = 0; node < chain.nodes.size(); ++node) {
      if (rank_[node] == 0) search_from(node);
    }
  }

  /// Edges lead only to components of lower numbers. The members of each are in order.
  std::size_t size() const { return starts_.size() - 1; }
  Members operator[](std::size_t number) const {
    return Members(members_).subspan(starts_[number], starts_[number + 1] - starts_[number]);
  }
  bool together(std::uint32_t a, std::uint32_t b) const { return component_[a] == component_[b]; }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  void search_from(std::uint32_t root) {
    enter(root);
    while (!path_.empty()) {
      const auto [node, next] = path_.back();
      if (next == chain_.nodes[node].count) {
        path_.pop_back();
        if (!path_.empty()) low_[path_.back().first] = std::min(low_[path_.back().first], low_[node]);
        if (low_[node] == rank_[node]) close(node);
        continue;
      }
      const std::uint32_t target = chain_.edges_of(node)[path_.back().second++].target;
      if (rank_[target] == 0) {
        enter(target);
      } else if (component_[target] == none) {
        low_[node] = std::min(low_[node], rank_[target]);
      }
    }
  }

  void enter(std::uint32_t node) {
    rank_[node] = low_[node] = ++entered_;
    open_.push_back(node);
    path_.emplace_back(node, 0);
  }

  void close(std::uint32_t root) {
    while (component_[root] == none) {
      component_[open_.back()] = size();
      members_.push_back(open_.back());
      open_.pop_back();
    }
    std::sort(members_.begin() + static_cast<std::ptrdiff_t>(starts_.back()), members_.end());
    starts_.push_back(members_.size());
  }

  const Chain& chain_;
  std::vector<std::uint32_t> component_, rank_, low_, open_, members_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> path_;
  std::uint32_t entered_ = 0;
};

class Flow {
 public:
  Flow(const Chain& chain, const Inflow& inflow, Context& context, bool is_long_run)
      : chain_(chain),
        context_(context),
        is_long_run_(is_long_run),
        components_(chain),
        places_(chain.nodes.size()) {
    context.budget.spend(100 * chain.nodes.size() + 40 * chain.edges.size());
    visits_.of_node.resize(chain.nodes.size());
    visits_.is_trapped.resize(chain.nodes.size());
    for (const auto& [node, mass] : inflow) visits_.of_node[node].add(mass.numerator, 1, mass.denominator);
  }

  Visits run() {
    for (std::size_t number = components_.size(); number-- > 0;) visit(components_[number]);
    return std::move(visits_);
  }

 private:
  bool rounds() const { return chain_.rounds || context_.rounds(); }

  void visit(Members members) {
    bool has_cycle = false;
    bool has_exit = false;
    bool is_reached = false;
    for (const std::uint32_t node : members) {
      is_reached |= !visits_.of_node[node].numerator.is_zero();
      has_exit |= chain_.nodes[node].leaks && !is_long_run_;
      for (const Chain::Edge& edge : chain_.edges_of(node)) {
        has_cycle |= components_.together(node, edge.target);
        has_exit |= !components_.together(node, edge.target) &&
                    (chain_.nodes[node].is_moment || !chain_.nodes[edge.target].is_moment);
      }
    }
    if (!is_reached) return;
    if (has_cycle && !has_exit) {
      for (const std::uint32_t node : members) visits_.is_trapped[node] = true;
      if (is_long_run_) settle(members);
      return;
    }
    if (has_cycle) circulate(members);
    for (const std::uint32_t node : members) pass_on(node);
  }

  /// The edges within a component, but for those into `skipped`.
  System system_of(Members members, std::optional<std::uint32_t> skipped = {}) {
    for (std::uint32_t i = 0; i < members.size(); ++i) places_[members[i]] = i;
    System system{.rows = std::vector<System::Row>(members.size()),
                  .inflow = std::vector<Weight>(members.size())};
    system.may_diverge = chain_.may_diverge && chain_.nodes[members[0]].is_moment;
    system.rounds = rounds();
    for (const std::uint32_t node : members) {
      System::Row& row = system.rows[places_[node]];
      for (const Chain::Edge& edge : chain_.edges_of(node)) {
        if (!components_.together(node, edge.target) || edge.target == skipped) continue;
        context_.budget.spend(150);
        entry_of(row, places_[edge.target]) += edge.weight / chain_.nodes[node].denominator;
      }
    }
    return system;
  }

  void store(std::uint32_t node, const Weight& visits) {
    const Rational* const fraction = visits.fraction();
    visits_.of_node[node] =
        fraction != nullptr ? Mass{fraction->numerator(), fraction->denominator()} : Mass{visits};
  }

  /// Turns the weight that enters a component into the visits that it makes there.
  void circulate(Members members) {
    System system = system_of(members);
    for (std::size_t i = 0; i < members.size(); ++i) system.inflow[i] = visits_.of_node[members[i]].value();
    const std::vector<Weight> visits = solve_system(std::move(system), context_);
    for (std::size_t i = 0; i < members.size(); ++i) store(members[i], visits[i]);
  }

  /// Shares the weight that enters a closed class by the visits between two returns to one of its nodes.
  void settle(Members members) {
    Weight entered;
    for (const std::uint32_t node : members) entered += visits_.of_node[node].value();
    System system = system_of(members, members.front());
    system.inflow.front() = 1;
    const std::vector<Weight> visits = solve_system(std::move(system), context_);
    Weight cycle;
    for (const Weight& each : visits) cycle += each;
    for (std::size_t i = 0; i < members.size(); ++i) store(members[i], visits[i] * entered / cycle);
  }

  void pass_on(std::uint32_t node) {
    Mass& mass = visits_.of_node[node];
    if (chain_.nodes[node].count == 0 || mass.numerator.is_zero()) return;
    Integer divisor = mass.denominator * chain_.nodes[node].denominator;
    Weight share = mass.numerator;
    if (rounds() || share.is_rounded() || !context_.affords(0, static_cast<double>(divisor.bits()))) {
      share = share / Enclosure(divisor);
      divisor = 1;
    }
    for (const Chain::Edge& edge : chain_.edges_of(node)) {
      if (components_.together(node, edge.target)) continue;
      Mass& target = visits_.of_node[edge.target];
      const bool is_plain = target.numerator.is_zero() || target.denominator == divisor;
      context_.spend_on_digits(share.length() + (is_plain ? 0 : target.denominator.bits() / 2));
      target.add(share, edge.weight, divisor);
    }
    // Only what leaks is asked for later.
    if (is_long_run_ || !chain_.nodes[node].leaks) mass = {};
  }

  const Chain& chain_;
  Context& context_;
  const bool is_long_run_;
  Components components_;
  /// Of each node in its component.
  std::vector<std::uint32_t> places_;
  Visits visits_;
};

}  // namespace

void Mass::add(const Weight& a, const Weight& b, const Integer& divisor) {
  if (numerator.is_zero()) denominator = divisor;
  if (divisor == denominator) return numerator.add_product(a, b);
  if (a.is_rounded() || numerator.is_rounded()) {
    *this = {numerator / Enclosure(denominator) + a * b / Enclosure(divisor)};
    return;
  }
  const Integer common = gcd(denominator, divisor);
  const Integer growth = floor_divide(divisor, common);
  numerator *= growth;
  numerator.add_product(a * b, floor_divide(denominator, common));
  denominator *= growth;
}

Visits count_visits(const Chain& chain, const Inflow& inflow, Context& context) {
  return Flow(chain, inflow, context, false).run();
}

Visits long_run(const Chain& chain, const Inflow& inflow, Context& context) {
  return Flow(chain, inflow, context, true).run();
}

}  // namespace surely::exact::general
