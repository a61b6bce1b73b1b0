#include "sample/underflow.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/facts.hpp"
#include "ir/uses.hpp"
#include "sample/variates.hpp"

namespace surely::sample {
namespace {

/// With these shapes, one draw in 100,000 is too near to 0, or to 1. With half of them, one pair is.
constexpr double shape_near_zero = 0.017, shape_near_one = 0.32;

bool has_shape(const ir::Instruction& x) { return x.is(Distribution::Gamma) || x.is(Distribution::Beta); }

/// The reals that are computed from draws whose shapes are below a share of those.
class Underflows {
 public:
  Underflows(const ir::Program& program, const ir::Analysis& analysis, double share)
      : program_(program), analysis_(analysis), is_marked_(program.size()) {
    const auto is_below = [&](ir::Id shape, double limit) {
      return analysis[shape].range.low > 0 && analysis[shape].range.low < share * limit;
    };
    ir::for_each_instruction(program.body, [&](const ir::Instruction& x) {
      if (has_shape(x) && (is_below(x.operands[0], shape_near_zero) ||
                           (x.is(Distribution::Beta) && is_below(x.operands[1], shape_near_one))))
        mark(x.results);
    });
    while (std::exchange(has_grown_, false))
      ir::for_each_instruction(program.body, [&](const ir::Instruction& x) { spread(x); });
  }

  /// Whether the instruction tells one such draw from its true value.
  bool magnifies(const ir::Instruction& x) const {
    if (x.is(Builtin::Log)) return has(x.operands[0]);
    if (x.is(Builtin::Power))
      return has(x.operands[0]) && !analysis_[x.operands[1]].kinds.within(ir::whole_kinds);
    return is_comparison(x) && std::ranges::any_of(x.operands, [&](ir::Id id) { return has(id); }) &&
           std::ranges::any_of(x.operands, [&](ir::Id id) { return is_too_near_an_end(id); });
  }

  /// Whether it tells two of them apart.
  bool separates(const ir::Instruction& x) const {
    if (is_comparison(x) || x.is(Builtin::Divide) || x.is(Builtin::Index) || x.is(Builtin::Count) ||
        x.is(Builtin::Contains))
      return has(x.operands[0]) && has(x.operands[1]);
    if (x.is(Builtin::SortedBy)) return has(x.operands[1]);
    return (x.is(Builtin::ToSet) || x.is(Distribution::Categorical)) && has(x.operands[0]);
  }

 private:
  static bool is_comparison(const ir::Instruction& x) {
    return x.op == ir::Op::Apply && x.builtin >= Builtin::Equal && x.builtin <= Builtin::LessEqual;
  }

  bool has(ir::Id id) const { return is_marked_[index(id)]; }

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

}  // namespace

bool may_show_underflow(const ir::Program& program) {
  bool has_shapes = false, shows = false;
  ir::for_each_instruction(program.body,
                           [&](const ir::Instruction& x) { has_shapes = has_shapes || has_shape(x); });
  if (!has_shapes) return false;
  const ir::Analysis analysis(program);
  const Underflows singles(program, analysis, 1), pairs(program, analysis, 0.5);
  ir::for_each_instruction(program.body, [&](const ir::Instruction& x) {
    shows = shows || singles.magnifies(x) || pairs.separates(x);
  });
  return shows;
}

}  // namespace surely::sample
