/// Finds out whether some dice or cards are a pool, and by what to put them in order.

#include <algorithm>
#include <set>

#include "exact/reduce/count/pools.hpp"
#include "exact/reduce/graph/automaton.hpp"
#include "exact/reduce/graph/chains.hpp"
#include "exact/reduce/graph/exchangeable.hpp"

namespace surely::exact::reduce {
namespace {

/// The table whose values are sorted or counted; failing that, gathered in a set; failing that, compared.
std::optional<std::uint32_t> find_key(const Graph& graph, const Nodes& cone) {
  for (const Builtin wanted : {Builtin::ToCounter, Builtin::Sorted, Builtin::ToSet, Builtin::Equal}) {
    for (const Node node : cone) {
      if (!graph[node].is(wanted)) continue;
      const Cell& holder = wanted == Builtin::Equal ? graph[node] : graph[graph[node].operands[0]];
      if (wanted != Builtin::Equal && !holder.is(Builtin::MakeList)) continue;
      if (const auto table = shared_table(graph, holder.operands)) return table;
    }
  }
  return {};
}

/// Empty unless Python's `<` puts the keys in one order, in which only the same value ties.
std::vector<std::vector<Pool::Face>> group_faces(const Graph& graph, const Source& source, const Value& key,
                                                 std::span<const std::uint32_t> tables) {
  const ir::Facts facts = ir::facts_of(key);
  const ir::Facts ascending = ir::facts_of(Value::boolean(false));
  if (key.has_handles() || ir::infer(Builtin::Sorted, std::vector{&facts, &ascending}).may_fail) return {};
  if (ir::nested_kinds(facts).meets({Kind::Set, Kind::Real, Kind::Formula})) return {};
  const std::vector<std::uint32_t> alike = first_alike(graph, tables);
  std::vector<Pool::Face> faces;
  for (std::uint32_t face = 0; face < source.faces; ++face) faces.push_back({face, 0});
  for (std::uint32_t face = 0; face < source.faces; ++face) faces[alike[face]].weight += source.weight(face);
  std::erase_if(faces, [](const Pool::Face& face) { return face.weight.is_zero(); });
  const auto key_of = [&](const Pool::Face& face) -> const Value& { return key.items()[face.sample]; };
  std::stable_sort(faces.begin(), faces.end(), [&](const Pool::Face& a, const Pool::Face& b) {
    return std::is_lt(order(key_of(a), key_of(b)));
  });
  std::vector<std::vector<Pool::Face>> groups;
  for (const Pool::Face& face : faces) {
    if (groups.empty() || !equal(key_of(groups.back()[0]), key_of(face))) groups.emplace_back();
    groups.back().push_back(face);
    if (!(key_of(groups.back()[0]) == key_of(face))) return {};
  }
  return groups;
}

/// A Counter whose order is read must be the only one, and count each source's key once. Its order becomes
/// the pool's.
bool follow_counter(const Graph& graph, const Nodes& cone, std::uint32_t key, Pool& pool) {
  std::vector<std::uint32_t>& sources = pool.arrangement.sources;
  std::set<Node> read_in_order;
  for (const Node node : cone) {
    for (const Node operand : graph[node].operands) {
      if (graph[operand].is(Builtin::ToCounter) && !is_count(graph, node)) read_in_order.insert(operand);
    }
  }
  for (const Node node : read_in_order) {
    const Cell& list = graph[graph[node].operands[0]];
    if (!list.is(Builtin::MakeList)) continue;
    if (std::exchange(pool.keeps_first_appearance, true)) return false;
    if (shared_table(graph, list.operands) != key || list.operands.size() != sources.size()) return false;
    std::vector<std::uint32_t> counted;
    for (const Node member : list.operands) counted.push_back(graph[member].source);
    if (!std::is_permutation(counted.begin(), counted.end(), sources.begin())) return false;
    sources = counted;
  }
  return true;
}

}  // namespace

std::optional<Pool> find_pool(Graph& graph, Node root) {
  const Nodes cone = graph.cone(root);
  const auto key = find_key(graph, cone);
  if (!key) return {};
  std::set<std::uint32_t> sources;
  std::set<std::uint32_t> tables;
  for (const Node node : cone) {
    if (graph[node].form != Form::Lookup) continue;
    sources.insert(graph[node].source);
    tables.insert(graph[node].detail);
  }
  const Source source = graph.sources()[*sources.begin()];
  const auto is_alike = [&](std::uint32_t other) { return graph.sources()[other] == source; };
  if (sources.size() < 2 || !std::all_of(sources.begin(), sources.end(), is_alike)) return {};
  const auto keys = graph.table(*key);
  Pool pool{.arrangement = {{sources.begin(), sources.end()}, Value::list({keys.begin(), keys.end()})},
            .is_hand = source.is_card};
  if (!follow_counter(graph, cone, *key, pool) || !is_exchangeable(graph, root, pool.arrangement.sources))
    return {};
  pool.groups = group_faces(graph, source, pool.arrangement.key, std::vector(tables.begin(), tables.end()));
  return pool.groups.empty() ? std::nullopt : std::optional(pool);
}

bool reads_only_pool(const Pool& pool, const Graph& graph, const Unfolded& unfolded) {
  const std::set<std::uint32_t> sources(pool.arrangement.sources.begin(), pool.arrangement.sources.end());
  const Nodes cone = graph.cone(unfolded.root);
  return std::all_of(cone.begin(), cone.end(), [&](Node node) {
    const Cell& cell = graph[node];
    return cell.form != Form::Lookup || cell.source >= unfolded.first_flag || sources.contains(cell.source);
  });
}

bool is_symmetric(const Pool& pool, const Graph& graph, const Unfolded& unfolded) {
  const Nodes cone = graph.cone(unfolded.root);
  const auto reads_face = [&](Node node) {
    return graph[node].form == Form::Lookup && graph[node].source < unfolded.first_flag;
  };
  const auto is_typical = [&](const std::vector<Pool::Face>& group) {
    return group.size() == 1 && group[0].weight == pool.groups[0][0].weight;
  };
  return !unfolded.relied_on_order && std::none_of(cone.begin(), cone.end(), reads_face) &&
         std::all_of(pool.groups.begin(), pool.groups.end(), is_typical);
}

}  // namespace surely::exact::reduce
