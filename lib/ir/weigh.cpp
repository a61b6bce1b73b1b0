/// An observation stays where it is. Each draw whose value it fixes is replaced by that value and a Weigh,
/// after which the observation is true by itself, and folds away.

#include "ir/weigh.hpp"

#include <algorithm>

#include "ir/effects.hpp"
#include "ir/prepare.hpp"
#include "ir/substitution.hpp"

namespace surely::ir {
namespace {

class Weigher {
 public:
  Weigher(Program& program, bool continuous)
      : program_(program),
        continuous_(continuous),
        truths_{program.add_constant(Value::boolean(false)), program.add_constant(Value::boolean(true))} {}

  bool run() {
    if (continuous_) sink_compared_draws(program_.body);
    analysis_.emplace(program_);
    places_.resize(program_.size());
    visit(program_.body);
    values_.apply(program_.body);
    return changed_;
  }

 private:
  /// A block, as far as it has been read.
  struct Scope {
    std::vector<Instruction>& code;
    /// One past the last instruction that observes, and the last that may fail or not end.
    std::size_t observed = 0;
    std::size_t barrier = 0;
  };

  /// Gives both arms of an If their own copy of a draw that is first read by an equality in there.
  void sink_compared_draws(Block& block) {
    std::unordered_map<Id, Instruction*> unread;
    for (Instruction& instruction : block.instructions) {
      for (const Id id : instruction.operands) unread.erase(id);
      if (instruction.op == Op::If) {
        for (const Id id : compared_variables(instruction)) {
          const auto draw = unread.extract(id);
          if (!draw.empty()) sink(*draw.mapped(), instruction);
        }
      }
      for (Block& inner : instruction.blocks) {
        for_each_use(inner, [&](Id id) { unread.erase(id); });
        sink_compared_draws(inner);
      }
      if (instruction.op == Op::Draw && is_continuous(instruction.distribution))
        unread[instruction.results[0]] = &instruction;
    }
    std::erase_if(block.instructions,
                  [](const Instruction& left) { return left.op == Op::Draw && left.results.empty(); });
  }

  static Ids compared_variables(const Instruction& branch) {
    Ids compared;
    for (const Block& arm : branch.blocks) {
      for_each_instruction(arm, [&](const Instruction& inner) {
        if (inner.is(Builtin::Equal))
          compared.insert(compared.end(), inner.operands.begin(), inner.operands.end());
      });
    }
    return compared;
  }

  void sink(Instruction& draw, Instruction& branch) {
    for (Block& arm : branch.blocks) {
      arm.yields.push_back(draw.results[0]);
      Substitution copy;
      arm.instructions.insert(arm.instructions.begin(), copy.clone(program_, draw));
      copy.apply(arm);
    }
    branch.results.push_back(draw.results[0]);
    draw.results.clear();
  }

  void record(Scope& scope, std::size_t place) {
    const Instruction& instruction = scope.code[place];
    for (const Id id : instruction.results) places_[index(id)] = place;
    const Effects effects = effects_of(instruction, *analysis_);
    if (effects.observes) scope.observed = std::max(scope.observed, place + 1);
    if (effects.may_fail || effects.may_not_end) scope.barrier = std::max(scope.barrier, place + 1);
  }

  void visit(Block& block) {
    Scope scope{block.instructions};
    for (std::size_t place = 0; place < scope.code.size(); ++place) {
      Instruction& instruction = scope.code[place];
      for (Block& inner : instruction.blocks) visit(inner);
      if (instruction.op != Op::Observe || !fix(scope, instruction.operands[0], truths_[1]))
        record(scope, place);
    }
  }

  /// Where the scope defines it.
  std::optional<std::size_t> find(const Scope& scope, Id id) const {
    const std::size_t place = places_[index(id)];
    if (place >= scope.code.size()) return {};
    const Ids& results = scope.code[place].results;
    return place_of(id, results) < results.size() ? std::optional(place) : std::nullopt;
  }

  /// Uses the knowledge that `x == value` in the runs that are kept. Returns whether that now always holds.
  bool fix(Scope& scope, Id x, Id value) {
    x = values_(x);
    value = values_(value);
    const std::optional<std::size_t> place = find(scope, x);
    if (!place || x == value) return false;
    const Instruction& definition = scope.code[*place];
    if (definition.op == Op::Apply) return fix_operands(scope, definition, value);
    if (!can_fix(definition, x, value) || (!continuous_ && scope.barrier > *place + 1)) return false;
    const std::optional<std::size_t> moved = compute_before(scope, *place, value);
    if (!moved) return false;
    Instruction& target = scope.code[*moved];
    if (target.op == Op::If) return fix_arms(target, x, value);
    target.op = Op::Weigh;
    target.operands.push_back(value);
    target.results.clear();
    values_.set(x, value);
    return changed_ = true;
  }

  bool fix_operands(Scope& scope, const Instruction& test, Id value) {
    if (test.operands.empty() || (value != truths_[0] && value != truths_[1])) return false;
    const bool holds = value == truths_[1];
    Id a = test.operands.front();
    Id b = test.operands.back();
    if (test.is(Builtin::Not)) return fix(scope, a, truths_[holds ? 0 : 1]);
    if (test.is(holds ? Builtin::And : Builtin::Or)) {
      const bool first = fix(scope, a, value);
      return fix(scope, b, value) && first;
    }
    if (!test.is(holds ? Builtin::Equal : Builtin::NotEqual)) return false;
    if (find(scope, b) > find(scope, a)) std::swap(a, b);
    return fix(scope, a, b) || fix(scope, b, a);
  }

  bool fix_arms(Instruction& branch, Id x, Id value) {
    bool always = true;
    for (Block& arm : branch.blocks) {
      Scope scope{arm.instructions};
      for (std::size_t place = 0; place < scope.code.size(); ++place) record(scope, place);
      always = fix(scope, arm.yields[place_of(x, branch.results)], value) && always;
    }
    return always;
  }

  bool can_fix(const Instruction& definition, Id x, Id value) const {
    const Facts& drawn = (*analysis_)[x];
    const Facts given =
        program_.constant(value) != nullptr ? facts_of(*program_.constant(value)) : (*analysis_)[value];
    if (definition.op != Op::If &&
        (definition.op != Op::Draw || is_continuous(definition.distribution) != continuous_))
      return false;
    if (!continuous_) return (drawn.is({Kind::Bool}) || drawn.is({Kind::Int})) && given.kinds == drawn.kinds;
    if (drawn.is({Kind::Bool})) return given.is({Kind::Bool});
    return drawn.kinds.has(Kind::Real) && given.is(number_kinds) && has_no_mass_at(definition, x, given);
  }

  /// Next to a point mass, a density counts for nothing.
  bool has_no_mass_at(const Instruction& definition, Id x, const Facts& value) const {
    if (definition.op != Op::If) return definition.op == Op::Draw && is_continuous(definition.distribution);
    return std::all_of(definition.blocks.begin(), definition.blocks.end(), [&](const Block& arm) {
      const Id yielded = arm.yields[place_of(x, definition.results)];
      for (const Instruction& inner : arm.instructions) {
        if (place_of(yielded, inner.results) < inner.results.size() && has_no_mass_at(inner, yielded, value))
          return true;
      }
      return !may_equal((*analysis_)[yielded], value);
    });
  }

  /// Moves the code that `value` needs above the instruction at `place`, if it can. Gives that one's new
  /// place.
  std::optional<std::size_t> compute_before(Scope& scope, std::size_t place, Id value) {
    const std::optional<std::size_t> last = find(scope, value);
    if (!last || *last < place) return place;
    if (scope.observed > place) return {};
    std::vector<bool> needed(*last + 1 - place);
    needed.back() = true;
    for (std::size_t i = *last; i > place; --i) {
      if (!needed[i - place]) continue;
      for_each_use(scope.code[i], [&](Id id) {
        const std::optional<std::size_t> source = find(scope, values_(id));
        if (source && *source >= place) needed[*source - place] = true;
      });
    }
    if (needed.front()) return {};
    const auto code = scope.code.begin();
    std::size_t target = place;
    for (std::size_t i = place; i <= *last; ++i) {
      if (needed[i - place]) std::rotate(code + target++, code + i, code + i + 1);
    }
    for (std::size_t i = place; i <= *last; ++i) record(scope, i);
    scope.observed = 0;
    return target;
  }

  Program& program_;
  bool continuous_;
  Id truths_[2];
  std::optional<Analysis> analysis_;
  std::vector<std::size_t> places_;
  Substitution values_;
  bool changed_ = false;
};

/// Finds conditions that hold with probability zero, without being impossible.
class NullEvents {
 public:
  explicit NullEvents(const Program& program) : analysis_(program), marked_(program.size()) {}

  void refuse(const Block& block) {
    for (const Instruction& instruction : block.instructions) {
      for (const Block& inner : instruction.blocks) refuse(inner);
      if (instruction.op == Op::Observe && is_marked(instruction.operands[0])) {
        throw ModelError(
            "this condition has probability zero, and only a continuous draw itself can be observed at a "
            "point; "
            "observe the draw, as in 'observe normal(mean, sd=1) == 2', or a small interval",
            instruction.span);
      }
      for (std::size_t i = 0; i < instruction.results.size(); ++i)
        marked_[index(instruction.results[i])] = marks(instruction, i);
    }
  }

 private:
  bool is_marked(Id id) const { return marked_[index(id)]; }

  /// Marks numbers that have no point mass, and bools that are almost surely false.
  bool marks(const Instruction& instruction, std::size_t place) const {
    if (instruction.op == Op::Draw) return is_continuous(instruction.distribution);
    if (instruction.op == Op::If)
      return is_marked(instruction.blocks[0].yields[place]) && is_marked(instruction.blocks[1].yields[place]);
    if (instruction.op != Op::Apply || instruction.operands.empty()) return false;
    const Id a = instruction.operands.front();
    const Id b = instruction.operands.back();
    const auto is_real = [&](Id id) { return analysis_[id].kinds.has(Kind::Real); };
    const auto is_smooth = [&](Id id) { return is_marked(id) && is_real(id); };
    const auto scales = [&](Id x, Id by) {
      return is_smooth(x) && !is_real(by) && !analysis_[by].range.has(0);
    };
    const bool shifts = (is_smooth(a) && !is_real(b)) || (is_smooth(b) && !is_real(a));
    switch (instruction.builtin) {
      case Builtin::And: return is_marked(a) || is_marked(b);
      case Builtin::Or: return is_marked(a) && is_marked(b);
      case Builtin::Equal: return shifts;
      case Builtin::Add:
      case Builtin::Subtract: return shifts || (is_smooth(a) && is_smooth(b));
      case Builtin::Multiply:
      case Builtin::Divide:
      case Builtin::Power: return scales(a, b) || scales(b, a) || (is_smooth(a) && is_smooth(b));
      case Builtin::Negate:
      case Builtin::Abs:
      case Builtin::Lesser:
      case Builtin::Greater: return is_smooth(a) && is_smooth(b);
      default:
        return instruction.builtin >= Builtin::Sqrt && instruction.builtin <= Builtin::PhiInverse &&
               is_smooth(a);
    }
  }

  Analysis analysis_;
  std::vector<bool> marked_;
};

bool may_observe_a_draw(const Program& program, bool continuous) {
  bool draws = false;
  bool observes = false;
  bool compares = !continuous;
  for_each_instruction(program.body, [&](const Instruction& instruction) {
    draws = draws || (instruction.op == Op::Draw && is_continuous(instruction.distribution) == continuous);
    observes = observes || instruction.op == Op::Observe;
    compares = compares || instruction.is(Builtin::Equal) || instruction.is(Builtin::NotEqual);
  });
  return draws && observes && compares;
}

}  // namespace

void weigh_continuous_draws(Program& program) {
  if (!may_observe_a_draw(program, true)) return;
  if (Weigher(program, true).run()) optimise(program);
  NullEvents(program).refuse(program.body);
}

void weigh_discrete_draws(Program& program) {
  if (may_observe_a_draw(program, false) && Weigher(program, false).run()) optimise(program);
}

}  // namespace surely::ir
