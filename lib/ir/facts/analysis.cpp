/// The analysis of straight code and branches.

#include <algorithm>

#include "ir/facts/analyser.hpp"

namespace surely::ir {

Analysis::Analysis(const Program& program, bool in_order) : may_fail_(program.size()), ends_(program.size()) {
  facts_.reserve(2 * program.size());  // So that a pass can add variables without moving all the facts.
  facts_.resize(program.size());
  Analyser(program, *this, in_order).analyse();
}

void Analysis::record(Id id, Inference inference) {
  if (index(id) >= facts_.size()) {
    facts_.resize(index(id) + 1);
    may_fail_.resize(facts_.size());
    ends_.resize(facts_.size());
  }
  facts_[index(id)] = std::move(inference.result);
  may_fail_[index(id)] = inference.may_fail;
}

Analyser::Analyser(const Program& program, Analysis& analysis, bool in_order)
    : program_(program),
      analysis_(analysis),
      facts_(analysis.facts_),
      definitions_(program.size()),
      in_order_(in_order),
      patience_(100'000 + 20 * program.size()) {}

void Analyser::analyse() {
  const auto describe_constants = [&](const Ids& ids) {
    for (const Id id : ids) {
      const Value* value = program_.constant(id);
      if (value != nullptr && facts(id).kinds.empty()) facts(id) = facts_of(*value);
    }
  };
  describe_constants(program_.body.yields);
  for_each_instruction(program_.body, [&](const Instruction& instruction) {
    for (const Id id : instruction.results) definitions_[index(id)] = &instruction;
    describe_constants(instruction.operands);
    for (const Block& block : instruction.blocks) describe_constants(block.yields);
  });
  run(program_.body);
  restore(0);
  prove_endings(program_.body);
}

Analyser::Row Analyser::row_of(std::span<const Id> ids) {
  Row row;
  row.reserve(ids.size());
  for (const Id id : ids) row.push_back(facts(id));
  return row;
}

void Analyser::define(std::span<const Id> ids, const Row& row) {
  for (std::size_t i = 0; i < ids.size(); ++i) facts(ids[i]) = row[i];
}

bool Analyser::run(const Block& block) {
  bool gets_past = true;
  work_ += 1 + block.instructions.size();
  for (const Instruction& instruction : block.instructions) {
    switch (instruction.op) {
      case Op::Apply:
      case Op::Draw: run_operation(instruction); break;
      case Op::Observe:
        if (in_order_) assume(instruction.operands[0], true);
        break;
      case Op::Weigh: break;
      case Op::Fail: gets_past = false; break;
      case Op::If: run_if(instruction); break;
      case Op::Loop:
      case Op::Forever: run_loop(instruction); break;
      case Op::Recursion: run_recursion(instruction); break;
      case Op::Call: run_call(instruction); break;
      case Op::Answer: facts(instruction.results[0]) = anything(); break;
    }
  }
  return gets_past;
}

void Analyser::run_operation(const Instruction& instruction) {
  operands_.clear();
  for (const Id id : instruction.operands) operands_.push_back(&facts(id));
  const bool is_draw = instruction.op == Op::Draw;
  Inference inference = is_draw                           ? infer(instruction.distribution, operands_)
                        : instruction.is(Builtin::Select) ? Inference{run_select(instruction), false}
                                                          : infer(instruction.builtin, operands_);
  if (inference.may_fail && !is_draw) inference.may_fail = !finds_what_it_seeks(instruction);
  const Id result = instruction.results[0];
  facts(result) =
      is_draw && luck_ ? lucky_outcome(instruction, inference.result) : std::move(inference.result);
  analysis_.may_fail_[index(result)] = inference.may_fail;
}

Facts Analyser::run_select(const Instruction& select) {
  Facts result;
  for (const bool holds : {true, false}) {
    if (!facts(select.operands[0]).range.has(holds ? 1 : 0)) continue;
    const Id chosen = select.operands[holds ? 1 : 2];
    const std::size_t trail_size = trail_.size();
    const Instruction* test = definitions_[index(select.operands[0])];
    if (program_.constant(chosen) == nullptr && test != nullptr && test->op != Op::Draw)
      assume(select.operands[0], holds);
    include(result, recomputed(chosen, trail_.size() > trail_size + 1 ? 2 : 0));
    restore(trail_size);
  }
  return result;
}

// An arm that is never taken is analysed too, so that its variables have facts.
void Analyser::run_if(const Instruction& branch) {
  const Interval condition = facts(branch.operands[0]).range;
  Row results(branch.results.size());
  std::optional<bool> fails_if;
  for (const bool holds : {true, false}) {
    const Block& arm = branch.blocks[holds ? 0 : 1];
    const std::size_t trail_size = trail_.size();
    assume(branch.operands[0], holds);
    if (!run(arm)) {
      fails_if = holds;
    } else if (condition.has(holds ? 1 : 0)) {
      for (std::size_t i = 0; i < results.size(); ++i) include(results[i], facts(arm.yields[i]));
    }
    restore(trail_size);
  }
  define(branch.results, results);
  if (fails_if && in_order_) assume(branch.operands[0], !*fails_if);
}

void Analyser::run_call(const Instruction& call) {
  const auto frame = std::find_if(frames_.rbegin(), frames_.rend(),
                                  [&](const Frame& open) { return open.function == call.function; });
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    frame->arguments[i] = join(frame->arguments[i], facts(call.operands[i]));
  }
  define(call.results, frame->results);
}

}  // namespace surely::ir
