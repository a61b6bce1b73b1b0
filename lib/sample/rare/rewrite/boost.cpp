#include "sample/rare/rewrite/boost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/builder.hpp"
#include "sample/kernels/elementary.hpp"
#include "sample/rare/rewrite/roots.hpp"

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
  const Value total = apply(Builtin::Sum, {weights});
  std::vector<double> chances;
  for (const Value& weight : weights.items())
    chances.push_back(apply(Builtin::Divide, {weight, total}).to_double());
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

}  // namespace

bool has_unlikely_outcomes(const ir::Program& program, double unlikely) {
  return count_draws_to_boost(program, program.body, unlikely) > 0;
}

double boost_unlikely_outcomes(ir::Program& program, double unlikely) {
  const std::size_t count = count_draws_to_boost(program, program.body, unlikely);
  if (count == 0) return 0;
  hoist_draws(program, [&](const ir::Instruction& draw) {
    return !chances_to_boost(program, draw, unlikely).empty();
  });
  // About one boosted outcome in a trial, however many draws have one.
  const double share = std::min(0.5, 2 / static_cast<double>(count));
  double log_factor = 0;
  for (ir::Instruction& instruction : std::exchange(program.body.instructions, {})) {
    if (const auto chances = chances_to_boost(program, instruction, unlikely); !chances.empty()) {
      log_factor += elementary::log(append_boosted(program, std::move(instruction), chances, share));
    } else {
      program.body.instructions.push_back(std::move(instruction));
    }
  }
  return log_factor;
}

}  // namespace surely::sample::rare
