#include "ir/print.hpp"

namespace surely::ir {
namespace {

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program), numbers_(program.size()) {}

  void print(const Block& block, const std::string& indent) {
    for (const Instruction& instruction : block.instructions) print(instruction, indent);
    if (!block.yields.empty()) text += indent + "yield " + listed(block.yields) + "\n";
  }

  std::string text;

 private:
  std::string listed(const Ids& ids) {
    std::string list;
    for (const Id id : ids) {
      if (!list.empty()) list += ", ";
      std::size_t& number = numbers_[index(id)];
      const Value* value = program_.constant(id);
      if (value == nullptr && number == 0) number = ++count_;
      list += value != nullptr ? repr(*value) : "%" + std::to_string(number);
    }
    return list;
  }

  static std::string head(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Apply: return name(instruction.builtin);
      case Op::Draw: return std::string("draw ") + name(instruction.distribution);
      case Op::Observe: return "observe";
      case Op::Weigh: return std::string("weigh ") + name(instruction.distribution);
      case Op::Fail: return "fail";
      case Op::If: return "if";
      case Op::Loop: return "loop";
      case Op::Forever: return "forever";
      case Op::Recursion: return "recursion f" + std::to_string(instruction.function);
      case Op::Call: return "call f" + std::to_string(instruction.function);
      case Op::Answer: return "answer";
    }
    return {};
  }

  void print(const Instruction& instruction, const std::string& indent) {
    text += indent;
    if (!instruction.results.empty()) text += listed(instruction.results) + " = ";
    text += head(instruction) + "(" + listed(instruction.operands) + ")";
    for (const Block& block : instruction.blocks) {
      if (&block != instruction.blocks.data()) text += indent + "else";
      if (!block.parameters.empty()) text += " with " + listed(block.parameters);
      text += ":\n";
      print(block, indent + "  ");
    }
    if (instruction.blocks.empty()) text += "\n";
  }

  const Program& program_;
  std::vector<std::size_t> numbers_;
  std::size_t count_ = 0;
};

}  // namespace

std::string to_string(const Program& program) {
  Printer printer(program);
  printer.print(program.body, "");
  return std::move(printer.text);
}

}  // namespace surely::ir
