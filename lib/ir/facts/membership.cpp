/// Proofs that an index, a key or an element is in its collection, from where it came from or from a test.

#include <algorithm>

#include "ir/facts/analyser.hpp"
#include "ir/uses.hpp"

namespace surely::ir {
namespace {

constexpr int most_proof_steps = 1000;
/// Of the latest things that conditions have told.
constexpr std::size_t most_recalled = 32;

bool is_display(const Instruction& maker) {
  return maker.is(Builtin::MakeList) || maker.is(Builtin::MakeTuple);
}

/// Whether all that iterating over the result gives, iterating over the first operand gives too.
bool only_picks(Builtin builtin) {
  using enum Builtin;
  constexpr Builtin picking[] = {ToList,   ToTuple,  ToSet, Keys, Sorted,
                                 SortedBy, Reversed, Slice, Pop,  Remove};
  return std::find(std::begin(picking), std::end(picking), builtin) != std::end(picking);
}

}  // namespace

bool Analyser::finds_what_it_seeks(const Instruction& instruction) {
  if (instruction.operands.size() < 2) return false;
  const Id collection = instruction.operands[0];
  const Id sought = instruction.operands[1];
  const auto holds_it = [&](Kinds kinds) {
    if (!facts(collection).is(kinds)) return false;
    proof_steps_ = most_proof_steps;
    const auto shows_it = [&](const auto& told) {
      return facts(told.first).is({Kind::Bool}) && !facts(told.first).range.has(0) &&
             shows_member(told.first, sought, collection);
    };
    const auto latest = std::span(trail_).last(std::min(trail_.size(), most_recalled));
    return is_member(sought, collection) || std::any_of(latest.begin(), latest.end(), shows_it);
  };
  const auto has_place = [&](Kinds kinds) {
    return facts(collection).is(kinds) && is_index_of(sought, collection);
  };
  switch (instruction.builtin) {
    case Builtin::Item: return has_place(sequence_kinds) || holds_it(mapping_kinds);
    case Builtin::Pop: return has_place({Kind::List}) || holds_it(mapping_kinds);
    case Builtin::SetItem: return has_place({Kind::List});
    case Builtin::Remove: return holds_it({Kind::List, Kind::Set});
    case Builtin::Index: return holds_it(array_kinds);
    default: return false;
  }
}

// Knows the two ways that lowering indexes a sequence of random length: in a loop over it, and by a draw.
bool Analyser::is_index_of(Id position, Id sequence) {
  if (facts(position).range.low < 0) return false;
  const auto is_length = [&](Id id) {
    const Instruction* length = definitions_[index(id)];
    return length != nullptr && length->is(Builtin::Length) && length->operands[0] == sequence;
  };
  for (const auto& [step, count] : steps_) {
    if (step == position) return is_length(count);
  }
  const Instruction* draw = definitions_[index(position)];
  if (draw == nullptr || !draw->is(Distribution::Integer)) return false;
  const Instruction* last = definitions_[index(draw->operands[1])];
  if (last == nullptr || last->operands.size() != 2 || !is_length(last->operands[0])) return false;
  const Interval offset = facts(last->operands[1]).range;
  return (last->is(Builtin::Subtract) && offset.low >= 1) || (last->is(Builtin::Add) && offset.high <= -1);
}

/// Its definition, if that is an Apply and the proof has steps left.
const Instruction* Analyser::operation_of(Id id) {
  const Instruction* definition = definitions_[index(id)];
  return --proof_steps_ >= 0 && definition != nullptr && definition->op == Op::Apply ? definition : nullptr;
}

bool Analyser::is_member(Id element, Id collection) {
  const Instruction* maker = operation_of(collection);
  if (maker != nullptr && is_display(*maker) && place_of(element, maker->operands) < maker->operands.size())
    return true;
  const Instruction* source = operation_of(element);
  if (source == nullptr) return false;
  const Ids& operands = source->operands;
  switch (source->builtin) {
    case Builtin::Item: return facts(operands[0]).is(array_kinds) && is_subset(operands[0], collection);
    case Builtin::Min:
    case Builtin::Max: return is_subset(operands[0], collection);
    case Builtin::Lesser:
    case Builtin::Greater:
    case Builtin::Select:
      return is_member(operands.back(), collection) && is_member(operands[operands.size() - 2], collection);
    default: return false;
  }
}

bool Analyser::is_subset(Id part, Id collection) {
  if (part == collection) return true;
  const Instruction* maker = operation_of(part);
  if (maker == nullptr) return false;
  if (!is_display(*maker)) return only_picks(maker->builtin) && is_subset(maker->operands[0], collection);
  return std::all_of(maker->operands.begin(), maker->operands.end(),
                     [&](Id element) { return is_member(element, collection); });
}

/// Whether the element is in the collection in the runs where the condition holds.
bool Analyser::shows_member(Id condition, Id element, Id collection) {
  if (!facts(condition).range.has(1) && program_.constant(condition) != nullptr) return true;
  const Instruction* test = operation_of(condition);
  if (test == nullptr || test->operands.size() != 2) return false;
  const Id a = test->operands[0];
  const Id b = test->operands[1];
  switch (test->builtin) {
    case Builtin::Or: return shows_member(b, element, collection) && shows_member(a, element, collection);
    case Builtin::Contains:
      return b == element && facts(a).is(array_kinds | mutable_kinds) && is_subset(a, collection);
    case Builtin::Equal:
      return (a == element && is_member(b, collection)) || (b == element && is_member(a, collection));
    default: return false;
  }
}

}  // namespace surely::ir
