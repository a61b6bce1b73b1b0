/// Finds out whether a table of faces is used only as names, and which of them may be swapped.

#include <algorithm>
#include <functional>
#include <set>

#include "exact/reduce/count/names.hpp"
#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::uint32_t fewest_names = 3;
constexpr ir::Kinds holder_kinds{Kind::List, Kind::Tuple, Kind::Set};

/// The first Lookup that is compared with, or put among, something that is not constant.
std::optional<Node> first_compared(const Graph& graph, const Nodes& cone) {
  for (const Node node : cone) {
    using enum Builtin;
    const Cell& cell = graph[node];
    const bool compares = cell.is(Equal) || cell.is(Less) || cell.is(LessEqual) || cell.is(Lesser) ||
                          cell.is(Greater) || cell.is(Contains) || cell.is(AddTo) || cell.is(MakeList);
    if ((compares || cell.is(Append)) && cell.operands.size() > 1 &&
        graph[cell.operands[1]].form == Form::Lookup &&
        !graph.facts(cell.operands[1]).kinds.has(Kind::Bool)) {
      return cell.operands[1];
    }
  }
  return {};
}

class NameFinder {
 public:
  NameFinder(Graph& graph, const Nodes& cone, Node example, Comparison comparison)
      : graph_(graph),
        cone_(cone),
        table_(graph[example].detail),
        entries_(graph.table(table_)),
        source_(graph.sources()[graph[example].source]),
        names_{comparison, source_.is_card, std::vector(cone.back() + 1, Naming::Plain),
               std::vector<bool>(graph.sources().size())} {}

  std::optional<Names> find() {
    graph_.budget().spend(30 * cone_.size() + 200 * entries_.size());
    const auto follows = [&](Node node) { return follow(node); };
    if (!std::all_of(cone_.begin(), cone_.end(), follows) || holds_names(names_.namings.back())) return {};
    const bool sorts =
        std::find(names_.namings.begin(), names_.namings.end(), Naming::Sorted) != names_.namings.end();
    if (sorts && !can_sort_names(entries_)) return {};
    const std::vector<std::uint32_t> others = other_tables();
    const bool is_found =
        names_.comparison == Comparison::Order ? others.empty() && put_in_order() : put_in_families(others);
    if (!is_found) return {};
    for (const std::uint32_t face : names_.faces) {
      names_.numbers[entries_[face]] = names_.values.size();
      names_.values.push_back(entries_[face]);
    }
    return std::move(names_);
  }

 private:
  /// Sets the node's naming. False if it reads more of a name than may be.
  bool follow(Node node) {
    const Cell& cell = graph_[node];
    Naming& naming = names_.namings[node];
    if (cell.form == Form::Lookup) return follow_lookup(cell, naming);
    if (cell.form == Form::Constant) naming = Naming::Fixed;
    operands_.clear();
    for (const Node operand : cell.operands) operands_.push_back(names_.namings[operand]);
    if (cell.form == Form::Check || std::none_of(operands_.begin(), operands_.end(), holds_names))
      return true;
    const NamingRule* const rule =
        cell.form == Form::Apply ? find_rule(cell.builtin, operands_, names_.comparison) : nullptr;
    if (rule == nullptr || !can_be_held(cell, *rule)) return false;
    naming = rule->result;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      const Value* const constant = graph_.value(cell.operands[i]);
      if (constant == nullptr || is_fault(*constant)) continue;
      if (rule->operand(i) == Naming::Name) fixed_.push_back(*constant);
      if (rule->operand(i) == Naming::Name || rule->operand(i) == Naming::Plain) continue;
      if (!holder_kinds.has(constant->kind())) return false;
      fixed_.insert(fixed_.end(), constant->items().begin(), constant->items().end());
    }
    return true;
  }

  /// A state that is renamed sorts its lists upward, and holds no list that is about to be sorted.
  bool can_be_held(const Cell& cell, const NamingRule& rule) const {
    if (rule.result == Naming::Sorted) return graph_.value(cell.operands[1]) != nullptr;
    return rule.operand(0) != Naming::Sorted || !(cell.is(Builtin::Equal) || cell.is(Builtin::NotEqual));
  }

  bool follow_lookup(const Cell& lookup, Naming& naming) {
    const Source& source = graph_.sources()[lookup.source];
    const auto holds_only = [](const Value& set, const Value& name) {
      return set.is(Kind::Set) && set.items().size() == 1 && set.items()[0] == name;
    };
    const auto entries = graph_.table(lookup.detail);
    if (lookup.detail == table_) {
      naming = Naming::Name;
    } else if (std::equal(entries.begin(), entries.end(), entries_.begin(), entries_.end(), holds_only)) {
      naming = Naming::Holder;
    } else if (!source.is_card) {
      return true;
    }
    names_.is_named[lookup.source] = true;
    return source == source_;
  }

  /// What else is read of the sources that give names.
  std::vector<std::uint32_t> other_tables() const {
    std::set<std::uint32_t> tables;
    for (const Node node : cone_) {
      const Cell& cell = graph_[node];
      if (cell.form == Form::Lookup && names_.is_named[cell.source] && !holds_names(names_.namings[node]))
        tables.insert(cell.detail);
    }
    return {tables.begin(), tables.end()};
  }

  /// The cards must be different numbers, and each constant must lie beyond them all.
  bool put_in_order() {
    if (!source_.is_card || !std::all_of(entries_.begin(), entries_.end(), std::mem_fn(&Value::is_rational)))
      return false;
    std::vector<std::uint32_t>& faces = names_.faces;
    for (std::uint32_t face = 0; face < entries_.size(); ++face) faces.push_back(face);
    const auto is_less = [&](std::uint32_t a, std::uint32_t b) {
      return order(entries_[a], entries_[b]) < 0;
    };
    std::sort(faces.begin(), faces.end(), is_less);
    const auto is_beyond = [&](const Value& constant) {
      return order(constant, entries_[faces.front()]) < 0 || order(constant, entries_[faces.back()]) > 0;
    };
    return std::adjacent_find(faces.begin(), faces.end(), std::not_fn(is_less)) == faces.end() &&
           std::all_of(fixed_.begin(), fixed_.end(), is_beyond);
  }

  /// Two names are of a family if they weigh the same, no other table tells them apart, and neither is fixed.
  bool put_in_families(const std::vector<std::uint32_t>& others) {
    const std::vector<std::uint32_t> same_name = first_alike(graph_, std::span(&table_, 1));
    const std::vector<std::uint32_t> alike =
        others.empty() ? std::vector<std::uint32_t>(same_name.size()) : first_alike(graph_, others);
    std::vector<Integer> weights(same_name.size());
    for (std::uint32_t face = 0; face < same_name.size(); ++face) {
      if (alike[face] != alike[same_name[face]]) return false;
      weights[same_name[face]] += source_.weight(face);
    }
    graph_.budget().spend(10 * fixed_.size() * weights.size());
    std::map<std::pair<Integer, std::int64_t>, std::vector<std::uint32_t>> families;
    for (std::uint32_t face = 0; face < weights.size(); ++face) {
      if (weights[face].is_zero()) continue;
      const auto is_this = [&](const Value& constant) { return equal(constant, entries_[face]); };
      const bool is_fixed = std::any_of(fixed_.begin(), fixed_.end(), is_this);
      families[{weights[face], is_fixed ? -1 - std::int64_t{face} : alike[face]}].push_back(face);
    }
    std::uint32_t largest = 0;
    for (const auto& [traits, faces] : families) {
      const auto count = static_cast<std::uint32_t>(faces.size());
      names_.families.push_back({static_cast<std::uint32_t>(names_.faces.size()), count, traits.first});
      names_.faces.insert(names_.faces.end(), faces.begin(), faces.end());
      largest = std::max(largest, count);
    }
    return largest >= fewest_names;
  }

  Graph& graph_;
  const Nodes& cone_;
  const std::uint32_t table_;
  const std::span<const Value> entries_;
  const Source& source_;
  Names names_;
  /// The constants that stand among the names.
  std::vector<Value> fixed_;
  std::vector<Naming> operands_;
};

}  // namespace

std::optional<Names> find_names(Graph& graph, Node root) {
  const Nodes cone = graph.cone(root);
  const auto example = first_compared(graph, cone);
  if (!example || graph.may_be_fault(*example) || !can_be_names(graph.facts(*example))) return {};
  auto names = NameFinder(graph, cone, *example, Comparison::Sameness).find();
  return names ? names : NameFinder(graph, cone, *example, Comparison::Order).find();
}

}  // namespace surely::exact::reduce
