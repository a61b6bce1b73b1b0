#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

inline bool is_leaf(const Operation& cell) {
  return cell.form == Form::Constant || cell.form == Form::Hole || cell.form == Form::Lookup;
}

/// How many of its first operands may decide which operand gives its value.
inline std::size_t count_conditions(const Operation& cell) {
  if (cell.is(Builtin::And) || cell.is(Builtin::Or)) return 2;
  return cell.is(Builtin::Select) || cell.form == Form::Then ? 1 : 0;
}

/// What is left of a graph to work out. Its root is its last cell.
/// The operands of cell i are operands[ends[i - 1]..ends[i]).
struct Expression {
  std::vector<Operation> cells;
  std::vector<std::uint32_t> ends;
  std::vector<Node> operands;

  Node add(const Operation& cell, const Nodes& its_operands);
  std::span<const Node> operands_of(Node node) const {
    return {operands.data() + (node == 0 ? 0 : ends[node - 1]), operands.data() + ends[node]};
  }
  bool is_known(Node node) const;
  /// Whether something can be worked out with no source read.
  bool can_go_further() const;
  /// The first that is read whichever way the conditions go. `ranked` has all the sources that it reads.
  std::uint32_t first_source(std::span<const std::uint32_t> ranked) const;
  /// What the first output gains for each unit of the hole; 0 unless that is all that the hole does.
  std::int64_t slope(Node hole) const;
  bool operator==(const Expression&) const = default;
};

}  // namespace surely::exact::reduce
