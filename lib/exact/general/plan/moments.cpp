/// Moments. A value that reaches a mean only through sums and products need not be part of the state: it is
/// enough to know, for each state, the mean of its first few powers. Each such value gets a twin, a moment
/// variable, computed beside it. The value itself then survives only as far as tests read it.

#include <unordered_map>
#include <unordered_set>

#include "exact/general/plan/demand.hpp"

namespace surely::exact::general {
namespace {

/// Each power doubles the work of a row.
constexpr int highest_degree = 4;

class Twinner {
 public:
  Twinner(Story& story, const Demands& demands) : story_(story), demands_(demands) {}

  ir::Id twin(ir::Id id) const {
    const auto found = twins_.find(id);
    return found == twins_.end() ? id : found->second;
  }

  void add_twins(ir::Block& block) {
    std::vector<ir::Instruction> instructions;
    std::unordered_map<ir::Id, Term> terms;
    const std::unordered_set<ir::Id> lasting = draws_read_after_the_next(block);
    for (ir::Instruction& instruction : block.instructions) {
      const Ids results = instruction.results;
      if (instruction.op == ir::Op::Draw && is_averaged(results[0])) {
        if (demands_[results[0]].is_tested()) redraw_within_class(instruction, instructions);
        instruction.results[0] = make_twin(results[0]);
      } else if (instruction.op == ir::Op::Apply && is_averaged(results[0])) {
        ir::Instruction copy = instruction;
        for (std::size_t i = 0; i < copy.operands.size(); ++i) {
          const auto local = terms.find(copy.operands[i]);
          if (local != terms.end() && is_term(copy, i)) {
            Term& term = local->second;
            if (!term.moment) term.moment = lift(term.source, copy.span, instructions);
            copy.operands[i] = *term.moment;
          } else if (!copy.is(Builtin::Select) || i != 0) {
            copy.operands[i] = twin(copy.operands[i]);
          }
        }
        copy.results[0] = make_twin(results[0]);
        instructions.push_back(std::move(copy));
      } else {
        add_twins(instruction);
      }
      for (const ir::Id result : results) {
        if (!is_averaged(result)) terms[result].source = result;
      }
      instructions.push_back(std::move(instruction));
      if (!results.empty() && lasting.contains(results[0]))
        terms[results[0]].source = copy_draw(instructions);
    }
    block.instructions = std::move(instructions);
  }

 private:
  /// A value in the state, and its copy as a moment once a sum has needed one.
  struct Term {
    ir::Id source{};
    std::optional<ir::Id> moment;
  };

  /// Those with many outcomes, which stay in the state.
  std::unordered_set<ir::Id> draws_read_after_the_next(const ir::Block& block) const {
    constexpr double few_bits = 3;
    std::unordered_set<ir::Id> earlier, found;
    std::optional<ir::Id> latest;
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ir::Id operand : instruction.operands) {
        if (earlier.contains(operand)) found.insert(operand);
      }
      if (instruction.op != ir::Op::Draw) continue;
      if (latest && !is_averaged(*latest) && story_[*latest].bits > few_bits) earlier.insert(*latest);
      latest = instruction.results[0];
    }
    return found;
  }

  /// Adds the die as it is, for the tests. What remains of `die` draws among the faces that they treat like
  /// it.
  void redraw_within_class(ir::Instruction& die, std::vector<ir::Instruction>& instructions) {
    using enum Builtin;
    instructions.push_back(die);
    const ir::Id face = die.results[0];
    const auto add = [&](Builtin builtin, Ids operands) {
      const ir::Id result = builtin == Equal ? story_.add({.kinds = {Kind::Bool}, .range = {0, 1}, .bits = 1})
                                             : story_.add(story_[face]);
      instructions.push_back(make_apply(builtin, std::move(operands), result, die.span));
      return result;
    };
    const auto end = [&](std::size_t side) {
      return story_.program.constant(die.operands[side])->to_double();
    };
    const auto within_die = [&](double edge) {
      return story_.constant(Value::integer(std::llround(std::clamp(edge, end(0), end(1)))));
    };
    const ir::Id low = within_die(demands_[face].low), high = within_die(demands_[face].high);
    const ir::Id stand_in = add(Lesser, {add(Greater, {face, low}), high});
    const ir::Id first = add(Select, {add(Equal, {stand_in, low}), die.operands[0], stand_in});
    die.operands = {first, add(Select, {add(Equal, {stand_in, high}), die.operands[1], stand_in})};
  }

  /// Makes the result of the last instruction a copy of a new one, which is returned. A sum needs every value
  /// told apart, but only at once; the copy that lasts may then merge them.
  ir::Id copy_draw(std::vector<ir::Instruction>& instructions) {
    const ir::Id copy = instructions.back().results[0];
    const ir::Id drawn = instructions.back().results[0] = story_.add_like(copy);
    std::swap(story_[drawn].may_fail, story_[copy].may_fail);
    const ir::Id always = story_.constant(Value::boolean(true));
    instructions.push_back(
        make_apply(Builtin::Select, {always, drawn, drawn}, copy, instructions.back().span));
    return drawn;
  }

  bool is_averaged(ir::Id id) const { return demands_[id].averaged && !story_.is_constant(id); }

  static bool is_term(const ir::Instruction& apply, std::size_t place) {
    return apply.is(Builtin::Add) || apply.is(Builtin::Subtract) || (apply.is(Builtin::Select) && place > 0);
  }

  ir::Id add_moment(ir::Id model) {
    const ir::Id id = story_.add_like(model);
    story_[id].is_moment = true;
    story_[id].bits = 0.5;
    return id;
  }

  /// The twin takes over the duty of failing.
  ir::Id make_twin(ir::Id id) {
    const ir::Id made = twins_[id] = add_moment(id);
    story_[made].may_fail = std::exchange(story_[id].may_fail, false);
    return made;
  }

  /// A copy of a term as a moment, so that the term can leave the state before the sum is ready for it.
  ir::Id lift(ir::Id term, Span span, std::vector<ir::Instruction>& instructions) {
    const ir::Id id = add_moment(term);
    instructions.push_back(make_apply(Builtin::Add, {term, story_.constant(Value::integer(0))}, id, span));
    return id;
  }

  void add_twins(ir::Instruction& instruction) {
    const bool is_loop = instruction.op == ir::Op::Loop;
    std::vector<std::size_t> places;
    for (std::size_t i = 0, count = instruction.results.size(); i < count; ++i) {
      if (!is_averaged(is_loop ? instruction.blocks[0].parameters[i] : instruction.results[i])) continue;
      places.push_back(i + (is_loop ? 1 : 0));
      instruction.results.push_back(make_twin(instruction.results[i]));
      if (!is_loop) continue;
      instruction.blocks[0].parameters.push_back(make_twin(instruction.blocks[0].parameters[i]));
      instruction.operands.push_back(twin(instruction.operands[i + 1]));
    }
    for (ir::Block& block : instruction.blocks) {
      add_twins(block);
      for (const std::size_t place : places) block.yields.push_back(twin(block.yields[place]));
    }
  }

  Story& story_;
  const Demands& demands_;
  std::unordered_map<ir::Id, ir::Id> twins_;
};

/// Finds the degree of each moment variable, and whether a series may diverge.
class MomentSurvey {
 public:
  explicit MomentSurvey(const Story& story)
      : story_(story), degrees_(story.variables.size()), carried_(story.variables.size()) {
    visit(story.program.body);
  }

  int degree(ir::Id id) const { return degrees_[index(id)]; }

  bool multiplies = false;
  /// Whether terms of both signs go into such a loop, or what comes out of one may change sign.
  bool cancels = false;

 private:
  void visit(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.op != ir::Op::Apply) {
        visit_blocks(instruction);
      } else if (story_[instruction.results[0]].is_moment) {
        visit_apply(instruction);
      }
    }
  }

  void visit_apply(const ir::Instruction& apply) {
    int highest = 1;
    int sum = 0;
    int carried = 0;
    for (const ir::Id operand : apply.operands) {
      highest = std::max(highest, degree(operand));
      sum += degree(operand);
      carried += carried_[index(operand)] ? 1 : 0;
      has_both_signs_ |= story_[operand].range.low < 0 && !story_[operand].is_moment;
    }
    if (apply.is(Builtin::Multiply)) highest = std::max(highest, sum);
    if (apply.is(Builtin::Power)) highest *= static_cast<int>(story_[apply.operands[1]].range.high);
    degrees_[index(apply.results[0])] = std::min(highest, 100);
    carried_[index(apply.results[0])] = carried > 0;
    const bool scales = apply.is(Builtin::Multiply) || apply.is(Builtin::Divide);
    multiplies |= endless_ > 0 && !apply.is(Builtin::Select) && carried >= (scales ? 1 : 2);
    const bool negates = apply.is(Builtin::Subtract) || apply.is(Builtin::Negate);
    has_both_signs_ |= negates;
    cancels |=
        (negates && carried_[index(apply.operands.back())]) || (scales && carried > 0 && has_both_signs_);
  }

  /// Nothing in a loop multiplies two moments, so the highest degree that it reads bounds all that it makes.
  void visit_blocks(const ir::Instruction& instruction) {
    const bool is_endless = story_.is_unbounded(instruction) || instruction.op == ir::Op::Recursion;
    int highest = 1;
    bool is_carried = instruction.op != ir::Op::If && instruction.op != ir::Op::Draw;
    if (instruction.op == ir::Op::Loop) {
      story_.for_each_read(instruction, [&](ir::Id id) { highest = std::max(highest, degree(id)); });
      for (std::size_t i = 0; i < instruction.results.size(); ++i) {
        note(instruction.blocks[0].parameters[i], highest, true);
        if (story_[instruction.results[i]].is_moment) note_sign(instruction.operands[i + 1]);
      }
    }
    endless_ += is_endless ? 1 : 0;
    for (const ir::Block& block : instruction.blocks) {
      visit(block);
      for (std::size_t i = 0, offset = block.yields.size() - instruction.results.size();
           i < instruction.results.size(); ++i) {
        if (!story_[instruction.results[i]].is_moment) continue;
        const ir::Id yield = block.yields[i + offset];
        highest = std::max(highest, degree(yield));
        is_carried |= carried_[index(yield)];
        note_sign(yield);
      }
    }
    endless_ -= is_endless ? 1 : 0;
    cancels |= is_endless && has_both_signs_;
    for (const ir::Id result : instruction.results) {
      note(result, highest, is_carried);
      has_both_signs_ |=
          instruction.op == ir::Op::Draw && story_[result].is_moment && story_[result].range.low < 0;
    }
  }

  void note_sign(ir::Id source) {
    has_both_signs_ |= !story_[source].is_moment && story_[source].range.low < 0;
  }

  void note(ir::Id id, int degree, bool is_carried) {
    if (!story_[id].is_moment) return;
    degrees_[index(id)] = degree;
    carried_[index(id)] = is_carried;
  }

  const Story& story_;
  std::vector<int> degrees_;
  /// Whether a variable may hold what an earlier step of a loop made.
  std::vector<bool> carried_;
  int endless_ = 0;
  bool has_both_signs_ = false;
};

/// Whether it succeeded within the highest degree.
bool try_moments(Story& story, std::size_t count, int power, bool products) {
  Ids& outputs = story.program.body.yields;
  std::vector<Demand> wanted(outputs.size(), Demand::everything());
  std::fill_n(wanted.begin(), count, Demand::average());
  const Demands demands(story, wanted, products);
  Twinner twinner(story, demands);
  twinner.add_twins(story.program.body);
  for (std::size_t i = 0; i < count; ++i) outputs[i] = twinner.twin(outputs[i]);

  const MomentSurvey survey(story);
  int degree = 0;
  for (std::size_t i = 0; i < count; ++i) degree = std::max(degree, survey.degree(outputs[i]));
  story.may_diverge = survey.multiplies;
  story.may_hide_divergence = survey.multiplies && survey.cancels;
  story.degree = degree * (story.may_hide_divergence ? 2 : power);
  return story.degree <= highest_degree;
}

}  // namespace

void carry_moments(Story& story, std::size_t count, int power) {
  bool has_products = false;
  ir::for_each_instruction(story.program.body, [&](const ir::Instruction& instruction) {
    has_products |= instruction.is(Builtin::Multiply) || instruction.is(Builtin::Power);
  });
  if (has_products) {
    Story attempt = story;
    if (try_moments(attempt, count, power, true)) {
      story = std::move(attempt);
      return;
    }
  }
  try_moments(story, count, power, false);
}

}  // namespace surely::exact::general
