/// Rounding splits a row for each whole number, and floor(x / y) has no end of those. If the result is only
/// compared with constants, all the numbers beyond them are alike.

#include <algorithm>

#include "exact/continuous/arrange/arrange.hpp"
#include "ir/builder.hpp"
#include "ir/facts.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

class RoundingClamper {
 public:
  explicit RoundingClamper(ir::Program& program)
      : program_(program), analysis_(program), uses_(ir::count_uses(program)) {
    using enum Builtin;
    ir::for_each_instruction(program.body, [&](const ir::Instruction& one) {
      if (!one.is(Equal) && !one.is(NotEqual) && !one.is(Less) && !one.is(LessEqual)) return;
      for (const std::size_t side : {0, 1}) {
        const Value* level = program.constant(one.operands[side]);
        if (level != nullptr && level->is_rational())
          levels_[one.operands[1 - side]].push_back(level->to_rational());
      }
    });
  }

  void rewrite(ir::Block& block) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      for (ir::Block& inner : instruction.blocks) rewrite(inner);
      if (is_only_compared(instruction)) clamp(instruction, block);
      block.instructions.push_back(std::move(instruction));
    }
  }

 private:
  /// Whether it rounds a continuous value, for nothing but comparisons with constants.
  bool is_only_compared(const ir::Instruction& one) const {
    using enum Builtin;
    const bool rounds = one.is(Floor) || one.is(Ceil) || one.is(ToInt) || one.is(FloorDivide) ||
                        (one.is(Round) && one.operands.size() == 1);
    if (!rounds) return false;
    ir::Kinds kinds;
    for (const ir::Id id : one.operands) kinds = kinds | analysis_[id].kinds;
    const auto levels = levels_.find(one.results[0]);
    return kinds.has(Kind::Real) && kinds.within(ir::number_kinds) && levels != levels_.end() &&
           levels->second.size() == uses_[ir::index(one.results[0])];
  }

  void clamp(ir::Instruction& rounding, ir::Block& block) {
    const std::vector<Rational>& levels = levels_[rounding.results[0]];
    const auto [least, most] = std::minmax_element(levels.begin(), levels.end());
    ir::Builder emit(program_, block, rounding.span);
    ir::Id value = rounding.operands[0];
    if (rounding.is(Builtin::FloorDivide)) {
      value = emit.apply(Builtin::Divide, rounding.operands);
      rounding.builtin = Builtin::Floor;
    }
    value = emit.apply(Builtin::Greater, {value, emit.constant(Value::number(least->floor() - 1))});
    rounding.operands = {
        emit.apply(Builtin::Lesser, {value, emit.constant(Value::number(most->ceil() + 1))})};
  }

  ir::Program& program_;
  ir::Analysis analysis_;
  std::vector<std::uint32_t> uses_;
  /// The constants that each value is compared with.
  std::unordered_map<ir::Id, std::vector<Rational>> levels_;
};

}  // namespace

void clamp_roundings(ir::Program& program) { RoundingClamper(program).rewrite(program.body); }

}  // namespace surely::exact::continuous
