/// A geometric draw is the loop `while not flip(p)`. Written so, it needs no table of its endless outcomes.

#include <cmath>
#include <unordered_map>

#include "exact/general/plan/story.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

using Instructions = std::vector<ir::Instruction>;

/// Makes `loop` carry one more variable, which is `start` at first and is combined with `operand` each step.
void carry_fold(Story& story, ir::Instruction& loop, const Value& start, Builtin builtin, ir::Id operand,
                ir::Id result) {
  const Variable positive{.kinds = story[result].kinds | ir::Kinds{Kind::Int, start.kind()},
                          .range = {0, INFINITY},
                          .bits = INFINITY};
  const ir::Id before = story.add(positive);
  const ir::Id after = story.add(positive);
  story[result].may_fail = false;
  ir::Block& body = loop.blocks[0];
  body.parameters.push_back(before);
  body.instructions.push_back(make_apply(builtin, {before, operand}, after, loop.span));
  body.yields.push_back(after);
  loop.operands.push_back(story.constant(start));
  loop.results.push_back(result);
}

/// Makes a body do nothing unless `condition` holds.
void guard_body(Story& story, ir::Block& body, ir::Id condition, Span span) {
  ir::Instruction choice{.op = ir::Op::If, .span = span, .operands = {condition}};
  choice.blocks = {
      {.instructions = std::move(body.instructions), .yields = {body.yields.begin() + 1, body.yields.end()}},
      {.yields = body.parameters}};
  for (std::size_t i = 0; i < body.parameters.size(); ++i) {
    Variable either = story[body.parameters[i]];
    const Variable& next = story[body.yields[i + 1]];
    either.kinds = either.kinds | next.kinds;
    either.range = {std::min(either.range.low, next.range.low), std::max(either.range.high, next.range.high)};
    body.yields[i + 1] = choice.results.emplace_back(story.add(either));
  }
  body.instructions = {std::move(choice)};
}

/// Makes `loop` go on until a flip succeeds, and define the result of `draw` as the number of flips. Its body
/// runs once for each flip, or with `failures_only` once less.
void loop_until_success(Story& story, ir::Instruction& loop, const ir::Instruction& draw,
                        bool failures_only = false) {
  const Variable truth{.kinds = {Kind::Bool}, .range = {0, 1}, .bits = 1};
  ir::Instruction flip = draw;
  flip.distribution = Distribution::Flip;
  flip.results = {story.add(truth)};
  ir::Block& body = loop.blocks[0];
  body.yields[0] = story.add(truth);
  if (failures_only) guard_body(story, body, body.yields[0], loop.span);
  body.instructions.insert(body.instructions.begin(),
                           {flip, make_apply(Builtin::Not, flip.results, body.yields[0], draw.span)});
  loop.operands[0] = story.constant(Value());
  carry_fold(story, loop, Value::integer(0), Builtin::Add, story.constant(Value::integer(1)),
             draw.results[0]);
}

/// How far below the draw each of some variables is: 0 or 1.
using Shortfalls = std::unordered_map<ir::Id, std::int64_t>;

/// Of the result of `x - 1`, `max(x, 0)` and the like.
std::optional<std::int64_t> shortfall_of(const Story& story, const ir::Instruction& apply,
                                         const Shortfalls& known) {
  if (apply.op != ir::Op::Apply || apply.operands.size() != 2) return std::nullopt;
  const std::size_t side = apply.is(Builtin::Subtract) || known.contains(apply.operands[0]) ? 0 : 1;
  const Value* const other = story.program.constant(apply.operands[1 - side]);
  if (other == nullptr || !other->is_small() || other->small() < -1 || other->small() > 1)
    return std::nullopt;
  std::int64_t shortfall = known.at(apply.operands[side]);
  if (apply.is(Builtin::Add) || apply.is(Builtin::Subtract)) {
    shortfall += apply.is(Builtin::Add) ? -other->small() : other->small();
  } else if (!apply.is(Builtin::Greater) || other->small() > 0) {
    return std::nullopt;
  }
  return shortfall == 0 || shortfall == 1 ? std::optional(shortfall) : std::nullopt;
}

/// If the draw at `place` is first needed as the count of a loop that never breaks, merges it into that loop.
bool merge_into_loop(Story& story, Instructions& instructions, std::size_t place) {
  const ir::Instruction draw = instructions[place];
  Shortfalls counts{{draw.results[0], 0}};
  const auto is_count = [&](ir::Id id) { return counts.contains(id); };
  const auto start = instructions.begin() + static_cast<std::ptrdiff_t>(place);
  for (auto reader = start + 1; reader != instructions.end(); ++reader) {
    const Ids read = ir::free_variables(story.program, *reader);
    if (std::none_of(read.begin(), read.end(), is_count)) continue;
    if (const auto shortfall = shortfall_of(story, *reader, counts)) {
      counts[reader->results[0]] = *shortfall;
      continue;
    }
    int uses = 0;
    ir::for_each_use(*reader, [&](ir::Id id) { uses += is_count(id) ? 1 : 0; });
    if (reader->op != ir::Op::Loop || !is_count(reader->operands[0]) || uses > 1 ||
        reader->blocks[0].yields[0] != story.constant(Value::boolean(true))) {
      return false;
    }
    loop_until_success(story, *reader, draw, counts[reader->operands[0]] == 1);
    // What is computed from the draw now comes after the loop.
    std::stable_partition(start + 1, reader + 1, [&](const ir::Instruction& other) {
      return other.op != ir::Op::Apply || !is_count(other.results[0]);
    });
    instructions.erase(start);
    return true;
  }
  return false;
}

ir::Instruction loop_of(Story& story, const ir::Instruction& draw) {
  ir::Instruction loop{.op = ir::Op::Loop, .span = draw.span, .operands = {{}}, .blocks = {{.yields = {{}}}}};
  loop_until_success(story, loop, draw);
  return loop;
}

/// The first value of a carried variable that goes up by 1 at each step, if that is a short constant.
std::optional<std::int64_t> counter_start(Story& story, const ir::Instruction& loop, std::size_t place) {
  const ir::Block& body = loop.blocks[0];
  const ir::Id one = story.constant(Value::integer(1));
  const ir::Id counter = body.parameters[place];
  const bool counts =
      std::any_of(body.instructions.begin(), body.instructions.end(), [&](const ir::Instruction& sum) {
        return sum.is(Builtin::Add) && sum.results[0] == body.yields[place + 1] &&
               (sum.operands == Ids{counter, one} || sum.operands == Ids{one, counter});
      });
  const Value* const start = story.program.constant(loop.operands[place + 1]);
  if (!counts || start == nullptr || !start->is_small() || std::abs(start->small()) > 64) return std::nullopt;
  return start->small();
}

/// Whether it raises a positive constant to a whole power.
bool has_positive_base(const Story& story, const ir::Instruction& power) {
  if (!power.is(Builtin::Power) || !story[power.operands[1]].kinds.within(ir::whole_kinds)) return false;
  const Value* const base = story.program.constant(power.operands[0]);
  return base != nullptr && base->is_rational() && base->to_rational().sign() > 0;
}

/// Makes an instruction merely copy a new variable, which the caller must define.
ir::Id take_over(Story& story, ir::Instruction& apply) {
  const ir::Id result = apply.results[0];
  const ir::Id source = story.add_like(result);
  story[result].may_fail = false;
  apply = make_apply(Builtin::Add, {source, story.constant(Value::integer(0))}, result, apply.span);
  return source;
}

/// Makes a loop compute each power `c^counter` that follows it, as a product, which a moment can follow.
void carry_powers(Story& story, Instructions& instructions) {
  std::unordered_map<ir::Id, ir::Instruction*> loops;
  for (ir::Instruction& instruction : instructions) {
    if (story.is_unbounded(instruction)) {
      for (const ir::Id result : instruction.results) loops[result] = &instruction;
    }
    if (!has_positive_base(story, instruction) || !loops.contains(instruction.operands[1])) continue;
    ir::Instruction& loop = *loops[instruction.operands[1]];
    const auto start = counter_start(story, loop, ir::place_of(instruction.operands[1], loop.results));
    if (!start) continue;
    const ir::Id base = instruction.operands[0];
    const Value first = Value::number(pow(story.program.constant(base)->to_rational(), *start));
    carry_fold(story, loop, first, Builtin::Multiply, base, take_over(story, instruction));
  }
}

/// Moves each power of a constant into the arms of the If that gives its exponent, if one of them loops.
void sink_powers(Story& story, Instructions& instructions) {
  std::unordered_map<ir::Id, ir::Instruction*> choices;
  const auto loops = [&](const ir::Block& arm) {
    return !arm.instructions.empty() && story.is_unbounded(arm.instructions.back());
  };
  for (ir::Instruction& instruction : instructions) {
    if (instruction.op == ir::Op::If &&
        std::any_of(instruction.blocks.begin(), instruction.blocks.end(), loops)) {
      for (const ir::Id result : instruction.results) choices[result] = &instruction;
    }
    if (!has_positive_base(story, instruction) || !choices.contains(instruction.operands[1])) continue;
    ir::Instruction& choice = *choices[instruction.operands[1]];
    const std::size_t place = ir::place_of(instruction.operands[1], choice.results);
    for (ir::Block& arm : choice.blocks) {
      const ir::Id power = story.add_like(instruction.results[0]);
      arm.instructions.push_back(
          make_apply(Builtin::Power, {instruction.operands[0], arm.yields[place]}, power, instruction.span));
      arm.yields.push_back(power);
    }
    choice.results.push_back(take_over(story, instruction));
  }
}

void unfold_block(Story& story, ir::Block& block, bool all) {
  Instructions& instructions = block.instructions;
  if (all) sink_powers(story, instructions);
  for (std::size_t i = instructions.size(); i-- > 0;) {
    for (ir::Block& inner : instructions[i].blocks) unfold_block(story, inner, all);
    if (!instructions[i].is(Distribution::Geometric) || story[instructions[i].results[0]].may_fail) continue;
    if (!merge_into_loop(story, instructions, i) && all) instructions[i] = loop_of(story, instructions[i]);
  }
  if (all) carry_powers(story, instructions);
}

}  // namespace

void unfold_geometrics(Story& story, bool all) { unfold_block(story, story.program.body, all); }

}  // namespace surely::exact::general
