#include "sample/rare/rewrite/requirements.hpp"

#include <algorithm>
#include <cmath>

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/substitution.hpp"

namespace surely::sample::rare {
namespace {

using ir::Id;
using ir::Ids;
using ir::Interval;

constexpr Interval must_hold{1, 1}, must_fail{0, 0};

/// The first place to which an observation at the end may move: runs that never end must not meet it.
std::size_t after_endless_loops(const ir::Query& query, const ir::Analysis& analysis) {
  const auto& instructions = query.program.body.instructions;
  std::size_t place = query.conditioned ? 0 : instructions.size();
  while (place > 0 && !ir::effects_of(instructions[place - 1], analysis).may_not_end) --place;
  return place;
}

/// Keeps its own copy of the program, so that the query's can be rewritten.
class Requirements {
 public:
  explicit Requirements(const ir::Query& query)
      : program_(query.program),
        analysis_(program_),
        definitions_(ir::find_definitions(program_)),
        demands_(program_.size()),
        first_(after_endless_loops(query, analysis_)) {
    for (auto instruction = traced().rbegin(); instruction != traced().rend(); ++instruction)
      trace(*instruction);
  }

  const ir::Program& program() const { return program_; }
  /// The instructions among which observations may move, and how many come before them.
  std::span<const ir::Instruction> traced() const {
    return std::span(program_.body.instructions).subspan(first_);
  }
  std::size_t first() const { return first_; }

  /// Passes the demands on an instruction's results to its operands. Instructions come last to first.
  void trace(const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::Observe) demand(instruction.operands[0], must_hold);
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      if (!is_confined(instruction.results[i])) continue;
      const Interval result = demanded(instruction.results[i]);
      if (instruction.op == ir::Op::Apply) trace_apply(instruction.builtin, instruction.operands, result);
      if (instruction.op == ir::Op::If && !instruction.blocks[0].yields.empty() &&
          !instruction.blocks[1].yields.empty()) {
        trace_choice(instruction.operands[0], instruction.blocks[0].yields[i],
                     instruction.blocks[1].yields[i], result);
      }
    }
  }

  Interval demanded(Id id) const { return demands_[index(id)]; }
  bool is_confined(Id id) const { return is_number(id) && !range(id).within(demanded(id)); }
  bool is_whole(Id id) const { return analysis_[id].kinds.within(ir::whole_kinds); }
  Interval range(Id id) const { return analysis_[id].range; }

 private:
  bool is_number(Id id) const { return analysis_[id].kinds.within(ir::number_kinds); }

  void demand(Id id, Interval interval) {
    if (!is_number(id) || std::isnan(interval.low) || std::isnan(interval.high)) return;
    if (is_whole(id)) interval = {std::ceil(interval.low), std::floor(interval.high)};
    demands_[index(id)] = ir::intersection(demanded(id), interval);
  }

  /// `a < b` or `a <= b`.
  void demand_order(Id a, Id b, bool is_strict) {
    const double gap = is_strict && is_whole(a) && is_whole(b) ? 1 : 0;
    demand(a, range(b) - Interval{gap, ir::infinity});
    demand(b, range(a) + Interval{gap, ir::infinity});
  }

  /// Of a largest or a least element.
  void demand_each(std::span<const Id> elements, bool is_largest, Interval result) {
    for (const Id element : elements) {
      demand(element, is_largest ? Interval{-ir::infinity, result.high} : Interval{result.low, ir::infinity});
    }
  }

  /// Returns the side that must be taken, if one must.
  std::optional<Id> trace_choice(Id condition, Id then, Id otherwise, Interval result) {
    const auto misses = [&](Id side) {
      return is_number(side) && ir::intersection(range(side), result).empty();
    };
    if (!misses(then) && !misses(otherwise)) return std::nullopt;
    demand(condition, misses(otherwise) ? must_hold : must_fail);
    return misses(otherwise) ? then : otherwise;
  }

  void trace_apply(Builtin builtin, const Ids& operands, Interval result) {
    if (builtin == Builtin::Select) {
      if (const auto side = trace_choice(operands[0], operands[1], operands[2], result))
        demand(*side, result);
    } else if (builtin == Builtin::Max || builtin == Builtin::Min) {
      const ir::Instruction* list = definitions_[index(operands[0])];
      if (list != nullptr && (list->is(Builtin::MakeList) || list->is(Builtin::MakeTuple))) {
        demand_each(list->operands, builtin == Builtin::Max, result);
      }
    } else if (builtin == Builtin::Not) {
      demand(operands[0], must_hold - result);
    } else if (operands.size() == 2 && is_number(operands[0]) && is_number(operands[1])) {
      trace_arithmetic(builtin, operands, result);
      trace_logic(builtin, operands[0], operands[1], result.low > 0);
    }
  }

  void trace_arithmetic(Builtin builtin, const Ids& operands, Interval result) {
    const Id a = operands[0], b = operands[1];
    const auto is_factor = [&](Id id) { return program_.constant(id) != nullptr && !range(id).has(0); };
    if (builtin == Builtin::Add) {
      demand(a, result - range(b));
      demand(b, result - range(a));
    } else if (builtin == Builtin::Subtract) {
      demand(a, result + range(b));
      demand(b, range(a) - result);
    } else if (builtin == Builtin::Multiply) {
      if (is_factor(b)) demand(a, result / range(b));
      if (is_factor(a)) demand(b, result / range(a));
    } else if (builtin == Builtin::Divide && is_factor(b)) {
      demand(a, result * range(b));
    } else if (builtin == Builtin::Greater || builtin == Builtin::Lesser) {
      demand_each(operands, builtin == Builtin::Greater, result);
    }
  }

  void trace_logic(Builtin builtin, Id a, Id b, bool holds) {
    if (builtin == (holds ? Builtin::And : Builtin::Or)) {
      for (const Id side : {a, b}) demand(side, holds ? must_hold : must_fail);
    } else if (builtin == (holds ? Builtin::Equal : Builtin::NotEqual)) {
      demand(a, range(b));
      demand(b, range(a));
    } else if (builtin == Builtin::Less || builtin == Builtin::LessEqual) {
      demand_order(holds ? a : b, holds ? b : a, holds == (builtin == Builtin::Less));
    }
  }

  ir::Program program_;
  ir::Analysis analysis_;
  std::vector<const ir::Instruction*> definitions_;
  std::vector<Interval> demands_;
  std::size_t first_;
};

ConfinedSum longest_confined_sum(const Requirements& requirements) {
  const ir::Program& program = requirements.program();
  constexpr std::size_t fewest_terms = 6;
  std::vector<std::size_t> terms(program.size(), 1);
  Ids previous(program.size());
  const auto definitions = ir::find_definitions(program);
  std::optional<Id> longest;
  for (const ir::Instruction& step : program.body.instructions) {
    if (!step.is(Builtin::Add) && !step.is(Builtin::Subtract)) continue;
    const Id sum = step.results[0], a = step.operands[0], b = step.operands[1];
    previous[index(sum)] = step.is(Builtin::Add) && terms[index(b)] > terms[index(a)] ? b : a;
    // A term that is computed from the sum so far cannot be tilted on its own.
    const ir::Instruction* term = definitions[index(previous[index(sum)] == a ? b : a)];
    if (term != nullptr && ir::place_of(previous[index(sum)], term->operands) < term->operands.size())
      continue;
    terms[index(sum)] = terms[index(previous[index(sum)])] + 1;
    if (requirements.is_confined(sum) && (!longest || terms[index(sum)] >= terms[index(*longest)]))
      longest = sum;
  }
  if (!longest || terms[index(*longest)] < fewest_terms) return {};
  ConfinedSum found{{}, requirements.demanded(*longest)};
  for (Id sum = *longest; terms[index(sum)] > 1; sum = previous[index(sum)]) found.partials.push_back(sum);
  std::reverse(found.partials.begin(), found.partials.end());
  return found;
}

/// Whole numbers and bools only: their tests are exact and cheap.
void observe_demand(ir::Builder& builder, const Requirements& requirements, Id id) {
  if (!requirements.is_confined(id) || !requirements.is_whole(id)) return;
  const Interval wanted = requirements.demanded(id), range = requirements.range(id);
  const auto bound = [&](double end) { return builder.integer(static_cast<std::int64_t>(end)); };
  if (wanted.low > range.low && std::abs(wanted.low) < ir::exact_limit) {
    builder.observe(builder.apply(Builtin::LessEqual, {bound(wanted.low), id}));
  }
  if (wanted.high < range.high && std::abs(wanted.high) < ir::exact_limit) {
    builder.observe(builder.apply(Builtin::LessEqual, {id, bound(wanted.high)}));
  }
}

/// Whether the demands on its operands say nearly all that the demand on its result does.
bool passes_demands_on(const ir::Instruction& x) {
  return x.is(Builtin::And) || x.is(Builtin::Not) || x.is(Builtin::Greater) || x.is(Builtin::Lesser);
}

/// Returns whether there was a branch to take.
bool take_outer_branches(ir::Query& query) {
  const Requirements requirements(query);
  auto& rewritten = query.program.body.instructions;
  rewritten.resize(requirements.first());
  ir::Substitution renaming;
  bool has_taken = false;
  for (const ir::Instruction& branch : requirements.traced()) {
    const Interval condition =
        branch.op == ir::Op::If ? requirements.demanded(branch.operands[0]) : Interval{};
    if (condition != must_hold && condition != must_fail) {
      rewritten.push_back(branch);
      continue;
    }
    ir::Builder builder(query.program, query.program.body, branch.span);
    builder.observe(condition == must_hold ? branch.operands[0]
                                           : builder.apply(Builtin::Not, branch.operands));
    const ir::Block& arm = branch.blocks[condition == must_hold ? 0 : 1];
    rewritten.insert(rewritten.end(), arm.instructions.begin(), arm.instructions.end());
    for (std::size_t i = 0; i < branch.results.size(); ++i) renaming.set(branch.results[i], arm.yields[i]);
    has_taken = true;
  }
  renaming.apply(query.program.body);
  return has_taken;
}

}  // namespace

void take_required_branches(ir::Query& query) {
  constexpr std::size_t most_work = 200'000;
  std::size_t rounds = most_work / (query.program.size() + 1) + 1;
  while (rounds > 0 && take_outer_branches(query)) --rounds;
}

ConfinedSum reject_early(ir::Query& query) {
  const Requirements requirements(query);
  query.program.body.instructions.resize(requirements.first());
  const auto instructions = requirements.traced();
  for (std::size_t place = 0; place < instructions.size(); ++place) {
    const ir::Instruction& instruction = instructions[place];
    query.program.body.instructions.push_back(instruction);
    const bool is_observed_next = place + 1 < instructions.size() &&
                                  instructions[place + 1].op == ir::Op::Observe &&
                                  instructions[place + 1].operands == instruction.results;
    if (is_observed_next || passes_demands_on(instruction)) continue;
    ir::Builder builder(query.program, query.program.body, instruction.span);
    for (const Id result : instruction.results) observe_demand(builder, requirements, result);
  }
  return longest_confined_sum(requirements);
}

}  // namespace surely::sample::rare
