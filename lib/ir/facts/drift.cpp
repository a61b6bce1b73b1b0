/// How a loop's variables change in one pass, and the two things that follow from it.
///
/// An accumulator of a counted loop is within count times step of its start. An unbounded loop ends with
/// probability 1 if some outcome of its draws, whose chance has a lower bound, either stops it or moves a
/// variable a fixed step toward a bound that it cannot get ever further from: enough such luck is sure to
/// come.

#include <algorithm>
#include <cmath>
#include <tuple>

#include "ir/facts/analyser.hpp"
#include "ir/uses.hpp"

namespace surely::ir {
namespace {

constexpr Interval unchanged{0, 0};

Interval shifted(Interval range, Interval step) { return range.empty() ? range : range + step; }

bool has_measure(const Facts& facts, Interval Facts::*measure) {
  return measure == &Facts::range ? facts.is(number_kinds) && !facts.symbolic : facts.is(sized_kinds);
}

/// A step of a linear congruential generator, which leaves the two extremes as they are.
double next_fraction(std::uint32_t& luck) {
  if (luck < 2) return luck;
  luck = (luck * 1664525U + 1013904223U) | 2U;
  return luck / 4294967296.0;
}

}  // namespace

Analyser::Drift Analyser::drift_of(Id next, Id parameter, Interval Facts::*measure) {
  DriftSearch search{parameter, measure, {}};
  return drift_of(next, search);
}

Analyser::Drift Analyser::drift_of(Id id, DriftSearch& search) {
  if (facts(id).kinds.empty()) return {};
  if (!has_measure(facts(id), search.measure)) return {no_numbers, {}};
  if (id == search.parameter) return {unchanged, no_numbers};
  if (const auto known = search.known.find(id); known != search.known.end()) return known->second;
  const Instruction* definition = definitions_[index(id)];
  Drift drift;
  ++work_;
  if (definition != nullptr && search.known.size() < 2000 && !is_hasty()) {
    search.known[id] = {};
    drift = find_drift(*definition, id, search);
  }
  const Interval own = facts(id).*search.measure;
  drift.reset = drift.step.empty() ? own : intersection(drift.reset, own);
  if (drift.reset.empty()) drift.reset = no_numbers;
  return search.known[id] = drift;
}

Analyser::Drift Analyser::find_drift(const Instruction& definition, Id id, DriftSearch& search) {
  const Ids& operands = definition.operands;
  const std::size_t place = place_of(id, definition.results);
  const auto either = [&](Id first, Id second, Interval takes_first = {0, 1}) {
    const Drift a = takes_first.has(1) ? drift_of(first, search) : Drift{};
    const Drift b = takes_first.has(0) ? drift_of(second, search) : Drift{};
    return Drift{hull(a.step, b.step), hull(a.reset, b.reset)};
  };
  const auto moved = [&](Id from, Interval step) {
    const Drift drift = drift_of(from, search);
    return Drift{shifted(drift.step, step), shifted(drift.reset, step)};
  };
  const auto size = [&](Id of) {
    return has_measure(facts(of), search.measure) ? facts(of).*search.measure : Interval{};
  };
  if (definition.op == Op::If) {
    return either(definition.blocks[0].yields[place], definition.blocks[1].yields[place],
                  facts(operands[0]).range);
  }
  if (definition.op == Op::Loop && facts(operands[0]).is(whole_kinds)) {
    const Block& body = definition.blocks[0];
    const Drift inner = drift_of(body.yields[place + 1], body.parameters[place + 1], search.measure);
    if (!inner.reset.empty() || inner.step.empty()) return {};
    return moved(operands[place + 1],
                 hull(unchanged, inner.step * hull(unchanged, facts(operands[0]).range)));
  }
  if (definition.op != Op::Apply) return {};
  switch (definition.builtin) {
    case Builtin::Select: return either(operands[1], operands[2], facts(operands[0]).range);
    case Builtin::Lesser:
    case Builtin::Greater: return either(operands[0], operands[1]);
    case Builtin::Add: {
      if (facts(id).kinds.has(Kind::Counter)) return {};
      const Drift left = moved(operands[0], size(operands[1]));
      return left.step.empty() ? moved(operands[1], size(operands[0])) : left;
    }
    case Builtin::Subtract:
      return search.measure == &Facts::range ? moved(operands[0], -size(operands[1])) : Drift{};
    case Builtin::Extend: return moved(operands[0], size(operands[1]));
    case Builtin::Append:
    case Builtin::Insert: return moved(operands[0], {1, 1});
    case Builtin::Pop:
    case Builtin::Remove: return moved(operands[0], {-1, -1});
    case Builtin::AddTo:
    case Builtin::SetItem: return moved(operands[0], {0, 1});
    default: return {};
  }
}

Facts Analyser::bound_by_count(const Instruction& loop, std::size_t place, Facts carried) {
  const Block& body = loop.blocks[0];
  const Facts& initial = facts(loop.operands[place + 1]);
  for (const auto measure : {&Facts::range, &Facts::length}) {
    if (!has_measure(carried, measure) || !has_measure(initial, measure)) continue;
    const Drift drift = drift_of(body.yields[place + 1], body.parameters[place + 1], measure);
    Interval bound =
        hull(initial.*measure, drift.reset) + hull(unchanged, drift.step) * facts(body.parameters[0]).range;
    if (carried.kinds.has(Kind::Real)) bound = bound * Interval{1 - 1e-6, 1 + 1e-6};
    carried.*measure = intersection(carried.*measure, bound);
  }
  return tightened(std::move(carried));
}

// For a loop that takes all of its steps.
Facts Analyser::after_all_steps(const Instruction& loop, std::size_t place, Facts last) {
  const Block& body = loop.blocks[0];
  const Facts& initial = facts(loop.operands[place + 1]);
  const auto measure = last.is(sized_kinds) ? &Facts::length : &Facts::range;
  if (!has_measure(last, measure) || !has_measure(initial, measure) || last.kinds.has(Kind::Real))
    return last;
  const Drift drift = drift_of(body.yields[place + 1], body.parameters[place + 1], measure);
  if (!drift.reset.empty() || drift.step.empty()) return last;
  const Interval count = facts(loop.operands[0]).range;
  const Interval bound = intersection(last.*measure, initial.*measure + drift.step * count);
  if (!bound.empty()) last.*measure = bound;
  return tightened(std::move(last));
}

void Analyser::prove_endings(const Block& block) {
  for (const Instruction& instruction : block.instructions) {
    for (const Block& inner : instruction.blocks) prove_endings(inner);
    if (instruction.op != Op::Loop) continue;
    analysis_.ends_[index(instruction.blocks[0].parameters[0])] =
        !facts(instruction.operands[0]).kinds.has(Kind::None) || ends_with_luck(instruction);
  }
}

std::vector<Analyser::Goal> Analyser::goals_of(const Block& body) {
  std::vector<Goal> goals;
  for (std::size_t place = 1; place < body.yields.size(); ++place) {
    for (const auto measure : {&Facts::range, &Facts::length}) {
      const Facts& carried = facts(body.parameters[place]);
      if (!has_measure(carried, measure)) continue;
      const Interval range = carried.*measure;
      const Drift drift = drift_of(body.yields[place], body.parameters[place], measure);
      if (range.high < infinity && (range.is_bounded() || (drift.reset.empty() && drift.step.low >= 0)))
        goals.push_back({place, measure, true});
      if (range.low > -infinity && (range.is_bounded() || (drift.reset.empty() && drift.step.high <= 0)))
        goals.push_back({place, measure, false});
    }
  }
  return goals;
}

bool Analyser::ends_with_luck(const Instruction& loop) {
  const Block& body = loop.blocks[0];
  if (is_hasty()) return false;
  std::vector<std::tuple<Id, Facts, bool>> saved;
  const auto save = [&](const Ids& ids) {
    for (const Id id : ids) saved.emplace_back(id, facts(id), analysis_.may_fail(id));
  };
  bool calls = false;
  for_each_instruction(body, [&](const Instruction& instruction) {
    calls = calls || instruction.op == Op::Call;
    save(instruction.results);
    for (const Block& inner : instruction.blocks) save(inner.parameters);
  });
  const std::vector<Goal> goals = goals_of(body);
  const auto advances = [&](const Goal& goal) {
    const Drift drift = drift_of(body.yields[goal.place], body.parameters[goal.place], goal.measure);
    return drift.reset.empty() && (goal.upward ? drift.step.low > 0 : drift.step.high < 0);
  };
  bool ends = false;
  for (std::uint32_t attempt = 0; attempt < 10 && !ends && !calls; ++attempt) {
    luck_ = attempt * (attempt < 2 ? 1U : 2654435761U);
    run(body);
    restore(0);
    ends = !facts(body.yields[0]).range.has(1) || std::any_of(goals.begin(), goals.end(), advances);
  }
  luck_.reset();
  for (auto& [id, before, may_fail] : saved) {
    facts(id) = std::move(before);
    analysis_.may_fail_[index(id)] = may_fail;
  }
  return ends;
}

Facts Analyser::lucky_outcome(const Instruction& draw, const Facts& any) {
  const double fraction = next_fraction(*luck_);
  if (draw.is(Distribution::Flip)) {
    const Facts& p = facts(draw.operands[0]);
    if (fraction >= 0.5 ? p.range.low > 0 : p.range.high < 1)
      return booleans(fraction < 0.5, fraction >= 0.5);
    return any;
  }
  const auto is_fixed = [&](Id id) { return program_.constant(id) != nullptr; };
  if (!std::all_of(draw.operands.begin(), draw.operands.end(), is_fixed) || any.symbolic) return any;
  const Interval range = any.range;
  if (is_continuous(draw.distribution)) {
    const Interval bulk = intersection(range, {-1e100, 1e100});
    const double sliver = (bulk.high - bulk.low) / 1024;
    if (!(sliver > 1e-9 * magnitude(bulk).high)) return any;
    return reals(fraction >= 0.5 ? Interval{bulk.high - sliver, range.high}
                                 : Interval{range.low, bulk.low + sliver});
  }
  if (!any.is({Kind::Int}) || !range.within({-exact_limit, exact_limit})) return any;
  const double outcome =
      std::min(range.high, range.low + std::floor(fraction * (range.high - range.low + 1)));
  const bool is_possible =
      draw.is(Distribution::Integer) ||
      (draw.is(Distribution::Categorical) && facts(draw.operands[0]).is(array_kinds) &&
       truth(program_.constant(draw.operands[0])->items()[static_cast<std::size_t>(outcome)]));
  return is_possible ? integers({outcome, outcome}) : any;
}

}  // namespace surely::ir
