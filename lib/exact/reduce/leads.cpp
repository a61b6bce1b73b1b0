#include "exact/reduce/leads.hpp"

namespace surely::exact::reduce {
namespace {

/// A die that is tested against this many constants may be read only through counts, and a value that this
/// many draws are compared with may be worth guessing.
constexpr int many_tests = 6;

/// By their order or their difference.
bool relates_draws(const ir::Program& program, const ir::Instruction& instruction) {
  return (instruction.is(Builtin::Less) || instruction.is(Builtin::LessEqual) ||
          instruction.is(Builtin::Subtract)) &&
         program.constant(instruction.operands[0]) == nullptr &&
         program.constant(instruction.operands[1]) == nullptr;
}

}  // namespace

bool gathers(const ir::Instruction& instruction) {
  using enum Builtin;
  return instruction.is(Sorted) || instruction.is(ToSet) || instruction.is(ToCounter) ||
         instruction.is(MakeSet) || instruction.is(Median) || instruction.is(Remove);
}

bool compares_draws(const ir::Program& program, const ir::Instruction& instruction) {
  return any_within(instruction, [&](const ir::Instruction& inner) {
    using enum Builtin;
    const auto is_random = [&](std::size_t i) { return program.constant(inner.operands[i]) == nullptr; };
    const bool compares = inner.is(Equal) || inner.is(NotEqual) || inner.is(Count) || inner.is(Contains) ||
                          inner.is(SetItem) || inner.is(AddTo);
    return gathers(inner) || (compares && is_random(0) && is_random(1));
  });
}

Places find_leads(const ir::Program& program, const ir::Block& block) {
  const auto& instructions = block.instructions;
  const auto draws = [](const ir::Instruction& instruction) { return instruction.op == ir::Op::Draw; };
  if (std::none_of(instructions.begin(), instructions.end(), draws)) return {};
  FlatMap<ir::Id, int> tests;
  const auto tested = [&](const ir::Instruction& test) {
    return test.operands[program.constant(test.operands[0]) != nullptr ? 1 : 0];
  };
  bool has_many_tests = false;
  const auto count_test = [&](ir::Id id) { has_many_tests |= ++tests[id] >= many_tests; };
  ir::for_each_instruction(block, [&](const ir::Instruction& instruction) {
    if (instruction.is(Builtin::Equal)) count_test(tested(instruction));
    if (relates_draws(program, instruction))
      std::for_each(instruction.operands.begin(), instruction.operands.end(), count_test);
  });
  const auto is_one_of_many_tests = [&](const ir::Instruction& instruction) {
    if (relates_draws(program, instruction))
      return tests[instruction.operands[0]] >= many_tests || tests[instruction.operands[1]] >= many_tests;
    return instruction.is(Builtin::Equal) && tests[tested(instruction)] >= many_tests;
  };
  Places leads;
  for (std::uint32_t place = 0; place < instructions.size(); ++place) {
    const ir::Instruction& instruction = instructions[place];
    if (instruction.is(Distribution::Permutation) || compares_draws(program, instruction) ||
        (has_many_tests && any_within(instruction, is_one_of_many_tests))) {
      leads.push_back(place);
    }
  }
  return leads;
}

}  // namespace surely::exact::reduce
