#pragma once
/// The state of lowering, apart from the syntax: the store, the IR so far, and the open branches and loops.

#include <functional>
#include <set>

#include "diagnostic/override.hpp"
#include "lower/lower.hpp"
#include "lower/machine/aliasing.hpp"
#include "lower/machine/emitter.hpp"
#include "lower/machine/store.hpp"

namespace surely::lower {

struct Scope;
struct Native;
struct CallChain;

/// The variables of one call, or one comprehension: a cell for each name in its scope.
struct Frame {
  const Scope* scope = nullptr;
  Cell first = 0;
  Cell size = 0;
  std::shared_ptr<const Frame> parent;
};
using FramePointer = std::shared_ptr<const Frame>;

/// What a variable can hold besides data.
struct Entity {
  enum class Form : std::uint8_t {
    Closure,  ///< `scope` in `frame`; parts: the default arguments
    Native,
    OneOf,  ///< parts: a random index, then the functions that it picks from
    // Iterators.
    Generator,  ///< `scope` in `frame`; parts: the first iterable
    Map,        ///< parts: an iterable, a function, and True if the iterable zips its arguments
    Filter,     ///< parts: an iterable, and a function or None
    Enumerate,  ///< parts: an iterable, and the first number
    Zip,        ///< parts: the iterables
    Reversed,   ///< parts: a sequence, and its length
    Listed,     ///< parts: a list of all that it gives
    View,       ///< `view` of the dict in parts[0]; it can be read many times
  };

  Form form = Form::Closure;
  std::vector<Value> parts;
  const Scope* scope = nullptr;
  FramePointer frame;
  const Native* native = nullptr;
  Builtin view = Builtin::Keys;
  /// For a closure, while a call of it is under way.
  CallChain* chain = nullptr;
  /// For an iterator: valid until it has been read.
  Cell unread = 0;
  /// For an iterator: how many lie inside one another, from this one down.
  std::size_t depth = 0;

  bool is_function() const { return form <= Form::OneOf; }
};

/// How a statement ended. The numbers are those of the IR's flow variable.
enum class Flow : std::uint8_t { Normal, Continue, Break, Return };

/// A set of Flows. It is empty where no run arrives.
using Flows = std::uint8_t;
constexpr Flows only(Flow flow) { return 1U << static_cast<unsigned>(flow); }
inline constexpr Flows any_flow = 15;

/// The start of a branch or loop. What is made after it is "young", and out of reach once it ends.
struct Horizon {
  std::size_t ids = 0;
  /// A cell of its own, which is the last old one.
  Cell mark = 0;
  std::size_t entities = 0;
  /// Whether the code may run more than once.
  bool repeats = false;
};

/// One side of a random branch, set aside.
struct Arm {
  ir::Block block;
  std::vector<std::pair<Cell, Content>> changes;
  Aliases young_aliases;
  Flows flows = only(Flow::Normal);
};

struct Fork {
  ir::Id condition{};
  Span span;
  Horizon horizon;
  Arm arms[2];
  /// The arm being lowered, and its checkpoint.
  int current = 0;
  Store::Checkpoint checkpoint;
};

/// A loop or a function, by its place in the source.
using Site = std::pair<std::uint32_t, std::uint32_t>;
inline Site site_of(Span span) { return {span.line, span.column}; }

/// What earlier attempts at lowering found out. See StartOver.
struct Suspects {
  /// Loops and recursions that may prove too long to unroll.
  std::set<Site> too_long;
  /// Loops that change the length of the list that they go through.
  std::set<Site> resizing;
  /// Whether a Loop that was made only for speed may have hidden a constant that a claim needs.
  bool hidden_constant = false;
  /// Whether a list that a Loop was left to fill is better kept as its elements.
  bool needs_elements = false;
  /// Whether an object was spoiled for want of an identity, and then read.
  bool needs_identities = false;
};

/// Lowering has to start over, now that there is a new suspect. This spares constant code the cost of being
/// ready to undo every loop and call.
struct StartOver {};

struct Machine {
  Machine(const Settings& settings, Suspects& suspects) : settings(settings), suspects(suspects) {}

  const Settings& settings;
  Suspects& suspects;
  /// If set, draws are made and not emitted.
  const Chooser* chooser = nullptr;

  Emitter ir{settings.most_instructions};
  Store store;
  std::deque<Entity> entities;
  Aliases aliases;
  std::unordered_map<ir::Id, Holdings> holdings;
  /// For some of those, the identities of the objects: see identities.hpp.
  std::unordered_map<ir::Id, ir::Id> identities;
  bool follows_identities = suspects.needs_identities;
  /// The start, stop and step of each random range, which spare the IR a range value.
  std::unordered_map<ir::Id, std::vector<Value>> ranges;
  struct Sorting {
    Value list;
    std::vector<Value> result;
    bool is_backward = false;
  };
  /// By the first element of the result.
  std::unordered_map<ir::Id, Sorting> sortings;
  std::uint64_t clock = 0;

  /// When there are several, the cell Store::flow is random.
  Flows flows = only(Flow::Normal);
  /// Branches whose other arm has left by break, continue or return. What follows is lowered inside them.
  std::vector<Fork> guards;
  /// The marks and step variables of the enclosing Loops.
  std::vector<std::pair<Cell, Value>> loops;
  /// Loops that were found to have no bound.
  std::set<Site> unbounded;
  /// The last error that became a Fail.
  std::optional<ModelError> last_failure;

  /// A hash of the constants that have been tested. While it differs from one step to the next, a loop or a
  /// recursion may be nearing a fixed end, and is worth unrolling.
  std::uint64_t progress = 0;
  /// Counts draws and observations, made or emitted.
  std::uint64_t effects = 0;
  /// Counts the `observe` statements that have been run.
  std::uint64_t observations = 0;
  bool has_shuffled = false;
  /// Counts what a Loop would hide: changes to objects older than `loop_start`, and constants that replace
  /// others.
  std::uint64_t bookkeeping = 0;
  /// Counts, apart from those, the appends to such objects.
  std::uint64_t appends = 0;
  Cell loop_start = 0;
  /// The lists that Loops fill in the hope that the passes will fuse them with what reads them.
  std::set<ir::Id> streams;

  std::uint64_t steps = 0;
  /// The elements that changes to collections have copied, to make room or so that they can be undone.
  std::uint64_t copied = 0;

  /// Counts work, and throws once there has been too much or the stop flag is raised.
  void spend(std::uint64_t work) {
    steps += work;
    if (steps >= next_poll_) poll();
  }
  const Entity& entity(const Value& handle) const { return entities[number_of(handle)]; }
  Value add(Entity entity);
  Horizon horizon(bool repeats);

 private:
  void poll();

  std::uint64_t next_poll_ = 0;
};

/// Lets the machine go back to this point, forgetting all that came after. Otherwise that is kept.
class Attempt {
 public:
  explicit Attempt(Machine& machine);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  void abandon();
  std::vector<Cell> changed() const { return machine_.store.changed(checkpoint_); }

 private:
  Machine& machine_;
  Store::Checkpoint checkpoint_;
  std::size_t depth_, instructions_, count_, entities_, guards_, loops_;
  Flows flows_;
  bool open_ = true;
};

}  // namespace surely::lower
