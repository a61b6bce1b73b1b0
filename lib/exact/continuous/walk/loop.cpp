/// A loop is run step by step. If it has no bound, that goes on until the rows still in it are negligible.

#include "exact/continuous/walk/walk.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

constexpr std::int64_t most_open_steps = 3000;

void move_into(std::vector<Row>& rows, std::vector<Row> more) {
  rows.insert(rows.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace

std::vector<Row> Walk::loop(const ir::Instruction& instruction, Table table, const Columns& keep) {
  const ir::Block& body = instruction.blocks[0];
  Columns outer = keep;
  for (const ir::Id id : ir::free_variables(program_, body)) {
    if (ir::place_of(id, outer) == outer.size()) outer.push_back(id);
  }
  Columns entering = outer;
  entering.insert(entering.end(), instruction.operands.begin(), instruction.operands.end());
  settle(table, instruction.operands[0]);
  project(table, entering);

  std::map<std::optional<std::int64_t>, std::vector<Row>> by_count;
  for (Row& row : table.rows) {
    const Value count = row.values[outer.size()];
    if (!count.is(Kind::None) && !count.is_small()) throw GaveUp{"a loop is too long"};
    row.values.erase(row.values.begin() + outer.size());
    by_count[count.is_small() ? std::optional(count.small()) : std::nullopt].push_back(std::move(row));
  }
  std::vector<Row> done;
  for (auto& [count, rows] : by_count) {
    std::vector<Row> others;
    for (Row& row : tidied(std::move(rows))) {
      auto solved = count || not_redraws_.contains(&body) ? std::nullopt : solve_redraw(body, row, outer);
      if (solved) move_into(done, std::move(*solved));
      if (solved) continue;
      not_redraws_.insert(&body);
      others.push_back(std::move(row));
    }
    move_into(done, iterate(body, std::move(others), outer, count));
  }
  for (Row& row : done) row.values.erase(row.values.begin() + keep.size(), row.values.begin() + outer.size());
  return done;
}

std::vector<Row> Walk::iterate(const ir::Block& body, std::vector<Row> rows, const Columns& outer,
                               std::optional<std::int64_t> count) {
  const std::vector<Row> entered = rows;
  std::optional<Ball> whole;
  std::vector<Row> done;
  for (std::int64_t step = 0, next_look = 12; !rows.empty() && (!count || step < *count); ++step) {
    if (!count && step == next_look) {
      if (!whole) whole = truncation_.mass(entered);
      if (truncation_.cut(rows, *whole)) return done;
      if (step > most_open_steps) throw GaveUp{"a loop on continuous values runs too long"};
      next_look += std::max<std::int64_t>(2, step / 8);
    }
    auto [stopped, going] = run_body(body, std::move(rows), outer, Value::integer(step));
    move_into(done, std::move(stopped));
    rows = tidied(std::move(going));
  }
  move_into(done, std::move(rows));
  return done;
}

std::pair<std::vector<Row>, std::vector<Row>> Walk::run_body(const ir::Block& body, std::vector<Row> rows,
                                                             const Columns& outer, const Value& step) {
  Columns columns = outer;
  columns.insert(columns.end(), body.parameters.begin(), body.parameters.end());
  for (Row& row : rows) row.values.insert(row.values.begin() + outer.size(), step);
  std::pair<std::vector<Row>, std::vector<Row>> result;
  for (Row& row : run(body, {columns, std::move(rows)}, outer)) {
    const auto go_on = row.values.begin() + outer.size();
    if (go_on->is(Kind::Handle)) throw ValueNeeded{};
    std::vector<Row>& side = truth(*go_on) ? result.second : result.first;
    row.values.erase(go_on);
    side.push_back(std::move(row));
  }
  return result;
}

}  // namespace surely::exact::continuous
