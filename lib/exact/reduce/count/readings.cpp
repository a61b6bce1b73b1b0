#include "exact/reduce/count/readings.hpp"

#include <algorithm>

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

/// With fewer, it is as cheap to keep the counts while going through the dice.
constexpr std::size_t fewest_tables = 6;
constexpr std::size_t most_hands = 4;
constexpr std::size_t most_blocks = 8;
constexpr std::size_t smallest_hand = 4;

bool is_sure_lookup(const Graph& graph, Node node) {
  return graph[node].form == Form::Lookup && !graph.may_be_fault(node);
}

/// Whether order() says all that comparing its values would.
bool is_orderly(const Graph& graph, Node node) {
  return !graph.may_be_fault(node) && has_one_spelling(graph, node) &&
         !(graph.facts(node).kinds | ir::nested_kinds(graph.facts(node))).meets({Kind::Set, Kind::Formula});
}

std::optional<Nodes> listed_lookups(const Graph& graph, Node list) {
  const Nodes& members = graph[list].operands;
  const auto is_lookup = [&](Node member) { return is_sure_lookup(graph, member); };
  return graph[list].is(Builtin::MakeList) && std::all_of(members.begin(), members.end(), is_lookup)
             ? std::optional(members)
             : std::nullopt;
}

/// Moves the comparisons among the other terms to `pairs`, where they are all the pairs of two sides.
void find_pairs(const Graph& graph, ChainTerms& terms) {
  std::map<std::pair<Builtin, bool>, std::set<Node>> alike;
  const auto test_of = [&](Node term) {
    return graph[term].is(Builtin::Not) ? graph[term].operands[0] : term;
  };
  for (const Node term : terms.others) {
    const Cell& test = graph[test_of(term)];
    const auto is_fit = [&](Node side) { return is_sure_lookup(graph, side) && is_orderly(graph, side); };
    if ((test.is(Builtin::Less) || test.is(Builtin::LessEqual)) && !graph.may_be_fault(term) &&
        is_fit(test.operands[0]) && is_fit(test.operands[1])) {
      alike[{test.builtin, test_of(term) != term}].insert(term);
    }
  }
  for (const auto& group : alike) {
    const std::set<Node>& tests = group.second;
    std::set<Node> left, right;
    for (const Node term : tests) {
      left.insert(graph[test_of(term)].operands[0]);
      right.insert(graph[test_of(term)].operands[1]);
    }
    const auto is_one = [&](Node term) { return tests.contains(term); };
    if (tests.size() != left.size() * right.size() ||
        std::count_if(terms.others.begin(), terms.others.end(), is_one) != std::ssize(tests)) {
      continue;
    }
    terms.others.erase(std::remove_if(terms.others.begin(), terms.others.end(), is_one), terms.others.end());
    terms.pairs.push_back(
        {group.first.first, group.first.second, {left.begin(), left.end()}, {right.begin(), right.end()}});
  }
}

class BlockFinder {
 public:
  explicit BlockFinder(Graph& graph) : graph_(graph) {}

  /// False if the node reads the sources in a way that counts cannot tell.
  bool survey(Node node) {
    if (!surveyed_.insert(node).second) return true;
    if (const auto members = counted_members(graph_, node)) {
      has_counter_ = true;
      return note(*members, false);
    }
    if (const auto statistic = as_order_statistic(graph_, node)) {
      lean_ += 2 * static_cast<std::int64_t>(statistic->place) + 1 - std::ssize(statistic->members);
      if (statistic->members.size() == 1) alone_.insert(graph_[statistic->members[0]].source);
      return alone_.size() <= most_blocks && note(statistic->members, true);
    }
    const Cell& cell = graph_[node];
    if (cell.form == Form::Lookup || (cell.is(Builtin::MakeList) && shared_table(graph_, cell.operands)))
      return false;
    const auto are_fine = [&](const Nodes& nodes) {
      return std::all_of(nodes.begin(), nodes.end(), [&](Node part) { return survey(part); });
    };
    if (!is_chain(graph_, node)) return are_fine(cell.operands);
    const ChainTerms terms = take_apart(graph_, node);
    const auto is_whole = [&](const auto& table) { return note(table.second, false); };
    const auto are_whole = [&](const AllPairs& pairs) {
      return note(pairs.left, true) && note(pairs.right, true);
    };
    return std::all_of(terms.lookups.begin(), terms.lookups.end(), is_whole) &&
           std::all_of(terms.pairs.begin(), terms.pairs.end(), are_whole) && are_fine(terms.others);
  }

  std::optional<Blocks> finish() const {
    Blocks blocks{.reads_top = lean_ > 0};
    std::map<std::vector<std::size_t>, std::size_t> numbers;
    for (const auto& [source, use] : uses_) {
      const std::size_t block = blocks.block_of[source] =
          numbers.try_emplace(use.readings, numbers.size()).first->second;
      if (block == blocks.sources.size()) {
        blocks.sources.emplace_back();
        blocks.tables.push_back(use.tables);
        blocks.keys.push_back(use.key);
      }
      blocks.sources[block].push_back(source);
      if (graph_.sources()[source] != graph_.sources()[blocks.sources[block][0]]) return {};
    }
    if (uses_.size() < 2 || numbers.size() > most_blocks) return {};
    const auto is_card = [&](const auto& use) { return graph_.sources()[use.first].is_card; };
    const bool is_ordered =
        std::any_of(blocks.keys.begin(), blocks.keys.end(), [](auto key) { return key.has_value(); });
    blocks.is_tally =
        numbers.size() == 1 && !is_ordered && (has_counter_ || blocks.tables[0].size() >= fewest_tables);
    if (blocks.is_tally) return blocks;
    const auto is_large = [](const auto& block) { return block.size() >= smallest_hand; };
    const bool is_worth = std::any_of(uses_.begin(), uses_.end(), is_card)
                              ? numbers.size() <= most_hands &&
                                    std::any_of(blocks.sources.begin(), blocks.sources.end(), is_large)
                              : is_ordered && uses_.size() > std::max(numbers.size(), smallest_hand);
    return is_worth ? std::optional(blocks) : std::nullopt;
  }

 private:
  struct Use {
    std::vector<std::size_t> readings;
    std::set<std::uint32_t> tables;
    std::optional<std::uint32_t> key;
  };

  bool note(const Nodes& members, bool is_ordered) {
    if (!noted_.insert({members, is_ordered}).second) return true;
    graph_.budget().spend(200 * members.size());
    std::map<std::uint32_t, std::size_t> by_table;
    const std::size_t first = readings_;
    for (const Node member : members) {
      const Cell& lookup = graph_[member];
      Use& use = uses_[lookup.source];
      if (!use.readings.empty() && use.readings.back() >= first) return false;
      const auto [reading, is_new] = by_table.try_emplace(lookup.detail, readings_);
      readings_ += is_new ? 1 : 0;
      use.readings.push_back(reading->second);
      use.tables.insert(lookup.detail);
      if (is_ordered && !use.key) use.key = lookup.detail;
    }
    return true;
  }

  Graph& graph_;
  /// By source.
  std::map<std::uint32_t, Use> uses_;
  std::set<std::pair<Nodes, bool>> noted_;
  std::set<Node> surveyed_;
  /// The sources that are read by themselves, each of which is a block.
  std::set<std::uint32_t> alone_;
  std::size_t readings_ = 0;
  /// How far above the middle the order statistics lie, in all.
  std::int64_t lean_ = 0;
  bool has_counter_ = false;
};

}  // namespace

ChainTerms take_apart(Graph& graph, Node top) {
  ChainTerms terms;
  const bool can_count = graph[top].form == Form::Apply && !graph[top].is(Builtin::Multiply);
  for (const Node term : chain_terms(graph, top)) {
    if (!can_count || !is_sure_lookup(graph, term)) {
      terms.others.push_back(term);
    } else if (graph[top].is(Builtin::Add)) {
      terms.others.push_back(graph.constant(graph.table(graph[term].detail)[0]));
      const Node rest = graph.less_first_entry(term);
      (graph.value(rest) != nullptr ? terms.others : terms.lookups[graph[rest].detail]).push_back(rest);
    } else {
      terms.lookups[graph[term].detail].push_back(term);
    }
  }
  if (graph[top].is(Builtin::Add) || graph[top].is(Builtin::And) || graph[top].is(Builtin::Or))
    find_pairs(graph, terms);
  return terms;
}

std::optional<OrderStatistic> as_order_statistic(const Graph& graph, Node node) {
  const Cell& item = graph[node];
  if (item.form == Form::Lookup)
    return is_orderly(graph, node) ? std::optional(OrderStatistic{{node}}) : std::nullopt;
  if (!item.is(Builtin::Item) || !graph[item.operands[0]].is(Builtin::Sorted) ||
      !is_orderly(graph, item.operands[0]))
    return {};
  const Cell& sorted = graph[item.operands[0]];
  const Value* const place = graph.value(item.operands[1]);
  const Value* const is_reversed = graph.value(sorted.operands[1]);
  auto members = listed_lookups(graph, sorted.operands[0]);
  if (!members || place == nullptr || !place->is_small() || is_reversed == nullptr) return {};
  const std::int64_t size = std::ssize(*members);
  const std::int64_t from_start = place->small() + (place->small() < 0 ? size : 0);
  if (from_start < 0 || from_start >= size) return {};
  return OrderStatistic{std::move(*members),
                        static_cast<std::size_t>(truth(*is_reversed) ? size - 1 - from_start : from_start)};
}

std::optional<Nodes> counted_members(const Graph& graph, Node node) {
  if (!is_count(graph, node) || graph.may_be_fault(graph[node].operands[0])) return {};
  return listed_lookups(graph, graph[graph[node].operands[0]].operands[0]);
}

std::optional<Blocks> find_blocks(Graph& graph, Node root) {
  BlockFinder finder(graph);
  return finder.survey(root) ? finder.finish() : std::nullopt;
}

}  // namespace surely::exact::reduce
