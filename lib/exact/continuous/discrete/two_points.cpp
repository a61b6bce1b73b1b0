/// Given the discrete draws, such outputs are a fixed combination of independent continuous ones. So their
/// first two moments depend on nothing but those of each draw.

#include "exact/continuous/discrete/rewrite.hpp"
#include "ir/builder.hpp"
#include "ir/facts.hpp"

namespace surely::exact::continuous {
namespace {

using ir::Id;

/// Whether the instruction is linear in its operands that are continuous: those at these places.
bool is_linear(const ir::Instruction& instruction, const std::vector<std::size_t>& places) {
  if (places.empty()) return true;
  const bool only_first = places.size() == 1 && places[0] == 0;
  if (instruction.op == ir::Op::Draw) return instruction.is(Distribution::Normal) && only_first;
  if (instruction.op != ir::Op::Apply)
    return instruction.op >= ir::Op::Loop && instruction.op != ir::Op::Forever;
  using enum Builtin;
  switch (instruction.builtin) {
    case Add:
    case Subtract:
    case Negate:
    case Select:
    case MakeList:
    case MakeTuple:
    case Append:
    case Extend: return true;
    case Multiply: return places.size() == 1;
    case Divide:
    case Item:
    case Slice:
    case Gather:
    case Unpack:
    case Length:
    case ToList:
    case Sum:
    case Mean: return only_first;
    default: return false;
  }
}

bool is_linear(const ir::Query& query) {
  const ir::Analysis analysis(query.program);
  const auto is_real = [&](Id id) {
    return (analysis[id].kinds | ir::nested_kinds(analysis[id])).has(Kind::Real);
  };
  bool linear = !query.grouped || !is_real(query.program.body.yields.back());
  ir::for_each_instruction(query.program.body, [&](const ir::Instruction& instruction) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      if (is_real(instruction.operands[i])) places.push_back(i);
    }
    const bool is_draw = instruction.op == ir::Op::Draw && is_continuous(instruction.distribution);
    linear =
        linear && is_linear(instruction, places) && !(is_draw && analysis.may_fail(instruction.results[0]));
  });
  return linear;
}

/// Emits the stand-in for a continuous draw. Its last instruction gives the value.
void emit_two_points(ir::Builder& emit, const ir::Instruction& draw) {
  using enum Builtin;
  const Id a = draw.operands.front();
  const Id b = draw.operands.back();
  const Id one = emit.integer(1);
  const auto fraction = [&](std::int64_t top, std::int64_t bottom) {
    return emit.constant(Value::number(Rational(top, bottom)));
  };
  const auto choose = [&](Id chance, Id heads, Id tails) {
    emit.apply(Select, {emit.draw(Distribution::Flip, {chance}), heads, tails});
  };
  // For a draw that is never negative, the values are 0 and E[x^2] / E[x].
  const auto match = [&](Id mean, Id high) {
    choose(emit.apply(Divide, {mean, high}), high, emit.integer(0));
  };
  const auto match_ratio = [&](Id top, Id bottom, Id next_bottom) {
    const Id mean = emit.apply(Divide, {top, bottom});
    match(mean, emit.apply(Divide, {emit.apply(Add, {top, one}), next_bottom}));
  };
  switch (draw.distribution) {
    case Distribution::Uniform: {
      const Id stride = emit.apply(Multiply, {emit.apply(Subtract, {b, a}), fraction(2, 3)});
      return choose(fraction(3, 4), emit.apply(Add, {a, stride}), a);
    }
    case Distribution::Normal: {
      const Id heads = emit.draw(Distribution::Flip, {fraction(1, 2)});
      emit.apply(Add, {a, emit.apply(Select, {heads, b, emit.apply(Negate, {b})})});
      return;
    }
    case Distribution::Exponential:
      return choose(fraction(1, 2), emit.apply(Divide, {emit.integer(2), a}), emit.integer(0));
    case Distribution::Gamma: return match_ratio(a, b, b);
    default: {
      const Id total = emit.apply(Add, {a, b});
      return match_ratio(a, total, emit.apply(Add, {total, one}));
    }
  }
}

void replace_draws(ir::Program& program, ir::Block& block) {
  for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
    for (ir::Block& inner : instruction.blocks) replace_draws(program, inner);
    if (instruction.op != ir::Op::Draw || !is_continuous(instruction.distribution)) {
      block.instructions.push_back(std::move(instruction));
      continue;
    }
    ir::Builder emit(program, block, instruction.span);
    emit_two_points(emit, instruction);
    block.instructions.back().results = instruction.results;
  }
}

}  // namespace

bool replace_by_two_points(ir::Query& query) {
  const bool is_moment =
      query.statistic == ir::Statistic::Mean || query.statistic == ir::Statistic::Covariance;
  if (!is_moment || !is_linear(query)) return false;
  replace_draws(query.program, query.program.body);
  return true;
}

}  // namespace surely::exact::continuous
