/// The logarithm of a value is kept beside it, and for a beta its logit too, which also holds values next
/// to 1. Both increase with the value, so whatever only compares or picks can be done to them instead.

#include "sample/logarithms.hpp"

#include <cmath>
#include <unordered_map>
#include <utility>

#include "ir/builder.hpp"
#include "ir/prepare.hpp"
#include "ir/substitution.hpp"

namespace surely::sample {
namespace {

/// Of a positive number, or of each number in a list.
struct Logs {
  ir::Id log{};
  std::optional<ir::Id> logit;
  /// Whether different values may often have the same `log`, as `x + y` and `x` do when `y` is far smaller.
  bool is_blurred = false;
  /// A blurred value that it was divided by, which does no harm among those that all were.
  std::optional<ir::Id> divisor;
  /// Of a list that is spelt out: each `log`.
  ir::Ids members;

  bool is_sharp() const { return !is_blurred && !divisor; }
  bool keeps_order_with(const Logs& other) const {
    return !is_blurred && !other.is_blurred && divisor == other.divisor;
  }
};

class LogCarrier {
 public:
  LogCarrier(ir::Program& program, const ir::Analysis& analysis, const Ends& ends)
      : program_(program), analysis_(analysis), ends_(ends), is_drawn_(program.size()) {}

  void run() {
    rebuild(program_.body);
    replacements_.apply(program_.body);
  }

 private:
  using enum Builtin;

  /// Each instruction stays, to fail where it would, and the code that takes over from it follows.
  void rebuild(ir::Block& block) {
    for (ir::Instruction& x : std::exchange(block.instructions, {})) {
      for (ir::Block& inner : x.blocks) rebuild(inner);
      if (x.op == ir::Op::If) follow_branch(x);
      block.instructions.push_back(x);
      code_.emplace(program_, block, x.span);
      if (x.op == ir::Op::Draw) follow_draw(x);
      const auto is_carried = [&](ir::Id id) { return logs_.contains(id); };
      if (x.op == ir::Op::Apply && std::ranges::any_of(x.operands, is_carried)) follow_apply(x);
    }
  }

  ir::Id apply(Builtin builtin, ir::Ids operands) { return code_->apply(builtin, std::move(operands)); }
  ir::Id real(double value) { return code_->constant(Value::real(value)); }
  ir::Id one() { return code_->integer(1); }

  ir::Id value_of(ir::Id log, double most = INFINITY) {
    const ir::Id unbounded = apply(Exp, {apply(Lesser, {log, real(-std::log(just_above_zero))})});
    const ir::Id value = apply(Greater, {unbounded, real(ends_.above_zero)});
    return apply(Lesser, {value, real(std::min(most, 1 / ends_.above_zero))});
  }

  /// Whole numbers and fractions must stay exact.
  bool is_all_real(ir::Id id) const {
    const ir::Kinds kinds = analysis_[id].kinds | ir::nested_kinds(analysis_[id]);
    return kinds.without({Kind::List, Kind::Tuple}) == ir::Kinds{Kind::Real};
  }

  /// It stays above both, so that a term's share of a sum stays below 1.
  ir::Id log_of_sum(ir::Id a, ir::Id b) {
    const ir::Id larger = apply(Greater, {a, b});
    const ir::Id ratio = apply(Exp, {apply(Subtract, {apply(Lesser, {a, b}), larger})});
    const ir::Id least =
        apply(Add, {apply(Multiply, {apply(Abs, {larger}), real(0x1p-52)}), real(ends_.above_a_term)});
    return apply(Add, {larger, apply(Greater, {apply(Log, {apply(Add, {one(), ratio})}), least})});
  }

  Logs of_logit(ir::Id logit) {
    return {apply(Negate, {log_of_sum(real(0), apply(Negate, {logit}))}), logit, true};
  }

  /// A gamma is one of the next shape, times a uniform to the power 1 / shape.
  ir::Id log_of_gamma(ir::Id shape) {
    const ir::Id larger = code_->draw(Distribution::Gamma, {apply(Add, {shape, one()}), one()});
    return apply(Subtract, {apply(Log, {larger}),
                            code_->draw(Distribution::Exponential, {apply(Greater, {shape, real(1e-290)})})});
  }

  void replace(const ir::Instruction& x, ir::Id value) { replacements_.set(x.results[0], value); }

  /// Of any positive number.
  std::optional<Logs> logs_of(ir::Id id) {
    if (const auto found = logs_.find(id); found != logs_.end()) return found->second;
    const ir::Facts& facts = analysis_[id];
    const Value* const constant = program_.constant(id);
    const Rational fraction =
        constant != nullptr && constant->is(Kind::Fraction) ? constant->to_rational() : 0;
    const bool is_positive =
        fraction > 0 || facts.range.low > 0 || (facts.range.low == 0 && is_drawn_[index(id)]);
    if (!facts.is(ir::number_kinds) || facts.infinite || !is_positive) return {};
    Logs logs{apply(Log, {id})};
    if (fraction > 0 && fraction < 1)
      logs.logit = apply(Log, {apply(Divide, {id, apply(Subtract, {one(), id})})});
    return logs;
  }

  std::optional<std::vector<Logs>> logs_of(std::span<const ir::Id> ids) {
    std::vector<Logs> all;
    for (const ir::Id id : ids) {
      std::optional<Logs> logs = logs_of(id);
      if (!logs) return {};
      all.push_back(std::move(*logs));
    }
    return all;
  }

  /// Of what `pick` makes of these, given their logs or their logits.
  template <class Pick>
  static Logs picked_from(const std::vector<Logs>& all, const Pick& pick) {
    ir::Ids logs, logits;
    Logs result{.divisor = all[0].divisor};
    for (const Logs& each : all) {
      logs.push_back(each.log);
      if (each.logit) logits.push_back(*each.logit);
      result.is_blurred |= !each.keeps_order_with(all[0]);
    }
    result.log = pick(logs);
    if (logits.size() == all.size()) result.logit = pick(logits);
    return result;
  }

  void follow_branch(ir::Instruction& branch) {
    const ir::Ids results = branch.results;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto carries = [&](const ir::Block& arm) { return logs_.contains(arm.yields[i]); };
      if (std::ranges::none_of(branch.blocks, carries) || !is_all_real(results[i])) continue;
      std::vector<Logs> arms;
      for (ir::Block& arm : branch.blocks) {
        code_.emplace(program_, arm, branch.span);
        if (std::optional<Logs> logs = logs_of(arm.yields[i])) arms.push_back(std::move(*logs));
      }
      if (arms.size() < 2) continue;
      logs_[results[i]] = picked_from(arms, [&](const ir::Ids& yields) {
        for (std::size_t arm = 0; arm < 2; ++arm) branch.blocks[arm].yields.push_back(yields[arm]);
        return branch.results.emplace_back(program_.add_variable());
      });
    }
  }

  void follow_draw(const ir::Instruction& draw) {
    const ir::Id result = draw.results[0];
    is_drawn_[index(result)] = is_continuous(draw.distribution);
    if (draw.is(Distribution::Categorical)) return follow_choice(draw);
    if (!has_small_shape(draw, analysis_)) return;
    if (draw.is(Distribution::Gamma)) return follow_gamma(draw);
    const ir::Id first = log_of_gamma(draw.operands[0]);
    const ir::Id logit = apply(Subtract, {first, log_of_gamma(draw.operands[1])});
    logs_[result] = of_logit(logit);
    const ir::Id value = apply(Divide, {one(), apply(Add, {one(), value_of(apply(Negate, {logit}))})});
    replace(draw, apply(Lesser, {value, real(1 - ends_.below_one)}));
  }

  void follow_gamma(const ir::Instruction& draw) {
    const ir::Id rate = draw.operands[1];
    const ir::Id log_of_rate = logs_.contains(rate) ? logs_[rate].log : apply(Log, {rate});
    define(draw, {apply(Subtract, {log_of_gamma(draw.operands[0]), log_of_rate})});
  }

  void follow_choice(const ir::Instruction& draw) {
    const auto list = logs_.find(draw.operands[0]);
    if (list == logs_.end() || list->second.members.empty()) return;
    ir::Ids weights = list->second.members;
    ir::Id largest = weights[0];
    for (const ir::Id log : std::span(weights).subspan(1)) largest = apply(Greater, {largest, log});
    for (ir::Id& weight : weights) weight = value_of(apply(Subtract, {weight, largest}));
    replace(draw, code_->draw(Distribution::Categorical, {apply(MakeList, weights)}));
  }

  void follow_apply(const ir::Instruction& x) {
    switch (x.builtin) {
      case Greater:
      case Lesser:
      case MakeList:
      case MakeTuple: return follow_pick(x, 0, x.operands.size());
      case Select: return follow_pick(x, 1, 2);
      case Item:
      case Slice:
      case Sorted:
      case Reversed: return follow_pick(x, 0, 1);
      case Equal:
      case NotEqual:
      case Less:
      case LessEqual:
      case Index:
      case Count:
      case Contains: return follow_test(x, 0, 2);
      case SortedBy: return follow_test(x, 1, 1);
      default:
        const auto is_number = [&](ir::Id id) { return analysis_[id].is(ir::number_kinds); };
        if (std::ranges::all_of(x.operands, is_number) && is_all_real(x.results[0])) follow_arithmetic(x);
    }
  }

  /// The operation, with these in place of its operands from `first` on.
  ir::Id applied_to(const ir::Instruction& x, std::size_t first, const ir::Ids& codes) {
    ir::Ids operands = x.operands;
    std::ranges::copy(codes, operands.begin() + first);
    return apply(x.builtin, std::move(operands));
  }

  void follow_pick(const ir::Instruction& x, std::size_t first, std::size_t count) {
    const auto all = logs_of(std::span(x.operands).subspan(first, count));
    if (!all || !(x.is(MakeList) || is_all_real(x.results[0]))) return;
    Logs logs = picked_from(*all, [&](const ir::Ids& codes) { return applied_to(x, first, codes); });
    for (const Logs& member : *all) {
      if (x.is(MakeList) || x.is(MakeTuple)) logs.members.push_back(member.log);
    }
    logs_[x.results[0]] = std::move(logs);
  }

  void follow_test(const ir::Instruction& x, std::size_t first, std::size_t count) {
    const auto all = logs_of(std::span(x.operands).subspan(first, count));
    if (!all || !(is_all_real(x.operands[first]) || is_all_real(x.operands[first + count - 1]))) return;
    const Logs tests = picked_from(*all, [&](const ir::Ids& codes) { return applied_to(x, first, codes); });
    if (tests.logit || !tests.is_blurred) replace(x, tests.logit.value_or(tests.log));
  }

  void follow_arithmetic(const ir::Instruction& x) {
    const ir::Id left = x.operands.front(), right = x.operands.back();
    const std::optional<Logs> a = logs_of(left);
    if (!a) return;
    if (x.is(Log)) {
      // Next to 1, a blurred logarithm has fewer digits than the value.
      const ir::Id is_near_one = apply(Less, {apply(Abs, {a->log}), real(a->is_sharp() ? 0 : 1e-6)});
      return replace(x, apply(Select, {is_near_one, apply(Log, {left}), a->log}));
    }
    if (x.is(Sqrt) || (x.is(Power) && !analysis_[right].infinite)) {
      const ir::Id exponent = x.is(Sqrt) ? real(0.5) : right;
      return define(x, {.log = apply(Multiply, {a->log, exponent}), .is_blurred = !a->is_sharp()});
    }
    const std::optional<Logs> b = logs_of(right);
    if (!b) return;
    if (x.is(Add)) logs_[x.results[0]] = {.log = log_of_sum(a->log, b->log), .is_blurred = true};
    if (x.is(Subtract) && left == one() && b->logit)
      logs_[x.results[0]] = of_logit(apply(Negate, {*b->logit}));
    if (x.is(Multiply))
      define(x, {.log = apply(Add, {a->log, b->log}), .is_blurred = !a->is_sharp() || !b->is_sharp()});
    if (x.is(Divide)) {
      define(x, {.log = apply(Subtract, {a->log, b->log}),
                 .is_blurred = !a->is_sharp(),
                 .divisor = b->is_sharp() ? std::nullopt : std::optional(right)});
    }
  }

  /// Takes the value from the logarithm too, since it may be far from 0 though its operands are not.
  void define(const ir::Instruction& x, const Logs& logs) {
    logs_[x.results[0]] = logs;
    replace(x, value_of(logs.log, analysis_[x.results[0]].range.high));
  }

  ir::Program& program_;
  const ir::Analysis& analysis_;
  const Ends& ends_;
  /// By index of id: whether a continuous draw gives it.
  std::vector<bool> is_drawn_;
  std::unordered_map<ir::Id, Logs> logs_;
  ir::Substitution replacements_;
  std::optional<ir::Builder> code_;
};

/// `a - b < 0` and `a / b < 1` become `a < b`, for reals.
void compare_directly(ir::Program& program, const ir::Analysis& analysis) {
  const std::vector<const ir::Instruction*> definitions = ir::find_definitions(program);
  const auto is_real = [&](ir::Id id) { return analysis[id].is({Kind::Real}) && !analysis[id].infinite; };
  ir::for_each_instruction(program.body, [&](ir::Instruction& test) {
    for (std::size_t side = 0; side < 2 && is_comparison(test); ++side) {
      const ir::Instruction* const maker = definitions[index(test.operands[side])];
      const Value* const level = program.constant(test.operands[1 - side]);
      if (maker == nullptr || level == nullptr || !level->is_small()) continue;
      const bool is_even = maker->is(Builtin::Divide)
                               ? level->small() == 1 && analysis[maker->operands[1]].range.low >= 0
                               : level->small() == 0 && maker->is(Builtin::Subtract);
      if (is_even && std::ranges::all_of(maker->operands, is_real))
        test.operands = {maker->operands[side], maker->operands[1 - side]};
    }
  });
}

}  // namespace

bool has_small_shape(const ir::Instruction& x, const ir::Analysis& analysis) {
  const auto may_be_below = [&](std::size_t place, double limit) {
    return analysis[x.operands[place]].range.low < limit;
  };
  if (count_shapes(x) == 0) return false;
  return may_be_below(0, 0.017) || (x.is(Distribution::Beta) && may_be_below(1, 0.32));
}

void carry_logarithms(ir::Program& program, const Ends& ends) {
  const ir::Analysis analysis(program);
  compare_directly(program, analysis);
  LogCarrier(program, analysis, ends).run();
  ir::optimise(program);
}

}  // namespace surely::sample
