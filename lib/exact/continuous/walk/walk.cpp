#include "exact/continuous/walk/walk.hpp"

#include "exact/continuous/walk/draws.hpp"
#include "exact/continuous/walk/operations.hpp"
#include "exact/continuous/walk/tidy.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

constexpr std::size_t most_rows = 200'000;

/// Rows are not tidied before these, which may be about to drop them.
bool is_logic(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Observe || instruction.is(Builtin::Not) || instruction.is(Builtin::And) ||
         instruction.is(Builtin::Or);
}

}  // namespace

std::vector<Row> Walk::run() { return run(program_.body, {{}, {Row{}}}, {}); }

std::vector<Row> Walk::run(const ir::Block& block, Table table, const Columns& keep) {
  const auto& last_use = last_uses(block);
  bool is_tidy = true;
  for (std::size_t i = 0; i < block.instructions.size() && !table.rows.empty(); ++i) {
    const ir::Instruction& instruction = block.instructions[i];
    const auto is_dead = [&](ir::Id id) {
      const auto found = last_use.find(id);
      return (found == last_use.end() || found->second <= i) && ir::place_of(id, keep) == keep.size();
    };
    Columns live = table.columns;
    const bool any_dies = erase_if(live, is_dead) > 0;
    try {
      if (!is_tidy && (!is_logic(instruction) || table.rows.size() > 64)) {
        table.rows = tidied(std::move(table.rows));
        is_tidy = true;
      }
      table = {live, execute(instruction, std::exchange(table, {}), live)};
    } catch (ModelError& error) {
      error.locate(instruction.span);
      throw;
    } catch (GaveUp& failure) {
      if (!failure.span) failure.span = instruction.span;
      throw;
    }

    table.columns.insert(table.columns.end(), instruction.results.begin(), instruction.results.end());
    is_tidy = is_tidy && !any_dies && instruction.blocks.empty();
  }
  Columns wanted = keep;
  wanted.insert(wanted.end(), block.yields.begin(), block.yields.end());
  project(table, wanted);
  return std::move(table.rows);
}

std::vector<Row> Walk::execute(const ir::Instruction& instruction, Table table, const Columns& keep) {
  switch (instruction.op) {
    case ir::Op::If: return branch(instruction, std::move(table), keep);
    case ir::Op::Loop: return loop(instruction, std::move(table), keep);
    case ir::Op::Forever: throw GaveUp{"the long run of a continuous state is beyond the solver"};
    case ir::Op::Recursion:
      throw GaveUp{"recursion of random depth on continuous values is beyond the solver"};
    default: return execute_simple(instruction, table, keep);
  }
}

std::vector<Row> Walk::execute_simple(const ir::Instruction& instruction, const Table& table,
                                      const Columns& keep) {
  std::vector<bool> survives;
  std::size_t kept = 0;
  for (const ir::Id id : table.columns) {
    survives.push_back(kept < keep.size() && keep[kept] == id);
    kept += survives.back();
  }
  std::vector<Row> rows;
  for (const Row& row : table.rows) {
    Case::for_each(row, truncation_, [&](Case& now) {
      std::vector<Value> operands;
      for (const ir::Id id : instruction.operands) operands.push_back(value_of(id, table.columns, now.row));
      step(instruction, now, std::move(operands), survives, rows);
      if (rows.size() > most_rows) throw GaveUp{"there are too many cases to integrate over"};
    });
  }
  for (Row& row : rows) {
    std::size_t place = 0;
    std::erase_if(row.values, [&](const Value&) { return place < survives.size() && !survives[place++]; });
  }
  notes_.most_rows = std::max(notes_.most_rows, rows.size());
  return rows;
}

void Walk::step(const ir::Instruction& instruction, Case& now, std::vector<Value> operands,
                const std::vector<bool>& survives, std::vector<Row>& rows) {
  const Distribution distribution = instruction.distribution;
  if (instruction.op == ir::Op::Fail) throw ModelError(operands[0].text());
  if (instruction.op == ir::Op::Draw) return draw(now, distribution, operands, rows);
  if (instruction.op == ir::Op::Apply) {
    Value result = operate(now, instruction.builtin, std::move(operands), survives);
    rows.emplace_back(std::move(now.row)).values.push_back(std::move(result));
    return;
  }
  notes_.observes = true;
  if (instruction.op == ir::Op::Weigh) {
    const auto arguments = std::span(operands).first(operands.size() - 1);
    now.row.weight = now.row.weight * likelihood(now, distribution, arguments, operands.back());

    notes_.weighs_after_cut = notes_.weighs_after_cut || (truncation_.lost() && is_continuous(distribution));
  } else {
    now.settle_counts(operands[0]);
    if (!truth(operands[0])) now.row.weight = 0;
  }
  if (now.row.weight.is_zero()) notes_.last_filter = instruction.span;
  if (!now.row.weight.is_zero()) rows.push_back(std::move(now.row));
}

std::vector<Row> Walk::branch(const ir::Instruction& instruction, Table table, const Columns& keep) {
  settle(table, instruction.operands[0]);
  Table arms[] = {{table.columns}, {table.columns}};
  for (Row& row : table.rows) {
    arms[truth(value_of(instruction.operands[0], table.columns, row)) ? 0 : 1].rows.push_back(std::move(row));
  }
  std::vector<Row> rows;
  for (std::size_t arm = 0; arm < 2; ++arm) {
    for (Row& row : run(instruction.blocks[arm], std::move(arms[arm]), keep)) rows.push_back(std::move(row));
  }
  return rows;
}

void Walk::settle(Table& table, ir::Id id) {
  std::vector<Row> rows;
  for (Row& row : table.rows) {
    if (!value_of(id, table.columns, row).has_handles()) {
      rows.push_back(std::move(row));
      continue;
    }
    Case::for_each(row, truncation_, [&](Case& now) {
      now.settle_counts(value_of(id, table.columns, now.row));
      rows.push_back(std::move(now.row));
    });
  }
  table.rows = std::move(rows);
}

std::vector<Row> Walk::tidied(std::vector<Row> rows) { return tidy(std::move(rows), integrator_, frozen_); }

void Walk::project(Table& table, const Columns& wanted) const {
  for (Row& row : table.rows) {
    std::vector<Value> values;
    for (const ir::Id id : wanted) values.push_back(value_of(id, table.columns, row));
    row.values = std::move(values);
  }
  table.columns = wanted;
}

const Value& Walk::value_of(ir::Id id, const Columns& columns, const Row& row) const {
  const Value* constant = program_.constant(id);
  return constant != nullptr ? *constant : row.values[ir::place_of(id, columns)];
}

const std::unordered_map<ir::Id, std::size_t>& Walk::last_uses(const ir::Block& block) {
  const auto [at, is_new] = last_uses_.try_emplace(&block);
  auto& last_use = at->second;
  if (!is_new) return last_use;
  for (std::size_t i = 0; i < block.instructions.size(); ++i) {
    ir::for_each_use(block.instructions[i], [&](ir::Id id) {
      Workspace::budget().spend(30);
      last_use[id] = i;
    });
  }
  for (const ir::Id id : block.yields) last_use[id] = block.instructions.size();
  return last_use;
}

}  // namespace surely::exact::continuous
