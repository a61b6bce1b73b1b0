/// Pruning. A run that can no longer meet its goal is dropped as soon as that shows: when one term of a long
/// `and` fails, or a count that only grows has passed its limit. The range that each variable must lie in is
/// carried backward from the goal, and tested where the variable is made.

#include <array>
#include <cmath>
#include <unordered_map>

#include "exact/general/plan/story.hpp"

namespace surely::exact::general {
namespace {

struct Need {
  ir::Interval range;
  /// Whether testing it can tell anything sooner than the test that it comes from.
  bool is_early = false;
};

using Needs = std::unordered_map<ir::Id, Need>;

constexpr ir::Interval true_only{1, 1};
constexpr ir::Interval false_only{0, 0};

bool is_within(const ir::Interval& inner, const ir::Interval& outer) {
  return inner.low >= outer.low && inner.high <= outer.high;
}

class Pruner {
 public:
  explicit Pruner(Story& story) : story_(story) {}

  /// How many tests it adds, or would add.
  std::size_t prune(const std::optional<ir::Interval>& goal, bool adds_tests) {
    Needs needs;
    if (goal) require(needs, story_.program.body.yields.back(), {*goal});
    tests_ = 0;
    visit(story_.program.body, needs, adds_tests);
    return tests_;
  }

 private:
  const ir::Interval& range_of(ir::Id id) const { return story_[id].range; }

  /// Only whole numbers are followed. An end that the variable never passes is left open.
  void require(Needs& needs, ir::Id id, Need need) const {
    constexpr double largest = 0x1p50;
    if (story_.is_constant(id) || !story_[id].kinds.within(ir::whole_kinds)) return;
    const ir::Interval& own = range_of(id);
    ir::Interval& range = need.range;
    range.low = range.low > own.low && std::abs(range.low) < largest ? std::ceil(range.low) : -INFINITY;
    range.high = range.high < own.high && std::abs(range.high) < largest ? std::floor(range.high) : INFINITY;
    if (range == ir::Interval{}) return;
    Need& known = needs[id];
    known = {{std::max(known.range.low, range.low), std::min(known.range.high, range.high)},
             known.is_early || need.is_early};
  }

  /// Leaves in `needs` those on variables from outside the block.
  void visit(ir::Block& block, Needs& needs, bool adds_tests) {
    std::vector<std::pair<std::size_t, std::vector<ir::Instruction>>> added;
    for (std::size_t i = block.instructions.size(); i-- > 0;) {
      ir::Instruction& instruction = block.instructions[i];
      if (instruction.op == ir::Op::Observe) require(needs, instruction.operands[0], {true_only});
      if (instruction.op == ir::Op::If) visit_if(instruction, needs, adds_tests);
      if (instruction.op == ir::Op::Loop) visit_loop(instruction, needs, adds_tests);
      for (const ir::Id result : instruction.results) {
        const auto found = needs.find(result);
        if (found == needs.end()) continue;
        const Need need = found->second;
        needs.erase(found);
        const bool is_implied = instruction.op == ir::Op::Apply && pass_back(instruction, need, needs);
        if (is_implied || !need.is_early) continue;
        ++tests_;
        if (adds_tests) added.emplace_back(i, test_of(result, need.range, instruction.span));
      }
    }
    if (added.empty()) return;
    std::vector<ir::Instruction> merged;
    for (std::size_t i = 0; i < block.instructions.size(); ++i) {
      merged.push_back(std::move(block.instructions[i]));
      for (; !added.empty() && added.back().first == i; added.pop_back()) {
        std::move(added.back().second.begin(), added.back().second.end(), std::back_inserter(merged));
      }
    }
    block.instructions = std::move(merged);
  }

  std::vector<ir::Instruction> test_of(ir::Id id, const ir::Interval& range, Span span) {
    std::vector<ir::Instruction> code;
    for (const bool is_low : {true, false}) {
      const double end = is_low ? range.low : range.high;
      if (!std::isfinite(end)) continue;
      const ir::Id limit = story_.constant(Value::integer(static_cast<std::int64_t>(end)));
      const ir::Id holds = story_.add({.kinds = {Kind::Bool}, .range = {0, 1}, .bits = 1});
      code.push_back(make_apply(Builtin::LessEqual, is_low ? Ids{limit, id} : Ids{id, limit}, holds, span));
      code.push_back({.op = ir::Op::Observe, .span = span, .operands = {holds}});
    }
    return code;
  }

  /// Requires of the operands what follows from a need on the result. Returns whether that says it all.
  bool pass_back(const ir::Instruction& apply, const Need& need, Needs& needs) const {
    const Ids& operands = apply.operands;
    const auto is_whole = [&](ir::Id id) { return story_[id].kinds.within(ir::whole_kinds); };
    if (operands.empty() || !std::all_of(operands.begin(), operands.end(), is_whole)) return false;
    const ir::Id x = operands.front();
    const ir::Id y = operands.back();
    const bool is_early = !story_.is_constant(x) && !story_.is_constant(y) && x != y;
    const auto both = [&](const ir::Interval& of_x, const ir::Interval& of_y) {
      require(needs, x, {of_x, is_early});
      require(needs, y, {of_y, is_early});
      return false;
    };
    const auto at_most = [&](ir::Id a, ir::Id b, double gap) {
      require(needs, a, {{-INFINITY, range_of(b).high - gap}, is_early});
      require(needs, b, {{range_of(a).low + gap, INFINITY}, is_early});
      return false;
    };
    const auto [low, high] = need.range;
    const bool holds = low > 0;
    switch (apply.builtin) {
      case Builtin::Not: require(needs, x, {holds ? false_only : true_only, need.is_early}); return true;
      case Builtin::And: return holds && !both(true_only, true_only) && is_early;
      case Builtin::Or: return !holds && !both(false_only, false_only) && is_early;
      case Builtin::Truth: return !holds && both(false_only, false_only);
      case Builtin::Equal: return holds && both(range_of(y), range_of(x));
      case Builtin::NotEqual: return !holds && both(range_of(y), range_of(x));
      case Builtin::Less: return holds ? at_most(x, y, 1) : at_most(y, x, 0);
      case Builtin::LessEqual: return holds ? at_most(x, y, 0) : at_most(y, x, 1);
      case Builtin::Greater: return both({-INFINITY, high}, {-INFINITY, high});
      case Builtin::Lesser: return both({low, INFINITY}, {low, INFINITY});
      case Builtin::Add:
        return both({low - range_of(y).high, high - range_of(y).low},
                    {low - range_of(x).high, high - range_of(x).low});
      case Builtin::Subtract:
        return both({low + range_of(y).low, high + range_of(y).high},
                    {range_of(x).low - high, range_of(x).high - low});
      case Builtin::Select: {
        std::array<Needs, 2> arms;
        const std::array<bool, 2> can{aim(arms[0], operands[1], need.range), aim(arms[1], y, need.range)};
        join_arms(x, arms, can, needs);
        return false;
      }
      default: return false;
    }
  }

  /// Requires that `id` be in the range, and returns whether it can be.
  bool aim(Needs& needs, ir::Id id, const ir::Interval& range) const {
    require(needs, id, {range, true});
    return !story_[id].kinds.within(ir::whole_kinds) ||
           (range_of(id).high >= range.low && range_of(id).low <= range.high);
  }

  /// What both arms need is needed, and so is an arm if the other cannot meet the goal.
  void join_arms(ir::Id condition, const std::array<Needs, 2>& arms, std::array<bool, 2> can,
                 Needs& needs) const {
    if (can[0] != can[1]) require(needs, condition, {can[0] ? true_only : false_only, true});
    for (const auto& [id, need] : arms[can[0] ? 0 : 1]) {
      ir::Interval range = need.range;
      if (can[0] && can[1]) {
        const auto other = arms[1].find(id);
        if (other == arms[1].end()) continue;
        range = {std::min(range.low, other->second.range.low),
                 std::max(range.high, other->second.range.high)};
      }
      require(needs, id, {range, true});
    }
  }

  void visit_if(ir::Instruction& choice, Needs& needs, bool adds_tests) {
    std::array<Needs, 2> arms;
    std::array<bool, 2> can{true, true};
    for (std::size_t arm = 0; arm < 2; ++arm) {
      for (std::size_t i = 0; i < choice.results.size(); ++i) {
        const auto found = needs.find(choice.results[i]);
        if (found != needs.end())
          can[arm] &= aim(arms[arm], choice.blocks[arm].yields[i], found->second.range);
      }
      visit(choice.blocks[arm], arms[arm], adds_tests);
    }
    join_arms(choice.operands[0], arms, can, needs);
  }

  /// A carried variable must be in its range at every step, if it cannot come back once it is out.
  void visit_loop(ir::Instruction& loop, Needs& needs, bool adds_tests) {
    ir::Block& body = loop.blocks[0];
    std::vector<ir::Interval> ranges(loop.results.size());
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (const auto found = needs.find(loop.results[i]); found != needs.end())
        ranges[i] = found->second.range;
    }
    const auto visit_body = [&](bool adds) {
      Needs inner;
      for (std::size_t i = 0; i < ranges.size(); ++i) require(inner, body.yields[i + 1], {ranges[i], true});
      visit(body, inner, adds);
      return inner;
    };
    const std::size_t tests = tests_;
    const auto is_open = [](const ir::Interval& range) { return range == ir::Interval{}; };
    for (bool is_stable = false; !is_stable && !std::all_of(ranges.begin(), ranges.end(), is_open);) {
      Needs before = visit_body(false);
      is_stable = true;
      for (std::size_t i = 0; i < ranges.size(); ++i) {
        const ir::Interval& own = range_of(body.parameters[i]);
        const ir::Interval& needed = before[body.parameters[i]].range;
        const ir::Interval implied{std::max(needed.low, own.low), std::min(needed.high, own.high)};
        is_stable &= is_within(implied, ranges[i]);
        if (implied.low < ranges[i].low) ranges[i].low = -INFINITY;
        if (implied.high > ranges[i].high) ranges[i].high = INFINITY;
      }
    }
    tests_ = tests;
    if (std::all_of(ranges.begin(), ranges.end(), is_open)) return;
    visit_body(adds_tests);
    for (std::size_t i = 0; i < ranges.size(); ++i) require(needs, loop.operands[i + 1], {ranges[i], true});
  }

  Story& story_;
  std::size_t tests_ = 0;
};

}  // namespace

std::size_t prune(Story& story, const std::optional<ir::Interval>& goal) {
  return Pruner(story).prune(goal, true);
}

std::size_t count_prunings(Story& story, const std::optional<ir::Interval>& goal) {
  return Pruner(story).prune(goal, false);
}

}  // namespace surely::exact::general
