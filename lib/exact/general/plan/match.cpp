/// Draws that are only compared. `binomial(n, p) == k` needs one mass, not n + 1 outcomes, and a die of 10^12
/// sides that is compared with three constants has seven outcomes that matter.

#include <cmath>
#include <set>
#include <unordered_map>

#include "exact/general/plan/story.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

/// A die with more sides than this is worth rewriting.
constexpr double many_bits = 10;

bool has_mass_function(const ir::Instruction& draw) {
  return draw.is(Distribution::Integer) || draw.is(Distribution::Binomial) ||
         draw.is(Distribution::Poisson) || draw.is(Distribution::Geometric);
}

bool is_order(const ir::Instruction& test) { return test.is(Builtin::Less) || test.is(Builtin::LessEqual); }
bool is_equation(const ir::Instruction& test) {
  return test.is(Builtin::Equal) || test.is(Builtin::NotEqual);
}

class Matcher {
 public:
  explicit Matcher(Story& story) : story_(story), uses_(ir::count_uses(story.program)) {
    ir::for_each_instruction(story.program.body, [&](ir::Instruction& test) {
      for (std::size_t side = 0; side < 2 && (is_order(test) || is_equation(test)); ++side) {
        const Value* const limit = story.program.constant(test.operands[1 - side]);
        if (limit != nullptr && limit->is_rational() && story[test.operands[side]].bits > many_bits) {
          limits_[test.operands[side]].emplace_back(limit->to_rational().floor(), &test.operands[side]);
        }
      }
    });
  }

  /// Code is added last, since `limits_` points into the instructions until their dice have been visited.
  void visit(ir::Block& block) {
    std::unordered_map<ir::Id, const ir::Instruction*> draws;
    std::vector<std::pair<std::size_t, ir::Instruction>> added;
    for (std::size_t i = 0; i < block.instructions.size(); ++i) {
      ir::Instruction& instruction = block.instructions[i];
      for (ir::Block& inner : instruction.blocks) visit(inner);
      if (has_mass_function(instruction) && !story_[instruction.results[0]].may_fail) {
        if (uses_[index(instruction.results[0])] == 1) draws[instruction.results[0]] = &instruction;
        for (ir::Instruction& before : draw_interval_first(instruction))
          added.emplace_back(i, std::move(before));
      }
      for (std::size_t side = 2; side-- > 0 && instruction.op == ir::Op::Apply &&
                                 (is_equation(instruction) || is_order(instruction));) {
        const auto found = draws.find(instruction.operands[side]);
        if (found != draws.end()) absorb(*found->second, instruction, side);
      }
    }
    for (; !added.empty(); added.pop_back()) {
      const auto place = block.instructions.begin() + static_cast<std::ptrdiff_t>(added.back().first);
      block.instructions.insert(place, std::move(added.back().second));
    }
  }

 private:
  /// Makes a comparison draw its own operand at `side`. The draw itself is left with no reader.
  void absorb(const ir::Instruction& draw, ir::Instruction& test, std::size_t side) {
    const ir::Id other = test.operands[1 - side];
    if (!story_[other].kinds.within(ir::whole_kinds)) return;
    if (is_order(test) && !(draw.is(Distribution::Integer) && story_[draw.results[0]].bits > many_bits))
      return;
    test.op = ir::Op::Draw;
    test.distribution = draw.distribution;
    test.function = side;
    test.operands = draw.operands;
    test.operands.push_back(other);
  }

  /// If a die is compared with constants and read more than once, returns code that draws one of the
  /// intervals between them. The comparisons then read its start, and the die itself is drawn within it.
  std::vector<ir::Instruction> draw_interval_first(ir::Instruction& die) {
    const auto limits = limits_.find(die.results[0]);
    if (!die.is(Distribution::Integer) || limits == limits_.end() || uses_[index(die.results[0])] < 2 ||
        !story_.is_constant(die.operands[0]) || !story_.is_constant(die.operands[1])) {
      return {};
    }
    const Integer low = story_.program.constant(die.operands[0])->to_integer();
    const Integer end = story_.program.constant(die.operands[1])->to_integer() + 1;
    std::set<Integer> starts{low, end};
    for (const auto& [limit, use] : limits->second)
      starts.insert({std::clamp(limit, low, end), std::clamp(limit + 1, low, end)});
    std::vector<Value> firsts, lasts, weights;
    for (auto start = starts.begin(); *start != end; ++start) {
      firsts.push_back(Value::number(*start));
      lasts.push_back(Value::number(*std::next(start) - 1));
      weights.push_back(Value::number(*std::next(start) - *start));
    }
    const auto count = static_cast<double>(firsts.size());
    ir::Instruction draw = die;
    draw.distribution = Distribution::Categorical;
    draw.operands = {story_.constant(Value::list(std::move(weights)))};
    draw.results = {story_.add({.kinds = {Kind::Int}, .range = {0, count - 1}, .bits = std::log2(count)})};
    const Variable bound{.kinds = {Kind::Int}, .range = story_[die.results[0]].range};
    die.operands = {story_.add(bound), story_.add(bound)};
    for (const auto& [limit, use] : limits->second) *use = die.operands[0];
    const auto read = [&](std::vector<Value> table, ir::Id result) {
      return make_apply(Builtin::Item, {story_.constant(Value::list(std::move(table))), draw.results[0]},
                        result, die.span);
    };
    return {draw, read(std::move(firsts), die.operands[0]), read(std::move(lasts), die.operands[1])};
  }

  Story& story_;
  const std::vector<std::uint32_t> uses_;
  /// For each variable with many values, the constants that it is compared with, rounded down, and where.
  std::unordered_map<ir::Id, std::vector<std::pair<Integer, ir::Id*>>> limits_;
};

}  // namespace

void match_draws(Story& story) { Matcher(story).visit(story.program.body); }

}  // namespace surely::exact::general
