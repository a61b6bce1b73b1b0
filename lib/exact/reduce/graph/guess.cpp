#include "exact/reduce/graph/guess.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

/// A value is worth guessing if it comes of so many sources that each wait for it.
constexpr std::size_t fewest_waiting = 4;
constexpr double most_guesses = 4096;

/// The int of at most so many values that most of its own sources are combined with.
std::optional<Node> find_late_value(const Graph& graph, Node root, double most_values) {
  std::map<Node, std::set<std::uint32_t>> partners;
  for (const Node node : graph.cone(root)) {
    const Nodes& operands = graph[node].operands;
    for (std::size_t side = 0; side < 2 && operands.size() == 2; ++side) {
      if (graph[operands[side]].form == Form::Lookup && !graph[operands[1 - side]].operands.empty())
        partners[origin_of(graph, operands[1 - side])].insert(graph[operands[side]].source);
    }
  }
  std::optional<Node> best;
  std::size_t most = fewest_waiting - 1;
  for (auto& [node, sources] : partners) {
    const ir::Facts& facts = graph.facts(node);
    if (sources.size() <= most || !facts.is({Kind::Int}) || graph.may_be_fault(node) ||
        !facts.range.within({-1e15, 1e15}) || facts.range.high - facts.range.low >= most_values) {
      continue;
    }
    std::size_t waiting = 0;
    graph.budget().spend(10 * node);
    for (const Node part : graph.cone(node)) {
      if (graph[part].form == Form::Lookup) waiting += sources.erase(graph[part].source);
    }
    if (waiting > most) best = node;
    most = std::max(most, waiting);
  }
  return best;
}

/// The largest of some terms is right if none is larger and one is equal, which needs no running maximum.
Node is_right(Graph& graph, Node value, Node guess) {
  const bool is_largest = graph[value].is(Builtin::Greater);
  if (!(is_largest || graph[value].is(Builtin::Lesser)) || !is_chain(graph, value))
    return graph.apply(Builtin::Equal, {value, guess});
  Node none_beyond = graph.boolean(true);
  Node one_equal = graph.boolean(false);
  for (const Node term : chain_terms(graph, value)) {
    const Node is_beyond = graph.apply(Builtin::Less, is_largest ? Nodes{guess, term} : Nodes{term, guess});
    none_beyond = graph.both(none_beyond, graph.negation(is_beyond));
    one_equal = graph.either(one_equal, graph.apply(Builtin::Equal, {term, guess}));
  }
  return graph.both(none_beyond, one_equal);
}

void guess(Graph& graph, Node value, Guessed& guessed) {
  const ir::Interval range = graph.facts(value).range;
  std::vector<Value> faces;
  for (auto face = std::llround(range.low); face <= std::llround(range.high); ++face)
    faces.push_back(Value::integer(face));
  const std::uint32_t source =
      graph.add_source({.faces = static_cast<std::uint32_t>(faces.size()), .is_read_first = true});
  const Node drawn = graph.lookup(source, graph.add_table(std::move(faces)));
  const Node check =
      graph.select(is_right(graph, value, drawn), graph.boolean(true), graph.constant(guessed.wrong));
  guessed.root = graph.then(check, graph.replace(guessed.root, value, drawn));
}

}  // namespace

std::optional<Guessed> guess_late_values(Graph& graph, Node root) {
  Guessed guessed{root, graph.add_fault({Fault::Cause::Dropped, "a wrong guess"})};
  double most_values = most_guesses;
  while (const auto value = find_late_value(graph, guessed.root, most_values)) {
    const ir::Interval range = graph.facts(*value).range;
    most_values /= std::max(2.0, range.high - range.low + 1);
    guess(graph, *value, guessed);
  }
  return guessed.root != root ? std::optional(guessed) : std::nullopt;
}

}  // namespace surely::exact::reduce
