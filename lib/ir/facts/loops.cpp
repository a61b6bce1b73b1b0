/// Fixed points of loops and recursion: widening with thresholds, then narrowing (Cousot and Cousot).

#include <algorithm>

#include "ir/facts/analyser.hpp"

namespace surely::ir {
namespace {

/// Rounds after this one widen to infinity.
constexpr int last_threshold_round = 5;
/// Far more than the height of the lattice allows.
constexpr int last_round = 200;

/// The numbers that the code compares with, and their neighbours: where a growing bound is likely to stop.
std::vector<double> thresholds_of(const Program& program, const Block& block) {
  std::vector<double> thresholds{0};
  for_each_instruction(block, [&](const Instruction& instruction) {
    if (instruction.op != Op::Apply || instruction.builtin < Builtin::Equal ||
        instruction.builtin > Builtin::Greater)
      return;
    for (const Id id : instruction.operands) {
      const Value* value = program.constant(id);
      if (value == nullptr || !value->is_rational()) continue;
      for (const double offset : {-1, 0, 1}) thresholds.push_back(value->to_double() + offset);
    }
  });
  std::sort(thresholds.begin(), thresholds.end());
  return thresholds;
}

Interval widened(Interval old, Interval grown, std::span<const double> thresholds) {
  if (grown.low < old.low) {
    const auto above = std::upper_bound(thresholds.begin(), thresholds.end(), grown.low);
    grown.low = above == thresholds.begin() ? -infinity : *(above - 1);
  }
  if (grown.high > old.high) {
    const auto found = std::lower_bound(thresholds.begin(), thresholds.end(), grown.high);
    grown.high = found == thresholds.end() ? infinity : *found;
  }
  return grown;
}

/// `grown` covers `old`.
Facts widened(const Facts& old, Facts grown, std::span<const double> thresholds) {
  if (old.kinds.meets(number_kinds)) grown.range = widened(old.range, grown.range, thresholds);
  if (old.kinds.has(Kind::Fraction) && old.denominator != grown.denominator && thresholds.empty())
    grown.denominator = 0;
  if (old.kinds.meets(sized_kinds))
    grown.length = intersection(widened(old.length, grown.length, thresholds), non_negative);
  for (const auto part : {&Facts::element, &Facts::mapped}) {
    // A string need not describe its letters, so what covers the old contents may have none.
    if (!(old.*part) || !(grown.*part) || old.*part == grown.*part || (grown.*part).get() == &anything())
      continue;
    grown.*part = std::make_shared<Facts>(widened(*(old.*part), *(grown.*part), thresholds));
  }
  for (std::size_t i = 0; i < std::min(old.fields.size(), grown.fields.size()); ++i) {
    grown.fields[i] = widened(old.fields[i], grown.fields[i], thresholds);
  }
  return tightened(std::move(grown));
}

std::size_t first_carried(const Instruction& loop) { return loop.op == Op::Loop ? 1 : 0; }

}  // namespace

bool Analyser::widen_row(Row& row, const Row& next, const Instruction& owner, int round) {
  std::vector<double> thresholds;
  bool changed = false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (covers(row[i], next[i])) continue;
    if (!changed && round > 0 && round <= last_threshold_round) {
      thresholds = thresholds_of(program_, owner.blocks[0]);
      if (round == last_threshold_round) thresholds = {thresholds.front(), thresholds.back()};
    }
    changed = true;
    Facts grown = join(row[i], next[i]);
    if (round >= last_round) {
      row[i] = anything();
    } else if (is_hasty()) {
      row[i] = kinds_only(grown);
    } else {
      row[i] = round == 0 ? std::move(grown) : widened(row[i], std::move(grown), thresholds);
    }
  }
  return changed;
}

// In haste, an inner loop goes on from where its last analysis ended, and so mostly needs one pass.
void Analyser::start_row(Row& row, std::span<const Id> parameters) {
  if (!is_hasty()) return;
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = kinds_only(join(row[i], facts(parameters[i])));
}

Analyser::Pass Analyser::run_pass(const Instruction& loop, const Row& carried) {
  const Block& body = loop.blocks[0];
  const auto yields = std::span(body.yields).subspan(first_carried(loop));
  define(std::span(body.parameters).subspan(first_carried(loop)), carried);
  const std::size_t trail_size = trail_.size();
  const auto yielded_if = [&](bool goes_on) {
    if (!facts(body.yields[0]).range.has(goes_on ? 1 : 0)) return Row(carried.size());
    const std::size_t before = trail_.size();
    assume(body.yields[0], goes_on);
    Row row;
    for (const Id id : yields) row.push_back(recomputed(id, trail_.size() > before ? 2 : 0));
    restore(before);
    return row;
  };
  Pass pass{Row(carried.size()), Row(carried.size())};
  if (run(body)) {
    pass.next = loop.op == Op::Loop ? yielded_if(true) : row_of(yields);
    const bool is_unbounded = loop.op == Op::Loop && facts(loop.operands[0]).is({Kind::None});
    const bool may_stop = is_unbounded && facts(body.yields[0]).range.has(0);
    pass.last = may_stop ? yielded_if(false) : row_of(yields);
  }
  restore(trail_size);
  return pass;
}

void Analyser::run_loop(const Instruction& loop) {
  const std::optional<std::uint32_t> luck = std::exchange(luck_, std::nullopt);
  const Block& body = loop.blocks[0];
  Interval count{1, infinity};
  if (loop.op == Op::Loop) {
    if (!facts(loop.operands[0]).kinds.has(Kind::None)) count = facts(loop.operands[0]).range;
    facts(body.parameters[0]) = integers({0, std::max(count.high - 1, 0.)});
    steps_.emplace_back(body.parameters[0], loop.operands[0]);
  }
  const Row initial = row_of(std::span(loop.operands).subspan(first_carried(loop)));
  Row carried = initial;
  start_row(carried, std::span(body.parameters).subspan(first_carried(loop)));
  Pass pass = run_pass(loop, carried);
  for (int round = 0; widen_row(carried, pass.next, loop, round); ++round) pass = run_pass(loop, carried);

  for (int round = 0; round < 3 && !is_hasty(); ++round) {
    bool changed = false;
    for (std::size_t i = 0; i < carried.size(); ++i) {
      Facts narrower = meet(carried[i], join(initial[i], pass.next[i]));
      if (count.high < infinity) narrower = bound_by_count(loop, i, std::move(narrower));
      if (narrower.kinds.empty() || covers(narrower, carried[i])) continue;
      carried[i] = std::move(narrower);
      changed = true;
    }
    if (!changed) break;
    pass = run_pass(loop, carried);
  }
  for (std::size_t i = 0; count.low < 1 && i < carried.size(); ++i)
    pass.last[i] = join(pass.last[i], initial[i]);
  const bool takes_all_steps = count.low >= 1 && count.high < infinity && !facts(body.yields[0]).range.has(0);
  for (std::size_t i = 0; takes_all_steps && i < carried.size(); ++i)
    pass.last[i] = after_all_steps(loop, i, std::move(pass.last[i]));
  define(loop.results, pass.last);
  if (loop.op == Op::Loop) steps_.pop_back();
  luck_ = luck;
}

void Analyser::run_recursion(const Instruction& recursion) {
  const std::optional<std::uint32_t> luck = std::exchange(luck_, std::nullopt);
  const Block& body = recursion.blocks[0];
  Row parameters = row_of(recursion.operands);
  Row results(recursion.results.size());
  start_row(parameters, body.parameters);
  start_row(results, recursion.results);
  for (int round = 0, changes = 1; changes > 0; ++round) {
    frames_.push_back({recursion.function, Row(parameters.size()), results});
    define(body.parameters, parameters);
    const std::size_t trail_size = trail_.size();
    const Row yielded = run(body) ? row_of(body.yields) : results;
    restore(trail_size);
    changes = static_cast<int>(widen_row(parameters, frames_.back().arguments, recursion, round)) +
              static_cast<int>(widen_row(results, yielded, recursion, round));
    frames_.pop_back();
  }
  define(recursion.results, results);
  luck_ = luck;
}

}  // namespace surely::ir
