/// `observe a and b` becomes `observe a`, then the code of `b`, then `observe b`. A block is read from the
/// bottom up, with the conditions that are waiting for their definitions; any effect stops them.

#include <algorithm>

#include "ir/effects.hpp"
#include "ir/passes/passes.hpp"
#include "ir/substitution.hpp"

namespace surely::ir::passes {
namespace {

class ObservationSplitter {
 public:
  ObservationSplitter(Program& program, const Analysis& analysis)
      : program_(program), analysis_(analysis), is_waiting_(program.size()) {}

  bool run() {
    visit(program_.body);
    yielded_.apply(program_.body);
    return changed_;
  }

 private:
  void visit(Block& block) {
    bool observes = false;
    for (Instruction& instruction : block.instructions) {
      for (Block& inner : instruction.blocks) visit(inner);
      observes = observes || instruction.op == Op::Observe;
    }
    if (!observes) return;
    unread_ = std::move(block.instructions);
    while (!unread_.empty()) {
      Instruction instruction = std::move(unread_.back());
      unread_.pop_back();
      read(std::move(instruction));
    }
    observe_all();
    block.instructions.assign(std::make_move_iterator(reversed_.rbegin()),
                              std::make_move_iterator(reversed_.rend()));
    reversed_.clear();
  }

  void wait_for(Id condition) {
    if (!is_waiting_[index(condition)]) waiting_.push_back(condition);
    is_waiting_[index(condition)] = true;
  }

  void observe(Id condition) {
    if (is_waiting_[index(condition)])
      reversed_.push_back({.op = Op::Observe, .span = span_, .operands = {condition}});
    is_waiting_[index(condition)] = false;
  }

  void observe_all() {
    for (; !waiting_.empty(); waiting_.pop_back()) observe(waiting_.back());
  }

  void read(Instruction instruction) {
    if (instruction.op == Op::Observe) {
      if (instruction.span != span_) observe_all();
      span_ = instruction.span;
      return wait_for(instruction.operands[0]);
    }
    if (instruction.op == Op::If && open_arm(instruction)) return;
    if (instruction.is(Builtin::And) && is_waiting_[index(instruction.results[0])]) {
      is_waiting_[index(instruction.results[0])] = false;
      for (const Id part : instruction.operands) wait_for(part);
      changed_ = true;
    }
    if (!waiting_.empty() && effects_of(instruction, analysis_).any()) observe_all();
    for (const Id id : instruction.results) observe(id);
    reversed_.push_back(std::move(instruction));
  }

  /// If only one arm can give a condition that is waiting, observes that it is taken, and inlines it.
  bool open_arm(Instruction& branch) {
    for (std::size_t i = 0; i < branch.results.size(); ++i) {
      for (const std::size_t side : {0, 1}) {
        const Block& other = branch.blocks[1 - side];
        const Value* refused = program_.constant(other.yields[i]);
        if (!is_waiting_[index(branch.results[i])] || refused == nullptr || truth(*refused) ||
            effects_of(other, analysis_).any())
          continue;
        inline_arm(branch, side);
        return changed_ = true;
      }
    }
    return false;
  }

  void inline_arm(Instruction& branch, std::size_t side) {
    Block& arm = branch.blocks[side];
    if (side == 0) {
      unread_.push_back({.op = Op::Observe, .span = span_, .operands = branch.operands});
    } else {
      const Block refuses{.instructions = {{.op = Op::Observe,
                                            .span = span_,
                                            .operands = {program_.add_constant(Value::boolean(false))}}}};
      unread_.push_back(
          {.op = Op::If, .span = branch.span, .operands = branch.operands, .blocks = {refuses, {}}});
      is_waiting_.resize(program_.size());
    }
    std::move(arm.instructions.begin(), arm.instructions.end(), std::back_inserter(unread_));
    for (std::size_t i = 0; i < branch.results.size(); ++i) {
      yielded_.set(branch.results[i], arm.yields[i]);
      if (!is_waiting_[index(branch.results[i])]) continue;
      is_waiting_[index(branch.results[i])] = false;
      wait_for(arm.yields[i]);
    }
  }

  Program& program_;
  const Analysis& analysis_;
  std::vector<Instruction> unread_;
  std::vector<Instruction> reversed_;
  Ids waiting_;
  std::vector<bool> is_waiting_;
  /// Of the observation that the waiting conditions are parts of.
  Span span_;
  Substitution yielded_;
  bool changed_ = false;
};

}  // namespace

bool split_observations(Program& program, const Analysis& analysis) {
  return ObservationSplitter(program, analysis).run();
}

}  // namespace surely::ir::passes
