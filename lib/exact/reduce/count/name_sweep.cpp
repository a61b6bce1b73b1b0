#include "exact/reduce/count/name_sweep.hpp"

namespace surely::exact::reduce {

NameSweep::NameSweep(Graph& graph, Node root, const Names& names, Detail detail)
    : graph_(graph),
      names_(names),
      automaton_(graph, root, {}, detail != Detail::Distribution, names.namings),
      detail_(detail),
      total_(count_runs(graph, root)) {}

Outcomes NameSweep::run(const Gone& at_first) {
  layers_.resize(automaton_.sources_left(automaton_.start().state) + 1);
  send(automaton_.start(), at_first, {total_}, 1);
  for (; layers_.size() > 1; layers_.pop_back()) {
    for (const auto& [state, rows] : layers_.back()) {
      if (names_.is_named[automaton_.source(state)]) {
        draw_name(state, rows);
      } else {
        roll_die(state, rows);
      }
    }
    for (const auto& [state, rows] : layers_.back()) rows_ -= rows.size();
  }
  Outcomes outcomes{.total = total_};
  for (const auto& [state, rows] : layers_[0])
    outcomes.rows.push_back({automaton_.outcome(state), rows.begin()->second});
  return outcomes;
}

void NameSweep::send(Step step, const Gone& gone, const Mass& mass, const Integer& times) {
  graph_.budget().spend(work_per_row(rows_) + 4 * gone.size() + total_.bits() / 8);
  Rows& rows = layers_[automaton_.sources_left(step.state)][step.state];
  const std::size_t before = rows.size();
  (automaton_.is_final(step.state) ? rows[{}] : rows[gone]).add(mass, times, step.gain, detail_);
  if (rows.size() > before) graph_.hold(++rows_ * (200 + 2 * gone.size() + total_.bits() / 4));
}

void NameSweep::roll_die(State state, const Rows& rows) {
  const Source& die = graph_.sources()[automaton_.source(state)];
  const std::vector<std::uint32_t>& alike = automaton_.alike(state);
  std::vector<Integer> weights(die.faces);
  for (std::uint32_t face = 0; face < die.faces; ++face) weights[alike[face]] += die.weight(face);
  const Integer total = die.total();
  for (std::uint32_t face = 0; face < die.faces; ++face) {
    if (weights[face].is_zero()) continue;
    const Step step = automaton_.step(state, face);
    for (const auto& [gone, mass] : rows) send(step, gone, mass.divided(total), weights[face]);
  }
}

}  // namespace surely::exact::reduce
