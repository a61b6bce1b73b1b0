/// Arithmetic on answers. On tables it goes row by row.

#include "compare/terms.hpp"

#include <algorithm>

#include "compare/arithmetic.hpp"

namespace surely::compare {
namespace {

using Operands = std::vector<const Quantity*>;

const Value& key_of(const Quantity& key) {
  if (key.is_table || key.cell.exact.kind != exact::Answer::Kind::Exact) {
    throw ModelError("a row of a table must be named by a constant");
  }
  return key.cell.exact.value;
}

Quantity make_table(const Operands& operands) {
  Quantity table{.is_table = true, .is_complete = true};
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
    if (operands[i + 1]->is_table) throw ModelError("a table cannot hold another table");
    const Value& key = key_of(*operands[i]);
    std::erase_if(table.rows, [&](const auto& row) { return equal(row.outcome, key); });
    table.rows.push_back({key, operands[i + 1]->cell});
  }
  std::sort(table.rows.begin(), table.rows.end(),
            [](const auto& a, const auto& b) { return order(a.outcome, b.outcome) < 0; });
  return table;
}

/// The cell for an outcome, whether or not it has a row. A number stands for itself in every row.
const Cell& cell_at(const Quantity& quantity, const Value& outcome) {
  if (!quantity.is_table) return quantity.cell;
  const Cell* cell = quantity.find(outcome);
  return cell != nullptr ? *cell : quantity.unlisted;
}

Quantity pick_row(const Quantity& table, const Value& outcome) {
  if (table.is_binned)
    throw ModelError("the rows of this table are bins; ask for a probability, as in P(x <= 1)");
  if (table.is_complete && !table.is_distribution && !table.rest && table.find(outcome) == nullptr) {
    throw ModelError("this table has no row " + repr(outcome));
  }
  return {.cell = cell_at(table, outcome)};
}

Cell combine_at(Builtin builtin, const Operands& operands, const Value& outcome, Noise::Source source) {
  std::vector<const Cell*> cells;
  for (const Quantity* operand : operands) cells.push_back(&cell_at(*operand, outcome));
  return combine(builtin, cells, source);
}

Quantity row_by_row(Builtin builtin, const Operands& operands, std::size_t source) {
  if (builtin > Builtin::Gcd)
    throw ModelError("a table of answers allows only arithmetic, and picking a row");
  Quantity table{.is_table = true, .is_complete = true};
  std::vector<Value> outcomes;
  for (const Quantity* operand : operands) {
    if (!operand->is_table) continue;
    for (const Quantity::Row& row : operand->rows) outcomes.push_back(row.outcome);
    table.is_binned |= operand->is_binned;
    table.is_complete &= operand->is_complete && !operand->rest;
    if (!operand->is_complete) table.cell.exact = operand->cell.exact;
  }
  const Value distinct = Value::set(std::move(outcomes));
  for (const Value& outcome : distinct.items()) {
    table.rows.push_back({outcome, combine_at(builtin, operands, outcome, {source, table.rows.size()})});
  }
  return table;
}

Quantity apply_term(Builtin builtin, const Operands& operands, std::size_t source) {
  if (builtin == Builtin::MakeDict) return make_table(operands);
  if (builtin == Builtin::Item && operands[0]->is_table) return pick_row(*operands[0], key_of(*operands[1]));
  if (std::none_of(operands.begin(), operands.end(), [](const Quantity* each) { return each->is_table; })) {
    return {.cell = combine_at(builtin, operands, {}, {source, 0})};
  }
  std::vector<Quantity> tables;
  for (const Quantity* operand : operands) tables.push_back(as_table(*operand));
  Operands pointers;
  for (const Quantity& table : tables) pointers.push_back(&table);
  return row_by_row(builtin, pointers, source);
}

}  // namespace

std::vector<Quantity> evaluate_terms(std::span<const ir::Term> terms, std::span<const Quantity> queries) {
  std::vector<Quantity> values;
  values.reserve(terms.size());
  for (const ir::Term& term : terms) {
    if (term.form == ir::Term::Form::Answer) {
      values.push_back(queries[term.query]);
      continue;
    }
    Operands operands;
    for (const std::size_t operand : term.operands) operands.push_back(&values[operand]);
    try {
      values.push_back(term.form == ir::Term::Form::Apply
                           ? apply_term(term.builtin, operands, queries.size() + values.size())
                           : Quantity{.cell = constant_cell(term.constant)});
    } catch (ModelError& error) {
      error.locate(term.span);
      throw;
    } catch (const CannotKeepSymbol&) {
      values.emplace_back();
    }
    for (const Quantity* operand : operands)
      values.back().queries.insert(operand->queries.begin(), operand->queries.end());
  }
  return values;
}

}  // namespace surely::compare
