#include "sample/underflow.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/facts.hpp"
#include "ir/uses.hpp"
#include "sample/logarithms.hpp"
#include "sample/variates.hpp"

namespace surely::sample {
namespace {

/// Below these, a draw is too often too near to 0, or to 1.
struct SmallShapes {
  double near_zero = 0, near_one = 0;

  /// For two draws to be so at once as often.
  SmallShapes of_pairs() const { return {near_zero / 2, near_one / 2}; }

  bool has(const ir::Instruction& x, const ir::Analysis& analysis) const {
    const auto is_below = [&](std::size_t operand, double limit) {
      const double least = analysis[x.operands[operand]].range.low;
      return least > 0 && least < limit;
    };
    if (x.is(Distribution::Gamma)) return is_below(0, near_zero);
    return x.is(Distribution::Beta) && (is_below(0, near_zero) || is_below(1, near_one));
  }
};

/// One draw in 100,000, and one in 1,000.
constexpr SmallShapes slight_shapes{0.017, 0.32}, grave_shapes{0.01, 0.19};

bool is_comparison(const ir::Instruction& x) {
  return x.op == ir::Op::Apply && x.builtin >= Builtin::Equal && x.builtin <= Builtin::LessEqual;
}

/// The reals that are computed from draws of small shape.
class Underflows {
 public:
  Underflows(const ir::Program& program, const ir::Analysis& analysis, SmallShapes shapes)
      : program_(program), analysis_(analysis), is_marked_(program.size()) {
    ir::for_each_instruction(program.body, [&](const ir::Instruction& x) {
      if (shapes.has(x, analysis)) mark(x.results);
    });
    while (std::exchange(has_grown_, false))
      ir::for_each_instruction(program.body, [&](const ir::Instruction& x) { spread(x); });
  }

  bool has(ir::Id id) const { return is_marked_[index(id)]; }
  const std::vector<bool>& all() const { return is_marked_; }

  /// Whether the instruction tells one such draw from its true value.
  bool magnifies(const ir::Instruction& x) const {
    if (x.is(Builtin::Log)) return has(x.operands[0]);
    if (x.is(Builtin::Power))
      return has(x.operands[0]) && !analysis_[x.operands[1]].kinds.within(ir::whole_kinds) &&
             analysis_[x.operands[1]].range.low < 0.5;
    return is_comparison(x) && std::ranges::any_of(x.operands, [&](ir::Id id) { return has(id); }) &&
           std::ranges::any_of(x.operands, [&](ir::Id id) { return is_too_near_an_end(id); });
  }

  /// Whether it tells two of them apart.
  bool orders(const ir::Instruction& x) const {
    if (is_comparison(x) || x.is(Builtin::Index) || x.is(Builtin::Count) || x.is(Builtin::Contains))
      return has(x.operands[0]) && has(x.operands[1]);
    return x.is(Builtin::SortedBy) ? has(x.operands[1]) : x.is(Builtin::ToSet) && has(x.operands[0]);
  }

  /// Whether it takes the ratio of two of them.
  bool divides(const ir::Instruction& x) const {
    if (x.is(Distribution::Categorical)) return has(x.operands[0]);
    return x.is(Builtin::Divide) && has(x.operands[0]) && has(x.operands[1]);
  }

 private:
  bool is_too_near_an_end(ir::Id id) const {
    const Value* value = program_.constant(id);
    return value != nullptr && value->is(Kind::Fraction) &&
           (std::abs(value->to_double()) <= just_above_zero || value->to_double() == 1);
  }

  void mark(std::span<const ir::Id> ids) {
    for (const ir::Id id : ids) {
      if (has(id) || analysis_[id].kinds.within(ir::rational_kinds)) continue;
      is_marked_[index(id)] = true;
      has_grown_ = true;
    }
  }

  /// A further draw hides so small a change in its arguments. A call may give back anything.
  void spread(const ir::Instruction& x) {
    bool reads = x.op == ir::Op::Call;
    ir::for_each_use(x, [&](ir::Id id) { reads = reads || has(id); });
    if (!reads || x.op == ir::Op::Draw) return;
    mark(x.results);
    for (const ir::Block& block : x.blocks) mark(block.parameters);
  }

  const ir::Program& program_;
  const ir::Analysis& analysis_;
  std::vector<bool> is_marked_;
  bool has_grown_ = false;
};

/// `is_sure` is as carry_logarithms() gives it. Ratios are judged by shapes of their own, since few of them
/// are harmed by values next to 1.
bool shows_underflow(const ir::Program& program, const ir::Analysis& analysis, SmallShapes shapes,
                     SmallShapes of_ratios, const std::vector<bool>& is_sure) {
  const Underflows singles(program, analysis, shapes);
  const Underflows pairs(program, analysis, shapes.of_pairs());
  const Underflows ratios(program, analysis, of_ratios.of_pairs());
  bool shows = false;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& x) {
    shows = shows ||
            ((singles.magnifies(x) || pairs.orders(x) || ratios.divides(x)) && !is_sure[index(x.results[0])]);
  });
  return shows;
}

/// `a - b < 0` and `a / b < 1` become `a < b`, where both come of such draws.
void compare_directly(ir::Program& program, const ir::Analysis& analysis, const Underflows& marked) {
  const std::vector<const ir::Instruction*> definitions = ir::find_definitions(program);
  ir::for_each_instruction(program.body, [&](ir::Instruction& test) {
    for (std::size_t side = 0; side < 2 && is_comparison(test); ++side) {
      const ir::Instruction* const maker = definitions[index(test.operands[side])];
      const Value* const level = program.constant(test.operands[1 - side]);
      if (maker == nullptr || level == nullptr || !level->is_small()) continue;
      const auto is_fit = [&](ir::Id id) { return marked.has(id) && analysis[id].is(ir::number_kinds); };
      const bool is_even = maker->is(Builtin::Divide)
                               ? level->small() == 1 && analysis[maker->operands[1]].range.low >= 0
                               : level->small() == 0 && maker->is(Builtin::Subtract);
      if (is_even && std::ranges::all_of(maker->operands, is_fit))
        test.operands = {maker->operands[side], maker->operands[1 - side]};
    }
  });
}

}  // namespace

Underflow mend_underflow(ir::Program& program) {
  bool has_shapes = false;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& x) {
    has_shapes = has_shapes || x.is(Distribution::Gamma) || x.is(Distribution::Beta);
  });
  if (!has_shapes) return Underflow::None;
  ir::Program plain = program;
  const ir::Analysis analysis(plain);
  std::vector<bool> is_sure(plain.size());
  const Underflows marked(plain, analysis, slight_shapes);
  compare_directly(plain, analysis, marked);
  if (!shows_underflow(plain, analysis, slight_shapes, slight_shapes, is_sure)) return Underflow::None;
  program = plain;
  is_sure = carry_logarithms(program, analysis, marked.all());
  if (shows_underflow(plain, analysis, grave_shapes, {grave_shapes.near_zero}, is_sure))
    return Underflow::Grave;
  return shows_underflow(plain, analysis, slight_shapes, slight_shapes, is_sure) ? Underflow::Slight
                                                                                 : Underflow::None;
}

}  // namespace surely::sample
