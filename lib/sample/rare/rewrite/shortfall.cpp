#include "sample/rare/rewrite/shortfall.hpp"

#include <algorithm>
#include <map>

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/uses.hpp"

namespace surely::sample::rare {
namespace {

using ir::Id;
using ir::Ids;

class ShortfallWriter {
 public:
  ShortfallWriter(const ir::Program& original, ir::Program& program)
      : original_(original),
        analysis_(original),
        definitions_(ir::find_definitions(original)),
        builder_(program, program.body) {}

  Shortfall write(const Ids& conditions) {
    Shortfall total{conditions[0], of(conditions[0], true)};
    for (const Id condition : std::span(conditions).subspan(1)) {
      total = {builder_.apply(Builtin::And, {total.is_met, condition}),
               add(total.amount, of(condition, true))};
    }
    return total;
  }

 private:
  Id add(Id a, Id b) { return builder_.apply(Builtin::Add, {a, b}); }
  bool is_within(Id id, ir::Kinds kinds) const { return analysis_[id].kinds.within(kinds); }
  bool is_constant(Id id, bool truth) const {
    return original_.constant(id) != nullptr && *original_.constant(id) == Value::boolean(truth);
  }

  /// How far the condition is from being `wanted`.
  Id of(Id condition, bool wanted) {
    if (const auto found = written_.find({condition, wanted}); found != written_.end()) return found->second;
    const ir::Instruction* definition = definitions_[index(condition)];
    std::optional<Id> amount =
        definition == nullptr ? std::nullopt : of_parts(*definition, condition, wanted);
    return written_[{condition, wanted}] = amount ? *amount : all_or_nothing(condition, wanted);
  }

  Id all_or_nothing(Id condition, bool wanted) {
    return builder_.apply(Builtin::Select,
                          {condition, builder_.integer(wanted ? 0 : 1), builder_.integer(wanted ? 1 : 0)});
  }

  std::optional<Id> of_parts(const ir::Instruction& definition, Id condition, bool wanted) {
    const Ids& operands = definition.operands;
    if (definition.is(Builtin::Not)) return of(operands[0], !wanted);
    if (definition.is(Builtin::And) || definition.is(Builtin::Or)) {
      const bool needs_both = definition.is(Builtin::And) == wanted;
      const Id first = of(operands[0], wanted);
      return builder_.apply(needs_both ? Builtin::Add : Builtin::Lesser, {first, of(operands[1], wanted)});
    }
    if (definition.op == ir::Op::If) return of_branch(definition, condition, wanted);
    if (operands.size() != 2 || !is_within(operands[0], ir::number_kinds) ||
        !is_within(operands[1], ir::number_kinds)) {
      return std::nullopt;
    }
    if (definition.is(wanted ? Builtin::Equal : Builtin::NotEqual)) {
      return builder_.apply(Builtin::Abs, {builder_.apply(Builtin::Subtract, operands)});
    }
    if (!definition.is(Builtin::Less) && !definition.is(Builtin::LessEqual)) return std::nullopt;
    return of_order(operands[wanted ? 0 : 1], operands[wanted ? 1 : 0],
                    definition.is(Builtin::Less) == wanted);
  }

  /// Of an `and` or an `or` that may skip its second part: if one arm cannot do, the other must be taken.
  std::optional<Id> of_branch(const ir::Instruction& branch, Id condition, bool wanted) {
    const std::size_t place = ir::place_of(condition, branch.results);
    for (const bool arm : {true, false}) {
      const Ids& other = branch.blocks[arm ? 1 : 0].yields;
      if (place >= other.size() || !is_constant(other[place], !wanted)) continue;
      const Id first = of(branch.operands[0], arm);
      return add(first, all_or_nothing(condition, wanted));
    }
    return std::nullopt;
  }

  Id of_order(Id low, Id high, bool is_strict) {
    Id excess = builder_.apply(Builtin::Subtract, {low, high});
    if (is_strict && is_within(low, ir::whole_kinds) && is_within(high, ir::whole_kinds)) {
      excess = add(excess, builder_.integer(1));
    }
    return builder_.apply(Builtin::Greater, {excess, builder_.integer(0)});
  }

  const ir::Program& original_;
  ir::Analysis analysis_;
  std::vector<const ir::Instruction*> definitions_;
  ir::Builder builder_;
  std::map<std::pair<Id, bool>, Id> written_;
};

bool is_observe(const ir::Instruction& instruction) { return instruction.op == ir::Op::Observe; }

/// The first place such that, without the Observes from there on, nothing more can fail or go on for ever.
std::size_t first_to_relax(const ir::Program& program) {
  ir::Program relaxed = program;
  for (ir::Instruction& instruction : relaxed.body.instructions) {
    if (is_observe(instruction)) instruction.operands[0] = relaxed.add_constant(Value::boolean(true));
  }
  const ir::Analysis with(program), without(relaxed);
  std::size_t place = program.body.instructions.size();
  for (; place > 0; --place) {
    const ir::Effects before = ir::effects_of(program.body.instructions[place - 1], with);
    const ir::Effects after = ir::effects_of(relaxed.body.instructions[place - 1], without);
    if (after.may_fail != before.may_fail || after.may_not_end != before.may_not_end) break;
  }
  return place;
}

}  // namespace

std::optional<Shortfall> relax_observations(ir::Program& program) {
  const ir::Program original = program;
  const std::size_t first = first_to_relax(original);
  program.body.instructions.resize(first);
  Ids conditions;
  for (const ir::Instruction& instruction : std::span(original.body.instructions).subspan(first)) {
    if (is_observe(instruction)) {
      conditions.push_back(instruction.operands[0]);
    } else {
      program.body.instructions.push_back(instruction);
    }
  }
  if (conditions.empty()) return std::nullopt;
  return ShortfallWriter(original, program).write(conditions);
}

}  // namespace surely::sample::rare
