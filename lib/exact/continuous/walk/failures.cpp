/// A loop that redraws until a condition holds. The chance of stopping may depend on earlier draws.

#include "exact/continuous/integral/signs.hpp"
#include "exact/continuous/walk/tries.hpp"

namespace surely::exact::continuous {
namespace {

/// The pieces cut where they overlap and added up, within `whole`. Where none is, the weight is zero.
std::vector<Piece> without_overlap(const std::vector<Piece>& pieces, const Domain& whole) {
  std::vector<Piece> cells{{whole, 0}};
  for (const Piece& piece : pieces) {
    std::vector<Piece> outside;
    for (const Expression& side : piece.domain.sides()) {
      for (const Piece& cell : std::exchange(cells, {})) {
        for (Domain& part : where_positive(side, {cell.domain}))
          cells.push_back({std::move(part), cell.weight});
        for (Domain& part : where_positive(-side, {cell.domain}))
          outside.push_back({std::move(part), cell.weight});
      }
    }
    for (Piece& cell : cells) cell.weight = cell.weight + piece.weight;
    cells.insert(cells.end(), outside.begin(), outside.end());
  }
  return cells;
}

Row last_try(const Tries& tries, Row row, const Expression& chance) {
  row.weight = row.weight / chance;
  row.note_rate(chance);
  const bool is_sure = tries.failed.empty() || chance == 1;
  const Expression failures = is_sure ? 0 : row.add_count(Count::Law::Geometric, {chance}) - 1;
  tries.leave(row, [&](const Expression& carried) -> Expression {
    if (is_sure) return 0;
    std::vector<Expression> gains;
    for (const Row& failure : tries.failed) gains.push_back(tries.gain(carried, failure));
    return tries.sum_of_gains(tries.failed, gains, failures, row);
  });
  return row;
}

}  // namespace

std::vector<Row> count_failures(const Tries& tries) {
  std::vector<Row> rows;
  if (tries.stopped.empty()) return rows;
  for (const Piece& cell : without_overlap(tries.mass_of(tries.stopped), tries.start.domain)) {
    if (cell.weight.is_zero()) throw GaveUp{"a loop on continuous values never ends in some runs"};
    for (const Row& last : tries.stopped) {
      std::vector<Domain> parts{last.domain};
      for (const Expression& side : cell.domain.sides()) parts = where_positive(side, std::move(parts));
      for (Domain& part : parts)
        rows.emplace_back(last_try(tries, last, cell.weight)).domain = std::move(part);
    }
  }
  return rows;
}

}  // namespace surely::exact::continuous
