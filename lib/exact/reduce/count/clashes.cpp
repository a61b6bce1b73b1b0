/// Draws of which no two clash are an independent set in a graph on the faces. Those are counted by going
/// through the faces, and remembering only which of the later ones have been ruled out: a transfer matrix.

#include "exact/reduce/count/clashes.hpp"

#include <algorithm>
#include <bitset>
#include <set>

#include "exact/reduce/count/ways.hpp"
#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t fewest_clashing = 4;
constexpr std::size_t most_clashing_faces = 1024;
/// Of one test of a pair.
constexpr int most_test_nodes = 100;

using FaceSet = std::bitset<most_clashing_faces>;
/// For each face, those that it clashes with.
using Clashes = std::vector<FaceSet>;

/// Sorts the tests under a node by the pair of sources that they read.
class PairTests {
 public:
  explicit PairTests(Graph& graph) : graph_(graph) {}

  /// Adds the tests of which any one makes the truth of `top` come out as `when`. False if one does not fit.
  bool add(Node top, bool when) {
    for (std::vector<std::pair<Node, bool>> pending{{top, when}}; !pending.empty();) {
      const auto [node, holds] = pending.back();
      pending.pop_back();
      graph_.budget().spend(50);
      const Cell& cell = graph_[node];
      if (cell.is(Builtin::Not)) {
        pending.emplace_back(cell.operands[0], !holds);
      } else if (cell.is(holds ? Builtin::Or : Builtin::And) || (holds && is_sum_of_counts(node))) {
        for (const Node operand : cell.operands) pending.emplace_back(operand, holds);
      } else if (!add_test(node, holds)) {
        return false;
      }
    }
    return true;
  }

  std::size_t count_sources() const { return sources_.size(); }
  const Source& source() const { return graph_.sources()[*sources_.begin()]; }

  /// If every pair is tested, all by one rule that ignores which comes first.
  std::optional<Clashes> shared_rule() {
    const std::size_t count = sources_.size();
    const auto is_alike = [&](std::uint32_t other) { return graph_.sources()[other] == source(); };
    // Other reductions do better where draws clash just when they are the same.
    if (count < fewest_clashing || tests_.size() != count * (count - 1) / 2 || equated_tables_.size() == 1 ||
        source().faces > most_clashing_faces || !std::ranges::all_of(sources_, is_alike)) {
      return {};
    }
    std::set<Node> rules;
    for (const auto& [pair, tests] : tests_) rules.insert(rule_of(pair.first, tests));
    const Clashes clashes = tabulate(*rules.begin());
    for (std::size_t a = 0; a < clashes.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (clashes[a][b] != clashes[b][a]) return {};
      }
    }
    const auto agrees = [&](Node rule) { return tabulate(rule) == clashes; };
    return std::all_of(std::next(rules.begin()), rules.end(), agrees) ? std::optional(clashes) : std::nullopt;
  }

 private:
  using Test = std::pair<Node, bool>;
  static constexpr std::uint32_t no_table = UINT32_MAX;

  bool is_sum_of_counts(Node node) const {
    const auto is_count = [&](Node term) {
      return graph_.facts(term).is(ir::whole_kinds) && graph_.facts(term).range.low >= 0;
    };
    return graph_[node].is(Builtin::Add) && std::ranges::all_of(graph_[node].operands, is_count);
  }

  bool add_test(Node test, bool holds) {
    if (const Value* const constant = graph_.value(test)) return truth(*constant) != holds;
    std::set<std::uint32_t> read;
    Nodes pending{test};
    for (int nodes = 0; !pending.empty(); ++nodes) {
      const Cell& cell = graph_[pending.back()];
      pending.pop_back();
      if (cell.form == Form::Lookup) read.insert(cell.source);
      if (nodes == most_test_nodes || cell.form > Form::Apply) return false;
      pending.insert(pending.end(), cell.operands.begin(), cell.operands.end());
    }
    if (read.size() != 2) return false;
    tests_[{*read.begin(), *read.rbegin()}].emplace_back(test, holds);
    sources_.merge(read);
    const auto table =
        graph_[test].is(Builtin::Equal) && holds ? shared_table(graph_, graph_[test].operands) : std::nullopt;
    // Any other test counts as two.
    equated_tables_.insert({table.value_or(no_table), table.value_or(no_table - 1)});
    return true;
  }

  /// The node, with each Lookup replaced by what `replace` makes of it.
  template <class Replace>
  Node with_lookups(Node node, const Replace& replace) {
    graph_.budget().spend(50);
    if (graph_[node].form == Form::Lookup) return replace(graph_[node]);
    Nodes operands = graph_[node].operands;
    for (Node& operand : operands) operand = with_lookups(operand, replace);
    return graph_.remake(node, std::move(operands));
  }

  /// Whether a pair clashes, as if it were the first two sources.
  Node rule_of(std::uint32_t earlier, const std::vector<Test>& tests) {
    const auto renamed = [&](const Cell& lookup) {
      return graph_.lookup(*std::next(sources_.begin(), lookup.source == earlier ? 0 : 1), lookup.detail);
    };
    Node rule = graph_.boolean(false);
    for (const auto& [test, holds] : tests) {
      const Node outcome = graph_.apply(Builtin::Truth, {with_lookups(test, renamed)});
      rule = graph_.either(rule, holds ? outcome : graph_.negation(outcome));
    }
    return rule;
  }

  Clashes tabulate(Node rule) {
    Clashes clashes(source().faces);
    for (std::uint32_t face = 0; face < clashes.size(); ++face) {
      const Node rest = with_lookups(rule, [&](const Cell& lookup) {
        return lookup.source == *sources_.begin() ? graph_.constant(graph_.table(lookup.detail)[face])
                                                  : graph_.lookup(lookup.source, lookup.detail);
      });
      const Value* const same_for_all = graph_.value(rest);
      if (same_for_all == nullptr && graph_[rest].form != Form::Lookup) throw GaveUp{"the rule has no table"};
      for (std::uint32_t other = 0; other < clashes.size(); ++other) {
        const Value& clash =
            same_for_all != nullptr ? *same_for_all : graph_.table(graph_[rest].detail)[other];
        if (is_fault(clash)) throw GaveUp{"the rule has no table"};
        clashes[face][other] = truth(clash);
      }
    }
    return clashes;
  }

  Graph& graph_;
  std::set<std::uint32_t> sources_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Test>> tests_;
  std::set<std::uint32_t> equated_tables_;
};

/// The weight of the ordered draws in which no two clash.
Integer count_without_clash(const Clashes& clashes, const Source& source, std::int64_t draws, Ways& ways,
                            Budget& budget) {
  // By the faces that are ruled out, and then by how many places are filled.
  using Layer = std::unordered_map<FaceSet, std::vector<Integer>>;
  const std::uint64_t work_per_weight = 20 + ways.to_draw(source.total()).back().bits() / 16;
  Layer rows;
  rows[FaceSet()] = {1};
  Integer complete;
  for (std::uint32_t face = 0; face < source.faces; ++face) {
    Layer next;
    const auto add = [&](FaceSet ruled_out, std::int64_t filled, const Integer& weight,
                         const Integer& times) {
      budget.spend(100 + work_per_weight);
      if (filled == draws) return complete.add_product(weight, times);
      std::vector<Integer>& weights = next[ruled_out >> (face + 1) << (face + 1)];
      if (std::ssize(weights) <= filled) weights.resize(filled + 1);
      weights[filled].add_product(weight, times);
    };
    for (const auto& [ruled_out, weights] : rows) {
      for (std::int64_t filled = 0; filled < std::ssize(weights); ++filled) {
        if (weights[filled].is_zero()) continue;
        const std::vector<Integer>& fillings = ways.to_fill(source.weight(face), draws - filled);
        const std::int64_t most = ruled_out[face] ? 0 : clashes[face][face] ? 1 : draws;
        for (std::int64_t count = 0; count <= most && count < std::ssize(fillings); ++count)
          add(count == 0 ? ruled_out : ruled_out | clashes[face], filled + count, weights[filled],
              fillings[count]);
      }
    }
    budget.require_memory(2 * next.size() * (sizeof(FaceSet) + 100 + draws * work_per_weight));
    rows = std::move(next);
  }
  return complete;
}

/// What `root` comes to with no clash and with any, if it does not matter how many there are.
std::optional<std::array<Value, 2>> values_by_clash(Graph& graph, Node root, Node top) {
  if (!graph[top].is(Builtin::Add)) {
    const bool is_any = graph[top].is(Builtin::Or);
    return std::array{value_given(graph, root, top, Value::boolean(!is_any)),
                      value_given(graph, root, top, Value::boolean(is_any))};
  }
  const ir::Facts& sum = graph.facts(top);
  if (!sum.is({Kind::Int}) || !sum.range.within({0, 1e5})) return {};
  const auto given = [&](std::int64_t count) { return value_given(graph, root, top, Value::integer(count)); };
  const Value with_any = given(1);
  for (std::int64_t count = 2; static_cast<double>(count) <= sum.range.high; ++count) {
    if (given(count) != with_any) return {};
  }
  return std::array{given(0), with_any};
}

}  // namespace

std::optional<Outcomes> count_by_clashes(Graph& graph, Node root) {
  const Node top = origin_of(graph, root);
  const Cell& chain = graph[top];
  if (!(chain.is(Builtin::Add) || chain.is(Builtin::And) || chain.is(Builtin::Or)) || graph.may_be_fault(top))
    return {};
  PairTests tests(graph);
  if (!tests.add(top, !chain.is(Builtin::And))) return {};
  const auto values = values_by_clash(graph, root, top);
  try {
    const auto clashes = values ? tests.shared_rule() : std::nullopt;
    if (!clashes) return {};
    Budget budget = graph.budget().share(0.3);
    const Source& source = tests.source();
    Ways ways(tests.count_sources(), source.is_card, budget);
    Outcomes outcomes{.total = ways.to_draw(source.total()).back()};
    const Integer without = count_without_clash(*clashes, source, tests.count_sources(), ways, budget);
    for (const bool has_clash : {false, true}) {
      const Integer weight = has_clash ? outcomes.total - without : without;
      if (!weight.is_zero()) outcomes.rows.push_back({(*values)[has_clash], {weight}});
    }
    return outcomes;
  } catch (const GaveUp&) {
    return {};
  }
}

}  // namespace surely::exact::reduce
