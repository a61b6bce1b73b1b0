/// Symmetry, for dice whose faces are mere names. Once k different faces have come up, they may as well be
/// the first k, and all the others lead the same way as the next: a restricted growth string.

#include "exact/reduce/count/names.hpp"

#include <algorithm>
#include <set>

#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

/// The sources of `root`, if they are read through one table that gives each face its own name, and a name
/// is only chosen or compared with another.
std::optional<std::set<std::uint32_t>> find_named_sources(Graph& graph, Node root) {
  std::set<std::uint32_t> sources;
  std::set<std::uint32_t> tables;
  std::vector<bool> is_name(root + 1);
  for (const Node node : graph.cone(root)) {
    const Cell& cell = graph[node];
    const auto names = std::count_if(cell.operands.begin(), cell.operands.end(),
                                     [&](Node operand) { return is_name[operand]; });
    if (names > 0 && !(names == 2 &&
                       (cell.is(Builtin::Equal) || (cell.is(Builtin::Select) && !is_name[cell.operands[0]]))))
      return {};
    is_name[node] = cell.form == Form::Lookup || (names > 0 && cell.is(Builtin::Select));
    if (cell.form != Form::Lookup) continue;
    const Source& source = graph.sources()[cell.source];
    if (source.is_card || !source.weights.empty() || graph.may_be_fault(node)) return {};
    sources.insert(cell.source);
    tables.insert(cell.detail);
  }
  if (tables.size() != 1 || is_name[root]) return {};
  const auto entries = graph.table(*tables.begin());
  std::vector<Value> names(entries.begin(), entries.end());
  const Value different = graph.compute({Form::Apply, Builtin::MakeSet}, names);
  return !is_fault(different) && different.items().size() == entries.size() ? std::optional(sources)
                                                                            : std::nullopt;
}

}  // namespace

std::optional<Outcomes> count_by_first_appearance(Graph& graph, Node root) {
  const auto sources = find_named_sources(graph, root);
  if (!sources) return {};
  const std::uint32_t faces = graph.sources()[*sources->begin()].faces;
  Automaton automaton(graph, root, {}, false);
  Outcomes outcomes{.total = pow(Integer(faces), sources->size())};
  // By how many sources are left: the weight of each state and number of faces seen.
  std::vector<std::map<std::pair<State, std::uint32_t>, Integer>> layers(sources->size() + 1);
  const auto add = [&](State state, std::uint32_t seen, const Integer& weight, std::int64_t times) {
    graph.budget().spend(200 + weight.bits() / 8);
    layers[automaton.sources_left(state)][{state, automaton.is_final(state) ? 0 : seen}].add_product(weight,
                                                                                                     times);
  };
  add(automaton.start().state, 0, outcomes.total, 1);
  for (; layers.size() > 1; layers.pop_back()) {
    for (const auto& [row, weight] : layers.back()) {
      const auto [state, seen] = row;
      const Integer each = floor_divide(weight, faces);
      for (std::uint32_t face = 0; face < seen; ++face) add(automaton.step(state, face).state, seen, each, 1);
      if (seen < faces) add(automaton.step(state, seen).state, seen + 1, each, faces - seen);
    }
  }
  for (const auto& [row, weight] : layers[0])
    outcomes.rows.push_back({automaton.outcome(row.first), {weight}});
  return outcomes;
}

}  // namespace surely::exact::reduce
