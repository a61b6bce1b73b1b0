#include "exact/reduce/graph/automaton.hpp"

#include <algorithm>

#include "exact/quick.hpp"

namespace surely::exact::reduce {
namespace {

/// Small enough that a product of two fits 64 bits many times over.
constexpr std::int64_t largest_gain = std::int64_t{1} << 24;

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

void Automaton::work_out(const Recipe& recipe, const Expression& expression, const Value* holes,
                         std::uint32_t face) {
  Value* const registers = registers_.data();
  for (const Node node : recipe.holes) registers[node] = holes[expression.cells[node].detail];
  for (const Leaf& leaf : recipe.leaves) registers[leaf.node] = leaf.entries[face * leaf.stride];
  for (const Node node : recipe.operations) {
    const Operation& cell = expression.cells[node];
    const auto operands = expression.operands_of(node);
    if (cell.form == Form::Apply && (operands.size() == 1 || operands.size() == 2) &&
        apply_quickly(cell.builtin, registers[operands.front()], registers[operands.back()], registers[node]))
      continue;
    if (cell.is(Builtin::Select) && registers[operands[0]].is_small()) {
      registers[node] = registers[operands[registers[operands[0]].small() != 0 ? 1 : 2]];
      continue;
    }
    arguments_.clear();
    for (const Node operand : operands) arguments_.push_back(registers[operand]);
    registers[node] = graph_.compute(cell, arguments_);
  }
}

std::uint32_t Automaton::keep(const Shape& shape, const Sequel& sequel, const Value* holes,
                              std::uint32_t face) {
  graph_.budget().spend(25 + 10 * sequel.recipe.size);
  work_out(sequel.recipe, shape.expression, holes, face);
  holes_.resize(sequel.kept.size());
  for (std::size_t i = 0; i < holes_.size(); ++i) holes_[i] = std::move(registers_[sequel.kept[i]]);
  return sequel.shape;
}

const Automaton::Sequel& Automaton::decide(Shape& shape, const Value* holes, std::uint32_t face) {
  graph_.budget().spend(25 + 10 * shape.recipe.size);
  work_out(shape.recipe, shape.expression, holes, face);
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
  Shape& shape = shapes_[record.shape];
  const Value* const holes = state_values_.data() + record.first_value;
  const Sequel& sequel = decide(shape, holes, face);
  if (&sequel == blind_.sequel && state == blind_.from) return blind_.step;
  const Step step = settle(keep(shape, sequel, holes, face));
  if (!sequel.reads_face) blind_ = {state, &sequel, step};
  return step;
}

Step Automaton::step(State state, const std::vector<Value>& holes, std::uint32_t face) {
  return settle(advance(shapes_[states_[state].shape], holes.data(), face));
}

State Automaton::with_holes(State state, std::vector<Value> holes) {
  holes_ = std::move(holes);
  return add_state(states_[state].shape);
}

}  // namespace surely::exact::reduce
