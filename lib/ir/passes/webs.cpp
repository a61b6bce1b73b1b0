#include "ir/passes/webs.hpp"

#include "ir/passes/passes.hpp"

namespace surely::ir::passes {

Webs::Webs(const Program& program) {
  for (std::size_t i = 0; i < program.size(); ++i) parents_.push_back(static_cast<Id>(i));
}

Id Webs::root(Id id) {
  while (parents_[index(id)] != id) id = parents_[index(id)] = parents_[index(parents_[index(id)])];
  return id;
}

void classify_uses(Program& program, const std::function<void(Id& from, Id to)>& hand_on,
                   const std::function<void(Id& id, Instruction* reader)>& read) {
  for (Id& id : program.body.yields) read(id, nullptr);
  for_each_instruction(program.body, [&](Instruction& instruction) {
    const bool is_loop = instruction.op == Op::Loop || instruction.op == Op::Forever;
    const std::size_t skipped = instruction.op == Op::Loop ? 1 : 0;
    const auto carry = [&](Id& id, std::size_t place) {
      if (!is_loop || place < skipped) return read(id, &instruction);
      hand_on(id, instruction.blocks[0].parameters[place]);
      hand_on(id, instruction.results[place - skipped]);
    };
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      instruction.is(Builtin::Select) && i > 0 ? hand_on(instruction.operands[i], instruction.results[0])
                                               : carry(instruction.operands[i], i);
    }
    for (Block& block : instruction.blocks) {
      for (std::size_t i = 0; i < block.yields.size(); ++i) {
        instruction.op == Op::If ? hand_on(block.yields[i], instruction.results[i])
                                 : carry(block.yields[i], i);
      }
    }
  });
}

bool fill_placeholders(Program& program, const Analysis& analysis) {
  const auto is_none = [&](Id id) {
    return program.constant(id) != nullptr && program.constant(id)->is(Kind::None);
  };
  Webs webs(program);
  std::vector<std::pair<Id*, Id>> placeholders;
  Ids read;
  classify_uses(
      program,
      [&](Id& from, Id to) {
        // A loop hands each value to a parameter and a result, which must be treated alike.
        if (!placeholders.empty() && placeholders.back().first == &from)
          webs.unite(placeholders.back().second, to);
        if (is_none(from)) placeholders.emplace_back(&from, to);
        if (program.constant(from) == nullptr) webs.unite(from, to);
      },
      [&](Id& id, Instruction*) { read.push_back(id); });
  if (placeholders.empty()) return false;
  std::unordered_map<Id, Facts> seen;
  for (const auto& [use, variable] : placeholders) seen.try_emplace(webs.root(variable));
  for (const Id id : read) {
    if (const auto web = seen.find(webs.root(id)); web != seen.end())
      web->second = join(web->second, analysis[id]);
  }
  bool changed = false;
  for (const auto& [use, variable] : placeholders) {
    const Facts& facts = seen[webs.root(variable)];
    const std::optional<Value> filler = some_value(facts);
    if (facts.kinds.has(Kind::None) || !filler) continue;
    *use = program.add_constant(*filler);
    changed = true;
  }
  return changed;
}

}  // namespace surely::ir::passes
