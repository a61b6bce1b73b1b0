#include "ir/uses.hpp"

#include <algorithm>
#include <utility>

namespace surely::ir {
namespace {

template <class Code>
Ids find_free_variables(const Program& program, const Code& code) {
  // By index of id: the last search that met it. A set for each search would take most of the time.
  thread_local std::vector<std::uint64_t> last_met;
  thread_local std::uint64_t searches = 0;
  last_met.resize(std::max(last_met.size(), program.size()));
  const auto meet = [marks = last_met.data(), search = ++searches](Id id) {
    return std::exchange(marks[index(id)], search) != search;
  };
  for_each_definition(code, meet);
  Ids found;
  for_each_use(code, [&](Id id) {
    if (program.constant(id) == nullptr && meet(id)) found.push_back(id);
  });
  return found;
}

}  // namespace

std::vector<std::uint32_t> count_uses(const Program& program) {
  std::vector<std::uint32_t> uses(program.size());
  for_each_use(program.body, [&](Id id) { ++uses[index(id)]; });
  return uses;
}

std::vector<const Instruction*> find_definitions(const Program& program) {
  std::vector<const Instruction*> definitions(program.size());
  for_each_instruction(program.body, [&](const Instruction& instruction) {
    for (const Id id : instruction.results) definitions[index(id)] = &instruction;
  });
  return definitions;
}

Ids free_variables(const Program& program, const Block& block) { return find_free_variables(program, block); }

Ids free_variables(const Program& program, const Instruction& instruction) {
  return find_free_variables(program, instruction);
}

std::size_t place_of(Id id, std::span<const Id> ids) {
  return std::find(ids.begin(), ids.end(), id) - ids.begin();
}

}  // namespace surely::ir
