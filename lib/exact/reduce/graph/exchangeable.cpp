/// One swap and one rotation generate all permutations. So it is enough that these two leave the expression
/// the same, once the operands of whatever is commutative and associative are put in a fixed order.

#include "exact/reduce/graph/exchangeable.hpp"

#include <algorithm>
#include <numeric>

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

/// Numbers expressions so that those with the same number have the same value.
class NormalForms {
 public:
  NormalForms(Graph& graph, Node root) : graph_(graph), numbers_(root + 1) {
    const std::vector<bool> stands_alone = find_standing_alone(graph, root);
    for (const Node node : graph.cone(root)) {
      if (stands_alone[node]) cone_.push_back(node);
    }
  }

  /// The root's number, with each source replaced as `renamed` says.
  Node number(const std::vector<std::uint32_t>& renamed) {
    renamed_ = &renamed;
    for (const Node node : cone_)
      numbers_[node] = intern(is_chain(graph_, node) ? normal_chain(node) : normal_form(node));
    return numbers_.back();
  }

 private:
  Node intern(const Cell& cell) {
    graph_.budget().spend(100 + 20 * cell.operands.size());
    return known_.try_emplace(cell, known_.size()).first->second;
  }

  /// In a sum, what is constant is added up, whichever term it was folded into.
  Cell normal_chain(Node top) {
    const bool is_sum = graph_[top].is(Builtin::Add);
    Nodes terms;
    Value constant = Value::integer(0);
    for (const Node term : chain_terms(graph_, top)) {
      const Cell& cell = graph_[term];
      if (!is_sum || graph_.may_be_fault(term) ||
          (cell.form != Form::Constant && cell.form != Form::Lookup)) {
        terms.push_back(numbers_[term]);
      } else if (cell.form == Form::Constant) {
        constant = apply(Builtin::Add, {constant, *graph_.value(term)});
      } else {
        constant = apply(Builtin::Add, {constant, graph_.table(cell.detail)[0]});
        terms.push_back(intern(normal_form(graph_.less_first_entry(term))));
      }
    }
    terms.push_back(intern(graph_[graph_.constant(constant)]));
    std::sort(terms.begin(), terms.end());
    if (!is_sum && !graph_[top].is(Builtin::Multiply))
      terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
    return {graph_[top], terms};
  }

  Cell normal_form(Node node) {
    using enum Builtin;
    Cell cell = graph_[node];
    if (cell.form == Form::Lookup || cell.form == Form::Hole) cell.source = (*renamed_)[cell.source];
    const bool is_bag = (cell.is(Sorted) || cell.is(ToSet) || cell.is(ToCounter)) &&
                        !graph_.is_fallible(node) && graph_[cell.operands[0]].is(MakeList) &&
                        has_one_spelling(graph_, cell.operands[0]);
    Nodes members = is_bag ? graph_[cell.operands[0]].operands : Nodes{};
    for (Node& operand : cell.operands) operand = numbers_[operand];
    if (cell.is(Equal)) std::sort(cell.operands.begin(), cell.operands.end());
    if (!is_bag) return cell;
    for (Node& member : members) member = numbers_[member];
    std::sort(members.begin(), members.end());
    cell.operands[0] = intern({{Form::Apply, MakeSet, 1}, members});
    return cell;
  }

  Graph& graph_;
  /// Without the inner links of chains.
  Nodes cone_;
  Nodes numbers_;
  const std::vector<std::uint32_t>* renamed_ = nullptr;
  std::unordered_map<Cell, Node, CellHash> known_;
};

}  // namespace

bool reads_counter_order(const Graph& graph, Node root) {
  const Nodes cone = graph.cone(root);
  return std::any_of(cone.begin(), cone.end(), [&](Node node) { return graph[node].is(Builtin::ToCounter); });
}

bool is_exchangeable(Graph& graph, Node root, const std::vector<std::uint32_t>& sources,
                     const std::vector<std::uint32_t>& partners) {
  NormalForms forms(graph, root);
  const auto rotated = [&](std::size_t count) {
    std::vector<std::uint32_t> renamed(graph.sources().size());
    std::iota(renamed.begin(), renamed.end(), 0);
    for (std::size_t i = 0; i < count; ++i) {
      renamed[sources[i]] = sources[(i + 1) % count];
      if (!partners.empty()) renamed[partners[i]] = partners[(i + 1) % count];
    }
    return forms.number(renamed);
  };
  const Node original = rotated(0);
  return rotated(2) == original && rotated(sources.size()) == original;
}

}  // namespace surely::exact::reduce
