/// Cuts the queries and the audit out of the story.

#include "ir/prepare.hpp"

#include <algorithm>

#include "ir/dead_code.hpp"
#include "ir/effects.hpp"
#include "ir/substitution.hpp"
#include "ir/weigh.hpp"

namespace surely::ir {
namespace {

void finish(Program& program) {
  compact(program);
  optimise(program);
  weigh_continuous_draws(program);
  compact(program);
}

class Cutter {
 public:
  explicit Cutter(Program story)
      : variables_(std::move(story)), analysis_(variables_), is_run_(variables_.size()) {
    story_ = std::exchange(variables_.body, {});
    for_each_instruction(story_, [&](Instruction& instruction) {
      if (instruction.op != Op::Fail) return;
      instruction.function = is_run_.size();
      is_run_.push_back(false);
    });
  }

  Program cut(Draft::Asking asking) {
    Program program = story_to(asking.position);
    std::vector<Instruction>& code = program.body.instructions;
    std::move(asking.block.instructions.begin(), asking.block.instructions.end(), std::back_inserter(code));
    program.body.yields = std::move(asking.block.yields);
    const Instruction* first_asked = code.data() + asking.position;
    bool is_asked = false;
    slice(program, [&](const Instruction& instruction) {
      is_asked = is_asked || &instruction == first_asked;
      if (is_asked) return true;
      const Effects effects = own_effects(instruction, analysis_);
      return effects.observes || effects.may_not_end;
    });
    for_each_instruction(program.body, [&](const Instruction& instruction) {
      if (const auto key = key_of(instruction)) is_run_[*key] = true;
    });
    reached_ = std::max(reached_, asking.position);
    finish(program);
    return program;
  }

  /// Call it after the last cut.
  std::optional<Query> audit() const {
    std::size_t end = story_.instructions.size();
    while (end > 0 && !needs_audit(story_.instructions[end - 1], end > reached_)) --end;
    if (end == 0) return {};
    Query query{.program = story_to(end), .span = story_.instructions[end - 1].span};
    query.program.body.yields = {query.program.add_constant(Value::boolean(true))};
    slice(query.program, [&](const Instruction& instruction) { return is_unchecked(instruction, true); });
    finish(query.program);
    if (query.program.body.instructions.empty()) return {};
    return query;
  }

 private:
  Program story_to(std::size_t end) const {
    Program program = variables_;
    program.body.instructions.assign(story_.instructions.begin(), story_.instructions.begin() + end);
    return program;
  }

  /// Names an instruction of the story that may fail. A Fail has no result, so it is given a number.
  static std::optional<std::size_t> key_of(const Instruction& instruction) {
    if (instruction.op == Op::Fail) return instruction.function;
    if (instruction.op == Op::Apply || instruction.op == Op::Draw) return index(instruction.results[0]);
    return {};
  }

  bool is_unchecked(const Instruction& instruction, bool is_below_questions) const {
    const Effects effects = own_effects(instruction, analysis_);
    const auto key = key_of(instruction);
    return key ? effects.may_fail && !is_run_[*key] : is_below_questions && effects.any();
  }

  bool needs_audit(const Instruction& instruction, bool is_below_questions) const {
    bool needs = is_unchecked(instruction, is_below_questions);
    for (const Block& block : instruction.blocks) {
      for_each_instruction(
          block, [&](const Instruction& inner) { needs = needs || is_unchecked(inner, is_below_questions); });
    }
    return needs;
  }

  /// The story's ids, without its code.
  Program variables_;
  Block story_;
  Analysis analysis_;
  std::vector<bool> is_run_;
  /// How much of the story is above some question.
  std::size_t reached_ = 0;
};

}  // namespace

Model prepare(Draft draft, const std::function<void(const Program&)>& account) {
  Cutter cutter(std::move(draft.story));
  for (std::size_t i = 0; i < draft.askings.size(); ++i) {
    draft.model.queries[i].program = cutter.cut(std::move(draft.askings[i]));
    account(draft.model.queries[i].program);
  }
  draft.model.audit = cutter.audit();
  return std::move(draft.model);
}

}  // namespace surely::ir
