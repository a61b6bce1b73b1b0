#pragma once
/// Walks a program, giving each variable a form. Straight code is in compile.cpp, branches and calls in
/// branches.cpp, and loops in loops.cpp.

#include "sample/compile/builder.hpp"
#include "sample/compile/draws.hpp"

namespace surely::sample {

class Compiler {
 public:
  Compiler(const ir::Query& query, const Caution& caution, const Controls& controls);

  Plan compile();

 private:
  /// Instructions and the ends of blocks are numbered in the order of the text.
  struct DeckRead {
    std::size_t number;
    /// Absent if it may read any card.
    std::optional<std::int64_t> place;
  };
  struct Extent {
    std::size_t first = 0, end = 0, end_of_block = 0;
  };
  struct Callee {
    std::shared_ptr<Procedure> procedure;
    Forms parameters, results;
    std::vector<std::uint32_t> parameter_subjects;
    /// The shapes of a Fate's members, as it hands them back.
    Forms effects;
    /// Known once its body is compiled: the end of its registers, and those that it reads from outside.
    Register end = 0;
    std::vector<Register> borrowed;
  };
  class LoopCompiler;

  void survey(const ir::Block& block, std::size_t& number);
  std::optional<std::int64_t> place_read(const ir::Instruction& instruction) const;
  Form form(ir::Id id);
  Forms forms(std::span<const ir::Id> ids);
  void define(std::span<const ir::Id> ids, const Forms& values);
  Hint hint(ir::Id id) const { return {&analysis_[id], analysis_.may_fail(id)}; }

  /// Gives the forms that it yields, which mean nothing if no trial is left alive.
  Forms compile(const ir::Block& block);
  void compile(const ir::Instruction& instruction);
  Form compile_apply(const ir::Instruction& instruction);
  /// Does an operation together with the one that made its operand, where that saves making it.
  std::optional<Form> compile_pair(const ir::Instruction& instruction);
  void compile_draw(const ir::Instruction& instruction);
  void compile_weigh(const ir::Instruction& instruction);
  void compile_if(const ir::Instruction& instruction);
  void compile_loop(const ir::Instruction& instruction);
  void unroll_loop(const ir::Instruction& instruction, const Form& count, Forms carried);
  void compile_recursion(const ir::Instruction& instruction);
  void compile_call(const ir::Instruction& instruction);

  /// Deals the cards that the instruction's blocks read, if they must last beyond one run of a block.
  void deal_before(const ir::Instruction& instruction);
  /// Runs `fill` where the condition holds, and adds its effects to the fate. `fill` gives the forms there.
  Forms branch(const Form& condition, std::uint32_t side, const std::function<Forms()>& fill, Fate& inner);
  void absorb(const Form& condition, const Fate& taken, const Fate& other);
  void add_log_weight(const Form& weight);
  void take_given();
  void drop_the_dead();
  void pause(std::span<const ir::Id> watched);
  void compile_outputs();

  const ir::Query& query_;
  const ir::Program& program_;
  const Controls& controls_;
  ir::Analysis analysis_;
  std::vector<const ir::Instruction*> definitions_;
  Builder builder_;
  Forms forms_;
  std::vector<bool> is_read_;
  std::map<ir::Id, Deck> decks_;
  std::map<ir::Id, std::vector<DeckRead>> deck_reads_;
  std::unordered_map<const ir::Instruction*, Extent> extents_;
  std::map<ir::Id, Form> given_;
  std::map<std::uint32_t, Callee> callees_;
  /// How many enclose the instruction in hand.
  int recursions_ = 0;
  /// The shapes that each loop last carried, so that nested loops do not search afresh.
  std::unordered_map<const ir::Instruction*, Forms> loop_shapes_;
};

}  // namespace surely::sample
