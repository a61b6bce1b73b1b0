#include "exact/reduce/graph/chains.hpp"

#include <algorithm>

namespace surely::exact::reduce {
namespace {

bool is_link(const Graph& graph, Node node, Node operand) {
  return static_cast<const Operation&>(graph[node]) == graph[operand] && is_chain(graph, node) &&
         is_chain(graph, operand);
}

}  // namespace

bool has_one_spelling(const ir::Facts& facts) {
  const ir::Kinds kinds = ir::nested_kinds(facts) | facts.kinds;
  return !(kinds.has(Kind::Bool) && kinds.has(Kind::Int)) && !kinds.has(Kind::Real);
}

bool is_hashable(const ir::Facts& facts) {
  return !(ir::nested_kinds(facts) | facts.kinds).meets(ir::mutable_kinds);
}

bool is_chain(const Graph& graph, Node node) {
  using enum Builtin;
  const Cell& cell = graph[node];
  const ir::Kinds kinds = graph.facts(node).kinds;
  if (cell.form == Form::Then) return kinds == ir::Kinds{Kind::Bool};
  if (cell.is(And) || cell.is(Or)) return true;
  if (!kinds.within(ir::rational_kinds) || graph.is_fallible(node)) return false;
  return cell.is(Add) || cell.is(Multiply) ||
         ((cell.is(Greater) || cell.is(Lesser)) && has_one_spelling(graph, node));
}

Nodes chain_terms(const Graph& graph, Node top) {
  Nodes terms;
  for (Nodes pending{top}; !pending.empty();) {
    graph.budget().spend(50);
    const Node node = pending.back();
    pending.pop_back();
    if (node == top || is_link(graph, top, node)) {
      pending.insert(pending.end(), graph[node].operands.rbegin(), graph[node].operands.rend());
    } else {
      terms.push_back(node);
    }
  }
  return terms;
}

Node make_chain(Graph& graph, Builtin link, const Nodes& terms) {
  Node total = terms[0];
  for (std::size_t i = 1; i < terms.size(); ++i) total = graph.apply(link, {total, terms[i]});
  return total;
}

Node sort_in_steps(Graph& graph, const Elements& elements, Node reverse) {
  Node sorted = graph.constant(Value::list({}));
  for (const auto [guard, item] : elements) {
    const Node longer = graph.apply(Builtin::Append, {sorted, item});
    sorted = graph.select(guard, graph.apply(Builtin::Sorted, {longer, reverse}), sorted);
  }
  return sorted;
}

std::vector<bool> find_standing_alone(const Graph& graph, Node root) {
  std::vector<bool> stands_alone(root + 1);
  stands_alone[root] = true;
  for (const Node node : graph.cone(root)) {
    for (const Node operand : graph[node].operands) {
      if (!is_link(graph, node, operand)) stands_alone[operand] = true;
    }
  }
  return stands_alone;
}

Node origin_of(const Graph& graph, Node node) {
  const Nodes& operands = graph[node].operands;
  const auto varies = [&](Node operand) { return graph.value(operand) == nullptr; };
  if (graph[node].form != Form::Apply || std::count_if(operands.begin(), operands.end(), varies) != 1)
    return node;
  return origin_of(graph, *std::find_if(operands.begin(), operands.end(), varies));
}

Value value_given(Graph& graph, Node node, Node top, const Value& value) {
  if (node == top) return value;
  if (graph.value(node) != nullptr) return *graph.value(node);
  SmallVector<Value> operands;
  for (const Node operand : graph[node].operands) operands.push_back(value_given(graph, operand, top, value));
  return graph.compute(graph[node], operands);
}

bool is_count(const Graph& graph, Node node) {
  const Cell& cell = graph[node];
  return cell.is(Builtin::Item) && graph[cell.operands[0]].is(Builtin::ToCounter) &&
         graph.value(cell.operands[1]) != nullptr && is_hashable(graph.facts(cell.operands[1]));
}

std::optional<std::uint32_t> shared_table(const Graph& graph, const Nodes& nodes) {
  const auto agrees = [&](Node node) {
    return graph[node].form == Form::Lookup && graph[node].detail == graph[nodes[0]].detail;
  };
  if (nodes.size() < 2 || !std::all_of(nodes.begin(), nodes.end(), agrees)) return {};
  return graph[nodes[0]].detail;
}

}  // namespace surely::exact::reduce
