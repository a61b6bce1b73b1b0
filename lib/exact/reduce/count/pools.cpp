/// Pools. When the order of some dice is never read, they may as well come in order of their faces. So go
/// through the faces, and ask how many dice show each: the weights are binomial, or hypergeometric for a hand
/// of cards. This is Liu's algorithm (Icepool).
///
/// When the faces are also only compared with each other, go through the groups of equal dice instead, in
/// order of first appearance, and ask how large each is. The number of faces then costs nothing.

#include "exact/reduce/count/pools.hpp"

#include <algorithm>
#include <array>

#include "exact/reduce/count/ways.hpp"
#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

/// Shows a pool to its automaton place by place, and counts the ordered draws that end in each outcome.
class PoolReader {
 public:
  PoolReader(const Pool& pool, Graph& graph, const Unfolded& unfolded, Detail detail)
      : ways(pool.arrangement.sources.size(), pool.is_hand, graph.budget()),
        detail(detail),
        pool_(pool),
        budget_(graph.budget()),
        first_flag_(unfolded.first_flag),
        automaton_(graph, unfolded.root, turns(graph), detail != Detail::Distribution) {
    for (const auto& group : pool.groups) {
      for (const Pool::Face& face : group) total_weight += face.weight;
    }
    work_per_row_ = 100 + ways.to_draw(total_weight).back().bits() / 8;
  }

  std::int64_t size() const { return std::ssize(pool_.arrangement.sources); }
  Step start() const { return automaton_.start(); }
  bool is_final(Step step) const { return automaton_.is_final(step.state); }

  /// These add to the gain so far.
  Step show_face(Step from, std::int64_t place, std::uint32_t face) {
    return show(from, pool_.arrangement.sources[place], face);
  }
  Step show_whether_new(Step from, std::int64_t place, bool is_new) {
    return place == size() ? from : show(from, first_flag_ + place - 1, is_new ? 1 : 0);
  }

  /// Adds `times` the mass, with the step's gain.
  void add(Mass& target, const Mass& mass, Step step, const Integer& times) {
    budget_.spend(work_per_row_);
    target.add(mass, times, step.gain, detail);
  }
  void end(const Mass& mass, Step step, const Integer& times) { add(ended_[step.state], mass, step, times); }
  void hold(std::size_t rows) const { budget_.require_memory(2 * rows * work_per_row_); }

  Outcomes outcomes() {
    Outcomes outcomes{.total = ways.to_draw(total_weight).back()};
    for (const auto& [state, mass] : ended_) {
      if (!mass.weight.is_zero()) outcomes.rows.push_back({automaton_.outcome(state), mass});
    }
    return outcomes;
  }

  Ways ways;
  Detail detail;
  Integer total_weight;

 private:
  std::vector<std::size_t> turns(const Graph& graph) const {
    std::vector<std::size_t> turn(graph.sources().size());
    for (std::int64_t place = 0; place < size(); ++place) {
      turn[pool_.arrangement.sources[place]] = 2 * place + 2;
      if (place > 0) turn[first_flag_ + place - 1] = 2 * place + 1;
    }
    return turn;
  }

  Step show(Step from, std::uint32_t source, std::uint32_t face) {
    if (is_final(from) || automaton_.source(from.state) != source) return from;
    // Rows that share a state ask the same thing in turn.
    if (from.state >= last_shown_.size()) last_shown_.resize(automaton_.size());
    auto& [shown, step] = last_shown_[from.state][face % 2];
    if (shown != face + 1) step = automaton_.step(from.state, face);
    shown = face + 1;
    return {step.state, from.gain + step.gain};
  }

  const Pool& pool_;
  Budget& budget_;
  std::uint32_t first_flag_;
  Automaton automaton_;
  /// By state: one more than a face, and where it leads.
  std::vector<std::array<std::pair<std::uint32_t, Step>, 2>> last_shown_;
  std::uint64_t work_per_row_ = 0;
  std::map<State, Mass> ended_;
};

/// The rows of a sweep over the faces.
struct FaceSweep {
  /// By how many places are filled: the mass of each state.
  using Layers = std::vector<std::unordered_map<State, Mass>>;

  PoolReader& reader;
  Layers closed = Layers(reader.size() + 1);
  /// The rows that have drawn the present key.
  Layers open = closed;
  /// Of the faces still to come.
  Integer weight_left = reader.total_weight;

  /// Fills each possible number of further places with the face.
  void extend(const Pool::Face& face, std::int64_t filled, const Layers& layers) {
    const std::int64_t free = reader.size() - filled;
    const std::vector<Integer>& fillings = reader.ways.to_fill(face.weight, free);
    const std::vector<Integer>& completions = reader.ways.to_draw(weight_left - face.weight);
    // For each count, the draws that have so many of the face or more.
    std::vector<Integer> at_least{reader.ways.to_draw(weight_left)[free]};
    for (const auto& [state, mass] : layers[filled]) {
      Step step{state};
      for (std::int64_t count = 1; count < std::ssize(fillings); ++count) {
        const std::int64_t place = filled + count - 1;
        if (&layers == &open || count > 1) step = reader.show_whether_new(step, place, false);
        step = reader.show_face(step, place, face.sample);
        if (reader.is_final(step)) {
          for (auto known = std::ssize(at_least) - 1; known < count; ++known) {
            at_least.push_back(at_least.back() - fillings[known] * completions[free - known]);
          }
          reader.end(mass, step, at_least[count]);
          break;
        }
        if (!completions[free - count].is_zero())
          reader.add(open[place + 1][step.state], mass, step, fillings[count]);
      }
    }
  }

  void pass(const Pool::Face& face) {
    std::size_t rows = 0;
    for (std::int64_t filled = reader.size(); filled-- > 0;) {
      for (const Layers* layers : {&open, &closed}) {
        if (!(*layers)[filled].empty()) extend(face, filled, *layers);
        rows += (*layers)[filled].size();
      }
    }
    reader.hold(rows);
    weight_left -= face.weight;
  }

  /// Tells each open row that its next key is a new one.
  void close() {
    for (std::int64_t filled = 1; filled < reader.size(); ++filled) {
      for (const auto& [state, mass] : open[filled]) {
        const Step step = reader.show_whether_new({state}, filled, true);
        if (reader.is_final(step)) {
          reader.end(mass, step, reader.ways.to_draw(weight_left)[reader.size() - filled]);
        } else {
          reader.add(closed[filled][step.state], mass, step, 1);
        }
      }
      open[filled].clear();
    }
  }
};

/// The rows of a sweep over the groups of equal draws.
struct RepeatSweep {
  /// The mass for each number of keys not yet seen.
  using Masses = std::map<std::int64_t, Mass>;

  PoolReader& reader;
  Integer key_weight;
  /// By how many places are filled.
  std::vector<std::map<State, Masses>> layers = decltype(layers)(reader.size() + 1);

  /// The next draw has a new key. Gives it each possible number of repeats among the later ones.
  void extend(std::int64_t filled, State state, const Masses& masses) {
    const std::int64_t later = reader.size() - filled - 1;
    const std::vector<Integer>& fillings = reader.ways.to_fill(reader.ways.after_one(key_weight), later);
    std::vector<Step> steps;
    for (Step step{state}; steps.size() < fillings.size();) {
      const std::int64_t place = filled + 1 + std::ssize(steps);
      steps.push_back(reader.show_whether_new(step, place, true));
      if (reader.is_final(step)) break;
      step = reader.show_whether_new(step, place, false);
    }
    // If all the large groups end the run alike, their weight is what the small ones leave.
    const Step last = steps.back();
    const bool has_tail = reader.is_final(last);
    while (has_tail && !steps.empty() && steps.back() == last) steps.pop_back();
    for (const auto& [unseen, mass] : masses) {
      const Integer weight_left = key_weight * unseen;
      const std::vector<Integer>& completions = reader.ways.to_draw(weight_left - key_weight);
      Integer in_tail = reader.ways.to_draw(weight_left)[later + 1];
      for (std::int64_t repeats = 0; repeats < std::ssize(steps); ++repeats) {
        const Step step = steps[repeats];
        const Integer ways = fillings[repeats] * weight_left;
        const Integer& rest = completions[later - repeats];
        if (has_tail) in_tail -= ways * rest;
        if (reader.is_final(step)) {
          reader.end(mass, step, ways * rest);
        } else if (!rest.is_zero()) {
          reader.add(layers[filled + 1 + repeats][step.state][unseen - 1], mass, step, ways);
        }
      }
      if (has_tail) reader.end(mass, last, in_tail);
    }
  }
};

}  // namespace

Outcomes count_by_faces(const Pool& pool, Graph& graph, const Unfolded& unfolded, Detail detail) {
  PoolReader reader(pool, graph, unfolded, detail);
  FaceSweep sweep{reader};
  const Step start = reader.start();
  if (reader.is_final(start)) {
    reader.end({1}, start, reader.ways.to_draw(reader.total_weight).back());
    return reader.outcomes();
  }
  reader.add(sweep.closed[0][start.state], {1}, start, 1);
  for (const auto& group : pool.groups) {
    for (const Pool::Face& face : group) sweep.pass(face);
    sweep.close();
  }
  return reader.outcomes();
}

Outcomes count_by_repeats(const Pool& pool, Graph& graph, const Unfolded& unfolded, Detail detail) {
  PoolReader reader(pool, graph, unfolded, detail);
  RepeatSweep sweep{reader, pool.groups[0][0].weight};
  reader.add(sweep.layers[0][reader.start().state][std::ssize(pool.groups)], {1}, reader.start(), 1);
  std::size_t rows = 0;
  for (std::int64_t filled = 0; filled < reader.size(); ++filled) {
    for (const auto& [state, masses] : sweep.layers[filled]) {
      sweep.extend(filled, state, masses);
      reader.hold(rows += masses.size());
    }
    sweep.layers[filled].clear();
  }
  return reader.outcomes();
}

}  // namespace surely::exact::reduce
