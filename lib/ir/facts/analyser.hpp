#pragma once
/// The abstract interpreter behind Analysis. It runs the program once over Facts, and each loop until they
/// stop changing. A condition narrows facts in place, and a trail restores them when its block ends.

#include <unordered_map>

#include "ir/facts/lattice.hpp"

namespace surely::ir {

class Analyser {
 public:
  Analyser(const Program& program, Analysis& analysis, bool in_order);
  void analyse();

 private:
  using Row = std::vector<Facts>;

  /// How one pass through a loop changes a number or a length: it adds `step` to it, or sets it to `reset`.
  struct Drift {
    Interval step = no_numbers;
    Interval reset = no_numbers;
  };
  struct DriftSearch {
    Id parameter;
    Interval Facts::*measure;
    std::unordered_map<Id, Drift> known;
  };
  /// A bound on a loop's variable, which is never far off or never gets further.
  struct Goal {
    std::size_t place;
    Interval Facts::*measure;
    bool upward;
  };
  /// A Recursion that is being analysed.
  struct Frame {
    std::uint32_t function = 0;
    Row arguments;
    Row results;
  };

  // analysis.cpp
  Facts& facts(Id id) { return facts_[index(id)]; }
  Row row_of(std::span<const Id> ids);
  void define(std::span<const Id> ids, const Row& row);
  /// False if no run gets past.
  bool run(const Block& block);
  void run_operation(const Instruction& instruction);
  Facts run_select(const Instruction& select);

  void run_if(const Instruction& branch);
  void run_call(const Instruction& call);

  // membership.cpp
  bool finds_what_it_seeks(const Instruction& instruction);
  bool is_index_of(Id position, Id sequence);
  bool is_member(Id element, Id collection);
  bool is_subset(Id part, Id collection);
  bool shows_member(Id condition, Id element, Id collection);
  const Instruction* operation_of(Id id);

  // narrowing.cpp
  void assume(Id condition, bool holds);
  void restore(std::size_t trail_size);
  Facts recomputed(Id id, int depth);
  bool refine(Id id, const Facts& bound);
  bool refine_whole(Id id, Interval range);
  void narrow_sources(Id id);
  void narrow_truth(Id condition, bool holds);
  void narrow(Id id, const Facts& bound);
  void narrow_range(Id id, Interval range);
  void narrow_operands(const Instruction& instruction, const Facts& result);
  void narrow_test(const Instruction& test, bool holds);
  void narrow_order(Id lesser, Id greater, bool strict);
  void narrow_equality(Id id, const Facts& other, bool equal);
  void narrow_branch(const Instruction& branch, Id result);

  // loops.cpp
  struct Pass {
    Row next;
    Row last;
  };
  void run_loop(const Instruction& loop);
  void run_recursion(const Instruction& recursion);
  Pass run_pass(const Instruction& loop, const Row& carried);
  bool widen_row(Row& row, const Row& next, const Instruction& owner, int round);
  void start_row(Row& row, std::span<const Id> parameters);
  bool is_hasty() const { return work_ > patience_; }

  // drift.cpp
  Drift drift_of(Id next, Id parameter, Interval Facts::*measure);
  Drift drift_of(Id id, DriftSearch& search);
  Drift find_drift(const Instruction& definition, Id id, DriftSearch& search);
  Facts bound_by_count(const Instruction& loop, std::size_t place, Facts carried);
  Facts after_all_steps(const Instruction& loop, std::size_t place, Facts last);
  void prove_endings(const Block& block);
  std::vector<Goal> goals_of(const Block& body);
  bool ends_with_luck(const Instruction& loop);
  Facts lucky_outcome(const Instruction& draw, const Facts& any);

  const Program& program_;
  Analysis& analysis_;
  std::vector<Facts>& facts_;
  std::vector<const Instruction*> definitions_;
  /// The step and the count of each Loop that is being analysed.
  std::vector<std::pair<Id, Id>> steps_;
  bool in_order_;
  std::vector<std::pair<Id, Facts>> trail_;
  std::vector<const Facts*> operands_;
  std::vector<Frame> frames_;
  /// Instructions run so far. Past `patience_`, loops keep only kinds, so that nesting stays polynomial.
  std::size_t work_ = 0;
  std::size_t patience_;
  /// How many more variables the current condition may narrow.
  int reach_ = 0;
  /// How many more definitions the current proof of membership may look at.
  int proof_steps_ = 0;
  /// While it is set, the outcomes of draws outside inner loops are picked by this number.
  std::optional<std::uint32_t> luck_;
};

}  // namespace surely::ir
