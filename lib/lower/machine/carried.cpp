#include "lower/machine/carried.hpp"

#include "lower/machine/heap.hpp"

namespace surely::lower {

bool Carried::absorb(const std::vector<Cell>& more) {
  for (const Cell cell : more) shapes_.try_emplace(cell);
  bool changed = false;
  for (auto& [cell, shapes] : shapes_) {
    const Content content = machine_.store[cell];
    changed = widen(machine_, shapes.value, describe(machine_, content.value, horizon_), horizon_) || changed;
    changed = widen(machine_, shapes.valid, describe(machine_, content.valid, horizon_), horizon_) || changed;
  }
  return changed;
}

std::vector<ir::Facts> Carried::facts() const {
  std::vector<ir::Facts> facts;
  for (const auto& [cell, shapes] : shapes_) {
    hole_facts(shapes.value, facts);
    hole_facts(shapes.valid, facts);
  }
  return facts;
}

ir::Ids Carried::extract() const {
  ir::Ids ids;
  for (const auto& [cell, shapes] : shapes_) {
    const Content content = machine_.store[cell];
    lower::extract(machine_, shapes.value, content.value, ids);
    lower::extract(machine_, shapes.valid, content.valid, ids);
  }
  return ids;
}

void Carried::install(std::span<const ir::Id> ids) const {
  for (const auto& [cell, shapes] : shapes_) {
    const Store::Label label = machine_.store.label(cell);
    if (label.name != nullptr && shapes.value.form == Shape::Form::Hole) {
      machine_.ir.program.set_name(ids.front(), *label.name);
    }
    Value value = instantiate(machine_, shapes.value, ids, label.site != 0);
    put(machine_, cell, {std::move(value), instantiate(machine_, shapes.valid, ids)});
  }
}

ir::Ids Carried::install_fresh() const {
  ir::Ids ids = machine_.ir.variables(facts());
  install(ids);
  return ids;
}

std::vector<Cell> Carried::cells() const {
  std::vector<Cell> cells;
  for (const auto& entry : shapes_) cells.push_back(entry.first);
  return cells;
}

}  // namespace surely::lower
