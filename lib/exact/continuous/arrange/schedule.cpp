#include "exact/continuous/arrange/arrange.hpp"

#include <set>

#include "ir/effects.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

class Scheduler {
 public:
  Scheduler(const ir::Block& block, const ir::Analysis& analysis) : steps_(block.instructions.size()) {
    std::unordered_map<ir::Id, std::size_t> defined_at;
    std::set<std::pair<Distribution, ir::Ids>> checked;
    std::optional<std::size_t> last_filter;
    std::vector<std::size_t> may_fail;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const ir::Instruction& instruction = block.instructions[i];
      ir::for_each_use(instruction, [&](ir::Id id) {
        if (const auto found = defined_at.find(id); found != defined_at.end()) order(found->second, i);
      });
      for (const ir::Id id : instruction.results) defined_at[id] = i;

      ir::Effects effects = ir::effects_of(instruction, analysis);
      const bool is_repeat = instruction.op == ir::Op::Draw &&
                             !checked.emplace(instruction.distribution, instruction.operands).second;
      const bool filters = effects.observes || effects.may_not_end;
      steps_[i].is_lazy = effects.draws && !filters;
      if (last_filter && effects.any()) order(*last_filter, i);
      if (filters) {
        for (const std::size_t earlier : std::exchange(may_fail, {})) order(earlier, i);
        last_filter = i;
      } else if (effects.may_fail && !is_repeat) {
        may_fail.push_back(i);
      }
    }
  }

  std::vector<std::size_t> run() {
    for (const bool lazy : {false, true}) {
      for (std::size_t i = 0; i < steps_.size(); ++i) {
        if (steps_[i].is_lazy == lazy) demand(i);
      }
    }
    return std::move(order_);
  }

 private:
  struct Step {
    std::vector<std::size_t> before, after;
    std::size_t waiting_for = 0;
    bool is_lazy = false;
    bool is_done = false;
  };

  void order(std::size_t first, std::size_t second) {
    steps_[first].after.push_back(second);
    steps_[second].before.push_back(first);
    ++steps_[second].waiting_for;
  }

  void demand(std::size_t i) {
    if (steps_[i].is_done) return;
    for (const std::size_t earlier : steps_[i].before) demand(earlier);
    for (std::set<std::size_t> ready{i}; !ready.empty();) {
      const std::size_t next = ready.extract(ready.begin()).value();
      if (std::exchange(steps_[next].is_done, true)) continue;
      order_.push_back(next);
      for (const std::size_t later : steps_[next].after) {
        if (--steps_[later].waiting_for == 0 && !steps_[later].is_lazy) ready.insert(later);
      }
    }
  }

  std::vector<Step> steps_;
  std::vector<std::size_t> order_;
};

void schedule_block(ir::Block& block, const ir::Analysis& analysis) {
  std::vector<ir::Instruction> ordered;
  for (const std::size_t i : Scheduler(block, analysis).run())
    ordered.push_back(std::move(block.instructions[i]));
  block.instructions = std::move(ordered);
  for (ir::Instruction& instruction : block.instructions) {
    for (ir::Block& inner : instruction.blocks) schedule_block(inner, analysis);
  }
}

}  // namespace

void schedule(ir::Program& program) { schedule_block(program.body, ir::Analysis(program)); }

}  // namespace surely::exact::continuous
