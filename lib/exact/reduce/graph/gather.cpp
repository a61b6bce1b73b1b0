#include "exact/reduce/graph/gather.hpp"

#include <algorithm>
#include <set>

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t fewest_gathered = 3;

/// How the earlier draws are to stand to the later one.
enum class Standing : std::uint8_t { Equal, Below, Above };

class Gatherer {
 public:
  Gatherer(Graph& graph, Node root) : graph_(graph), remade_(root + 1), last_source_(root + 1) {}

  Node run(Node root) {
    const std::vector<bool> stands_alone = find_standing_alone(graph_, root);
    for (const Node node : graph_.cone(root)) {
      const Cell& cell = graph_[node];
      if (cell.form == Form::Lookup) last_source_[node] = cell.source;
      Nodes operands = cell.operands;
      for (Node& operand : operands) {
        last_source_[node] = std::max(last_source_[node], last_source_[operand]);
        operand = remade_[operand];
      }
      const bool may_gather =
          stands_alone[node] && (cell.is(Builtin::Add) || cell.is(Builtin::And) || cell.is(Builtin::Or));
      const auto gathered = may_gather && is_chain(graph_, node) ? gather(node) : std::nullopt;
      remade_[node] = gathered ? *gathered : graph_.remake(node, std::move(operands));
    }
    // One draw that all are compared with is better read first.
    return asked_.size() == 1 ? root : remade_.back();
  }

 private:
  struct Test {
    Node earlier, later;
    Standing standing;
  };

  std::optional<Test> test_of(Builtin link, Node term) const {
    if (link == Builtin::And && !graph_[term].is(Builtin::Not)) return {};
    const Cell& test = graph_[link == Builtin::And ? graph_[term].operands[0] : term];
    if (!(test.is(Builtin::Equal) || (test.is(Builtin::Less) && link == Builtin::Add)) ||
        graph_.may_be_fault(term) || !shared_table(graph_, test.operands)) {
      return {};
    }
    const std::size_t later = graph_[test.operands[0]].source < graph_[test.operands[1]].source ? 1 : 0;
    if (!graph_.facts(test.operands[0]).is({Kind::Int}) && !graph_.facts(test.operands[0]).is({Kind::Str}))
      return {};
    return Test{test.operands[1 - later], test.operands[later],
                test.is(Builtin::Equal) ? Standing::Equal
                : later == 1            ? Standing::Below
                                        : Standing::Above};
  }

  std::optional<Node> gather(Node top) {
    const Builtin link = graph_[top].builtin;
    const Nodes terms = chain_terms(graph_, top);
    std::map<std::pair<Node, Standing>, Nodes> groups;
    for (const Node term : terms) {
      if (graph_.may_be_fault(term)) return {};
      if (const auto test = test_of(link, term))
        groups[{test->later, test->standing}].push_back(test->earlier);
    }
    std::erase_if(groups, [](const auto& group) { return group.second.size() < fewest_gathered; });
    if (groups.empty()) return {};
    std::vector<std::pair<std::uint32_t, Node>> by_source;
    for (const Node term : terms) {
      const auto test = test_of(link, term);
      if (!test || !groups.contains({test->later, test->standing}))
        by_source.emplace_back(last_source_[term], remade_[term]);
    }
    for (auto& [key, earlier] : groups) {
      std::sort(earlier.begin(), earlier.end(),
                [&](Node a, Node b) { return graph_[a].source < graph_[b].source; });
      by_source.emplace_back(graph_[key.first].source, ask(link, earlier, key.first, key.second));
    }
    std::sort(by_source.begin(), by_source.end());
    Nodes ordered;
    for (const auto& [source, term] : by_source) ordered.push_back(term);
    return make_chain(graph_, link, ordered);
  }

  Node ask(Builtin link, const Nodes& earlier, Node later, Standing standing) {
    using enum Builtin;
    asked_.insert(later);
    const Node is_descending = graph_.boolean(standing == Standing::Above);
    Node bag = graph_.constant(link == Add ? Value::list({}) : Value::set({}));
    const auto add = [&](Node member) {
      const auto [longer, is_new] = longer_.try_emplace({bag, member, is_descending});
      if (is_new) {
        longer->second = link == Add
                             ? graph_.apply(Sorted, {graph_.apply(Append, {bag, member}), is_descending})
                             : graph_.apply(AddTo, {bag, member});
      }
      bag = longer->second;
    };
    std::for_each(earlier.begin(), earlier.end(), add);
    if (link == Or) return graph_.apply(Contains, {bag, later});
    if (link == And) return graph_.negation(graph_.apply(Contains, {bag, later}));
    if (standing == Standing::Equal) return graph_.apply(Count, {bag, later});
    add(later);
    return graph_.apply_surely(Index, {bag, later});
  }

  Graph& graph_;
  /// By node: what stands for it, and the last source that it reads.
  Nodes remade_;
  std::vector<std::uint32_t> last_source_;
  std::map<std::array<Node, 3>, Node> longer_;
  /// The later draws for which earlier ones have been gathered.
  std::set<Node> asked_;
};

}  // namespace

Node gather_comparisons(Graph& graph, Node root) { return Gatherer(graph, root).run(root); }

}  // namespace surely::exact::reduce
