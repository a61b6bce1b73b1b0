#include "sample/rare/rewrite/boost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/builder.hpp"
#include "ir/facts.hpp"
#include "ir/substitution.hpp"
#include "sample/kernels/elementary.hpp"
#include "sample/rare/rewrite/roots.hpp"
#include "sample/variates.hpp"

namespace surely::sample::rare {
namespace {

/// Boosted chances are whole multiples of one part in this many.
constexpr double boost_parts = 1 << 24;

/// The chance of each outcome, if the draw is one to boost; else nothing.
std::vector<double> chances_to_boost(const ir::Program& program, const ir::Instruction& draw,
                                     double unlikely) {
  if (!(draw.is(Distribution::Flip) || draw.is(Distribution::Categorical)) || !is_root(program, draw))
    return {};
  const Value& argument = *program.constant(draw.operands[0]);
  const Value weights =
      draw.is(Distribution::Categorical)
          ? argument
          : Value::list({apply(Builtin::Subtract, {Value::integer(1), argument}), argument});
  const auto items = weights.items();
  if (items.empty() || !std::all_of(items.begin(), items.end(), std::mem_fn(&Value::is_number))) return {};
  std::vector<double> chances = relative_weights(weights);
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= total;
  const auto is_unlikely = [&](double chance) { return chance > 0 && chance < unlikely; };
  return std::any_of(chances.begin(), chances.end(), is_unlikely) ? chances : std::vector<double>();
}

std::size_t count_draws_to_boost(const ir::Program& program, const ir::Block& block, double unlikely) {
  std::size_t count = 0;
  for (const ir::Instruction& instruction : block.instructions) {
    if (!chances_to_boost(program, instruction, unlikely).empty()) ++count;
    if (instruction.op != ir::Op::If) continue;
    for (const ir::Block& arm : instruction.blocks) count += count_draws_to_boost(program, arm, unlikely);
  }
  return count;
}

/// Appends the draw with `share` of its chance spread evenly over the outcomes, and the weight that makes up
/// for that, divided by its largest value. Returns that value.
double append_boosted(ir::Program& program, ir::Instruction draw, const std::vector<double>& chances,
                      double share) {
  const auto possible =
      std::count_if(chances.begin(), chances.end(), [](double chance) { return chance > 0; });
  std::vector<double> parts;
  for (const double chance : chances) {
    parts.push_back(chance > 0 ? std::ceil(boost_parts * ((1 - share) * chance + share / possible)) : 0);
  }
  const double total = std::accumulate(parts.begin(), parts.end(), 0.0);
  std::vector<double> ratios;
  for (std::size_t i = 0; i < parts.size(); ++i)
    ratios.push_back(parts[i] > 0 ? chances[i] * total / parts[i] : 0);
  const double largest = *std::max_element(ratios.begin(), ratios.end());

  std::vector<Value> weights, corrections;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    weights.push_back(Value::integer(static_cast<std::int64_t>(parts[i])));
    corrections.push_back(Value::real(ratios[i] / largest));
  }
  ir::Builder builder(program, program.body, draw.span);
  const ir::Id outcome = draw.results[0];
  draw.operands[0] = builder.constant(
      draw.is(Distribution::Flip)
          ? apply(Builtin::Divide, {weights[1], Value::integer(static_cast<std::int64_t>(total))})
          : Value::list(weights));
  program.body.instructions.push_back(std::move(draw));
  const ir::Id correction =
      builder.apply(Builtin::Item, {builder.constant(Value::list(corrections)), outcome});
  builder.weigh(Distribution::Flip, {correction}, builder.boolean(true));
  return largest;
}

/// Whether it is a Flip whose chance varies among exact numbers, and may be very near to 0 or 1.
bool may_be_unlikely(const ir::Program& program, const ir::Analysis& analysis, const ir::Instruction& draw,
                     double unlikely) {
  if (!draw.is(Distribution::Flip) || program.constant(draw.operands[0]) != nullptr) return false;
  const ir::Facts& chance = analysis[draw.operands[0]];
  return !chance.kinds.has(Kind::Real) && chance.range.within({0, 1}) &&
         !chance.range.within({unlikely, 1 - unlikely});
}

/// As append_boosted, with the arithmetic done in each trial.
double append_boosted_flip(ir::Program& program, ir::Instruction draw, double share) {
  const auto parts = static_cast<std::int64_t>(std::ceil(1 / share));
  ir::Builder builder(program, program.body, draw.span);
  const auto boosted = [&](ir::Id chance) {
    const ir::Id most = builder.apply(Builtin::Multiply,
                                      {chance, builder.constant(Value::number(Rational(parts - 1, parts)))});
    return std::pair(
        most, builder.apply(Builtin::Add, {most, builder.constant(Value::number(Rational(1, 2 * parts)))}));
  };
  const ir::Id chance = draw.operands[0], outcome = draw.results[0];
  draw.operands[0] = boosted(chance).second;
  program.body.instructions.push_back(std::move(draw));
  const ir::Id other = builder.apply(Builtin::Subtract, {builder.integer(1), chance});
  const auto [most, whole] = boosted(builder.apply(Builtin::Select, {outcome, chance, other}));
  builder.weigh(Distribution::Flip, {builder.apply(Builtin::Divide, {most, whole})}, builder.boolean(true));
  return static_cast<double>(parts) / static_cast<double>(parts - 1);
}

/// Appends the draw among its likely outcomes alone, and the chance of those as a weight.
ir::Id append_likely(ir::Program& program, const ir::Instruction& draw, const std::vector<double>& chances,
                     double unlikely) {
  std::vector<Value> outcomes, weights;
  double total = 0;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    if (chances[i] < unlikely) continue;
    outcomes.push_back(draw.is(Distribution::Flip) ? Value::boolean(i == 1) : Value::integer(i));
    weights.push_back(Value::real(chances[i]));
    total += chances[i];
  }
  ir::Builder builder(program, program.body, draw.span);
  if (outcomes.empty()) builder.observe(builder.boolean(false));
  builder.weigh(Distribution::Flip, {builder.constant(Value::real(std::min(total, 1.0)))},
                builder.boolean(true));
  if (outcomes.size() <= 1) return outcomes.empty() ? builder.integer(0) : builder.constant(outcomes[0]);
  const ir::Id place = builder.draw(Distribution::Categorical, {builder.constant(Value::list(weights))});
  return builder.apply(Builtin::Item, {builder.constant(Value::list(outcomes)), place});
}

void hoist_draws_to_boost(ir::Program& program, double unlikely) {
  hoist_draws(program, [&](const ir::Instruction& draw) {
    return !chances_to_boost(program, draw, unlikely).empty();
  });
}

}  // namespace

void forbid_unlikely_outcomes(ir::Program& program, double unlikely) {
  hoist_draws_to_boost(program, unlikely);
  ir::Substitution renaming;
  for (ir::Instruction& instruction : std::exchange(program.body.instructions, {})) {
    if (const auto chances = chances_to_boost(program, instruction, unlikely); !chances.empty()) {
      renaming.set(instruction.results[0], append_likely(program, instruction, chances, unlikely));
    } else {
      program.body.instructions.push_back(std::move(instruction));
    }
  }
  renaming.apply(program.body);
}

void require_unlikely_outcome(ir::Program& program, double unlikely) {
  hoist_draws_to_boost(program, unlikely);
  const std::vector<ir::Instruction> instructions = program.body.instructions;
  ir::Builder builder(program, program.body);
  ir::Id has_some = builder.boolean(false);
  for (const ir::Instruction& draw : instructions) {
    std::vector<Value> is_unlikely;
    for (const double chance : chances_to_boost(program, draw, unlikely))
      is_unlikely.push_back(Value::boolean(chance < unlikely));
    if (is_unlikely.empty()) continue;
    const ir::Id outcome = draw.results[0];
    const ir::Id has_one =
        !draw.is(Distribution::Flip)
            ? builder.apply(Builtin::Item, {builder.constant(Value::list(is_unlikely)), outcome})
        : truth(is_unlikely[1]) ? outcome
                                : builder.apply(Builtin::Not, {outcome});
    has_some = builder.apply(Builtin::Or, {has_some, has_one});
  }
  builder.observe(has_some);
}

bool has_unlikely_outcomes(const ir::Program& program, double unlikely) {
  return count_draws_to_boost(program, program.body, unlikely) > 0;
}

double boost_unlikely_outcomes(ir::Program& program, double unlikely) {
  std::size_t count = count_draws_to_boost(program, program.body, unlikely);
  if (count == 0) return 0;
  hoist_draws_to_boost(program, unlikely);
  // Boosting only some of the ways to an event would give a sharp estimate of a part of it.
  const ir::Analysis analysis(program);
  const auto varies = [&](const ir::Instruction& draw) {
    return may_be_unlikely(program, analysis, draw, unlikely);
  };
  count += std::count_if(program.body.instructions.begin(), program.body.instructions.end(), varies);
  // About one boosted outcome in a trial, however many draws have one.
  const double share = std::min(0.5, 2 / static_cast<double>(count));
  double log_factor = 0;
  for (ir::Instruction& instruction : std::exchange(program.body.instructions, {})) {
    if (const auto chances = chances_to_boost(program, instruction, unlikely); !chances.empty()) {
      log_factor += elementary::log(append_boosted(program, std::move(instruction), chances, share));
    } else if (varies(instruction)) {
      log_factor += elementary::log(append_boosted_flip(program, std::move(instruction), share));
    } else {
      program.body.instructions.push_back(std::move(instruction));
    }
  }
  return log_factor;
}

}  // namespace surely::sample::rare
