/// A loop without a bound is a Markov chain on the states at its head. This finds the states and the steps
/// between them, and reads the loop's outcome from the expected visits to each.

#include <cmath>
#include <queue>

#include "exact/general/chain/chain.hpp"
#include "exact/general/run/machine.hpp"

namespace surely::exact::general {

/// A node is a row of the table and, in a last word, whether the loop goes on from it.
class LoopGraph {
 public:
  LoopGraph(Machine& machine, const Step& step, const Table& start)
      : machine_(machine),
        step_(step),
        context_(machine.context_),
        columns_(start.columns),
        moments_(moments_among(columns_, machine.story_)),
        unread_(start.places_of(step.unread)),
        nodes_(columns_.size() + 1),
        key_(nodes_.width()) {
    chain_.may_diverge = machine.story_.may_diverge;
    for (std::size_t row = 0; row < start.size(); ++row) {
      std::copy_n(start.keys[row], columns_.size(), key_.begin());
      key_.back() = bool_word(true);
      if (const auto node = add_node())
        inflow_.emplace_back(*node, Mass{start.weights[row], start.denominator});
    }
  }

  std::size_t states() const { return states_; }

  void explore() {
    const bool is_limited = !step_.is_finite;
    if (is_limited && context_.horizon) expand_likeliest();
    const std::uint64_t start = context_.budget.left();
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      if (!goes_on(node) || expanded_[node]) continue;
      if (is_limited && context_.horizon && !expanded_[plain_node(node)]) {
        is_cut_ = true;
        continue;
      }
      if (is_limited && !context_.horizon && states_ > trial_states &&
          (context_.has_windows || start - context_.budget.left() > trial_work)) {
        throw Endless{};
      }
      expand(node);
    }
  }

  Table outcome(Leaks& leaks) {
    const bool is_forever = step_.form == Step::Form::Forever;
    if (is_forever && is_cut_) reflect_at_edge();
    chain_.rounds |= is_cut_;
    const Visits visits =
        is_forever ? long_run(chain_, inflow_, context_) : count_visits(chain_, inflow_, context_);
    Table table(columns_);
    Leaks leaked{.is_provisional = is_provisional_};
    for (const auto& [node, each] : leaks_) {
      leaked.add(each, each.has_weight() && !is_forever ? visits.of_node[node].value() : Weight());
    }
    // The latest nodes have the longest denominators, which then need not grow again and again.
    for (std::uint32_t node = nodes_.size(); node-- > 0;) {
      const Mass& mass = visits.of_node[node];
      if (mass.numerator.is_zero()) continue;
      if (goes_on(node) && !expanded_[node]) {
        if (!chain_.nodes[node].is_moment) leaked.lost += mass.value();
      } else if (!goes_on(node) || is_forever) {
        if (mass.numerator.is_rounded()) table.round();
        context_.spend_on_digits(table.denominator.bits() / 4);
        const Weight factor = table.factor_for(mass.denominator);
        table[nodes_[node]].add_product(mass.numerator, factor);
      } else if (visits.is_trapped[node] && !chain_.nodes[node].is_moment) {
        leaked.add_later({.never = mass.value(), .cause = Leaks::Cause{step_.span, true}});
      }
    }
    leaks.add_later(leaked);
    return table;
  }

 private:
  /// Without a horizon, a loop that may be endless is taken to be so after this much.
  static constexpr std::size_t trial_states = 3000;
  static constexpr std::uint64_t trial_work = 40'000'000;

  bool goes_on(std::uint32_t node) const { return nodes_[node][columns_.size()] == bool_word(true); }

  /// The node of `key_`, unless it carries a moment that is about to be overwritten.
  std::optional<std::uint32_t> add_node() {
    if (key_.back() == bool_word(true) && step_.form == Step::Form::Loop) {
      for (const std::uint32_t place : unread_) {
        if (machine_.story_[columns_[place]].is_moment && key_[place] != int_word(0)) return std::nullopt;
        key_[place] = int_word(0);
      }
    }
    const std::uint32_t node = nodes_.add(key_.data());
    if (node == chain_.nodes.size()) {
      chain_.nodes.push_back({.is_moment = degree_of(key_.data(), moments_) > 0});
      expanded_.push_back(false);
    }
    return node;
  }

  /// The node of the same state with no moment.
  std::uint32_t plain_node(std::uint32_t node) {
    std::copy_n(nodes_[node], key_.size(), key_.begin());
    for (const std::uint32_t place : moments_) key_[place] = int_word(0);
    return *add_node();
  }

  void expand(std::uint32_t node) {
    Leaks leaked;
    Table next = machine_.run(step_.blocks[1], Table::certain(columns_, nodes_[node]), leaked);
    context_.budget.spend(400 + 80 * next.size());
    const std::size_t first = chain_.edges.size();
    Places places = next.empty() ? Places() : next.places_of(columns_);
    if (step_.test && !next.empty()) places.push_back(next.place_of(*step_.test));
    for (std::size_t row = 0; row < next.size(); ++row) {
      key_.back() = bool_word(true);
      gather(next.keys[row], places, key_.data());
      chain_.rounds |= next.weights[row].is_rounded();
      if (next.weights[row].is_zero()) continue;
      if (const auto target = add_node()) chain_.edges.push_back({*target, std::move(next.weights[row])});
    }
    Chain::Node& source = chain_.nodes[node];
    source.first = first;
    source.count = chain_.edges.size() - first;
    source.denominator = next.denominator;
    source.leaks = leaked.any();
    expanded_[node] = true;
    if (leaked.any() && step_.form == Step::Form::Forever) note_leak_in_forever(leaked);
    is_provisional_ |= leaked.is_provisional;
    if (source.is_moment) return;
    if (leaked.any()) leaks_.emplace_back(node, std::move(leaked));
    if (++states_ % 4096 == 0) {
      context_.budget.require_memory(context_.pool.bytes() + nodes_.size() * (200 + 16 * key_.size()) +
                                     chain_.edges.size() * 80);
    }
  }

  /// An endless draw in the block leaves out a little at every step. If it is very little, it is ignored.
  void note_leak_in_forever(const Leaks& leaked) {
    if (!leaked.never.is_zero()) throw GaveUp{"a step of the forever block may never end"};
    if (leaked.lost.estimate().log2() > -60) throw Endless{};
    context_.is_estimate = true;
  }

  /// Expands states in the order of the likeliest path to each, as in Dijkstra's method, up to the horizon.
  void expand_likeliest() {
    std::priority_queue<std::pair<double, std::uint32_t>> frontier;
    for (const auto& [node, mass] : inflow_) frontier.emplace(0, plain_node(node));
    const Horizon& horizon = *context_.horizon;
    const std::size_t most = horizon.states + inflow_.size();
    while (!frontier.empty() && frontier.top().first > -horizon.depth && states_ < most) {
      const auto [chance, node] = frontier.top();
      frontier.pop();
      if (expanded_[node]) continue;
      expand(node);
      // What counts is where a run goes next, not how long it stays.
      const auto is_onward = [&, from = node](const Chain::Edge& edge) {
        return edge.target != from && !chain_.nodes[edge.target].is_moment;
      };
      Enclosure onward;
      for (const Chain::Edge& edge : chain_.edges_of(node)) {
        if (is_onward(edge)) onward = onward + edge.weight.estimate();
      }
      for (const Chain::Edge& edge : chain_.edges_of(node)) {
        if (!is_onward(edge) || !goes_on(edge.target) || expanded_[edge.target]) continue;
        frontier.emplace(chance + edge.weight.estimate().log2() - onward.log2(), edge.target);
      }
    }
  }

  /// Sends each state that was not explored back to one that leads to it. Its share of the long run then
  /// estimates that of all the states beyond.
  void reflect_at_edge() {
    context_.is_estimate = true;
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      for (std::uint32_t i = 0; expanded_[node] && i < chain_.nodes[node].count; ++i) {
        const std::uint32_t target = chain_.edges[chain_.nodes[node].first + i].target;
        if (expanded_[target] || chain_.nodes[target].count > 0) continue;
        chain_.nodes[target].first = chain_.edges.size();
        chain_.nodes[target].count = 1;
        chain_.edges.push_back({node, Rational(1)});
      }
    }
  }

  Machine& machine_;
  const Step& step_;
  Context& context_;
  Ids columns_;
  Places moments_;
  Places unread_;
  Keys nodes_;
  std::vector<Word> key_;
  Chain chain_;
  Inflow inflow_;
  std::vector<bool> expanded_;
  std::vector<std::pair<std::uint32_t, Leaks>> leaks_;
  std::size_t states_ = 0;
  bool is_cut_ = false;
  bool is_provisional_ = false;
};

Table Machine::run_chain(const Step& step, Table table, Leaks& leaks) {
  LoopGraph graph(*this, step, table);
  const auto note_size = [&] {
    std::size_t& most = sizes_.chains[step.span.line];
    most = std::max(most, graph.states());
    if (graph.states() <= sizes_.rows) return;
    sizes_.rows = graph.states();
    sizes_.columns = table.columns;
  };
  try {
    graph.explore();
  } catch (const GaveUp&) {
    note_size();
    throw;
  }
  note_size();
  return graph.outcome(leaks);
}

}  // namespace surely::exact::general
