/// The simplifier's rules for reading a string that was joined from single characters. They leave it as easy
/// for the engines as the list of those characters.

#include <algorithm>

#include "ir/passes/simplifier.hpp"

namespace surely::ir::passes {
namespace {

/// What emitting an instruction costs, beside listing a character.
constexpr std::int64_t instruction_work = 32;

}  // namespace

const Ids* Simplifier::characters_of(Id text) {
  if (!facts(text).is({Kind::Str}) || !facts(text).length.is_point() ||
      facts(text).length.low * instruction_work > static_cast<double>(text_work_))
    return nullptr;
  if (const auto known = characters_.find(text); known != characters_.end()) return &known->second;
  Ids characters;
  for (Ids parts{text}; !parts.empty(); --text_work_) {
    const Id part = parts.back();
    parts.pop_back();
    if (!facts(part).is({Kind::Str}) || text_work_ < 0) return nullptr;
    if (facts(part).length == Interval{1, 1}) {
      characters.push_back(part);
    } else if (const Instruction* sum = made_by(part, Builtin::Add)) {
      parts.insert(parts.end(), sum->operands.rbegin(), sum->operands.rend());
    } else if (value_of(part) != nullptr) {
      const Value list = apply(Builtin::ToList, {*value_of(part)});
      for (const Value& character : list.items()) characters.push_back(constant(character));
    } else {
      return nullptr;
    }
  }
  return &(characters_[text] = std::move(characters));
}

std::optional<Ids> Simplifier::spell_out(Id text) {
  const Ids* characters = characters_of(text);
  if (characters == nullptr) return {};
  text_work_ -= instruction_work * std::ssize(*characters);
  Ids resolved = *characters;
  for (Id& id : resolved) id = resolve(id);
  return resolved;
}

Simplifier::Rewritten Simplifier::text_identity(Builtin builtin, Ids operands) {
  using enum Builtin;
  const Id text = operands[0];
  const bool reads_part = builtin == Item || builtin == Slice;
  if (made_by(text, Add) == nullptr || facts(text).length.low < 2 ||
      !(reads_part || builtin == ToList || builtin == ToTuple || builtin == Sorted) ||
      infer_now(builtin, operands).may_fail)
    return {};
  if (!reads_part) {
    const std::optional<Ids> characters = spell_out(text);
    if (!characters) return {};
    operands[0] = emit(MakeList, *characters);
    return emit(builtin, std::move(operands));
  }
  if (!std::all_of(operands.begin() + 1, operands.end(), [&](Id id) { return value_of(id) != nullptr; }))
    return {};
  const Ids* characters = characters_of(text);
  if (characters == nullptr) return {};
  std::vector<Value> reading{Value::range({0, 1, std::ssize(*characters)})};
  for (const Id id : std::span(operands).subspan(1)) reading.push_back(*value_of(id));
  const Value places = apply(builtin, reading);
  if (builtin == Item) return resolve((*characters)[places.small()]);
  const Range range = places.as_range();
  text_work_ -= instruction_work * range.size;
  Id joined = constant(Value::str(""));
  for (std::int64_t i = 0; i < range.size; ++i)
    joined = emit(Add, {joined, resolve((*characters)[range.start + i * range.step])});
  return joined;
}

}  // namespace surely::ir::passes
