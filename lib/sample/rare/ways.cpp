#include "sample/rare/ways.hpp"

#include <algorithm>
#include <numeric>

#include "ir/builder.hpp"
#include "ir/facts.hpp"
#include "ir/prepare.hpp"
#include "ir/substitution.hpp"
#include "ir/uses.hpp"
#include "ir/weigh.hpp"
#include "sample/rare/rewrite/boost.hpp"

namespace surely::sample::rare {
namespace {

/// Each way takes as long as a whole query would.
constexpr std::size_t most_ways = 5;
constexpr std::size_t probe_lanes = 8192, most_probed = 256;
/// A test that goes one way in no more of those lanes than this seldom does.
constexpr double seldom = 3;

/// A bool of the program's body, and the value that it seldom has.
struct Switch {
  ir::Id id;
  bool rare_value;
};

/// Simplifies the query, and gives it unless that shows it to have no evidence.
std::optional<ir::Query> unless_impossible(ir::Query query) {
  ir::optimise(query.program);
  ir::weigh_discrete_draws(query.program);
  const ir::Analysis analysis(query.program);
  for (const ir::Instruction& instruction : query.program.body.instructions) {
    if (instruction.op == ir::Op::Observe && !analysis[instruction.operands[0]].range.has(1))
      return std::nullopt;
    if (instruction.op != ir::Op::Weigh || instruction.distribution != Distribution::Flip) continue;
    const ir::Interval chance = analysis[instruction.operands[0]].range,
                       seen = analysis[instruction.operands[1]].range;
    if (chance.is_point() && seen.is_point() && std::abs(chance.low - seen.low) == 1) return std::nullopt;
  }
  return query;
}

bool is_ordering(const ir::Instruction& x) { return x.is(Builtin::Less) || x.is(Builtin::LessEqual); }

/// Writes `c < max(a, b)` as `c < a or c < b`, and likewise `min(a, b) < c`.
ir::Id spread_ordering(ir::Builder& builder, const std::vector<const ir::Instruction*>& definitions,
                       Builtin relation, ir::Ids sides, std::size_t& allowance) {
  for (std::size_t side = 0; side < 2 && allowance > 0; ++side) {
    const ir::Instruction* extreme = definitions[index(sides[side])];
    if (extreme == nullptr || !extreme->is(side == 0 ? Builtin::Lesser : Builtin::Greater)) continue;
    --allowance;
    ir::Ids parts;
    for (const ir::Id operand : extreme->operands) {
      sides[side] = operand;
      parts.push_back(spread_ordering(builder, definitions, relation, sides, allowance));
    }
    return builder.apply(Builtin::Or, parts);
  }
  return builder.apply(relation, sides);
}

ir::Query with_orderings_spread(const ir::Query& original) {
  ir::Query query = original;
  query.program.body.instructions.clear();
  const auto definitions = ir::find_definitions(original.program);
  for (const ir::Instruction& instruction : original.program.body.instructions) {
    if (!is_ordering(instruction)) {
      query.program.body.instructions.push_back(instruction);
      continue;
    }
    ir::Builder builder(query.program, query.program.body, instruction.span);
    std::size_t allowance = most_ways;
    spread_ordering(builder, definitions, instruction.builtin, instruction.operands, allowance);
    query.program.body.instructions.back().results = instruction.results;
  }
  return query;
}

/// The comparisons and flips of the body that may go either way in a run that is kept.
ir::Ids open_tests(const ir::Program& program) {
  const auto definitions = ir::find_definitions(program);
  ir::Ids tests;
  for (const ir::Instruction& x : program.body.instructions) {
    if (is_ordering(x) || x.is(Builtin::Equal) || x.is(Builtin::NotEqual) || x.is(Distribution::Flip))
      tests.push_back(x.results[0]);
    if (x.op != ir::Op::Observe) continue;
    const ir::Instruction* observed = definitions[index(x.operands[0])];
    erase(tests, observed != nullptr && observed->is(Builtin::Not) ? observed->operands[0] : x.operands[0]);
  }
  return tests;
}

std::vector<Switch> find_switches(const ir::Program& program, const Task& task) {
  const ir::Ids tests = open_tests(program);
  std::vector<Switch> switches;
  if (tests.empty() || tests.size() > most_probed) return switches;
  tried([&] {
    return with_caution([&](const Caution& caution) {
      const Probe probe(program, tests, caution);
      Machine machine(probe.plan(), task.limits);
      machine.seed(task.pilot_key(10));
      Probe::run(machine, probe_lanes);
      for (std::size_t i = 0; i < tests.size(); ++i) {
        const double hits = std::accumulate(machine.watched(i).begin(), machine.watched(i).end(), 0.0);
        if (std::min(hits, probe_lanes - hits) <= seldom) switches.push_back({tests[i], hits <= seldom});
      }
      return Attempt{};
    });
  });
  return switches;
}

std::optional<ir::Query> runs_where(ir::Query query, ir::Id test, bool value) {
  ir::Program& program = query.program;
  ir::Substitution renaming;
  renaming.set(test, program.add_constant(Value::boolean(value)));
  renaming.apply(program.body);
  for (ir::Instruction& instruction : std::exchange(program.body.instructions, {})) {
    ir::Builder builder(program, program.body, instruction.span);
    const bool is_test = instruction.results == ir::Ids{test};
    program.body.instructions.push_back(std::move(instruction));
    if (is_test) builder.observe(value ? test : builder.apply(Builtin::Not, {test}));
  }
  return unless_impossible(std::move(query));
}

}  // namespace

std::optional<ir::Query> ordinary_runs(ir::Query query, double unlikely) {
  forbid_unlikely_outcomes(query.program, unlikely);
  return unless_impossible(std::move(query));
}

std::vector<ir::Query> ways_to_meet(const ir::Query& query, const Task& task, double unlikely) {
  std::vector<ir::Query> ways;
  const auto add = [&](std::optional<ir::Query> way) {
    if (way) ways.push_back(std::move(*way));
  };
  std::optional<ir::Query> rest = query;
  for (std::size_t round = 0; rest && ways.size() + 1 < most_ways && round < 2 * most_ways; ++round) {
    if (has_unlikely_outcomes(rest->program, unlikely)) {
      ir::Query unusual = *rest;
      require_unlikely_outcome(unusual.program, unlikely);
      add(unless_impossible(std::move(unusual)));
      rest = ordinary_runs(*rest, unlikely);
      continue;
    }
    const ir::Query spread = with_orderings_spread(*rest);
    const std::vector<Switch> switches = find_switches(spread.program, task);
    // So many are most likely the steps of one way, or ways that are all alike.
    if (switches.empty() || ways.size() + switches.size() > most_ways) break;
    add(runs_where(spread, switches[0].id, switches[0].rare_value));
    rest = runs_where(spread, switches[0].id, !switches[0].rare_value);
  }
  add(std::move(rest));
  return ways;
}

}  // namespace surely::sample::rare
