/// An automaton's shapes: what each can work out next, and the shape that is left once it has.

#include <algorithm>

#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

constexpr Node no_node = UINT32_MAX;

/// Which operand gives the cell's value, if its operand `place` has this decision.
std::optional<std::size_t> chosen(const Operation& cell, std::size_t place, char decided) {
  if (cell.form == Form::Then) return decided == '!' ? 0 : 1;
  if (cell.is(Builtin::Select)) return decided == '!' ? 0 : decided == '1' ? 1 : 2;
  if (decided == '!') return place == 0 ? std::optional(place) : std::nullopt;
  return (decided == '1') == cell.is(Builtin::Or) ? place : 1 - place;
}

/// Whether any of the `kept` cells may differ between faces for which the conditions come out as `decided`.
bool reads_face(const Expression& expression, const Nodes& kept, const Nodes& same_as,
                const std::vector<char>& decided) {
  std::vector<bool> reads(expression.cells.size());
  const auto any_reads = [&](std::span<const Node> nodes) {
    return std::any_of(nodes.begin(), nodes.end(), [&](Node node) { return reads[same_as[node]]; });
  };
  for (Node node = 0; node < reads.size(); ++node) {
    const bool is_known = decided[node] == '0' || decided[node] == '1';
    reads[node] =
        !is_known && (expression.cells[node].form == Form::Lookup || any_reads(expression.operands_of(node)));
  }
  return any_reads(kept);
}

}  // namespace

std::vector<std::uint32_t> first_alike(const Graph& graph, std::span<const std::uint32_t> tables) {
  std::vector<std::uint32_t> alike(graph.table(tables[0]).size());
  graph.budget().spend(20 * alike.size() * tables.size());
  SmallVector<const Value*> columns;
  for (const std::uint32_t table : tables) columns.push_back(graph.table(table).data());
  Nodes firsts;
  Numbering classes;
  for (std::uint32_t face = 0; face < alike.size(); ++face) {
    const auto is_like = [&](std::uint32_t other) {
      return std::all_of(columns.begin(), columns.end(),
                         [&](const Value* column) { return column[face] == column[other]; });
    };
    if (face > 0 && is_like(face - 1)) {
      alike[face] = alike[face - 1];
      continue;
    }
    std::size_t hash = 0;
    for (const Value* column : columns) hash = mix(hash, column[face].hash());
    const std::uint32_t number =
        classes.find_or_add(hash, [&](std::uint32_t other) { return is_like(firsts[other]); });
    if (number == firsts.size()) firsts.push_back(face);
    alike[face] = firsts[number];
  }
  return alike;
}

std::uint32_t Automaton::add_shape(Expression expression) {
  std::size_t hash = 0;
  for (const Operation& cell : expression.cells) hash = mix(hash, cell.hash());
  const std::uint32_t number = shape_numbers_.find_or_add(
      hash, [&](std::uint32_t other) { return shapes_[other].expression == expression; });
  if (number < shapes_.size()) return number;
  bytes_ += 32 * expression.cells.size();
  graph_.hold(bytes_);
  Shape& shape = shapes_.emplace_back(Shape{std::move(expression)});
  const auto& cells = shape.expression.cells;
  choose_source(shape);
  find_ready(shape);
  for (Node node = 0; node < cells.size(); ++node) {
    if (cells[node].form != Form::Hole) continue;
    shape.slopes.push_back(pays_early_ ? shape.expression.slope(node) : 0);
    shape.namings.push_back(cells[node].naming);
  }
  return number;
}

void Automaton::choose_source(Shape& shape) {
  const auto& cells = shape.expression.cells;
  std::vector<bool> is_read(graph_.sources().size());
  std::vector<std::uint32_t> sources;
  sources.reserve(is_read.size());
  for (const Operation& cell : cells) {
    if (cell.form != Form::Lookup || is_read[cell.source]) continue;
    is_read[cell.source] = true;
    sources.push_back(cell.source);
  }
  shape.sources_left = sources.size();
  shape.is_silent = shape.expression.can_go_further();
  if (shape.is_silent || sources.empty()) return;
  const auto comes_first = [&](std::uint32_t a, std::uint32_t b) { return turn_[a] < turn_[b]; };
  if (!std::is_sorted(sources.begin(), sources.end(), comes_first))
    std::stable_sort(sources.begin(), sources.end(), comes_first);
  shape.source = follows_story_ ? shape.expression.first_source(sources) : sources.front();
  std::vector<std::uint32_t> tables;
  for (const Operation& cell : cells) {
    if (cell.form == Form::Lookup && cell.source == shape.source) tables.push_back(cell.detail);
  }
  const auto [found, is_new] = alike_by_tables_.try_emplace(tables);
  if (is_new) found->second = first_alike(graph_, tables);
  shape.alike = &found->second;
}

void Automaton::find_ready(Shape& shape) {
  const Expression& expression = shape.expression;
  std::vector<bool>& is_ready = shape.is_ready;
  is_ready.resize(expression.cells.size());
  for (Node node = 0; node < is_ready.size(); ++node) {
    const Operation& cell = expression.cells[node];
    const auto operands = expression.operands_of(node);
    is_ready[node] = cell.form == Form::Lookup ? !shape.is_silent && cell.source == shape.source
                                               : std::all_of(operands.begin(), operands.end(),
                                                             [&](Node operand) { return is_ready[operand]; });
    for (std::size_t i = 0; !is_ready[node] && i < count_conditions(cell); ++i) {
      if (is_ready[operands[i]]) shape.conditions.push_back(operands[i]);
    }
  }
  std::sort(shape.conditions.begin(), shape.conditions.end());
  shape.conditions.erase(std::unique(shape.conditions.begin(), shape.conditions.end()),
                         shape.conditions.end());
  shape.is_for_conditions.resize(is_ready.size());
  shape.recipe = recipe_for(expression, shape.conditions, shape.is_for_conditions);
}

Automaton::Recipe Automaton::recipe_for(const Expression& expression, const Nodes& wanted,
                                        std::vector<bool>& is_done) const {
  Recipe recipe;
  for (Nodes pending = wanted; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (is_done[node]) continue;
    is_done[node] = true;
    ++recipe.size;
    const Operation& cell = expression.cells[node];
    if (cell.form == Form::Constant) {
      recipe.leaves.push_back({node, 0, &graph_.constant_at(cell.detail)});
    } else if (cell.form == Form::Lookup) {
      recipe.leaves.push_back({node, 1, graph_.table(cell.detail).data()});
    } else {
      (cell.form == Form::Hole ? recipe.holes : recipe.operations).push_back(node);
      const auto operands = expression.operands_of(node);
      pending.insert(pending.end(), operands.begin(), operands.end());
    }
  }
  std::sort(recipe.operations.begin(), recipe.operations.end());
  return recipe;
}

Automaton::Sequel Automaton::derive(const Shape& shape) {
  const Expression& old = shape.expression;
  const Node size = old.cells.size();
  graph_.budget().spend(60 * size);
  // Each cell that a known condition settles is replaced by the operand that gives its value.
  Nodes same_as(size);
  std::vector<char> decided(size);
  for (const Node condition : shape.conditions) decided[condition] = decision(registers_[condition]);
  for (Node node = 0; node < size; ++node) {
    const auto operands = old.operands_of(node);
    const bool is_no_choice = !shape.is_ready[node] && old.cells[node].is(Builtin::Select) &&
                              same_as[operands[1]] == same_as[operands[2]];
    same_as[node] = is_no_choice ? same_as[operands[1]] : node;
    for (std::size_t i = 0; (!shape.is_ready[node] || old.cells[node].is(Builtin::Select)) &&
                            i < count_conditions(old.cells[node]);
         ++i) {
      const Node condition = same_as[operands[i]];
      if (old.cells[condition].form == Form::Constant) {
        decided[condition] = decision(graph_.constant_at(old.cells[condition].detail));
      }
      const auto choice =
          decided[condition] != 0 ? chosen(old.cells[node], i, decided[condition]) : std::nullopt;
      if (!choice) continue;
      same_as[node] = decided[node] == 0 ? same_as[operands[*choice]] : node;
      break;
    }
  }
  std::vector<bool> is_needed(size);
  is_needed[same_as.back()] = true;
  for (Node node = size; node-- > 0;) {
    if (!is_needed[node] || shape.is_ready[node]) continue;
    for (const Node operand : old.operands_of(node)) is_needed[same_as[operand]] = true;
  }
  // Leaves stand just before their first use, so that equal shapes are laid out alike.
  Sequel sequel;
  Expression expression;
  expression.cells.reserve(size);
  expression.ends.reserve(size);
  expression.operands.reserve(old.operands.size());
  Nodes place(size, no_node);
  const auto placed = [&](Node node) {
    if (place[node] != no_node) return place[node];
    Operation leaf = old.cells[node];
    if (shape.is_ready[node] && leaf.form != Form::Constant) {
      leaf = {.form = Form::Hole,
              .detail = static_cast<std::uint32_t>(sequel.kept.size()),
              .naming = leaf.naming};
      sequel.kept.push_back(node);
    }
    return place[node] = expression.add(leaf, {});
  };
  Nodes operands;
  for (Node node = 0; node < size; ++node) {
    if (!is_needed[node] || shape.is_ready[node] || is_leaf(old.cells[node])) continue;
    operands.clear();
    for (const Node operand : old.operands_of(node)) operands.push_back(placed(same_as[operand]));
    Operation cell = old.cells[node];
    if (count_conditions(cell) == 2 && decided[same_as[old.operands_of(node)[1]]] == '!') {
      // The fault counts only if the first operand does not decide.
      operands.insert(cell.is(Builtin::And) ? operands.end() : operands.begin(), Node{operands[0]});
      cell.builtin = Builtin::Select;
    }
    place[node] = expression.add(cell, operands);
  }
  placed(same_as.back());
  std::vector<bool> is_done = shape.is_for_conditions;
  sequel.recipe = recipe_for(old, sequel.kept, is_done);
  sequel.reads_face = reads_face(old, sequel.kept, same_as, decided);
  sequel.shape = add_shape(std::move(expression));
  return sequel;
}

}  // namespace surely::exact::reduce
