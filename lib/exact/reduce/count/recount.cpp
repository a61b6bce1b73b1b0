/// A sum, a maximum or an `any` over a block is a function of its counts. So is the k-th highest of some
/// blocks: it is the first face, from the top, at which k have been counted.

#include "exact/reduce/count/recount.hpp"

#include <algorithm>

#include "exact/reduce/graph/automaton.hpp"
#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t most_shares = 4096;

class Recounter {
 public:
  Recounter(Graph& graph, const Blocks& blocks)
      : graph_(graph), blocks_(blocks), counts_(blocks.sources.size()) {}

  std::optional<Recount> run(Node root) {
    find_kinds();
    recount_.first_source = graph_.sources().size();
    for (Recount::FaceKind& kind : recount_.kinds) {
      if (!add_source(kind)) return {};
    }
    recount_.root = rebuild(root);
    return std::move(recount_);
  }

 private:
  /// How many of some Lookups give a value. The counts' nodes are numbered in the order that they are drawn.
  struct Count {
    Node count;
    Value value;
  };
  /// A term of a chain, and a rough rank of how soon it is known.
  using Term = std::pair<std::size_t, Node>;

  bool comes_before(const Value& a, const Value& b) const {
    return blocks_.reads_top ? order(a, b) > 0 : order(a, b) < 0;
  }

  void find_kinds() {
    std::optional<std::size_t> deck;
    for (std::size_t block = 0; block < blocks_.sources.size(); ++block) {
      const Source& die = graph_.sources()[blocks_.sources[block][0]];
      if (die.is_card && !deck) deck = recount_.supplies.size();
      if (!die.is_card || deck == recount_.supplies.size()) recount_.supplies.push_back({die});
      recount_.supplies[die.is_card ? *deck : recount_.supplies.size() - 1].blocks.push_back(block);
    }
    std::vector<std::optional<std::uint32_t>> keys;
    for (const Recount::Supply& supply : recount_.supplies) {
      std::set<std::uint32_t> tables;
      std::optional<std::uint32_t>& key = keys.emplace_back();
      for (const std::size_t block : supply.blocks) {
        tables.insert(blocks_.tables[block].begin(), blocks_.tables[block].end());
        if (!key) key = blocks_.keys[block];
      }
      const std::vector<std::uint32_t> alike = first_alike(graph_, std::vector(tables.begin(), tables.end()));
      std::vector<Integer> weights(alike.size());
      for (std::uint32_t face = 0; face < alike.size(); ++face)
        weights[alike[face]] += supply.die.weight(face);
      for (std::uint32_t face = 0; face < alike.size(); ++face) {
        if (!weights[face].is_zero()) recount_.kinds.push_back({keys.size() - 1, face, weights[face]});
      }
    }
    const auto key_of = [&](const Recount::FaceKind& kind) {
      return keys[kind.supply] ? graph_.table(*keys[kind.supply])[kind.sample] : Value();
    };
    std::stable_sort(recount_.kinds.begin(), recount_.kinds.end(),
                     [&](const auto& a, const auto& b) { return comes_before(key_of(a), key_of(b)); });
  }

  /// False if there are too many ways to share out the kind.
  bool add_source(Recount::FaceKind& kind) {
    const Recount::Supply& supply = recount_.supplies[kind.supply];
    kind.shares = {{}};
    for (const std::size_t block : supply.blocks) {
      for (const std::vector<std::int64_t>& start : std::exchange(kind.shares, {})) {
        std::int64_t taken = 0;
        for (const std::int64_t count : start) taken += count;
        for (std::int64_t count = 0; count <= std::ssize(blocks_.sources[block]); ++count) {
          if (supply.die.is_card && taken + count > kind.weight) break;
          kind.shares.emplace_back(start).push_back(count);
        }
      }
      graph_.budget().spend(60 * kind.shares.size());
      if (supply.blocks.size() > 1 && kind.shares.size() > most_shares) return false;
    }
    const std::uint32_t source = graph_.add_source({.faces = static_cast<std::uint32_t>(kind.shares.size())});
    for (std::size_t i = 0; i < supply.blocks.size(); ++i) {
      std::vector<Value> counts;
      for (const std::vector<std::int64_t>& share : kind.shares) counts.push_back(Value::integer(share[i]));
      counts_[supply.blocks[i]].emplace_back(graph_.lookup(source, graph_.add_table(std::move(counts))),
                                             kind.sample);
    }
    return true;
  }

  std::vector<Count> counts_of(const Nodes& members) const {
    std::set<std::pair<std::size_t, std::uint32_t>> readings;
    for (const Node member : members)
      readings.emplace(blocks_.block_of.at(graph_[member].source), graph_[member].detail);
    std::vector<Count> counts;
    for (const auto& [block, table] : readings) {
      graph_.budget().spend(20 * counts_[block].size());
      for (const auto& [count, sample] : counts_[block])
        counts.push_back({count, graph_.table(table)[sample]});
    }
    std::sort(counts.begin(), counts.end(), [](const Count& a, const Count& b) { return a.count < b.count; });
    return counts;
  }

  /// A value, and for each of two lists of Lookups how many give it, and how many one that is met before it.
  struct Level {
    Value value;
    std::array<Node, 2> here, before, so_far;
  };

  std::vector<Level> levels_of(const Nodes& left, const Nodes& right) {
    std::vector<std::pair<Count, std::size_t>> counts;
    for (const Count& count : counts_of(left)) counts.emplace_back(count, 0);
    for (const Count& count : counts_of(right)) counts.emplace_back(count, 1);
    std::stable_sort(counts.begin(), counts.end(), [&](const auto& a, const auto& b) {
      return comes_before(a.first.value, b.first.value);
    });
    const Node zero = graph_.integer(0);
    std::vector<Level> levels;
    for (const auto& [count, side] : counts) {
      if (levels.empty() || comes_before(levels.back().value, count.value)) {
        const std::array<Node, 2> before = levels.empty() ? std::array{zero, zero} : levels.back().so_far;
        levels.push_back({count.value, {zero, zero}, before, before});
      }
      Level& level = levels.back();
      level.here[side] = graph_.apply(Builtin::Add, {level.here[side], count.count});
      level.so_far[side] = graph_.apply(Builtin::Add, {level.so_far[side], count.count});
    }
    return levels;
  }

  /// What a comparison gives if the left side is met first, if the right is, and if they tie.
  std::array<bool, 3> outcomes_of(Builtin builtin) const {
    const Value early = Value::integer(blocks_.reads_top ? 1 : 0),
                late = Value::integer(blocks_.reads_top ? 0 : 1);
    return {truth(apply(builtin, {early, late})), truth(apply(builtin, {late, early})),
            truth(apply(builtin, {late, late}))};
  }

  /// How many of its members are met before it.
  std::size_t turn_of(const OrderStatistic& statistic) const {
    return blocks_.reads_top ? statistic.members.size() - 1 - statistic.place : statistic.place;
  }
  Node is_met(const OrderStatistic& statistic, Node so_far) {
    return graph_.apply(Builtin::Less,
                        {graph_.integer(static_cast<std::int64_t>(turn_of(statistic))), so_far});
  }

  Node rebuild(Node node) {
    if (const auto found = rebuilt_.find(node); found != rebuilt_.end()) return found->second;
    const Node rebuilt = rebuild_anew(node);
    return rebuilt_[node] = rebuilt;
  }

  Node rebuild_anew(Node node) {
    const Cell& cell = graph_[node];
    if (const auto members = counted_members(graph_, node))
      return count_key(*members, *graph_.value(cell.operands[1]));
    if (const auto statistic = as_order_statistic(graph_, node)) return value_of(*statistic, node);
    if (is_chain(graph_, node)) return rebuild_chain(node);
    if (const auto compared = compare_statistics(node)) return *compared;
    Nodes operands;
    for (const Node operand : cell.operands) operands.push_back(rebuild(operand));
    if (!cell.is(Builtin::Sorted) || graph_.is_fallible(node) || !graph_[operands[0]].is(Builtin::MakeList))
      return graph_.remake(node, std::move(operands));
    Elements elements;
    for (const Node item : graph_[operands[0]].operands) elements.push_back({graph_.boolean(true), item});
    return sort_in_steps(graph_, elements, operands[1]);
  }

  Node count_key(const Nodes& members, const Value& key) {
    Node total = graph_.integer(0);
    for (const auto& [count, value] : counts_of(members)) {
      if (equal(value, key)) total = graph_.apply(Builtin::Add, {total, count});
    }
    return total;
  }

  Node value_of(const OrderStatistic& statistic, Node node) {
    turns_[node] = turn_of(statistic);
    const std::vector<Level> levels = levels_of(statistic.members, {});
    Node value = graph_.constant(levels.back().value);
    for (auto level = levels.rbegin() + 1; level != levels.rend(); ++level)
      value = graph_.select(is_met(statistic, level->so_far[0]), graph_.constant(level->value), value);
    return value;
  }

  /// Whichever of two is met first settles how they compare, so neither value need be kept.
  std::optional<Node> compare_statistics(Node node) {
    const Cell& cell = graph_[node];
    if (!(cell.is(Builtin::Less) || cell.is(Builtin::LessEqual) || cell.is(Builtin::Equal)) ||
        graph_.may_be_fault(node))
      return {};
    const auto left = as_order_statistic(graph_, cell.operands[0]);
    const auto right = as_order_statistic(graph_, cell.operands[1]);
    if (!left || !right) return {};
    turns_[node] = std::min(turn_of(*left), turn_of(*right));
    const auto [if_left, if_right, if_tie] = outcomes_of(cell.builtin);
    const std::vector<Level> levels = levels_of(left->members, right->members);
    Node holds = graph_.boolean(if_tie);
    for (auto level = levels.rbegin() + 1; level != levels.rend(); ++level) {
      const Node right_met = is_met(*right, level->so_far[1]);
      holds = graph_.select(is_met(*left, level->so_far[0]),
                            graph_.select(right_met, graph_.boolean(if_tie), graph_.boolean(if_left)),
                            graph_.select(right_met, graph_.boolean(if_right), holds));
    }
    return holds;
  }

  /// The terms come in the order that they are known, so that only what they come to need be kept.
  Node rebuild_chain(Node top) {
    const Builtin link = graph_[top].builtin;
    const ChainTerms parts = take_apart(graph_, top);
    std::vector<Term> terms;
    for (const Node other : parts.others) {
      const Node term = rebuild(other);
      const auto turn = turns_.find(origin_of(graph_, other));
      terms.emplace_back(turn != turns_.end() && graph_[top].form == Form::Apply ? turn->second : 0, term);
    }
    for (const auto& [table, members] : parts.lookups) {
      if (link == Builtin::Add) {
        add_sum(members, terms);
      } else {
        add_extreme(link, members, terms);
      }
    }
    for (const AllPairs& pairs : parts.pairs) add_pairs(link, pairs, terms);
    std::stable_sort(terms.begin(), terms.end(),
                     [](const Term& a, const Term& b) { return a.first < b.first; });
    if (graph_[top].is(Builtin::Add)) terms.insert(terms.begin(), {0, graph_.integer(0)});
    Node total = terms[0].second;
    for (std::size_t i = 1; i < terms.size(); ++i) total = graph_.remake(top, {total, terms[i].second});
    return total;
  }

  /// The counts add up to the number of members, so those with the commonest value need not be read.
  void add_sum(const Nodes& members, std::vector<Term>& terms) {
    const std::vector<Count> counts = counts_of(members);
    std::unordered_map<Value, std::size_t, ValueHash> frequency;
    Value usual;
    for (const auto& [count, value] : counts) {
      if (const std::size_t seen = ++frequency[value]; seen > frequency[usual]) usual = value;
    }
    terms.emplace_back(
        0, graph_.constant(apply(Builtin::Multiply, {usual, Value::integer(std::ssize(members))})));
    for (const auto& [count, value] : counts) {
      const Value extra = apply(Builtin::Subtract, {value, usual});
      if (truth(extra))
        terms.emplace_back(count, graph_.apply(Builtin::Multiply, {graph_.constant(extra), count}));
    }
  }

  /// For And, Or, Greater and Lesser.
  void add_extreme(Builtin link, const Nodes& members, std::vector<Term>& terms) {
    const bool seeks_high = link == Builtin::Or || link == Builtin::Greater;
    const std::vector<Count> counts = counts_of(members);
    const auto loses = [&](const Count& a, const Count& b) {
      return seeks_high ? order(a.value, b.value) < 0 : order(a.value, b.value) > 0;
    };
    const Node weakest = graph_.constant(std::min_element(counts.begin(), counts.end(), loses)->value);
    terms.emplace_back(0, weakest);
    for (const auto& [count, value] : counts) {
      const Node is_there = graph_.apply(Builtin::Less, {graph_.integer(0), count});
      if (graph_.constant(value) != weakest)
        terms.emplace_back(count, graph_.select(is_there, graph_.constant(value), weakest));
    }
  }

  /// Counts the pairs for which the test holds or, under an And, fails.
  void add_pairs(Builtin link, const AllPairs& pairs, std::vector<Term>& terms) {
    const std::array<bool, 3> outcomes = outcomes_of(pairs.builtin);
    const Node zero = graph_.integer(0);
    for (const Level& level : levels_of(pairs.left, pairs.right)) {
      const std::array<Nodes, 3> factors{Nodes{level.before[0], level.here[1]},
                                         Nodes{level.here[0], level.before[1]},
                                         Nodes{level.here[0], level.here[1]}};
      for (std::size_t way = 0; way < factors.size(); ++way) {
        if ((outcomes[way] != pairs.is_negated) == (link == Builtin::And)) continue;
        const Node count = graph_.apply(Builtin::Multiply, factors[way]);
        const Node any = graph_.apply(Builtin::Less, {zero, count});
        terms.emplace_back(SIZE_MAX, link == Builtin::Add  ? count
                                     : link == Builtin::Or ? any
                                                           : graph_.negation(any));
      }
    }
  }

  Graph& graph_;
  const Blocks& blocks_;
  Recount recount_;
  /// By block: the count of each kind, and a face of that kind.
  std::vector<std::vector<std::pair<Node, std::uint32_t>>> counts_;
  std::unordered_map<Node, Node> rebuilt_;
  /// For order statistics and their comparisons: how many dice are met before they are known.
  std::unordered_map<Node, std::size_t> turns_;
};

}  // namespace

std::optional<Recount> recount(Graph& graph, Node root, const Blocks& blocks) {
  return Recounter(graph, blocks).run(root);
}

}  // namespace surely::exact::reduce
