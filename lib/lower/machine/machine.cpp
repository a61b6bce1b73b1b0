#include "lower/machine/machine.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

namespace surely::lower {
namespace {

constexpr std::uint64_t least_memory = std::uint64_t{64} << 20;
/// The most that a step can leave behind, and what an instruction takes on its way through the passes.
constexpr std::uint64_t bytes_per_step = 128, bytes_per_instruction = 1000;

std::uint64_t peak_memory_of_process() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
}

}  // namespace

Value Machine::add(Entity entity) {
  spend(8);
  if (!entity.is_function()) {
    for (const Value& part : entity.parts) {
      if (has_tag(part, Tag::Entity)) entity.depth = std::max(entity.depth, this->entity(part).depth);
    }
    if (++entity.depth > limits::nesting) {
      throw LimitError(fmt::format("iterators are nested more than {} deep; write list(...) around this one",
                                   limits::nesting));
    }
    entity.unread = store.temporary({});
  }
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
  if (steps > settings.most_steps) {
    throw LimitError(fmt::format(
        "the model takes more than {} steps before any sampling; does this ever end?", settings.most_steps));
  }
  // Most steps leave nothing behind, so their count only tells when the process is worth measuring.
  const std::uint64_t memory = std::max(settings.memory, least_memory);
  if (ir.count * bytes_per_instruction > memory ||
      (steps * bytes_per_step + copied * sizeof(Value) > memory && peak_memory_of_process() > memory))
    throw LimitError("the model needs more memory than --memory allows before any sampling");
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
