#include "lower/machine/store.hpp"

#include <algorithm>

namespace surely::lower {

Cell Store::allocate(Label label) {
  slots_.push_back({.label = label});
  return slots_.size() - 1;
}

Cell Store::temporary(Value value) {
  slots_.push_back({.content = {std::move(value), Value::boolean(true)}});
  return slots_.size() - 1;
}

Content& Store::edit(Cell cell) {
  Slot& slot = slots_[cell];
  if (cell < guarded_cells_ && slot.stamp < stamp_) {
    trail_.push_back({cell, slot.stamp, slot.content});
    slot.stamp = stamp_;
  }
  if (slot.watched) ++epoch;
  if (cell != flow) oldest_change = std::min(oldest_change, cell);
  return slot.content;
}

Store::Checkpoint Store::checkpoint(Cell cells) {
  const Checkpoint made{cells, trail_.size(), guarded_cells_, stamp_};
  guarded_cells_ = cells;
  stamp_ = ++last_stamp_;
  return made;
}

std::vector<Cell> Store::changed(const Checkpoint& checkpoint) const {
  std::vector<Cell> cells;
  for (std::size_t i = checkpoint.trail; i < trail_.size(); ++i) {
    if (trail_[i].cell < checkpoint.cells) cells.push_back(trail_[i].cell);
  }
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

void Store::undo(const Checkpoint& checkpoint) {
  for (; trail_.size() > checkpoint.trail; trail_.pop_back()) {
    Change& change = trail_.back();
    if (change.cell >= checkpoint.cells) continue;
    Slot& slot = slots_[change.cell];
    slot.content = std::move(change.content);
    slot.stamp = change.stamp;
    if (slot.watched) ++epoch;
  }
  guarded_cells_ = checkpoint.outer_cells;
  stamp_ = checkpoint.outer_stamp;
}

void Store::commit(const Checkpoint& checkpoint) {
  guarded_cells_ = checkpoint.outer_cells;
  stamp_ = checkpoint.outer_stamp;
  const auto is_needless = [&](const Change& change) {
    return change.cell >= guarded_cells_ || change.stamp >= stamp_;
  };
  const auto first = trail_.begin() + static_cast<std::ptrdiff_t>(checkpoint.trail);
  trail_.erase(std::remove_if(first, trail_.end(), is_needless), trail_.end());
}

}  // namespace surely::lower
