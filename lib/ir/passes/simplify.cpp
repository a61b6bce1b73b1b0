/// The simplifier's walk, and its table of computed operations (value numbering).

#include <algorithm>
#include <bit>

#include "ir/passes/simplifier.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {

bool simplify(Program& program, Analysis& analysis, bool speculate) {
  return Simplifier(program, analysis, speculate).run();
}

Simplifier::Simplifier(Program& program, Analysis& analysis, bool speculate)
    : program_(program),
      analysis_(analysis),
      speculate_(speculate),
      buckets_(std::bit_ceil(program.size() + 64)),
      computed_(1),
      table_work_(40'000 + 8 * static_cast<std::int64_t>(program.size())) {
  variables_.reserve(program.size() + 64);
  for (std::size_t i = 0; i < program.size(); ++i) variables_.push_back({static_cast<Id>(i)});
  for_each_use(program.body, [&](Id id) { ++variable(id).uses; });
  for (const bool value : {false, true}) truths_[value ? 1 : 0] = constant(Value::boolean(value));
}

bool Simplifier::run() {
  visit_block(program_.body);
  return changed_;
}

const Instruction* Simplifier::made_by(Id id, Builtin builtin) {
  const Instruction* definition = variable(id).definition;
  return definition != nullptr && definition->is(builtin) ? definition : nullptr;
}

Id Simplifier::constant(const Value& value) {
  const Id id = program_.add_constant(value);
  const bool is_new = index(id) == variables_.size();
  if (is_new) variables_.push_back({id});
  if (is_new || facts(id).kinds.empty()) analysis_.record(id, {facts_of(*value_of(id)), false});
  return id;
}

Id Simplifier::fresh(Inference inference) {
  const Id id = program_.add_variable();
  variables_.push_back({id});
  analysis_.record(id, std::move(inference));
  return id;
}

Id Simplifier::resolve(Id id) {
  while (true) {
    Id next = variable(id).replacement;
    if (const Instruction* select = next == id ? made_by(id, Builtin::Select) : nullptr) {
      const Id condition = variable(select->operands[0]).replacement;
      if (value_of(condition) != nullptr) next = select->operands[condition == boolean(true) ? 1 : 2];
      changed_ = changed_ || next != id;
    }
    if (next == id) return id;
    id = next;
  }
}

void Simplifier::replace(Id from, Id to) {
  variable(from).replacement = to;
  variable(to).uses += variable(from).uses;
  if (value_of(to) == nullptr && program_.name(to).empty() && !program_.name(from).empty())
    program_.set_name(to, program_.name(from));
}

void Simplifier::suppose(Id id, Id value) {
  if (value_of(id) != nullptr || variable(id).replacement != id) return;
  variable(id).replacement = value;
  supposed_.push_back(id);
}

void Simplifier::suppose_condition(Id condition, bool holds) {
  suppose(condition, boolean(holds));
  if (const Instruction* negation = made_by(condition, Builtin::Not))
    suppose(negation->operands[0], boolean(!holds));
  if (const Instruction* both = made_by(condition, holds ? Builtin::And : Builtin::Or)) {
    for (const Id part : both->operands) suppose(part, boolean(holds));
  }
}

Inference Simplifier::infer_now(Builtin builtin, const Ids& operands) {
  std::vector<const Facts*> known;
  known.reserve(operands.size());
  for (const Id id : operands) known.push_back(&facts(id));
  return infer(builtin, known);
}

Id Simplifier::emit(Builtin builtin, Ids operands) {
  if (const Rewritten rewritten = rewrite(builtin, operands)) return *rewritten;
  Inference inference = infer_now(builtin, operands);
  if (const auto value = only_value(inference.result); value && !inference.may_fail) return constant(*value);
  const Id result = fresh(std::move(inference));
  append({.builtin = builtin,
          .function = mark_,
          .span = span_,
          .operands = std::move(operands),
          .results = {result}});
  return result;
}

std::uint32_t Simplifier::bucket_of(Builtin builtin, const Ids& operands) const {
  auto hash = static_cast<std::uint64_t>(builtin);
  for (const Id id : operands) hash = (hash * 31 + index(id)) * 0x9E3779B97F4A7C15U;
  return (hash >> 32) & (buckets_.size() - 1);
}

Simplifier::Rewritten Simplifier::rewrite(Builtin builtin, Ids& operands) {
  if (std::all_of(operands.begin(), operands.end(), [&](Id id) { return value_of(id) != nullptr; })) {
    Bindings none;
    const std::optional<Value> value = evaluate(builtin, operands, none);
    return value ? Rewritten(constant(*value)) : std::nullopt;
  }
  const bool commutes = builtin == Builtin::Equal || builtin == Builtin::NotEqual ||
                        builtin == Builtin::And || builtin == Builtin::Or ||
                        ((builtin == Builtin::Add || builtin == Builtin::Multiply) &&
                         (facts(operands[0]).kinds | facts(operands[1]).kinds).within(number_kinds));
  if (commutes && value_of(operands[0]) != nullptr) std::swap(operands[0], operands[1]);
  for (std::uint32_t entry = buckets_[bucket_of(builtin, operands)]; entry != 0;
       entry = computed_[entry].next) {
    const Instruction& earlier = *computed_[entry].instruction;
    if (earlier.builtin == builtin && earlier.operands == operands && earlier.function <= mark_)
      return resolve(earlier.results[0]);
  }
  const Id a = operands.front();
  const Id b = operands.back();
  Rewritten rewritten;
  if (builtin <= Builtin::Abs) {
    rewritten = arithmetic_identity(builtin, a, b);
  } else if (builtin <= Builtin::Greater) {
    rewritten = comparison_identity(builtin, a, b);
  } else if (builtin == Builtin::Select) {
    rewritten = select_identity(a, operands[1], b);
  } else if (builtin < Builtin::MakeTuple) {
    rewritten = logic_identity(builtin, a, b);
  } else {
    rewritten = collection_identity(builtin, operands);
  }
  if (!rewritten && operands.size() == 2) rewritten = change_by_one(builtin, a, b);
  return rewritten ? rewritten : tabulate(builtin, operands);
}

void Simplifier::append(Instruction instruction) {
  const Instruction& added = code_.emplace_back(std::move(instruction));
  for (const Id id : added.results) {
    variable(id).definition = &added;
    variable(id).depth = depth_;
  }
  if (added.op != Op::Apply) return;
  const std::uint32_t bucket = bucket_of(added.builtin, added.operands);
  computed_.push_back({&added, bucket, std::exchange(buckets_[bucket], computed_.size())});
  if (facts(added.results[0]).is({Kind::Int}) || added.operands.empty()) return;
  const bool picks_constant = added.is(Builtin::Select) && value_of(added.operands[1]) != nullptr &&
                              value_of(added.operands[2]) != nullptr;
  variable(added.results[0]).source = picks_constant ? added.operands[0] : common_source(added.operands);
}

void Simplifier::fold_by_facts(const Ids& ids) {
  for (const Id id : ids) {
    const std::optional<Value> value = only_value(facts(id));
    if (!value || variable(id).replacement != id) continue;
    changed_ = changed_ || variable(id).uses > 0;
    replace(id, constant(*value));
  }
}

void Simplifier::visit_apply(Instruction instruction) {
  const Id result = instruction.results[0];
  fold_by_facts(instruction.results);
  if (variable(result).replacement != result && !analysis_.may_fail(result)) return;
  const Rewritten rewritten = rewrite(instruction.builtin, instruction.operands);
  if (!rewritten) return append(std::move(instruction));
  // Dropping `x + 0` or a repeated operation opens nothing up.
  changed_ = changed_ || index(*rewritten) > index(result) || !facts(*rewritten).is(number_kinds) ||
             value_of(*rewritten) != nullptr || depth_ > 1;
  replace(result, *rewritten);
}

void Simplifier::visit_observe(Instruction instruction) {
  const Id condition = instruction.operands[0];
  if (condition == boolean(true)) return;
  changed_ = changed_ || made_by(condition, Builtin::And) != nullptr;
  append(std::move(instruction));
  suppose_condition(condition, true);
  const Instruction* test = made_by(condition, Builtin::Equal);
  if (test == nullptr || value_of(test->operands[1]) == nullptr) return;
  if ((facts(test->operands[0]).kinds | facts(test->operands[1]).kinds) == Kinds{Kind::Int})
    suppose(test->operands[0], test->operands[1]);
}

void Simplifier::visit(Instruction instruction) {
  for (Id& id : instruction.operands) id = resolve(id);
  span_ = instruction.span;
  mark_ = instruction.op == Op::Apply || instruction.op == Op::If ? instruction.function : 0;
  switch (instruction.op) {
    case Op::Apply: return visit_apply(std::move(instruction));
    case Op::Observe: return visit_observe(std::move(instruction));
    case Op::If: return visit_if(std::move(instruction));
    case Op::Loop:
    case Op::Forever: return visit_loop(std::move(instruction));
    case Op::Recursion: visit_block(instruction.blocks[0]); break;
    default: break;
  }
  fold_by_facts(instruction.results);
  append(std::move(instruction));
}

void Simplifier::visit_all(std::vector<Instruction> instructions) {
  for (auto next = instructions.begin(); next != instructions.end();) {
    Instruction& instruction = *next++;
    for (; instruction.op == Op::If && next != instructions.end() && next->op == Op::If &&
           next->operands == instruction.operands;
         ++next) {
      merge_branches(instruction, *next);
    }
    visit(std::move(instruction));
  }
}

void Simplifier::visit_block(Block& block, Rewritten condition, bool holds) {
  const std::size_t code_size = code_.size();
  const std::size_t computed_size = computed_.size();
  const std::size_t supposed_size = supposed_.size();
  const Span span = span_;
  const std::uint32_t mark = mark_;
  ++depth_;
  for (const Id id : block.parameters) variable(id).depth = depth_;
  fold_by_facts(block.parameters);
  if (condition) suppose_condition(*condition, holds);
  visit_all(std::move(block.instructions));
  for (Id& id : block.yields) id = resolve(id);

  --depth_;
  span_ = span;
  mark_ = mark;
  for (; computed_.size() > computed_size; computed_.pop_back())
    buckets_[computed_.back().bucket] = computed_.back().next;
  for (; supposed_.size() > supposed_size; supposed_.pop_back())
    variable(supposed_.back()).replacement = supposed_.back();
  block.instructions.assign(std::make_move_iterator(code_.begin() + code_size),
                            std::make_move_iterator(code_.end()));
  code_.resize(code_size);
  for (const Instruction& instruction : block.instructions) {
    for (const Id id : instruction.results) variable(id).definition = &instruction;
  }
}

}  // namespace surely::ir::passes
