#include "sample/rare/rewrite/roots.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "ir/builder.hpp"
#include "ir/dead_code.hpp"
#include "ir/substitution.hpp"

namespace surely::sample::rare {
namespace {

using IdSet = std::unordered_set<ir::Id>;

/// A discrete draw is a root only if its outcomes stay far below 2^50.
bool has_modest_outcomes(Distribution distribution, std::span<const Value> arguments) {
  constexpr double modest = 0x1p44;
  if (is_continuous(distribution) || distribution == Distribution::Categorical) return true;
  if (distribution == Distribution::Geometric) return arguments[0].to_double() > 1 / modest;
  return std::all_of(arguments.begin(), arguments.end(),
                     [](const Value& x) { return std::abs(x.to_double()) < modest; });
}

/// The same draw as a function of a fresh root, if there is such a form.
std::optional<ir::Id> through_root(ir::Builder& builder, const ir::Instruction& draw) {
  const ir::Ids& given = draw.operands;
  const ir::Id zero = builder.integer(0), one = builder.integer(1);
  const auto unit = [&] { return builder.draw(Distribution::Uniform, {zero, one}); };
  const auto shift = [&](ir::Id x) { return builder.apply(Builtin::Add, {given[0], x}); };
  const auto scale = [&](ir::Id x, ir::Id by) { return builder.apply(Builtin::Multiply, {x, by}); };
  const auto width = [&] { return builder.apply(Builtin::Subtract, {given[1], given[0]}); };
  switch (draw.distribution) {
    case Distribution::Flip: return builder.apply(Builtin::Less, {unit(), given[0]});
    case Distribution::Normal: return shift(scale(builder.draw(Distribution::Normal, {zero, one}), given[1]));
    case Distribution::Exponential:
      return builder.apply(Builtin::Divide, {builder.draw(Distribution::Exponential, {one}), given[0]});
    case Distribution::Uniform: {
      const ir::Id length = width();
      return shift(scale(unit(), length));
    }
    case Distribution::Integer: {
      const ir::Id count = builder.apply(Builtin::Add, {width(), one});
      return shift(builder.apply(Builtin::Floor, {scale(unit(), count)}));
    }
    default: return std::nullopt;
  }
}

/// The original draw stays, unread, so that its arguments are still checked.
void rewrite_through_roots(ir::Program& program, ir::Block& block, const IdSet& causes,
                           ir::Substitution& renaming) {
  for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
    if (instruction.op == ir::Op::If) {
      for (ir::Block& arm : instruction.blocks) rewrite_through_roots(program, arm, causes, renaming);
    }
    block.instructions.push_back(std::move(instruction));
    if (block.instructions.back().op != ir::Op::Draw) continue;
    const ir::Instruction draw = block.instructions.back();
    if (!causes.contains(draw.results[0]) || is_root(program, draw)) continue;
    ir::Builder builder(program, block, draw.span);
    if (const auto rewritten = through_root(builder, draw)) renaming.set(draw.results[0], *rewritten);
  }
}

IdSet ids_of_causes(const ir::Program& program) {
  IdSet ids;
  for (const ir::Instruction& draw : observed_causes(program)) ids.insert(draw.results[0]);
  return ids;
}

template <class Chosen>
void take_draws(ir::Instruction& branch, const Chosen& is_chosen, std::vector<ir::Instruction>& taken) {
  if (branch.op != ir::Op::If) return;
  for (ir::Block& arm : branch.blocks) {
    for (ir::Instruction& instruction : std::exchange(arm.instructions, {})) {
      take_draws(instruction, is_chosen, taken);
      const bool is_taken = instruction.op == ir::Op::Draw && is_chosen(instruction);
      (is_taken ? taken : arm.instructions).push_back(std::move(instruction));
    }
  }
}

Root describe_root(const ir::Program& program, const ir::Instruction& draw) {
  Root root{draw.results[0], draw.distribution, {}};
  for (const ir::Id operand : draw.operands) {
    const Value& argument = *program.constant(operand);
    if (argument.is_number()) root.arguments.push_back(argument.to_double());
    for (const Value& weight : argument.items()) root.arguments.push_back(weight.to_double());
  }
  return root;
}

}  // namespace

bool is_root(const ir::Program& program, const ir::Instruction& instruction) {
  if (instruction.op != ir::Op::Draw || instruction.is(Distribution::Permutation)) return false;
  std::vector<Value> arguments;
  for (const ir::Id operand : instruction.operands) {
    if (program.constant(operand) == nullptr) return false;
    arguments.push_back(*program.constant(operand));
  }
  try {
    check_arguments(instruction.distribution, arguments);
  } catch (const ModelError&) {
    return false;
  }
  return has_modest_outcomes(instruction.distribution, arguments);
}

void hoist_draws(ir::Program& program, const std::function<bool(const ir::Instruction&)>& is_chosen) {
  for (ir::Instruction& instruction : std::exchange(program.body.instructions, {})) {
    take_draws(instruction, is_chosen, program.body.instructions);
    program.body.instructions.push_back(std::move(instruction));
  }
}

std::vector<ir::Instruction> observed_causes(const ir::Program& program) {
  ir::Program causes = program;
  causes.body.yields.clear();
  ir::slice(causes,
            [](const ir::Instruction& x) { return x.op == ir::Op::Observe || x.op == ir::Op::Weigh; });
  std::vector<ir::Instruction> draws;
  ir::for_each_instruction(causes.body, [&](const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::Draw) draws.push_back(instruction);
  });
  return draws;
}

std::vector<Root> expose_roots(ir::Program& program) {
  ir::Substitution renaming;
  rewrite_through_roots(program, program.body, ids_of_causes(program), renaming);
  renaming.apply(program.body);
  ir::remove_dead_code(program);

  const IdSet causes = ids_of_causes(program);
  const auto is_exposed = [&](const ir::Instruction& x) {
    return is_root(program, x) && causes.contains(x.results[0]);
  };
  hoist_draws(program, is_exposed);
  std::vector<Root> roots;
  for (const ir::Instruction& instruction : program.body.instructions) {
    if (is_exposed(instruction)) roots.push_back(describe_root(program, instruction));
  }
  return roots;
}

}  // namespace surely::sample::rare
