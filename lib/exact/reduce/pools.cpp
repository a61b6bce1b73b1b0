/// Pools. When the order of some dice is never read, they may as well come in order of their faces. So go
/// through the faces, and ask how many dice show each: the weights are binomial, or hypergeometric for a hand
/// of cards. This is Liu's algorithm (Icepool).
///
/// When the faces are also only compared with each other, go through the groups of equal dice instead, in
/// order of first appearance, and ask how large each is. The number of faces then costs nothing.

#include "exact/reduce/pools.hpp"

#include <algorithm>

#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

/// Shows a pool to its automaton place by place, and counts the ordered draws that end in each outcome.
class PoolReader {
 public:
  PoolReader(const Pool& pool, Graph& graph, const Unfolded& unfolded)
      : pool_(pool),
        budget_(graph.budget()),
        first_flag_(unfolded.first_flag),
        automaton_(graph, unfolded.root, turns(graph), false) {
    for (const auto& group : pool.groups) {
      for (const Pool::Face& face : group) total_weight_ += face.weight;
    }
    work_per_row_ = 150 + ways(total_weight_)[size()].bits() / 4;
  }

  std::size_t size() const { return pool_.arrangement.sources.size(); }
  const Integer& total_weight() const { return total_weight_; }
  State start() const { return automaton_.start().state; }
  bool is_final(State state) const { return automaton_.is_final(state); }

  State show_face(State state, std::size_t place, std::uint32_t face) {
    return show(state, pool_.arrangement.sources[place], face);
  }
  State show_whether_new(State state, std::size_t place, bool is_new) {
    return place == size() ? state : show(state, first_flag_ + place - 1, is_new ? 1 : 0);
  }

  /// For each count, how many ordered draws of so many there are from faces of this total weight.
  const std::vector<Integer>& ways(const Integer& weight) {
    const auto [found, is_new] = ways_.try_emplace(weight, 1, Integer(1));
    for (std::int64_t drawn = 0; is_new && drawn < static_cast<std::int64_t>(size()); ++drawn) {
      spend(1);
      found->second.push_back(found->second.back() * (pool_.is_hand ? weight - drawn : weight));
    }
    return found->second;
  }

  void spend(std::size_t rows) { budget_.spend(rows * work_per_row_); }
  void hold(std::size_t rows) const { budget_.require_memory(rows * work_per_row_); }
  Integer& ended(State state) { return ended_[state]; }

  Outcomes outcomes() {
    Outcomes outcomes{.total = ways(total_weight_)[size()]};
    for (const auto& [state, weight] : ended_) {
      if (!weight.is_zero()) outcomes.rows.push_back({automaton_.outcome(state), weight});
    }
    return outcomes;
  }

 private:
  std::vector<std::size_t> turns(const Graph& graph) const {
    std::vector<std::size_t> turn(graph.sources().size());
    for (std::size_t place = 0; place < size(); ++place) {
      turn[pool_.arrangement.sources[place]] = 2 * place + 2;
      if (place > 0) turn[first_flag_ + place - 1] = 2 * place + 1;
    }
    return turn;
  }

  State show(State state, std::uint32_t source, std::uint32_t face) {
    if (is_final(state) || automaton_.source(state) != source) return state;
    return automaton_.step(state, face).state;
  }

  const Pool& pool_;
  Budget& budget_;
  std::uint32_t first_flag_;
  Automaton automaton_;
  Integer total_weight_;
  std::uint64_t work_per_row_ = 150;
  std::map<Integer, std::vector<Integer>> ways_;
  std::map<State, Integer> ended_;
};

/// By how many places are filled: the weight of each state.
using Layers = std::vector<std::unordered_map<State, Integer>>;

/// The rows of a sweep over the faces. Those in `open` have drawn the present key.
struct FaceSweep {
  PoolReader& reader;
  Layers closed{reader.size() + 1};
  Layers open{reader.size() + 1};
  /// Of the faces still to come.
  Integer weight_left = reader.total_weight();

  /// Fills each possible number of further places with the face.
  void extend(const Pool::Face& face, std::size_t filled, State state, const Integer& weight, bool is_open) {
    const auto free = static_cast<std::int64_t>(reader.size() - filled);
    const std::vector<Integer>& own = reader.ways(face.weight);
    const std::vector<Integer>& rest = reader.ways(weight_left - face.weight);
    std::vector<Integer> shares{weight};
    Integer placements = 1;
    for (std::int64_t count = 1; count <= free && !own[count].is_zero(); ++count) {
      reader.spend(2);
      const std::size_t place = filled + count - 1;
      if (is_open || count > 1) state = reader.show_whether_new(state, place, false);
      state = reader.show_face(state, place, face.sample);
      if (reader.is_final(state)) {
        // So do all the draws that have this many of the face, or more.
        Integer& ended = reader.ended(state);
        ended.add_product(weight, reader.ways(weight_left)[free]);
        for (std::int64_t fewer = 0; fewer < count; ++fewer) ended -= shares[fewer] * rest[free - fewer];
        return;
      }
      placements = floor_divide(placements * (free - count + 1), count);
      shares.push_back(weight * (placements * own[count]));
      if (!rest[free - count].is_zero()) open[place + 1][state] += shares.back();
    }
  }

  void pass(const Pool::Face& face) {
    std::size_t rows = 0;
    for (std::size_t filled = reader.size(); filled-- > 0;) {
      for (const auto& [state, weight] : open[filled]) extend(face, filled, state, weight, true);
      for (const auto& [state, weight] : closed[filled]) extend(face, filled, state, weight, false);
      rows += open[filled].size() + closed[filled].size();
    }
    reader.hold(rows);
    weight_left -= face.weight;
  }

  /// Tells each open row that its next key is a new one.
  void close() {
    for (std::size_t filled = 1; filled < reader.size(); ++filled) {
      reader.spend(open[filled].size());
      for (const auto& [state, weight] : open[filled]) {
        const State next = reader.show_whether_new(state, filled, true);
        if (reader.is_final(next)) {
          reader.ended(next).add_product(weight, reader.ways(weight_left)[reader.size() - filled]);
        } else {
          closed[filled][next] += weight;
        }
      }
      open[filled].clear();
    }
  }
};

/// The rows of a sweep over the groups of equal draws.
struct RepeatSweep {
  /// The weight for each number of keys not yet seen.
  using Weights = std::map<std::int64_t, Integer>;

  PoolReader& reader;
  Integer key_weight;
  std::vector<std::map<State, Weights>> layers{reader.size() + 1};

  /// The next draw has a new key. Gives it each possible number of repeats among the later ones.
  void extend(std::size_t filled, State state, const Weights& weights) {
    const auto free = static_cast<std::int64_t>(reader.size() - filled);
    const std::vector<Integer>& own = reader.ways(key_weight);
    Integer placements = 1;
    std::vector<Integer> factors;
    const auto add_completions = [&](std::int64_t count, const Integer& factor, Integer& sum) {
      reader.spend(2 * weights.size());
      for (const auto& [unseen, weight] : weights) {
        sum.add_product(weight * (factor * unseen), reader.ways(key_weight * (unseen - 1))[free - count]);
      }
    };
    for (std::int64_t count = 1; count <= free && !own[count].is_zero(); ++count) {
      if (reader.is_final(state)) {
        // So do all the draws that have this many of the key, or more.
        Integer& ended = reader.ended(state);
        for (const auto& [unseen, weight] : weights)
          ended.add_product(weight, reader.ways(key_weight * unseen)[free]);
        for (std::int64_t fewer = 1; fewer < count; ++fewer)
          add_completions(fewer, -factors[fewer - 1], ended);
        return;
      }
      const Integer& factor = factors.emplace_back(placements * own[count]);
      const State next = reader.show_whether_new(state, filled + count, true);
      if (reader.is_final(next)) {
        add_completions(count, factor, reader.ended(next));
      } else {
        reader.spend(weights.size());
        for (const auto& [unseen, weight] : weights) {
          if (unseen > 1) layers[filled + count][next][unseen - 1].add_product(weight, factor * unseen);
        }
      }
      state = reader.show_whether_new(state, filled + count, false);
      placements = floor_divide(placements * (free - count), count);
    }
  }
};

}  // namespace

Outcomes count_by_faces(const Pool& pool, Graph& graph, const Unfolded& unfolded) {
  PoolReader reader(pool, graph, unfolded);
  FaceSweep sweep{reader};
  if (reader.is_final(reader.start())) {
    reader.ended(reader.start()) = reader.ways(reader.total_weight()).back();
    return reader.outcomes();
  }
  sweep.closed[0][reader.start()] = 1;
  for (const auto& group : pool.groups) {
    for (const Pool::Face& face : group) sweep.pass(face);
    sweep.close();
  }
  return reader.outcomes();
}

Outcomes count_by_repeats(const Pool& pool, Graph& graph, const Unfolded& unfolded) {
  PoolReader reader(pool, graph, unfolded);
  RepeatSweep sweep{reader, pool.groups[0][0].weight};
  sweep.layers[0][reader.start()][std::ssize(pool.groups)] = 1;
  std::size_t rows = 0;
  for (std::size_t filled = 0; filled < reader.size(); ++filled) {
    for (const auto& [state, weights] : sweep.layers[filled]) {
      sweep.extend(filled, state, weights);
      reader.hold(rows += weights.size());
    }
    sweep.layers[filled].clear();
  }
  return reader.outcomes();
}

}  // namespace surely::exact::reduce
