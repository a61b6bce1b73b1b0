#pragma once
/// Runs a plan: pushes tables through its steps.

#include <memory>

#include "exact/general/run/evaluator.hpp"
#include "exact/general/run/transitions.hpp"

namespace surely::exact::general {

/// What an attempt met, for Solution::plan.
struct Sizes {
  /// The most rows of any table, and its columns.
  std::size_t rows = 0;
  Ids columns;
  /// The most independent tables at once.
  std::size_t tables = 0;
  /// For each loop solved as a chain, by line: its most states.
  std::map<std::uint32_t, std::size_t> chains;
};

class Machine {
 public:
  Machine(const Plan& plan, Context& context);

  /// The table after a sequence. Once it has no rows, its columns mean nothing.
  Table run(const Sequence& sequence, Table table, Leaks& leaks);

  const Sizes& sizes() const { return sizes_; }

 private:
  friend class CallGraph;
  friend class LoopGraph;

  /// What a function gives for one list of arguments.
  struct Returned {
    Table table;
    Leaks leaks;
  };

  Table advance(const Step& step, Table table, Leaks& leaks);
  Table run_kernel(const Step& step, const Table& table, Leaks& leaks);
  /// Takes the whole table through a step that has blocks.
  Table run_whole(const Step& step, Table table, Leaks& leaks);
  /// Runs such a step once for each value of its inputs.
  Table run_by_inputs(const Step& step, const Table& table, Leaks& leaks);
  Table run_if(const Step& step, const Table& table, Leaks& leaks);
  /// In repeat.cpp.
  Table run_repeat(const Step& step, Table table, Leaks& leaks);
  /// Takes `running` through the body so many times. The rows that break out go to `stopped`.
  void take_turns(const Step& step, std::int64_t turns, Table& running, Table& stopped, Leaks& leaks);
  /// Does the same by a power of a matrix, if that would take well under `plain_work`.
  bool leap(const Step& step, std::int64_t turns, double plain_work, Table& running, Table& stopped,
            Leaks& leaks);
  /// The weights of all the states, which `start` begins, after so many steps along `edges`.
  Table raise(const Table& start, const Table& edges, std::size_t states, std::int64_t exponent);
  /// Of a Loop or a Forever; in loops.cpp.
  Table run_chain(const Step& step, Table table, Leaks& leaks);
  /// In calls.cpp.
  Table run_call(const Step& step, Table table, Leaks& leaks);
  const Returned& answer_of(const Step& step, std::vector<Word> key);
  Returned run_function(const Step& step, const Word* arguments);
  /// In linear_calls.cpp.
  Returned solve_linear_function(const Step& step, const Word* arguments);

  const Plan& plan_;
  const Story& story_;
  Context& context_;
  std::vector<std::unique_ptr<Evaluator>> evaluators_;
  std::vector<Transitions> transitions_;
  Sizes sizes_;

  /// For each function: the lists of arguments met, each with the depth that it was met at if its answer lost
  /// weight, or else with -1; and for each the answer, or null while it is being worked out.
  std::map<std::uint32_t, std::pair<Keys, std::vector<std::unique_ptr<Returned>>>> returned_;
  int depth_ = 0;
  /// What answers for a function, from its arguments, while its equations are being found.
  std::map<std::uint32_t, std::function<Table(const Word*)>> stand_ins_;
};

/// The names of the columns, for a message: "a, b and 2 more".
std::string describe(const Ids& columns, const Story& story);
/// "a, b and c".
std::string list_in_words(const std::vector<std::string>& names);

}  // namespace surely::exact::general
