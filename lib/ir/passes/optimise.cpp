/// The order of the passes. Each takes time linear in the program, and runs only if there is work for it.

#include "ir/dead_code.hpp"
#include "ir/passes/passes.hpp"
#include "ir/prepare.hpp"
#include "ir/substitution.hpp"

namespace surely::ir {
namespace {

/// What a program has that some pass works on.
struct Census {
  std::size_t instructions = 0;
  bool branches = false;
  bool observes = false;
  bool fails = false;
  bool recurses = false;
  bool shuffles = false;
  bool merges = false;
  bool loops = false;
  bool reads_sequences = false;

  explicit Census(const Program& program) {
    for_each_instruction(program.body, [&](const Instruction& instruction) {
      ++instructions;
      branches = branches || instruction.op == Op::If;
      observes = observes || instruction.op == Op::Observe;
      fails = fails || instruction.op == Op::Fail;
      merges = merges || !instruction.blocks.empty() || instruction.is(Builtin::Select) ||
               instruction.is(Builtin::Slice);
      loops = loops || instruction.op == Op::Loop;
      reads_sequences = reads_sequences ||
                        (instruction.op == Op::Apply && instruction.builtin >= Builtin::MakeTuple) ||
                        instruction.is(Builtin::Truth);
      recurses = recurses || instruction.op == Op::Recursion;
      shuffles = shuffles || instruction.is(Distribution::Permutation);
    });
  }
};

/// Simplifies until little changes, and gives facts that are true of the result.
Analysis settle(Program& program) {
  constexpr int most_rounds = 8;
  for (int round = 1;; ++round) {
    const Census census(program);
    // Each pass pays for the variables that earlier ones left unused.
    if (program.size() > 1000 + 2 * census.instructions) compact(program);
    Analysis analysis(program);
    // Draws and cards sink into their branches before any branch is flattened.
    const bool speculate = round > 1 || !census.branches;
    bool changed = passes::simplify(program, analysis, speculate) || !speculate;
    remove_dead_code(program, analysis);
    if (census.branches && census.shuffles) passes::nest_short_circuits(program);
    if (census.branches) passes::sink(program, analysis);
    if (census.observes && round < most_rounds)
      changed = passes::split_observations(program, analysis) || changed;
    if (!changed || round == most_rounds) return analysis;
  }
}

/// Clears the marks of speculation, and says whether all the marked code is known not to fail.
bool confirm_speculation(Program& program, const Analysis& analysis) {
  bool is_safe = true;
  for_each_instruction(program.body, [&](Instruction& instruction) {
    if (instruction.op != Op::Apply && instruction.op != Op::If) return;
    const bool is_marked = std::exchange(instruction.function, 0) == passes::speculative;
    is_safe =
        is_safe && !(is_marked && instruction.op == Op::Apply && analysis.may_fail(instruction.results[0]));
  });
  return is_safe;
}

/// A fused loop's steps may fail where the loop would never have run. Whether they can is clear only once
/// they are simplified, so this works on a copy.
bool try_fusing_loops(Program& program, Analysis& analysis) {
  Program fused = program;
  if (!passes::fuse_collections(fused, analysis, true)) return false;
  Analysis facts = settle(fused);
  if (!confirm_speculation(fused, facts)) return false;
  program = std::move(fused);
  analysis = std::move(facts);
  return true;
}

/// Changes how some values are held, if it can, and settles again.
bool restructure(Program& program, Analysis& analysis) {
  const Census census(program);
  if ((census.recurses && passes::loop_recursions(program, analysis)) ||
      (census.loops && passes::count_loops(program)) ||
      (census.merges && passes::fill_placeholders(program, analysis)) ||
      (census.reads_sequences && passes::fuse_collections(program, analysis, false))) {
    analysis = settle(program);
    return true;
  }
  return census.reads_sequences && census.loops && try_fusing_loops(program, analysis);
}

}  // namespace

void optimise(Program& program) {
  constexpr int most_rounds = 12;
  Analysis analysis = settle(program);
  for (int round = 0; round < most_rounds && restructure(program, analysis);) ++round;
  if (passes::turn_chains(program, analysis)) analysis = Analysis(program);
  passes::shift_draws(program);
  const Census census(program);
  if (census.observes || census.fails) analysis = Analysis(program, false);
  passes::schedule(program, analysis);
}

}  // namespace surely::ir
