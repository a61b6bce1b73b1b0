#pragma once
/// A query's program as the general method rewrites it, and the rewrites, in the order of their use.
///
/// It differs from the IR in that a Loop has no step parameter: parameter i, operand i + 1, yield i + 1
/// and result i are one carried variable. A Recursion reads nothing but its parameters.

#include <optional>

#include "diagnostic/budget.hpp"
#include "exact/general/plan/classes.hpp"
#include "exact/general/table/table.hpp"
#include "ir/facts.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {

/// Whether it is a Loop without a count.
bool is_endless_loop(const ir::Program& program, const ir::Instruction& instruction);

struct Variable {
  ir::Kinds kinds;
  ir::Interval range;
  /// The logarithm of how many values it may take; infinite if no bound is known.
  double bits = 0;
  /// Whether the instruction that defines it might raise an error.
  bool may_fail = false;
  /// Whether rows hold, in place of its value, the power of it that their weight is multiplied by.
  bool is_moment = false;
  Classes classes;
  bool holds_formulas = false;

  bool is_number() const { return kinds.within(ir::number_kinds); }
  /// A number that is never `inf`.
  bool is_exact_number() const { return is_number() && !kinds.has(Kind::Real); }
};

struct Story {
  ir::Program program;
  std::vector<Variable> variables;
  /// The highest power of the moment variables together that rows carry; 0 if there are none.
  int degree = 0;
  /// Whether a loop multiplies a moment, so that its series may diverge.
  bool may_diverge = false;
  /// Whether terms of both signs may then hide a divergence. The squares are carried along, to expose it.
  bool may_hide_divergence = false;

  Story(ir::Program source, const ir::Analysis& analysis);

  Variable& operator[](ir::Id id) { return variables[index(id)]; }
  const Variable& operator[](ir::Id id) const { return variables[index(id)]; }
  bool is_constant(ir::Id id) const { return program.constant(id) != nullptr; }
  ir::Id add(Variable variable);
  /// A new variable with the notes and the name of another.
  ir::Id add_like(ir::Id model);
  ir::Id constant(const Value& value);

  /// Visits the variables, without constants or repeats, that an instruction reads from around it.
  template <class Visit>
  void for_each_read(const ir::Instruction& instruction, const Visit& visit) const {
    const Ids& operands = instruction.operands;
    if (!instruction.blocks.empty() || operands.size() > 8) {
      for (const ir::Id id : ir::free_variables(program, instruction)) visit(id);
      return;
    }
    for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
      if (!is_constant(*operand) && std::find(operands.begin(), operand, *operand) == operand)
        visit(*operand);
    }
  }
  bool is_unbounded(const ir::Instruction& instruction) const {
    return is_endless_loop(program, instruction);
  }

 private:
  void make_uniform(ir::Block& block, std::uint32_t& functions);
  void carry_step(ir::Instruction& loop);
  void close_function(ir::Instruction& recursion, std::uint32_t name);
};

ir::Instruction make_apply(Builtin builtin, Ids operands, ir::Id result, Span span);

/// Turns geometric draws that count the steps of a loop into that loop's test; with `all`, turns the others
/// into loops too, through which moments can pass.
void unfold_geometrics(Story& story, bool all);

/// In each loop without a bound, makes one step of the part of a round that depends little on the state.
void separate_rounds(Story& story);

/// Adds observations that drop a run once it cannot pass those that follow, or cannot end with its last
/// output within `goal`. Returns how many.
std::size_t prune(Story& story, const std::optional<ir::Interval>& goal);
/// The same number, without adding any.
std::size_t count_prunings(Story& story, const std::optional<ir::Interval>& goal);

/// Merges each draw that is only compared with that comparison. The result is a Draw that keeps the
/// comparison's builtin, has the other value as its last operand and the draw's side as its `function`, and
/// gives the bool.
void match_draws(Story& story);

/// Takes the first `count` outputs out of the state, as far as they are polynomials in what is computed
/// before them. `power` is the highest power of them together that the answer needs.
void carry_moments(Story& story, std::size_t count, int power);

/// Removes the code that nothing needs and, if `saturate`, sets each variable's classes. The values of the
/// last output need telling apart only within `window`.
void keep_what_matters(Story& story, bool saturate, const ir::Interval& window = {});

/// Moves code that draws nothing as early as it can go. Returns whether another order of the draws might be
/// much better.
bool hoist_pure_code(Story& story, Budget& budget);

/// Searches for an order of the draws that keeps few variables live. Returns whether it changed any.
bool reorder_draws(Story& story, Budget& budget);

}  // namespace surely::exact::general
