/// One swap and one rotation generate all permutations. So it is enough that these two leave the expression
/// the same, once the operands of whatever is commutative and associative are put in a fixed order.

#include "exact/reduce/exchangeable.hpp"

#include <algorithm>
#include <numeric>

namespace surely::exact::reduce {
namespace {

/// Numbers expressions so that those with the same number have the same value.
class NormalForms {
 public:
  NormalForms(Graph& graph, Node root) : graph_(graph), cone_(graph.cone(root)), stands_alone_(root + 1) {
    stands_alone_[root] = true;
    for (const Node node : cone_) {
      for (const Node operand : graph[node].operands) {
        if (!continues_chain(node, operand)) stands_alone_[operand] = true;
      }
    }
  }

  /// The root's number, with each source replaced as `renamed` says.
  Node number(const std::vector<std::uint32_t>& renamed) {
    renamed_ = &renamed;
    numbers_.resize(stands_alone_.size());
    for (const Node node : cone_) {
      if (stands_alone_[node] || graph_[node].operands.empty()) numbers_[node] = intern(normal_form(node));
    }
    return numbers_.back();
  }

 private:
  /// True and 1 are equal but not the same, so it matters which of them comes first.
  bool has_one_spelling(Node node) const {
    const ir::Kinds kinds = ir::nested_kinds(graph_.facts(node)) | graph_.facts(node).kinds;
    return !(kinds.has(Kind::Bool) && kinds.has(Kind::Int)) && !kinds.has(Kind::Real);
  }

  bool is_chain(Node node) const {
    using enum Builtin;
    const Cell& cell = graph_[node];
    if (cell.form == Form::Then) return graph_.facts(node).kinds == ir::Kinds{Kind::Bool};
    if (cell.is(And) || cell.is(Or)) return true;
    const ir::Kinds kinds = graph_.facts(node).kinds;
    if (!kinds.within(ir::rational_kinds) || graph_.is_fallible(node)) return false;
    return cell.is(Add) || cell.is(Multiply) ||
           ((cell.is(Greater) || cell.is(Lesser)) && has_one_spelling(node));
  }

  bool continues_chain(Node node, Node operand) const {
    return static_cast<const Operation&>(graph_[node]) == graph_[operand] && is_chain(node) &&
           is_chain(operand);
  }

  Node intern(const Cell& cell) {
    graph_.budget().spend(100 + 20 * cell.operands.size());
    return known_.try_emplace(cell, known_.size()).first->second;
  }

  /// A term of a sum. What is constant in it goes to `constant`, whichever term it was folded into.
  void add_term(Node term, Nodes& terms, Value& constant) {
    const Cell& cell = graph_[term];
    if (cell.form == Form::Constant) {
      constant = apply(Builtin::Add, {constant, *graph_.value(term)});
    } else if (cell.form == Form::Lookup && !graph_.may_be_fault(term)) {
      const auto entries = graph_.table(cell.detail);
      constant = apply(Builtin::Add, {constant, entries[0]});
      const auto [shifted, is_new] = from_zero_.try_emplace(cell.detail);
      if (is_new) {
        std::vector<Value> differences;
        for (const Value& entry : entries)
          differences.push_back(apply(Builtin::Subtract, {entry, entries[0]}));
        shifted->second = graph_.add_table(std::move(differences));
      }
      terms.push_back(
          intern({{.form = Form::Lookup, .detail = shifted->second, .source = (*renamed_)[cell.source]}}));
    } else {
      terms.push_back(numbers_[term]);
    }
  }

  Nodes chain_terms(Node top) {
    Nodes terms;
    Value constant = Value::integer(0);
    for (Nodes pending{top}; !pending.empty();) {
      graph_.budget().spend(50);
      const Node node = pending.back();
      pending.pop_back();
      for (const Node operand : graph_[node].operands) {
        if (continues_chain(node, operand)) {
          pending.push_back(operand);
        } else if (graph_[top].is(Builtin::Add) && !graph_.facts(operand).kinds.empty()) {
          add_term(operand, terms, constant);
        } else {
          terms.push_back(numbers_[operand]);
        }
      }
    }
    terms.push_back(intern(graph_[graph_.constant(constant)]));
    std::sort(terms.begin(), terms.end());
    if (!graph_[top].is(Builtin::Add) && !graph_[top].is(Builtin::Multiply)) {
      terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
    }
    return terms;
  }

  Cell normal_form(Node node) {
    using enum Builtin;
    Cell cell = graph_[node];
    if (cell.form == Form::Lookup || cell.form == Form::Hole) cell.source = (*renamed_)[cell.source];
    if (is_chain(node)) return {cell, chain_terms(node)};
    const bool is_bag = (cell.is(Sorted) || cell.is(ToSet) || cell.is(ToCounter)) &&
                        graph_[cell.operands[0]].is(MakeList) && has_one_spelling(cell.operands[0]);
    Nodes members = is_bag ? graph_[cell.operands[0]].operands : Nodes{};
    for (Node& operand : cell.operands) operand = numbers_[operand];
    if (cell.is(Equal)) std::sort(cell.operands.begin(), cell.operands.end());
    if (!is_bag || graph_.is_fallible(node)) return cell;
    for (Node& member : members) member = numbers_[member];
    std::sort(members.begin(), members.end());
    cell.operands[0] = intern({{Form::Apply, MakeSet, 1}, members});
    return cell;
  }

  Graph& graph_;
  Nodes cone_;
  /// By node: whether anything reads it but the chain that it is part of.
  std::vector<bool> stands_alone_;
  Nodes numbers_;
  const std::vector<std::uint32_t>* renamed_ = nullptr;
  std::unordered_map<Cell, Node, CellHash> known_;
  std::unordered_map<std::uint32_t, std::uint32_t> from_zero_;
};

}  // namespace

bool is_exchangeable(Graph& graph, Node root, const std::vector<std::uint32_t>& sources) {
  NormalForms forms(graph, root);
  std::vector<std::uint32_t> renamed(graph.sources().size());
  std::iota(renamed.begin(), renamed.end(), 0);
  const Node original = forms.number(renamed);
  std::swap(renamed[sources[0]], renamed[sources[1]]);
  if (forms.number(renamed) != original) return false;
  for (std::size_t i = 0; i < sources.size(); ++i) renamed[sources[i]] = sources[(i + 1) % sources.size()];
  return forms.number(renamed) == original;
}

}  // namespace surely::exact::reduce
