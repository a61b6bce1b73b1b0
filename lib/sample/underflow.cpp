/// Two short runs tell whether it shows. They make the same draws, but in one the ends are pinched in, so
/// that a chance p of being too near becomes about the root of p.

#include "sample/underflow.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "ir/builder.hpp"
#include "sample/logarithms.hpp"

namespace surely::sample {
namespace {

constexpr const char* too_near_an_end =
    "a draw of so small a shape is often too near to 0 or 1 for the sampler to hold";

constexpr Ends pinched_ends{0x1p-511, 0x1p-27, 0x1p-36};
/// With a smaller shape, nearly every draw would be at an end in both runs.
constexpr double least_trial_shape = 0.001;
/// The logarithm of a draw of smaller shape is so long that it would swallow that of a factor.
constexpr double least_carried_shape = 1e-8;

/// How far pinching moves the estimate.
enum class Pull : std::uint8_t { None, Slight, Grave };

/// No draw passes a test against such a constant in either run, though the true ones would.
bool is_at_an_end(const Value* constant) {
  if (constant == nullptr || !constant->is(Kind::Fraction)) return false;
  return std::min(std::abs(constant->to_double()), std::abs(1 - constant->to_double())) < 1e-15;
}

struct Shapes {
  /// Among the draws of small shape, about the least first shape and the least second one.
  std::array<double, 2> least{INFINITY, INFINITY};
  bool tests_an_end = false;

  explicit Shapes(const ir::Program& program) {
    std::optional<ir::Analysis> analysis;
    ir::for_each_instruction(program.body, [&](const ir::Instruction& x) {
      for (std::size_t side = 0; side < 2 && is_comparison(x); ++side)
        tests_an_end |= is_at_an_end(program.constant(x.operands[side]));
      if (count_shapes(x) == 0 || !has_small_shape(x, analysis ? *analysis : analysis.emplace(program)))
        return;
      for (std::size_t i = 0; i < count_shapes(x); ++i) {
        const ir::Interval range = ir::intersection((*analysis)[x.operands[i]].range, {0, 1});
        least[i] = std::min(least[i], range.empty() ? 1 : std::midpoint(range.low, range.high));
      }
    });
  }

  double smallest() const { return std::min(least[0], least[1]); }
  bool can_be_carried() const { return smallest() >= least_carried_shape; }
  bool are_mostly_at_ends() const { return least[0] < 0.002 || least[1] < 0.04; }
};

/// Puts what `redraw` builds in the place of each draw of small shape.
void change_draws(ir::Program& program,
                  const std::function<void(const ir::Instruction&, ir::Builder&)>& redraw) {
  const ir::Analysis analysis(program);
  const std::function<void(ir::Block&)> rebuild = [&](ir::Block& block) {
    for (ir::Instruction& x : std::exchange(block.instructions, {})) {
      std::ranges::for_each(x.blocks, rebuild);
      if (has_small_shape(x, analysis)) {
        ir::Builder code(program, block, x.span);
        redraw(x, code);
        block.instructions.back().results = x.results;
      } else {
        block.instructions.push_back(std::move(x));
      }
    }
  };
  rebuild(program.body);
}

class EndsTrial {
 public:
  EndsTrial(ir::Query query, const Shapes& shapes, const Options& options, const Sampler& sampler)
      : query_(std::move(query)),
        options_{.seed = options.seed,
                 .stream = options.stream,
                 .work = options.work / 10,
                 .threads = options.threads,
                 .stop = options.stop},
        sampler_(sampler),
        can_carry_(shapes.can_be_carried()),
        is_mostly_at_ends_(shapes.are_mostly_at_ends()) {
    const double least = shapes.smallest();
    if (least < least_trial_shape / 2) raise_shapes(least_trial_shape / std::max(least, just_above_zero));
  }

  Pull pull(bool in_logarithms) const {
    const std::optional<Estimate> plain = run(in_logarithms, {}, options_);
    // What logarithms do not cure is for the whole run to report.
    if (!plain || (!plain->figure && plain->rows.empty()))
      return in_logarithms || !can_carry_ ? Pull::None : Pull::Grave;
    // A table of reals only serves to choose bins.
    if (!plain->figure && plain->rows[0].outcome.is(Kind::Real)) return Pull::None;
    Options again = options_;
    if (plain->method.empty()) again.trials = plain->trials;
    const std::optional<Estimate> pinched = run(in_logarithms, pinched_ends, again);
    // The methods for rare cases may part ways over the smallest change.
    const bool is_paired = plain->method.empty();
    const double slight = is_paired ? 0.1 : 6;
    const double grave = is_mostly_at_ends_ ? slight : std::max(slight, 0.05 * std::sqrt(plain->effective));
    if (!pinched || have_moved(*plain, *pinched, grave, 1e-7)) return Pull::Grave;
    const double evidence = plain->log_evidence.value_or(0) - pinched->log_evidence.value_or(0);
    return have_moved(*plain, *pinched, slight, 1e-7) || (is_paired && std::abs(evidence) > 0.01)
               ? Pull::Slight
               : Pull::None;
  }

 private:
  /// Shapes that differ a little must stay so, or symmetry could hide the pull.
  void raise_shapes(double factor) {
    change_draws(query_.program, [&](ir::Instruction draw, ir::Builder& code) {
      const auto with = [&](Builtin builtin, ir::Id id, double constant) {
        return code.apply(builtin, {id, code.constant(Value::real(constant))});
      };
      for (ir::Id& shape : std::span(draw.operands).first(count_shapes(draw))) {
        const ir::Id raised =
            with(Builtin::Lesser, with(Builtin::Multiply, shape, factor), 3 * least_trial_shape);
        shape = with(Builtin::Greater, code.apply(Builtin::Greater, {shape, raised}), least_trial_shape);
      }
      code.draw(draw.distribution, draw.operands);
    });
  }

  /// Nothing if a trial fails.
  std::optional<Estimate> run(bool in_logarithms, const Ends& ends, const Options& options) const {
    ir::Query query = query_;
    if (in_logarithms) carry_logarithms(query.program, ends);
    change_draws(query.program, [&](const ir::Instruction& draw, ir::Builder& code) {
      const ir::Id value = code.apply(Builtin::Greater, {code.draw(draw.distribution, draw.operands),
                                                         code.constant(Value::real(ends.above_zero))});
      if (draw.is(Distribution::Beta))
        code.apply(Builtin::Lesser, {value, code.constant(Value::real(1 - ends.below_one))});
    });
    try {
      return sampler_(query, options);
    } catch (const ModelError&) {
      return {};
    }
  }

  ir::Query query_;
  const Options options_;
  const Sampler& sampler_;
  const bool can_carry_;
  /// If so, few draws are left for pinching to move, and those stand for many.
  const bool is_mostly_at_ends_;
};

}  // namespace

Estimate estimate_despite_underflow(const ir::Query& query, const Options& options, const Sampler& sampler) {
  const Shapes shapes(query.program);
  if (shapes.smallest() == INFINITY) return sampler(query, options);
  const EndsTrial trial(query, shapes, options, sampler);
  Pull pull = shapes.tests_an_end ? Pull::Grave : trial.pull(false);
  ir::Query mended = query;
  if (pull != Pull::None && shapes.can_be_carried()) {
    carry_logarithms(mended.program, {});
    pull = trial.pull(true);
  }
  if (pull == Pull::Grave) return {.reason = too_near_an_end};
  Estimate estimate = sampler(mended, options);
  if (pull == Pull::None) return estimate;
  estimate.raise_doubt(too_near_an_end);
  // A count of hits would be tested exactly whatever the doubt, and these counts are themselves off.
  if (estimate.figure) estimate.figure->hits.reset();
  for (Estimate::Row& row : estimate.rows) row.figure.hits.reset();
  return estimate;
}

}  // namespace surely::sample
