#include <algorithm>

#include "exact/continuous/arrange/arrange.hpp"
#include "ir/facts.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

class ShortCircuiter {
 public:
  explicit ShortCircuiter(ir::Program& program)
      : program_(program), analysis_(program), uses_(ir::count_uses(program)) {}

  void rewrite(ir::Block& block) {
    std::vector<ir::Instruction>& code = block.instructions;
    std::unordered_map<ir::Id, std::size_t> movable;
    std::vector<bool> is_moved(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
      for (ir::Block& inner : code[i].blocks) rewrite(inner);
      if (code[i].op != ir::Op::Apply) continue;
      const ir::Id result = code[i].results[0];
      const bool is_logic = code[i].is(Builtin::And) || code[i].is(Builtin::Or);
      if (is_logic) make_branch(code, i, only_for(code[i].operands[1], code, movable), is_moved);
      if (uses_[ir::index(result)] == 1 && !analysis_.may_fail(result) && !is_logic) movable[result] = i;
    }
    std::size_t place = 0;
    for (ir::Instruction& instruction : std::exchange(code, {})) {
      if (!is_moved[place++]) code.push_back(std::move(instruction));
    }
  }

 private:
  /// The places of the movable instructions that serve only to compute `id`, in order.
  static std::vector<std::size_t> only_for(ir::Id id, const std::vector<ir::Instruction>& code,
                                           const std::unordered_map<ir::Id, std::size_t>& movable) {
    std::vector<std::size_t> places;
    for (ir::Ids open{id}; !open.empty();) {
      const auto found = movable.find(open.back());
      open.pop_back();
      if (found == movable.end()) continue;
      const ir::Ids& operands = code[places.emplace_back(found->second)].operands;
      open.insert(open.end(), operands.begin(), operands.end());
    }
    std::sort(places.begin(), places.end());
    return places;
  }

  void make_branch(std::vector<ir::Instruction>& code, std::size_t at, const std::vector<std::size_t>& places,
                   std::vector<bool>& is_moved) {
    // Longer code is left where the schedule can interleave it with its draws.
    if (places.empty() || places.size() > 12) return;
    ir::Instruction& logic = code[at];
    const bool is_and = logic.is(Builtin::And);
    logic.blocks.resize(2);
    ir::Block& open = logic.blocks[is_and ? 0 : 1];
    for (const std::size_t place : places) {
      open.instructions.push_back(code[place]);
      is_moved[place] = true;
    }
    open.yields = {logic.operands[1]};
    logic.blocks[is_and ? 1 : 0].yields = {program_.add_constant(Value::boolean(!is_and))};
    logic.op = ir::Op::If;
    logic.operands.pop_back();
  }

  ir::Program& program_;
  ir::Analysis analysis_;
  std::vector<std::uint32_t> uses_;
};

}  // namespace

void short_circuit(ir::Program& program) { ShortCircuiter(program).rewrite(program.body); }

}  // namespace surely::exact::continuous
