#include "ir/substitution.hpp"

namespace surely::ir {

Id Substitution::once(Id id) const {
  const auto found = replacements_.find(id);
  return found == replacements_.end() ? id : found->second;
}

Id Substitution::operator()(Id id) const {
  for (Id next = once(id); next != id; next = once(id)) id = next;
  return id;
}

Id Substitution::rename(Program& program, Id id) {
  const Id fresh = program.add_variable();
  if (!program.name(id).empty()) program.set_name(fresh, program.name(id));
  set(id, fresh);
  return fresh;
}

void compact(Program& program) {
  constexpr Id unseen{~std::uint32_t{0}};
  Program compacted;
  Ids renamed(program.size(), unseen);
  const auto rename = [&](Id& id) {
    Id& fresh = renamed[index(id)];
    if (fresh == unseen) {
      const Value* value = program.constant(id);
      fresh = value != nullptr ? compacted.add_constant(*value) : compacted.add_variable();
      if (!program.name(id).empty()) compacted.set_name(fresh, program.name(id));
    }
    id = fresh;
  };
  for_each_definition(program.body, rename);
  for_each_use(program.body, rename);
  compacted.body = std::move(program.body);
  program = std::move(compacted);
}

}  // namespace surely::ir
