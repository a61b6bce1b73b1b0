/// A geometric draw is the loop `while not flip(p)`. Written so, it needs no table of its endless outcomes.

#include <cmath>

#include "exact/general/plan/story.hpp"

namespace surely::exact::general {
namespace {

using Instructions = std::vector<ir::Instruction>;

/// Makes `loop` carry one more variable, which is `start` at first and is combined with `operand` each step.
void carry_fold(Story& story, ir::Instruction& loop, std::int64_t start, Builtin builtin, ir::Id operand,
                ir::Id result) {
  const Variable positive{.kinds = story[result].kinds, .range = {0, INFINITY}, .bits = INFINITY};
  const ir::Id before = story.add(positive);
  const ir::Id after = story.add(positive);
  story[result].may_fail = false;
  ir::Block& body = loop.blocks[0];
  body.parameters.push_back(before);
  body.instructions.push_back(make_apply(builtin, {before, operand}, after, loop.span));
  body.yields.push_back(after);
  loop.operands.push_back(story.constant(Value::integer(start)));
  loop.results.push_back(result);
}

/// Makes `loop` go on until a flip succeeds, and define the result of `draw` as the number of its steps.
void loop_until_success(Story& story, ir::Instruction& loop, const ir::Instruction& draw) {
  const Variable truth{.kinds = {Kind::Bool}, .range = {0, 1}, .bits = 1};
  ir::Instruction flip = draw;
  flip.distribution = Distribution::Flip;
  flip.results = {story.add(truth)};
  ir::Block& body = loop.blocks[0];
  body.yields[0] = story.add(truth);
  body.instructions.push_back(flip);
  body.instructions.push_back(make_apply(Builtin::Not, flip.results, body.yields[0], draw.span));
  loop.operands[0] = story.constant(Value());
  carry_fold(story, loop, 0, Builtin::Add, story.constant(Value::integer(1)), draw.results[0]);
}

/// The first reader of the draw at `place`, if that is a loop that runs so many times and never breaks.
ir::Instruction* counted_loop(Story& story, Instructions& instructions, std::size_t place) {
  const ir::Id count = instructions[place].results[0];
  for (std::size_t i = place + 1; i < instructions.size(); ++i) {
    ir::Instruction& reader = instructions[i];
    if (!contains(story.reads(reader), count)) continue;
    if (reader.op != ir::Op::Loop || reader.operands[0] != count) return nullptr;
    if (reader.blocks[0].yields[0] != story.constant(Value::boolean(true))) return nullptr;
    reader.operands[0] = story.constant(Value());
    const bool reads_count = contains(story.reads(reader), count);
    reader.operands[0] = count;
    return reads_count ? nullptr : &reader;
  }
  return nullptr;
}

/// Replaces the draw at `place` by a loop, which also computes the powers `c^draw` that follow it.
void unfold_draw(Story& story, Instructions& instructions, std::size_t place) {
  const ir::Instruction draw = instructions[place];
  ir::Instruction loop{.op = ir::Op::Loop, .span = draw.span, .operands = {{}}, .blocks = {{.yields = {{}}}}};
  loop_until_success(story, loop, draw);
  std::erase_if(instructions, [&](const ir::Instruction& power) {
    if (!power.is(Builtin::Power) || power.operands[1] != draw.results[0]) return false;
    const Value* const base = story.program.constant(power.operands[0]);
    if (base == nullptr || !base->is_rational() || base->to_rational().sign() <= 0) return false;
    carry_fold(story, loop, 1, Builtin::Multiply, power.operands[0], power.results[0]);
    return true;
  });
  instructions[place] = std::move(loop);
}

void unfold_block(Story& story, ir::Block& block, bool all) {
  Instructions& instructions = block.instructions;
  for (std::size_t i = instructions.size(); i-- > 0;) {
    for (ir::Block& inner : instructions[i].blocks) unfold_block(story, inner, all);
    if (!instructions[i].is(Distribution::Geometric) || story[instructions[i].results[0]].may_fail) continue;
    if (ir::Instruction* const loop = counted_loop(story, instructions, i)) {
      loop_until_success(story, *loop, instructions[i]);
      instructions.erase(instructions.begin() + static_cast<std::ptrdiff_t>(i));
    } else if (all) {
      unfold_draw(story, instructions, i);
    }
  }
}

}  // namespace

void unfold_geometrics(Story& story, bool all) { unfold_block(story, story.program.body, all); }

}  // namespace surely::exact::general
