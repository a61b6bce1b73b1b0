#include "ir/verify.hpp"

#include <algorithm>

namespace surely::ir {
namespace {

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program), states_(program.size()) {}

  void check(const Block& block) {
    define(block.parameters);
    for (const Instruction& instruction : block.instructions) {
      read(instruction.operands);
      if (instruction.op == Op::Recursion) functions_.push_back(&instruction);
      if (!has_right_shape(instruction))
        report("an instruction has the wrong number of operands, results or yields");
      for (const Block& inner : instruction.blocks) check(inner);
      if (instruction.op == Op::Recursion) functions_.pop_back();
      define(instruction.results);
    }
    read(block.yields);
    close(block.parameters);
    for (const Instruction& instruction : block.instructions) close(instruction.results);
  }

  std::string fault;

 private:
  enum class State : std::uint8_t { Undefined, InScope, Closed };

  void report(const char* problem) {
    if (fault.empty()) fault = problem;
  }

  void define(const Ids& ids) {
    for (const Id id : ids) {
      if (program_.constant(id) != nullptr || states_[index(id)] != State::Undefined)
        report("a variable is defined twice");
      states_[index(id)] = State::InScope;
    }
  }

  void read(const Ids& ids) {
    for (const Id id : ids) {
      if (program_.constant(id) == nullptr && states_[index(id)] != State::InScope)
        report("a variable is read outside its scope");
    }
  }

  void close(const Ids& ids) {
    for (const Id id : ids) states_[index(id)] = State::Closed;
  }

  bool has_right_shape(const Instruction& instruction) const {
    const std::size_t operands = instruction.operands.size();
    const std::size_t results = instruction.results.size();
    const auto has_blocks = [&](std::size_t count, std::size_t parameters = 0, std::size_t yields = 0) {
      return instruction.blocks.size() == count &&
             std::all_of(instruction.blocks.begin(), instruction.blocks.end(), [&](const Block& block) {
               return block.parameters.size() == parameters && block.yields.size() == yields;
             });
    };
    switch (instruction.op) {
      case Op::Observe:
      case Op::Fail: return operands == 1 && results == 0 && has_blocks(0);
      case Op::Weigh: return operands >= 2 && results == 0 && has_blocks(0);
      case Op::If: return operands == 1 && has_blocks(2, 0, results);
      case Op::Loop: return operands == results + 1 && has_blocks(1, operands, operands);
      case Op::Forever: return operands == results && has_blocks(1, operands, operands);
      case Op::Recursion: return has_blocks(1, operands, results);
      case Op::Call: {
        const auto callee = std::find_if(
            functions_.rbegin(), functions_.rend(),
            [&](const Instruction* recursion) { return recursion->function == instruction.function; });
        return callee != functions_.rend() && operands == (*callee)->operands.size() &&
               results == (*callee)->results.size() && has_blocks(0);
      }
      default: return results == 1 && has_blocks(0);
    }
  }

  const Program& program_;
  std::vector<State> states_;
  std::vector<const Instruction*> functions_;
};

}  // namespace

std::string verify(const Program& program) {
  Verifier verifier(program);
  verifier.check(program.body);
  return std::move(verifier.fault);
}

}  // namespace surely::ir
