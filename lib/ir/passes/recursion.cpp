/// Linear recursion as a loop. The code after a branch that recurses is copied into its arms, until each path
/// ends in at most one call. A result that the caller then passes on, adds to or multiplies gets an
/// accumulator.

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/facts/lattice.hpp"
#include "ir/passes/folds.hpp"
#include "ir/passes/passes.hpp"
#include "ir/substitution.hpp"

namespace surely::ir::passes {
namespace {

class Lineariser {
 public:
  Lineariser(Program& program, const Analysis& analysis, const Instruction& recursion)
      : program_(program),
        analysis_(analysis),
        recursion_(recursion),
        operations_(recursion.results.size()) {}

  std::optional<Instruction> as_loop() {
    Block body = recursion_.blocks[0];
    if (!is_linear(body)) return {};
    for (std::size_t i = 0; i < operations_.size(); ++i) accumulators_.push_back(program_.add_variable());
    Instruction loop{.op = Op::Loop, .span = recursion_.span, .operands = recursion_.operands};
    if (!end_paths_in_calls(body)) return {};
    loop.operands.insert(loop.operands.begin(), program_.add_constant({}));
    for (std::size_t i = 0; i < operations_.size(); ++i)
      loop.operands.push_back(program_.add_constant(identity(i)));
    yield_next_state(body);
    for (std::size_t i = 0; i < body.parameters.size(); ++i) loop.results.push_back(program_.add_variable());
    loop.results.insert(loop.results.end(), recursion_.results.begin(), recursion_.results.end());
    body.parameters.insert(body.parameters.begin(), program_.add_variable());
    body.parameters.insert(body.parameters.end(), accumulators_.begin(), accumulators_.end());
    loop.blocks.push_back(std::move(body));
    return loop;
  }

 private:
  using Code = std::vector<Instruction>;

  bool recurses(const Instruction& instruction) const {
    return (instruction.op == Op::Call && instruction.function == recursion_.function) ||
           std::any_of(instruction.blocks.begin(), instruction.blocks.end(), [&](const Block& block) {
             return std::any_of(block.instructions.begin(), block.instructions.end(),
                                [&](const Instruction& inner) { return recurses(inner); });
           });
  }

  Code::iterator find_call(Block& block) const {
    return std::find_if(block.instructions.begin(), block.instructions.end(),
                        [&](const Instruction& instruction) { return recurses(instruction); });
  }

  /// Whether each path has at most one call, with only a little code after it, which has no effects.
  bool is_linear(Block& block) const {
    const auto call = find_call(block);
    const auto end = block.instructions.end();
    if (call == end) return true;
    if (end - call > 16 || std::any_of(call + 1, end, [&](const Instruction& after) {
          return effects_of(after, analysis_).any();
        }))
      return false;
    return call->op == Op::Call ||
           (call->op == Op::If && is_linear(call->blocks[0]) && is_linear(call->blocks[1]));
  }

  bool end_paths_in_calls(Block& block) {
    const auto call = find_call(block);
    if (call == block.instructions.end()) return true;
    if (call->op == Op::Call) return accumulate(block, call);
    Block sequel{.instructions = {call + 1, block.instructions.end()}, .yields = block.yields};
    block.instructions.erase(call + 1, block.instructions.end());
    for (Block& arm : call->blocks) {
      Substitution yielded;
      for (std::size_t i = 0; i < arm.yields.size(); ++i) yielded.set(call->results[i], arm.yields[i]);
      Block copy = yielded.clone(program_, sequel);
      std::move(copy.instructions.begin(), copy.instructions.end(), std::back_inserter(arm.instructions));
      arm.yields = copy.yields;
      if (!end_paths_in_calls(arm)) return false;
    }
    return true;
  }

  /// Leaves the call last in its block, which then yields the new accumulators.
  bool accumulate(Block& block, Code::iterator place) {
    const Instruction call = std::move(*place);
    Ids dependent = call.results;
    const auto depends = [&](Id id) { return place_of(id, dependent) < dependent.size(); };
    Code waiting;
    const Code after(place + 1, block.instructions.end());
    block.instructions.erase(place, block.instructions.end());
    for (const Instruction& instruction : after) {
      bool waits = false;
      for_each_use(instruction, [&](Id id) { waits = waits || depends(id); });
      if (waits) dependent.insert(dependent.end(), instruction.results.begin(), instruction.results.end());
      (waits ? waiting : block.instructions).push_back(instruction);
    }
    for (std::size_t i = 0; i < block.yields.size(); ++i) {
      Id total = accumulators_[i];
      for (Id rest = block.yields[i]; rest != call.results[i];) {
        const auto step = std::find_if(waiting.begin(), waiting.end(), [&](const Instruction& instruction) {
          return place_of(rest, instruction.results) == 0 && instruction.op == Op::Apply;
        });
        if (step == waiting.end() || !can_accumulate(i, step->builtin)) return false;
        const bool call_is_left = depends(step->operands[0]);
        if (call_is_left == depends(step->operands[1]) || (call_is_left && !result_facts(i).is(number_kinds)))
          return false;
        total = Builder(program_, block, step->span)
                    .apply(step->builtin, {total, step->operands[call_is_left ? 1 : 0]});
        rest = step->operands[call_is_left ? 0 : 1];
      }
      block.yields[i] = total;
    }
    block.instructions.push_back(call);
    return true;
  }

  const Facts& result_facts(std::size_t i) const { return analysis_[recursion_.results[i]]; }

  bool can_accumulate(std::size_t i, Builtin builtin) {
    const Facts& result = result_facts(i);
    const bool is_number = result.is(number_kinds.without({Kind::Bool})) && !result.infinite;

    if (!(builtin == Builtin::Add && (is_number || sequence_kind(result))) &&
        !(builtin == Builtin::Multiply && is_number))
      return false;
    return std::exchange(operations_[i], builtin).value_or(builtin) == builtin;
  }

  Value identity(std::size_t i) const {
    if (!operations_[i]) return {};
    if (result_facts(i).is(number_kinds)) return Value::integer(operations_[i] == Builtin::Multiply ? 1 : 0);
    if (result_facts(i).is({Kind::Str})) return Value::str("");
    return result_facts(i).is({Kind::List}) ? Value::list({}) : Value::tuple({});
  }

  void yield_next_state(Block& block) {
    Builder builder(program_, block, recursion_.span);
    const auto call = find_call(block);
    const bool goes_on = call != block.instructions.end();
    Ids state = recursion_.blocks[0].parameters;
    if (goes_on && call->op == Op::If) {
      for (Block& arm : call->blocks) yield_next_state(arm);
      block.yields = call->results = builder.block(call->blocks[0].yields.size()).parameters;
      return;
    }
    if (goes_on) {
      state = call->operands;
      block.instructions.pop_back();
    }
    state.insert(state.begin(), builder.boolean(goes_on));
    for (std::size_t i = 0; i < operations_.size(); ++i) {
      state.push_back(!goes_on && operations_[i]
                          ? builder.apply(*operations_[i], {accumulators_[i], block.yields[i]})
                          : block.yields[i]);
    }
    block.yields = std::move(state);
  }

  Program& program_;
  const Analysis& analysis_;
  const Instruction& recursion_;
  /// For each result, how callers combine it; nothing if they pass it on.
  std::vector<std::optional<Builtin>> operations_;
  Ids accumulators_;
};

// The analysis knows nothing of a new loop, so a recursion around one waits for the next round.
bool loop_recursions_in(Block& block, Program& program, const Analysis& analysis) {
  bool changed = false;
  for (Instruction& instruction : block.instructions) {
    bool changed_within = false;
    for (Block& inner : instruction.blocks)
      changed_within = loop_recursions_in(inner, program, analysis) || changed_within;
    changed = changed || changed_within;
    if (instruction.op != Op::Recursion || changed_within) continue;
    if (std::optional<Instruction> loop = Lineariser(program, analysis, instruction).as_loop()) {
      instruction = std::move(*loop);
      changed = true;
    }
  }
  return changed;
}

}  // namespace

bool loop_recursions(Program& program, const Analysis& analysis) {
  return loop_recursions_in(program.body, program, analysis);
}

}  // namespace surely::ir::passes
