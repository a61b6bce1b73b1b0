/// Pools that are read through their counts: `rolls.count(6)`, `b in bins`, `counts[day]`. A sum, a maximum
/// or an `any` over all the dice is a function of how many show each face. So those numbers become the
/// sources, and are drawn one after another from what is left: a multinomial, or for cards a hypergeometric.

#include "exact/reduce/count/counts.hpp"

#include <algorithm>
#include <set>

#include "exact/reduce/count/ways.hpp"
#include "exact/reduce/graph/automaton.hpp"
#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

/// With fewer, it is as cheap to keep the counts while going through the dice.
constexpr std::size_t fewest_tables = 6;

/// Rebuilds a graph on the counts of the kinds of face.
class Recounter {
 public:
  Recounter(Graph& graph, Node root) : graph_(graph), cone_(graph.cone(root)), rebuilt_(root + 1) {}

  std::size_t dice() const { return sources_.size(); }
  const Source& die() const { return graph_.sources()[*sources_.begin()]; }
  /// Of the faces that this source counts.
  const Integer& weight(std::uint32_t source) const { return kinds_[source - first_count_].weight; }

  std::optional<Node> recount() {
    if (!find_kinds()) return {};
    const std::vector<bool> stands_alone = find_standing_alone(graph_, cone_.back());
    for (const Node node : cone_) {
      if (stands_alone[node]) rebuilt_[node] = rebuild(node);
    }
    return rebuilt_.back();
  }

 private:
  using Rebuilt = std::optional<Node>;

  struct FaceKind {
    std::uint32_t sample;
    Integer weight;
    Node count = 0;
  };

  bool find_kinds() {
    std::set<std::uint32_t> tables;
    bool has_tally = false;
    for (const Node node : cone_) {
      const Cell& cell = graph_[node];
      if ((cell.is(Builtin::Sorted) || cell.is(Builtin::ToSet)) &&
          shared_table(graph_, graph_[cell.operands[0]].operands))
        return false;
      has_tally = has_tally || is_count(graph_, node);
      if (graph_[node].form != Form::Lookup) continue;
      sources_.insert(graph_[node].source);
      tables.insert(graph_[node].detail);
    }
    const auto is_like_first = [&](std::uint32_t source) { return graph_.sources()[source] == die(); };
    if ((tables.size() < fewest_tables && !has_tally) || dice() < 2 ||
        !std::all_of(sources_.begin(), sources_.end(), is_like_first)) {
      return false;
    }
    const std::vector<std::uint32_t> alike = first_alike(graph_, std::vector(tables.begin(), tables.end()));
    std::vector<Integer> weights(alike.size());
    for (std::uint32_t face = 0; face < alike.size(); ++face) weights[alike[face]] += die().weight(face);
    first_count_ = graph_.sources().size();
    for (std::uint32_t face = 0; face < alike.size(); ++face) {
      if (weights[face].is_zero()) continue;
      std::vector<Value> counts;
      for (std::int64_t count = 0;
           count <= std::ssize(sources_) && (!die().is_card || count <= weights[face]); ++count) {
        counts.push_back(Value::integer(count));
      }
      const std::uint32_t source = graph_.add_source({.faces = static_cast<std::uint32_t>(counts.size())});
      kinds_.push_back({face, weights[face], graph_.lookup(source, graph_.add_table(std::move(counts)))});
    }
    return true;
  }

  Rebuilt rebuild(Node node) {
    const Cell& cell = graph_[node];
    if (cell.form == Form::Lookup) return {};
    if (is_chain(graph_, node)) return rebuild_chain(node);
    if (is_count(graph_, node)) return read_counter(cell);
    Nodes operands;
    for (const Node operand : cell.operands) {
      if (!rebuilt_[operand]) return {};
      operands.push_back(*rebuilt_[operand]);
    }
    if (!cell.is(Builtin::Sorted) || graph_.is_fallible(node) || !graph_[operands[0]].is(Builtin::MakeList))
      return graph_.remake(node, std::move(operands));
    Elements elements;
    for (const Node item : graph_[operands[0]].operands) elements.push_back({graph_.boolean(true), item});
    return sort_in_steps(graph_, elements, operands[1]);
  }

  /// Whether these are the pool's sources, once each.
  bool covers_pool(std::vector<std::uint32_t> sources) const {
    std::sort(sources.begin(), sources.end());
    return std::equal(sources.begin(), sources.end(), sources_.begin(), sources_.end());
  }

  Rebuilt read_counter(const Cell& item) {
    const Cell& list = graph_[graph_[item.operands[0]].operands[0]];
    const Value& key = *graph_.value(item.operands[1]);
    const auto table = list.is(Builtin::MakeList) ? shared_table(graph_, list.operands) : std::nullopt;
    std::vector<std::uint32_t> sources;
    for (const Node member : list.operands) sources.push_back(graph_[member].source);
    if (!table || graph_.may_be_fault(item.operands[0]) || !covers_pool(sources)) return {};
    Node total = graph_.integer(0);
    graph_.budget().spend(10 * kinds_.size());
    for (const FaceKind& kind : kinds_) {
      if (equal(graph_.table(*table)[kind.sample], key))
        total = graph_.apply(Builtin::Add, {total, kind.count});
    }
    return total;
  }

  Rebuilt rebuild_chain(Node top) {
    const Builtin link = graph_[top].builtin;
    Rebuilt total;
    const auto add = [&](Node term) { total = total ? graph_.remake(top, {*total, term}) : term; };
    std::map<std::uint32_t, std::vector<std::uint32_t>> sources_by_table;
    for (const Node term : chain_terms(graph_, top)) {
      if (graph_[term].form != Form::Lookup) {
        if (!rebuilt_[term]) return {};
        add(*rebuilt_[term]);
      } else if (graph_.may_be_fault(term) || link == Builtin::Multiply || graph_[top].form == Form::Then) {
        return {};
      } else if (link == Builtin::Add) {
        add(graph_.constant(graph_.table(graph_[term].detail)[0]));
        sources_by_table[graph_[graph_.less_first_entry(term)].detail].push_back(graph_[term].source);
      } else {
        sources_by_table[graph_[term].detail].push_back(graph_[term].source);
      }
    }
    for (const auto& [table, sources] : sources_by_table) {
      if (!covers_pool(sources)) return {};
      add(link == Builtin::Add ? sum_over_pool(table) : extreme_over_pool(link, table));
    }
    return total;
  }

  Node sum_over_pool(std::uint32_t table) {
    // The counts add up to the number of dice, so those with the commonest entry need not be read.
    std::unordered_map<Value, std::size_t, ValueHash> frequency;
    Value usual;
    for (const FaceKind& kind : kinds_) {
      const Value& entry = graph_.table(table)[kind.sample];
      if (const std::size_t seen = ++frequency[entry]; seen > frequency[usual]) usual = entry;
    }
    Node total = graph_.constant(apply(Builtin::Multiply, {usual, Value::integer(std::ssize(sources_))}));
    for (const FaceKind& kind : kinds_) {
      const Value extra = apply(Builtin::Subtract, {graph_.table(table)[kind.sample], usual});
      if (truth(extra))
        total = graph_.apply(Builtin::Add,
                             {total, graph_.apply(Builtin::Multiply, {graph_.constant(extra), kind.count})});
    }
    return total;
  }

  /// For And, Or, Greater and Lesser.
  Node extreme_over_pool(Builtin link, std::uint32_t table) {
    const bool seeks_high = link == Builtin::Or || link == Builtin::Greater;
    const auto entries = graph_.table(table);
    const auto loses = [&](const Value& a, const Value& b) {
      return seeks_high ? std::is_lt(order(a, b)) : std::is_gt(order(a, b));
    };
    const Value weakest = *std::min_element(entries.begin(), entries.end(), loses);
    Node best = graph_.constant(weakest);
    for (const FaceKind& kind : kinds_) {
      if (entries[kind.sample] == weakest) continue;
      const Node is_there = graph_.apply(Builtin::Less, {graph_.integer(0), kind.count});
      best = graph_.apply(link, {best, graph_.select(is_there, graph_.constant(entries[kind.sample]),
                                                     graph_.constant(weakest))});
    }
    return best;
  }

  Graph& graph_;
  Nodes cone_;

  /// By node; none for what reads a die itself.
  std::vector<Rebuilt> rebuilt_;
  std::set<std::uint32_t> sources_;
  std::vector<FaceKind> kinds_;
  std::uint32_t first_count_ = 0;
};

class CountSweep {
 public:
  CountSweep(Graph& graph, Node root, const Recounter& pool, Detail detail)
      : budget_(graph.budget()),
        pool_(pool),
        detail_(detail),
        automaton_(graph, root, {}, detail != Detail::Distribution),
        ways_(pool.dice(), pool.die().is_card, budget_) {}

  Outcomes run() {
    const Integer weight = pool_.die().total();
    Outcomes outcomes{.total = ways_.to_draw(weight).back()};
    work_per_row_ = 80 + outcomes.total.bits() / 8;
    const Step start = automaton_.start();
    layers_.resize(automaton_.sources_left(start.state) + 1);
    masses(start.state, weight).back().add({1}, 1, start.gain, detail_);
    for (; layers_.size() > 1; layers_.pop_back()) {
      budget_.require_memory(2 * layers_.back().size() * pool_.dice() * work_per_row_);
      for (const auto& [key, by_free] : layers_.back()) extend(key.first, key.second, by_free);
    }
    for (const auto& [key, by_free] : layers_[0]) {
      Mass& ended = ended_[key.first];
      for (std::size_t free = 0; free < by_free.size(); ++free)
        ended.add(by_free[free], ways_.to_draw(key.second)[free]);
    }
    for (const auto& [state, mass] : ended_) {
      if (!mass.weight.is_zero()) outcomes.rows.push_back({automaton_.outcome(state), mass});
    }
    return outcomes;
  }

 private:
  /// By how many dice are still free to show any of the faces that are left.
  using Masses = std::vector<Mass>;

  Masses& masses(State state, const Integer& weight_left) {
    return layers_[automaton_.sources_left(state)]
        .try_emplace({state, weight_left}, pool_.dice() + 1)
        .first->second;
  }

  void extend(State state, const Integer& weight_left, const Masses& by_free) {
    const Integer& weight = pool_.weight(automaton_.source(state));
    const Integer rest = weight_left - weight;
    const std::vector<std::uint32_t>& alike = automaton_.alike(state);
    std::vector<Step> steps;
    for (std::uint32_t count = 0; count < alike.size(); ++count) {
      steps.push_back(alike[count] < count ? steps[alike[count]] : automaton_.step(state, count));
    }
    // If all the large counts end the run alike, their weight is what the small ones leave.
    const Step last = steps.back();
    const bool has_tail = automaton_.is_final(last.state);
    while (has_tail && !steps.empty() && steps.back() == last) steps.pop_back();
    std::vector<Masses*> targets;
    for (const Step step : steps) targets.push_back(&masses(step.state, rest));
    const std::vector<Integer>& completions = ways_.to_draw(rest);
    Mass tail;
    for (std::int64_t free = 0; free < std::ssize(by_free); ++free) {
      const Mass& mass = by_free[free];
      if (mass.is_zero()) continue;
      const std::vector<Integer>& fillings = ways_.to_fill(weight, free);
      const std::size_t counts = std::min(steps.size(), fillings.size());
      budget_.spend((counts + 1) * work_per_row_);
      Integer in_tail = has_tail ? ways_.to_draw(weight_left)[free] : 0;
      for (std::size_t count = 0; count < counts; ++count) {
        Mass& target = (*targets[count])[free - count];
        target.add(mass, fillings[count], steps[count].gain, detail_);
        if (has_tail) in_tail -= fillings[count] * completions[free - count];
      }
      tail.add(mass, in_tail);
    }
    if (has_tail) ended_[last.state].add(tail, 1, last.gain, detail_);
  }

  Budget& budget_;
  const Recounter& pool_;
  Detail detail_;
  Automaton automaton_;
  Ways ways_;
  std::uint64_t work_per_row_ = 0;
  /// By how many sources are left, then by state and the weight of the faces not yet counted.
  std::vector<std::map<std::pair<State, Integer>, Masses>> layers_;
  std::map<State, Mass> ended_;
};

}  // namespace

std::optional<Outcomes> count_by_counts(Graph& graph, Node root, Detail detail) {
  Recounter recounter(graph, root);
  const auto recounted = recounter.recount();
  if (!recounted) return {};
  return CountSweep(graph, *recounted, recounter, detail).run();
}

}  // namespace surely::exact::reduce
