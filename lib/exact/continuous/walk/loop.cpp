/// A loop that has no closed form is run step by step. If it has no bound, that goes on until the rows still
/// in it are negligible.

#include "exact/continuous/walk/tries.hpp"
#include "exact/continuous/walk/walk.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

constexpr std::int64_t most_open_steps = 3000;

void move_into(std::vector<Row>& rows, std::vector<Row> more) {
  rows.insert(rows.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

bool has_instruction(const ir::Block& body, const std::function<bool(const ir::Instruction&)>& test) {
  bool found = false;
  ir::for_each_instruction(body, [&](const ir::Instruction& one) { found = found || test(one); });
  return found;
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
      auto solved =
          count || without_closed_form_.contains(&body) ? std::nullopt : solve_loop(body, row, outer);
      if (solved && solved->empty()) notes_.endless_loop = instruction.span;
      if (solved) move_into(done, std::move(*solved));
      if (solved) continue;
      // While an outer loop is being probed, the fault may lie with its Placeholders.
      if (frozen_ == 0) without_closed_form_.insert(&body);
      others.push_back(std::move(row));
    }
    move_into(done, iterate(body, std::move(others), outer, count));
  }
  for (Row& row : done) row.values.erase(row.values.begin() + keep.size(), row.values.begin() + outer.size());
  return done;
}

std::optional<std::vector<Row>> Walk::solve_loop(const ir::Block& body, const Row& start,
                                                 const Columns& outer) {
  if (has_instruction(body, [](auto& one) { return one.op == ir::Op::Observe || one.op == ir::Op::Weigh; })) {
    return std::nullopt;
  }
  std::vector<std::optional<std::size_t>> clocks{std::nullopt};
  if (has_instruction(body, [](auto& one) { return one.is(Distribution::Exponential); })) {
    for (std::size_t i = outer.size(); i < start.values.size(); ++i) {
      if (is_expression(start.values[i]) && (variables_of(start.values[i]) & start.count_variables()).none())
        clocks.emplace_back(i);
    }
  }
  const std::size_t frozen = frozen_;
  for (const auto& clock : clocks) {
    Tries tries(start, outer.size(), clock, integrator_);
    std::vector<Row> rows;
    try {
      frozen_ = tries.probe().fresh;
      auto [stopped, failed] = run_body(body, {tries.probe()}, outer, tries.step());
      tries.record(tidied(std::move(stopped)), tidied(std::move(failed)), moments_only_);
      rows = clock ? count_arrivals(tries) : count_failures(tries);
      frozen_ = frozen;
    } catch (const ValueNeeded&) {
      frozen_ = frozen;
      continue;
    }
    notes_.has_solved_loop = true;
    return rows;
  }
  return std::nullopt;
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
