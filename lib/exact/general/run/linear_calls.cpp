/// A function that needs its own answer, but calls itself at most once on any path, is linear in that answer:
/// each outcome of a call leads to some outcomes of its caller. That is a chain, run from the innermost call
/// outward, whose nodes are pairs of arguments and an outcome.

#include "exact/general/chain/chain.hpp"
#include "exact/general/run/machine.hpp"

namespace surely::exact::general {

class CallGraph {
 public:
  CallGraph(Machine& machine, std::uint32_t name)
      : machine_(machine),
        context_(machine.context_),
        name_(name),
        function_(machine.plan_.functions.at(name)),
        moments_(moments_among(function_.results, machine.story_)),
        calls_(function_.parameters.size()),
        nodes_(function_.results.size() + 1) {
    chain_.may_diverge = machine.story_.may_diverge;
  }

  Machine::Returned solve(const Word* arguments, Span span) {
    calls_.add(arguments);
    Inflow inflow;
    for (std::uint32_t call = 0; call < calls_.size(); ++call) {
      alone_.push_back(run_body(call));
      const Table& alone = alone_.back();
      for (std::size_t row = 0; row < alone.size(); ++row) {
        inflow.emplace_back(node_of(call, alone.keys[row]), Mass{alone.weights[row], alone.denominator});
      }
    }
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) expand(node);
    const Visits visits = count_visits(chain_, inflow, context_);

    Machine::Returned answer{Table(function_.results)};
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const Mass& mass = visits.of_node[node];
      if (call_of(node) != 0 || mass.numerator.is_zero()) continue;
      const Weight factor = answer.table.factor_for(mass.denominator);
      answer.table[nodes_[node]].add_product(mass.numerator, factor);
    }
    answer.leaks.never = Weight(1) - total_of(answer.table, machine_.story_);
    if (answer.leaks.never.is_rounded()) throw Endless{};
    if (!answer.leaks.never.is_zero()) answer.leaks.cause = {span, true};
    return answer;
  }

 private:
  static constexpr std::size_t most_nodes = 2000;

  std::uint32_t call_of(std::uint32_t node) const { return nodes_[node][function_.results.size()]; }

  /// What a call gives if the inner call of the node `given` has that node's outcome, and no other returns.
  Table run_body(std::uint32_t call, std::optional<std::uint32_t> given = {}) {
    if (calls_.size() + nodes_.size() > most_nodes) throw Endless{};
    machine_.stand_ins_[name_] = [&](const Word* arguments) {
      const std::size_t inner = calls_.add(arguments);
      callers_.resize(calls_.size());
      if (!given && (callers_[inner].empty() || callers_[inner].back() != call))
        callers_[inner].push_back(call);
      return given && call_of(*given) == inner ? Table::certain(function_.results, nodes_[*given]) : Table();
    };
    Leaks leaks;
    Table table(function_.results);
    table.add(machine_.run(function_.body, Table::certain(function_.parameters, calls_[call]), leaks));
    machine_.stand_ins_.erase(name_);
    if (leaks.drops || table.is_rounded) throw Endless{};
    return table;
  }

  std::uint32_t node_of(std::uint32_t call, const Word* outcome) {
    std::vector<Word> key(outcome, outcome + function_.results.size());
    key.push_back(call);
    const std::uint32_t node = nodes_.add(key.data());
    if (node == chain_.nodes.size())
      chain_.nodes.push_back({.is_moment = degree_of(outcome, moments_) > 0, .leaks = true});
    return node;
  }

  void expand(std::uint32_t node) {
    const std::size_t first = chain_.edges.size();
    callers_.resize(calls_.size());
    for (const std::uint32_t caller : std::vector(callers_[call_of(node)])) {
      const Table with = run_body(caller, node);
      const Table& alone = alone_[caller];
      for (std::size_t row = 0; row < with.size(); ++row) {
        Weight gain = with.weights[row] / with.denominator;
        const std::size_t same = alone.keys.find(with.keys[row]);
        if (same < alone.size()) gain += -alone.weights[same] / alone.denominator;
        if (!gain.is_zero()) chain_.edges.push_back({node_of(caller, with.keys[row]), std::move(gain)});
      }
    }
    chain_.nodes[node].first = first;
    chain_.nodes[node].count = chain_.edges.size() - first;
  }

  Machine& machine_;
  Context& context_;
  const std::uint32_t name_;
  const Plan::Function& function_;
  const Places moments_;
  /// The lists of arguments; for each, what it gives without calling, and which others call it.
  Keys calls_;
  std::vector<Table> alone_;
  std::vector<std::vector<std::uint32_t>> callers_;
  Keys nodes_;
  Chain chain_;
};

Machine::Returned Machine::solve_linear_function(const Step& step, const Word* arguments) {
  return CallGraph(*this, step.function).solve(arguments, step.span);
}

}  // namespace surely::exact::general
