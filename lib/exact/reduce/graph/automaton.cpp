#include "exact/reduce/graph/automaton.hpp"

#include "exact/quick.hpp"

#include <algorithm>

namespace surely::exact::reduce {
namespace {

constexpr Node no_node = UINT32_MAX;
/// Small enough that a product of two fits 64 bits many times over.
constexpr std::int64_t largest_gain = std::int64_t{1} << 24;

char decision(const Value& value) {
  if (is_fault(value)) return '!';
  return value.is(Kind::Bool) && value.small() == 0 ? '0' : '1';
}

/// Which operand gives the cell's value, if its operand `place` has this decision.
std::optional<std::size_t> chosen(const Operation& cell, std::size_t place, char decided) {
  if (cell.form == Form::Then) return decided == '!' ? 0 : 1;
  if (cell.is(Builtin::Select)) return decided == '!' ? 0 : decided == '1' ? 1 : 2;
  if (decided == '!') return place == 0 ? std::optional(place) : std::nullopt;
  return (decided == '1') == cell.is(Builtin::Or) ? place : 1 - place;
}

/// For each source, the first node that works something out from it.
std::vector<std::size_t> first_uses(const Graph& graph) {
  std::vector<std::size_t> uses(graph.sources().size(), graph.size());
  std::vector<bool> is_drawn(uses.size());
  for (Node node = 0; node < graph.size(); ++node) {
    const Cell& cell = graph[node];
    const auto note = [&](const Cell& read) {
      if (read.form == Form::Lookup) uses[read.source] = std::min<std::size_t>(uses[read.source], node);
    };
    if (cell.form == Form::Lookup && !is_drawn[cell.source]) {
      is_drawn[cell.source] = true;
    } else if (!cell.is(Builtin::MakeList)) {
      note(cell);
      for (const Node operand : cell.operands) note(graph[operand]);
    }
  }
  for (std::size_t source = 0; source < uses.size(); ++source) {
    if (graph.sources()[source].is_read_first) uses[source] = 0;
  }
  return uses;
}

}  // namespace

std::vector<std::uint32_t> first_alike(const Graph& graph, std::span<const std::uint32_t> tables) {
  std::vector<std::uint32_t> alike(graph.table(tables[0]).size());
  graph.budget().spend(20 * alike.size() * tables.size());
  boost::container::small_vector<const Value*, 4> columns;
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

Automaton::Automaton(Graph& graph, Node root, std::vector<std::size_t> turn, bool pays_early,
                     std::span<const Naming> namings)
    : graph_(graph),
      follows_story_(turn.empty()),
      turn_(follows_story_ ? first_uses(graph) : std::move(turn)),
      pays_early_(pays_early) {
  Expression expression;
  Nodes place(root + 1);
  for (const Node node : graph.cone(root)) {
    Nodes operands = graph[node].operands;
    for (Node& operand : operands) operand = place[operand];
    Operation operation = graph[node];
    if (!namings.empty() && holds_names(namings[node])) operation.naming = namings[node];
    place[node] = expression.add(operation, operands);
  }
  registers_.resize(2 * expression.cells.size());
  start_ = settle(add_shape(std::move(expression)));
}

const Value& Automaton::outcome(State state) const {
  const Operation& root = shape_of(state).expression.cells.back();
  return root.form == Form::Hole ? state_values_[states_[state].first_value]
                                 : graph_.constant_at(root.detail);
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
  std::vector<bool> is_used(is_ready.size());
  for (Node node = 0; node < is_ready.size(); ++node) {
    const Operation& cell = expression.cells[node];
    const auto operands = expression.operands_of(node);
    is_ready[node] = cell.form == Form::Lookup ? !shape.is_silent && cell.source == shape.source
                                               : std::all_of(operands.begin(), operands.end(),
                                                             [&](Node operand) { return is_ready[operand]; });
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_condition = !is_ready[node] && is_ready[operands[i]] && i < count_conditions(cell);
      if (is_condition) shape.conditions.push_back(operands[i]);
      if (is_condition || is_ready[node]) is_used[operands[i]] = true;
    }
  }
  for (Node node = 0; node < is_ready.size(); ++node) {
    const Operation& cell = expression.cells[node];
    if (!is_ready[node]) continue;
    if (cell.form == Form::Constant) {
      if (is_used[node]) shape.leaves.push_back({node, 0, &graph_.constant_at(cell.detail)});
    } else if (cell.form == Form::Lookup) {
      shape.leaves.push_back({node, 1, graph_.table(cell.detail).data()});
    } else {
      (cell.form == Form::Hole ? shape.holes : shape.operations).push_back(node);
    }
  }
  std::sort(shape.conditions.begin(), shape.conditions.end());
  shape.conditions.erase(std::unique(shape.conditions.begin(), shape.conditions.end()),
                         shape.conditions.end());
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
  sequel.shape = add_shape(std::move(expression));
  return sequel;
}

std::uint32_t Automaton::advance(Shape& shape, const Value* holes, std::uint32_t face) {
  graph_.budget().spend(50 + 10 * (shape.holes.size() + shape.leaves.size() + shape.operations.size()));
  const Expression& expression = shape.expression;
  Value* const registers = registers_.data();
  for (const Node node : shape.holes) registers[node] = holes[expression.cells[node].detail];
  for (const Leaf& leaf : shape.leaves) registers[leaf.node] = leaf.entries[face * leaf.stride];
  for (const Node node : shape.operations) {
    const Operation& cell = expression.cells[node];
    const auto operands = expression.operands_of(node);
    if (cell.form == Form::Apply && (operands.size() == 1 || operands.size() == 2) &&
        apply_quickly(cell.builtin, registers[operands.front()], registers[operands.back()], registers[node]))
      continue;
    arguments_.clear();
    for (const Node operand : operands) arguments_.push_back(registers[operand]);
    registers[node] = graph_.compute(cell, arguments_);
  }
  const Sequel& sequel = follow(shape);
  holes_.clear();
  for (const Node node : sequel.kept) holes_.push_back(std::move(registers_[node]));
  return sequel.shape;
}

const Automaton::Sequel& Automaton::follow(Shape& shape) {
  const auto is_as_decided = [&](Node condition, char decided) {
    return decision(registers_[condition]) == decided;
  };
  const Nodes& conditions = shape.conditions;
  if (shape.latest == nullptr ||
      !std::equal(conditions.begin(), conditions.end(), shape.latest->first.begin(), is_as_decided)) {
    std::string decisions;
    for (const Node condition : conditions) decisions.push_back(decision(registers_[condition]));
    auto found = shape.sequels.find(decisions);
    if (found == shape.sequels.end()) found = shape.sequels.emplace(decisions, derive(shape)).first;
    shape.latest = &*found;
  }
  return shape.latest->second;
}

Step Automaton::settle(std::uint32_t number) {
  Shape& shape = shapes_[number];
  std::int64_t gain = 0;
  std::size_t paid = 0;
  for (std::size_t i = 0; i < holes_.size(); ++i) {
    Value& held = holes_[i];
    if (shape.slopes[i] == 0 || !held.is_small() || held.small() > largest_gain ||
        held.small() < -largest_gain)
      continue;
    gain += shape.slopes[i] * held.small();
    held = Value::integer(0);
    ++paid;
  }
  const bool is_bare = paid == holes_.size();
  if (is_bare && shape.when_bare) return {shape.when_bare->state, gain + shape.when_bare->gain};
  const Step step = shape.is_silent ? settle(advance(shape, holes_.data(), 0)) : Step{add_state(number)};
  if (is_bare) shape.when_bare = step;
  return {step.state, gain + step.gain};
}

State Automaton::add_state(std::uint32_t number) {
  std::size_t hash = mix(0, number);
  for (const Value& held : holes_) hash = mix(hash, held.is_small() ? held.small() : held.hash());
  const State state = state_numbers_.find_or_add(hash, [&](State other) {
    return states_[other].shape == number &&
           std::equal(holes_.begin(), holes_.end(), state_values_.begin() + states_[other].first_value);
  });
  if (state == states_.size()) {
    states_.push_back({number, static_cast<std::uint32_t>(state_values_.size())});
    bytes_ += 200;
    for (const Value& held : holes_) bytes_ += held.kind() > Kind::Str ? 200 : 32;
    state_values_.insert(state_values_.end(), holes_.begin(), holes_.end());
    graph_.hold(bytes_);
    graph_.budget().spend(400);
  }
  return state;
}

Step Automaton::step(State state, std::uint32_t face) {
  const Record record = states_[state];
  return settle(advance(shapes_[record.shape], state_values_.data() + record.first_value, face));
}

Step Automaton::step(State state, const std::vector<Value>& holes, std::uint32_t face) {
  return settle(advance(shapes_[states_[state].shape], holes.data(), face));
}

State Automaton::with_holes(State state, std::vector<Value> holes) {
  holes_ = std::move(holes);
  return add_state(states_[state].shape);
}

}  // namespace surely::exact::reduce
