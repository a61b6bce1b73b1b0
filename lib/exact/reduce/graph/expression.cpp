#include "exact/reduce/graph/expression.hpp"

#include <algorithm>
#include <bit>

namespace surely::exact::reduce {

Node Expression::add(const Operation& cell, const Nodes& its_operands) {
  cells.push_back(cell);
  for (const Node operand : its_operands) operands.push_back(operand);
  ends.push_back(operands.size());
  return cells.size() - 1;
}

bool Expression::is_known(Node node) const {
  return cells[node].form == Form::Constant || cells[node].form == Form::Hole;
}

bool Expression::can_go_further() const {
  const auto known = [&](Node operand) { return is_known(operand); };
  for (Node node = 0; node < cells.size(); ++node) {
    const auto parts = operands_of(node);
    if (!is_leaf(cells[node]) && std::all_of(parts.begin(), parts.end(), known)) return true;
    if (std::any_of(parts.begin(), parts.begin() + count_conditions(cells[node]), known)) return true;
  }
  return false;
}

std::uint32_t Expression::first_source(std::span<const std::uint32_t> ranked) const {
  std::vector<std::size_t> ranks(*std::max_element(ranked.begin(), ranked.end()) + 1);
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) ranks[ranked[rank]] = rank;
  // For each cell, which of 64 sources it reads whichever way its conditions go.
  std::vector<std::uint64_t> needs(cells.size());
  for (std::size_t first = 0; first < ranked.size(); first += 64) {
    for (Node node = 0; node < cells.size(); ++node) {
      const Operation& cell = cells[node];
      const auto parts = operands_of(node);
      if (cell.form == Form::Lookup) {
        const std::size_t bit = ranks[cell.source] - first;
        needs[node] = bit < 64 ? std::uint64_t{1} << bit : 0;
      } else if (cell.is(Builtin::Select)) {
        needs[node] = needs[parts[0]] | (needs[parts[1]] & needs[parts[2]]);
      } else {
        needs[node] = 0;
        for (const Node part : cell.form == Form::Then ? parts.first(1) : parts) needs[node] |= needs[part];
      }
    }
    if (needs.back() != 0) return ranked[first + std::countr_zero(needs.back())];
  }
  return ranked.front();
}

std::int64_t Expression::slope(Node hole) const {
  // A tuple has the slope of its first element, and no slope may stand anywhere else in it.
  std::vector<std::int64_t> slopes(cells.size());
  slopes[hole] = 1;
  std::vector<bool> is_tuple(cells.size());
  for (Node node = hole + 1; node < cells.size(); ++node) {
    const Operation& cell = cells[node];
    const auto parts = operands_of(node);
    const auto moves = [&](Node operand) { return slopes[operand] != 0; };
    if (std::none_of(parts.begin(), parts.end(), moves)) continue;
    const std::int64_t first = slopes[parts[0]];
    const std::int64_t last = slopes[parts.back()];
    const bool takes_tuple =
        std::any_of(parts.begin(), parts.end(), [&](Node operand) { return is_tuple[operand]; });
    if (cell.form == Form::Then && first == 0) {
      slopes[node] = last;
      is_tuple[node] = takes_tuple;
    } else if (takes_tuple) {
      return 0;
    } else if (cell.is(Builtin::Add) || cell.is(Builtin::Subtract)) {
      slopes[node] = cell.is(Builtin::Add) ? first + last : first - last;
    } else if (cell.is(Builtin::Select) && first == 0 && slopes[parts[1]] == last) {
      slopes[node] = last;
    } else if (cell.is(Builtin::MakeTuple) && std::none_of(parts.begin() + 1, parts.end(), moves)) {
      slopes[node] = first;
      is_tuple[node] = true;
    }
    if (slopes[node] == 0 || std::abs(slopes[node]) > 1024) return 0;
  }
  return is_tuple.back() ? slopes.back() : 0;
}

}  // namespace surely::exact::reduce
