#include "exact/reduce/graph/path.hpp"

#include <algorithm>

namespace surely::exact::reduce {

bool Path::has(Node node, Mark mark) const { return node < marks_.size() && (marks_[node] & mark) != 0; }

void Path::set(Node node, Mark mark) {
  if (node >= marks_.size()) marks_.resize(graph_.size());
  trail_.emplace_back(node, marks_[node]);
  marks_[node] |= mark;
}

void Path::forget_since(std::size_t length) {
  for (; trail_.size() > length; trail_.pop_back()) marks_[trail_.back().first] = trail_.back().second;
}

void Path::assume(Node condition, bool holds) {
  if (graph_.value(condition) != nullptr || has(condition, holds ? IsTrue : IsFalse)) return;
  set(condition, holds ? IsTrue : IsFalse);
  const Cell& cell = graph_[condition];
  if (cell.is(Builtin::Not)) assume(cell.operands[0], !holds);
  if (cell.is(holds ? Builtin::And : Builtin::Or)) {
    for (const Node operand : cell.operands) assume(operand, holds);
  }
}

Node Path::simplify(Node node, int depth) {
  while (graph_[node].is(Builtin::Select)) {
    const Nodes& operands = graph_[node].operands;
    if (!has(operands[0], IsTrue) && !has(operands[0], IsFalse)) break;
    node = operands[has(operands[0], IsTrue) ? 1 : 2];
  }
  if (has(node, IsTrue) || has(node, IsFalse)) return graph_.boolean(has(node, IsTrue));
  const Cell& cell = graph_[node];
  if (depth == 0 || cell.form != Form::Apply || !graph_.facts(node).kinds.within(ir::number_kinds))
    return node;
  Nodes operands = cell.operands;
  for (Node& operand : operands) operand = simplify(operand, depth - 1);
  return operands == cell.operands ? node : graph_.apply(cell.builtin, operands);
}

bool Path::needs_check(Node node) {
  if (!graph_.may_be_fault(node) || has(node, IsChecked)) return false;
  set(node, IsChecked);
  if (graph_.is_fallible(node)) return true;
  const Cell& cell = graph_[node];
  // What stands in a branch is looked at only when that branch is taken.
  const std::size_t length = trail_.size();
  const bool needed = std::any_of(cell.operands.begin(), cell.operands.end(),
                                  [&](Node operand) { return needs_check(operand); });
  if (needed && cell.is_lazy()) forget_since(length);
  return needed;
}

void Path::note_checked(Node node) {
  if (graph_.may_be_fault(node)) set(node, IsChecked);
}

}  // namespace surely::exact::reduce
