#include "lower/machine/machine.hpp"

#include <fmt/core.h>

#include "diagnostic/limits.hpp"

namespace surely::lower {

Value Machine::add(Entity entity) {
  spend(8);
  if (!entity.is_function()) entity.unread = store.temporary({});
  entities.push_back(std::move(entity));
  return make_handle(Tag::Entity, entities.size() - 1);
}

Horizon Machine::horizon(bool repeats) {
  return {ir.program.size(), store.temporary({}), entities.size(), repeats};
}

void Machine::poll() {
  if (settings.stop != nullptr && settings.stop->load(std::memory_order_relaxed)) {
    throw GaveUp{"it was stopped early", ir.span};
  }
  if (steps > limits::constant_steps) {
    throw LimitError(
        fmt::format("the model takes more than {} steps before any sampling; does this ever end?",
                    limits::constant_steps));
  }
  next_poll_ = steps + 10'000;
}

Attempt::Attempt(Machine& machine)
    : machine_(machine),
      checkpoint_(machine.store.checkpoint(machine.store.size())),
      depth_(machine.ir.depth()),
      instructions_(machine.ir.block().instructions.size()),
      count_(machine.ir.count),
      entities_(machine.entities.size()),
      guards_(machine.guards.size()),
      loops_(machine.loops.size()),
      flows_(machine.flows) {}

Attempt::~Attempt() {
  if (open_) machine_.store.commit(checkpoint_);
}

void Attempt::abandon() {
  open_ = false;
  machine_.store.undo(checkpoint_);
  machine_.store.truncate(checkpoint_.cells);
  machine_.aliases.erase(machine_.aliases.lower_bound(checkpoint_.cells), machine_.aliases.end());
  while (machine_.ir.depth() > depth_) machine_.ir.close();
  machine_.ir.block().instructions.resize(instructions_);
  machine_.ir.count = count_;
  // A later closure may take the place of one that is forgotten, and must not find its memoised calls.
  for (; machine_.entities.size() > entities_; machine_.entities.pop_back()) {
    if (machine_.entities.back().form == Entity::Form::Closure) ++machine_.store.epoch;
  }
  machine_.guards.resize(guards_);
  machine_.loops.resize(loops_);
  machine_.flows = flows_;
}

}  // namespace surely::lower
