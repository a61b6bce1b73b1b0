#pragma once
/// Pushes a table of rows through a program.

#include <set>

#include "exact/continuous/walk/case.hpp"
#include "ir/program.hpp"

namespace surely::exact::continuous {

class Walk {
 public:
  /// With `moments_only`, a sum over the failed tries of a loop may be replaced by its mean plus Noise.
  Walk(const ir::Program& program, Integrator& integrator, Truncation& truncation, bool moments_only)
      : program_(program), integrator_(integrator), truncation_(truncation), moments_only_(moments_only) {}

  /// Rows whose values are the outputs. Throws ModelError, GaveUp and ValueNeeded.
  std::vector<Row> run();

  /// What is known once it has run.
  struct Notes {
    bool observes = false;
    /// Whether a weight was multiplied by a density, which may exceed 1, after something was cut.
    bool weighs_after_cut = false;
    bool has_solved_loop = false;
    /// A loop that some runs never leave.
    Span endless_loop;
    /// The last observation that dropped a row.
    Span last_filter;
    std::size_t most_rows = 1;
  };
  const Notes& notes() const { return notes_; }

 private:
  using Columns = ir::Ids;
  /// values[i] of each row belongs to columns[i].
  struct Table {
    Columns columns;
    std::vector<Row> rows;
  };

  /// Gives rows whose values are those of `keep`, then what the block yields.
  std::vector<Row> run(const ir::Block& block, Table table, const Columns& keep);
  /// Gives rows whose values are those of `keep`, then the results.
  std::vector<Row> execute(const ir::Instruction& instruction, Table table, const Columns& keep);
  std::vector<Row> execute_simple(const ir::Instruction& instruction, const Table& table,
                                  const Columns& keep);
  void step(const ir::Instruction& instruction, Case& now, std::vector<Value> operands,
            const std::vector<bool>& survives, std::vector<Row>& rows);
  std::vector<Row> branch(const ir::Instruction& instruction, Table table, const Columns& keep);

  std::vector<Row> loop(const ir::Instruction& instruction, Table table, const Columns& keep);
  /// In these three, a row's values are those of `outer`, then the carried ones.
  std::vector<Row> iterate(const ir::Block& body, std::vector<Row> rows, const Columns& outer,
                           std::optional<std::int64_t> count);
  /// Runs the body once. The first rows stop, and the second go on.
  std::pair<std::vector<Row>, std::vector<Row>> run_body(const ir::Block& body, std::vector<Row> rows,
                                                         const Columns& outer, const Value& step);
  /// Of a loop with no bound. Null if it has no closed form.
  std::optional<std::vector<Row>> solve_loop(const ir::Block& body, const Row& start, const Columns& outer);

  /// Makes each of these values of each row free of Counts.
  void settle(Table& table, ir::Id id);
  std::vector<Row> tidied(std::vector<Row> rows);
  /// Keeps these values of each row, in this order. They may be constants.
  void project(Table& table, const Columns& wanted) const;
  const Value& value_of(ir::Id id, const Columns& columns, const Row& row) const;
  const std::unordered_map<ir::Id, std::size_t>& last_uses(const ir::Block& block);

  const ir::Program& program_;
  Integrator& integrator_;
  Truncation& truncation_;
  bool moments_only_;
  std::size_t frozen_ = 0;
  Notes notes_;
  std::unordered_map<const ir::Block*, std::unordered_map<ir::Id, std::size_t>> last_uses_;
  std::set<const ir::Block*> without_closed_form_;
};

}  // namespace surely::exact::continuous
