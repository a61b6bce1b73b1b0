#pragma once
/// The cells that hold variables and objects, with a trail of old contents so that lowering can try one
/// branch, undo it, and try the other.

#include "lower/machine/handle.hpp"

namespace surely::lower {

struct Content {
  Value value = absent();
  /// Whether the cell may be read: a bool, which may be random.
  Value valid = Value::boolean(false);
};

class Store {
 public:
  /// What is known of a cell besides its content. None of it is undone.
  struct Label {
    /// For a variable.
    const std::string* name = nullptr;
    /// For an object: where it was made. Never 0.
    std::uint32_t site = 0;
    /// For an object: whether another object may be the same one, or hold it.
    bool aliased = false;
  };

  /// Changes to the cells below `cells` can be undone back to here.
  struct Checkpoint {
    Cell cells = 0;
    std::size_t trail = 0;
    Cell outer_cells = 0;
    std::uint32_t outer_stamp = 0;
  };

  /// Holds the Flow. It is back to normal after each call, so it is no part of `epoch` or `oldest_change`.
  static constexpr Cell flow = 0;

  Store() { temporary(Value::integer(0)); }

  Cell size() const { return slots_.size(); }
  Cell allocate(Label label);
  /// A nameless cell, for lowering's own variables.
  Cell temporary(Value value);
  /// Frees the cells from `size` up.
  void truncate(Cell size) { slots_.resize(size); }

  const Content& operator[](Cell cell) {
    Slot& slot = slots_[cell];
    if (cell < watch_below && cell != flow) slot.watched = true;
    if (cell < log_below) log.push_back(cell);
    return slot.content;
  }
  Label& label(Cell cell) { return slots_[cell].label; }
  /// Whether it is a variable or an object, and not one of lowering's own.
  bool is_visible(Cell cell) const {
    return slots_[cell].label.name != nullptr || slots_[cell].label.site != 0;
  }
  /// The content, to change it.
  Content& edit(Cell cell);
  void set(Cell cell, Value value) { edit(cell) = {std::move(value), Value::boolean(true)}; }

  Checkpoint checkpoint(Cell cells);
  /// The cells changed since the checkpoint, in order.
  std::vector<Cell> changed(const Checkpoint& checkpoint) const;
  /// These two end a checkpoint, and all later ones.
  void undo(const Checkpoint& checkpoint);
  void commit(const Checkpoint& checkpoint);

  /// For memoising calls: a change to a cell that was read while it lay below `watch_below` raises `epoch`.
  Cell watch_below = 0;
  std::uint64_t epoch = 0;
  /// Each read of a cell below `log_below` is added to `log`.
  Cell log_below = 0;
  std::vector<Cell> log;
  /// The lowest cell that has been changed since this was last set.
  Cell oldest_change = 0;

 private:
  struct Slot {
    Content content;
    Label label;
    /// The checkpoint under which it was last put on the trail.
    std::uint32_t stamp = 0;
    bool watched = false;
  };
  struct Change {
    Cell cell;
    std::uint32_t stamp;
    Content content;
  };

  std::vector<Slot> slots_;
  std::vector<Change> trail_;
  Cell guarded_cells_ = 0;
  std::uint32_t stamp_ = 0;
  std::uint32_t last_stamp_ = 0;
};

}  // namespace surely::lower
