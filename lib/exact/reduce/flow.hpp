#pragma once
/// Where each variable's value goes: through branches and loops, and into changed copies of a collection.

#include "ir/program.hpp"

namespace surely::exact::reduce {

/// Whether the operation gives a copy of its first operand that is changed at its second.
bool is_update(const ir::Instruction& instruction);

class Flow {
 public:
  struct Variable {
    /// Those whose value it may take, as it is or updated, and the other way about.
    ir::Ids sources;
    ir::Ids targets;
    /// The Apply instructions that read it, but for Select and Copy.
    std::vector<const ir::Instruction*> readers;
    /// Whether anything else reads it.
    bool escapes = false;
    /// The innermost block around its definition that may run more than once.
    const ir::Block* loop = nullptr;
    /// The Loop whose parameter it is.
    const ir::Instruction* carrier = nullptr;
    /// The `loop` of the place where it is handed to a Loop's next round.
    const ir::Block* passed_in = nullptr;
    /// Variables that are defined later have a higher rank.
    std::uint32_t rank = 0;
    /// Of the result of a Remove: whether it stands where the element is known to be present.
    bool is_guarded = false;
  };

  explicit Flow(const ir::Program& program);

  const Variable& operator[](ir::Id id) const { return variables_[index(id)]; }

 private:
  Variable& at(ir::Id id) { return variables_[index(id)]; }
  void link(ir::Id source, ir::Id target);
  void define(std::span<const ir::Id> ids, const ir::Block* loop);
  void survey(const ir::Block& block, const ir::Block* loop);
  void survey(const ir::Instruction& instruction);
  void survey_loop(const ir::Instruction& loop);
  bool is_known_present(const ir::Ids& operands) const;

  std::vector<const ir::Instruction*> definitions_;
  std::vector<Variable> variables_;
  /// Of the Ifs around the present place, and which way they went.
  std::vector<std::pair<ir::Id, bool>> conditions_;
  std::uint32_t rank_ = 0;
};

}  // namespace surely::exact::reduce
