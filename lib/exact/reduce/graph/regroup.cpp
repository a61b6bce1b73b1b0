#include "exact/reduce/graph/regroup.hpp"

#include <algorithm>

#include "exact/reduce/graph/automaton.hpp"
#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {

Node regroup_cards(Graph& graph, Node root) {
  const Node top = origin_of(graph, root);
  if (graph[top].form != Form::Apply || !is_chain(graph, top)) return root;
  std::map<std::vector<std::uint32_t>, std::size_t> group_numbers;
  std::vector<std::pair<std::size_t, std::uint32_t>> tables;
  std::vector<std::uint32_t> sources;
  Nodes terms;
  for (const Node term : chain_terms(graph, top)) {
    const Cell& cell = graph[term];
    if (graph.may_be_fault(term)) return root;
    if (cell.form == Form::Constant) {
      terms.push_back(term);
      continue;
    }
    if (cell.form != Form::Lookup || !graph.sources()[cell.source].is_card) return root;
    const auto group =
        group_numbers.try_emplace(first_alike(graph, std::span(&cell.detail, 1)), group_numbers.size());
    tables.emplace_back(group.first->second, cell.detail);
    sources.push_back(cell.source);
  }
  const auto by_group = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (std::is_sorted(tables.begin(), tables.end(), by_group)) return root;
  std::sort(sources.begin(), sources.end());
  if (std::adjacent_find(sources.begin(), sources.end()) != sources.end()) return root;
  std::stable_sort(tables.begin(), tables.end(), by_group);
  const Source card = graph.sources()[sources[0]];
  for (const auto& [group, table] : tables) terms.push_back(graph.lookup(graph.add_source(card), table));
  return graph.replace(root, top, make_chain(graph, graph[top].builtin, terms));
}

}  // namespace surely::exact::reduce
