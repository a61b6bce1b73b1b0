#include "driver/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/possible.hpp"
#include "ir/builder.hpp"
#include "ir/facts.hpp"

namespace surely::driver {
namespace {

/// A nudge is up to 61 of these, relative to the value: well above one rounding, and far below sampling
/// error.
constexpr double nudge_unit = 0x1p-48;
/// Stands for a result that has underflowed.
constexpr double nearly_zero = 0x1p-1000;

bool may_underflow(const ir::Instruction& maker) {
  using enum Builtin;
  return maker.is(Multiply) || maker.is(Power) || maker.is(Exp) || maker.is(Phi);
}

/// Nudges each real where it is made, so that copies of one value stay equal. The two sides differ only in
/// constants, so the sampler gives them the same draws.
class Nudger {
 public:
  Nudger(ir::Program& program, int side) : program_(program), analysis_(program), side_(side) {}

  /// Whether there was anything to nudge.
  bool rebuild(ir::Block& block) {
    bool is_changed = false;
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      for (ir::Block& inner : instruction.blocks) is_changed |= rebuild(inner);
      const bool is_rounded = rounds(instruction);
      block.instructions.push_back(std::move(instruction));
      if (is_rounded) nudge_last(block);
      is_changed |= is_rounded;
    }
    return is_changed;
  }

 private:
  bool rounds(const ir::Instruction& instruction) const {
    if (instruction.op == ir::Op::Draw) return is_continuous(instruction.distribution);
    if (instruction.op != ir::Op::Apply || !compare::is_rounding(instruction.builtin) ||
        instruction.is(Builtin::FloorDivide))
      return false;
    const ir::Facts& result = analysis_[instruction.results[0]];
    return result.kinds.has(Kind::Real) && result.is(ir::number_kinds.without(ir::whole_kinds));
  }

  void nudge_last(ir::Block& block) {
    const ir::Instruction maker = block.instructions.back();
    const ir::Id raw = block.instructions.back().results[0] = program_.add_variable();
    // The nudges differ, so that two results which rounding has made equal come apart.
    const double nudge = side_ * nudge_unit * static_cast<double>(1 + 37 * ir::index(maker.results[0]) % 61);
    ir::Builder builder(program_, block, maker.span);
    const ir::Id scaled = builder.apply(Builtin::Multiply, {raw, builder.constant(Value::real(1 + nudge))});
    if (may_underflow(maker)) builder.apply(Builtin::Add, {scaled, lift_for(maker, builder)});
    block.instructions.back().results = maker.results;
  }

  /// What is added to a result that may have underflowed. One that comes of a true 0 stays 0.
  ir::Id lift_for(const ir::Instruction& maker, ir::Builder& builder) const {
    ir::Id lift = builder.constant(Value::real(side_ * nearly_zero));
    for (const ir::Id operand : maker.operands)
      lift = builder.apply(Builtin::Multiply, {lift, builder.apply(Builtin::Truth, {operand})});
    return lift;
  }

  ir::Program& program_;
  const ir::Analysis analysis_;
  const int side_;
};

/// Nothing if it has no real to nudge.
std::optional<ir::Query> nudged(ir::Query query, int side) {
  if (!Nudger(query.program, side).rebuild(query.program.body)) return std::nullopt;
  return query;
}

/// True also if a nudge is enough to make a trial fail.
bool hangs_on_rounding(const ir::Query& query, const sample::Options& sampling, const Engines& engines) {
  std::vector<sample::Estimate> estimates;
  for (const int side : {-1, 1}) {
    const std::optional<ir::Query> changed = nudged(query, side);
    if (!changed) return false;
    try {
      estimates.push_back(engines.estimate(*changed, sampling));
    } catch (const ModelError&) {
      return true;
    }
  }
  return sample::have_moved(estimates[0], estimates[1], 2, 1e-10);
}

}  // namespace

bool fails_by_rounding(const ModelError& mistake, const ir::Query& query, sample::Options sampling,
                       const Engines& engines) {
  sampling.precision.reset();
  sampling.progress = nullptr;
  sampling.cluster = nullptr;
  int failures = 0;
  for (const int side : {-1, 1}) {
    const std::optional<ir::Query> changed = nudged(query, side);
    if (!changed) return false;
    try {
      engines.estimate(*changed, sampling);
    } catch (const ModelError& again) {
      if (again.span() != mistake.span()) return false;
      ++failures;
    } catch (const GaveUp&) {
      return false;
    }
  }
  return failures == 1;
}

void allow_for_rounding(compare::Study& study, compare::Conclusions& conclusions, const Options& options,
                        const Engines& engines) {
  bool is_excused = false;
  for (const std::size_t query : conclusions.witnesses) {
    compare::Findings& findings = study.findings[query];
    if (findings.estimate.trials == 0 || findings.estimate.exploratory || findings.estimate.approximate)
      continue;
    sample::Options sampling = options.sampling;
    sampling.stream += findings.sampled_as;
    sampling.trials = findings.estimate.trials;
    sampling.precision.reset();
    sampling.progress = nullptr;
    findings.hangs_on_rounding = hangs_on_rounding(study.model.queries[query], sampling, engines);
    is_excused |= findings.hangs_on_rounding;
  }
  if (is_excused) conclusions = conclude(study);
}

}  // namespace surely::driver
