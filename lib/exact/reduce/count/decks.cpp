/// Lazy decks. A card is dealt when it is read, and of the cards dealt so far only as much is remembered as
/// the rest of the run can notice. Three sweeps over the automaton's states:
///
///  1. Forward, as if cards were put back: where does each card lead?
///  2. Backward: two cards are alike in a state if they lead the same way there and in every later state.
///  3. Forward with weights, over rows of (state, how many cards of each kind are gone).
///
/// Where all cards but a few lead one way, dealing one would only split the rows. But a card that nobody
/// looks at might as well stay in the deck, so the row goes that way with no card dealt, and each exception
/// is added where it leads and subtracted where it does not. That is inclusion and exclusion.

#include "exact/reduce/count/decks.hpp"

#include <algorithm>
#include <numeric>

#include "exact/reduce/count/partitions.hpp"
#include "exact/reduce/count/rows.hpp"
#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

constexpr char16_t no_label = 0xFFFF;

class Dealer {
 public:
  Dealer(Graph& graph, Node root, Detail detail)
      : graph_(graph),
        budget_(graph.budget()),
        detail_(detail),
        automaton_(graph, root, {}, detail != Detail::Distribution),
        cards_(count_cards(graph)),
        partitions_(cards_, budget_),
        total_(count_runs(graph, root)),
        total_bits_(total_.bits()) {}

  Outcomes deal() {
    explore();
    for (auto state = order_.rbegin(); state != order_.rend(); ++state) find_kinds(*state);
    const Step start = automaton_.start();
    vertices_[start.state].rows[{}].add({total_}, 1, start.gain, detail_);
    Outcomes outcomes{.total = total_};
    for (const State state : order_) {
      if (!automaton_.is_final(state)) {
        push_rows(state);
      } else if (const Mass& mass = vertices_[state].rows[{}]; !mass.weight.is_zero()) {
        outcomes.rows.push_back({automaton_.outcome(state), mass});
      }
    }
    return outcomes;
  }

 private:
  /// Pairs of a kind and how many of its cards are gone, in order of kind.
  using Dealt = Rows::Key;

  struct Vertex {
    bool is_reached = false;
    /// A bit for each card that is gone however the state is reached.
    std::vector<std::uint64_t> gone;
    std::vector<Step> exits;
    /// For each face, its place in `exits`, or no_label if it cannot come up.
    Labels exit_of;
    std::uint32_t partition = 0;
    Rows rows;
  };

  /// Dealing any card of the kinds `from` takes `step`, where it is of the kind `to`.
  struct Move {
    Step step;
    char16_t to = no_label;
    std::int64_t sign = 1;
    SmallVector<char16_t, 8> from;
  };

  static std::size_t count_cards(const Graph& graph) {
    const auto& sources = graph.sources();
    const auto card =
        std::find_if(sources.begin(), sources.end(), [](const Source& source) { return source.is_card; });
    return card == sources.end() ? 0 : card->faces;
  }

  const Source& source_of(State state) const { return graph_.sources()[automaton_.source(state)]; }

  void explore() {
    const State start = automaton_.start().state;
    std::vector<std::vector<State>> waiting(automaton_.sources_left(start) + 1);
    vertices_.resize(automaton_.size());
    vertices_[start].gone.resize((cards_ + 63) / 64);
    waiting.back().push_back(start);
    for (auto level = waiting.rbegin(); level != waiting.rend(); ++level) {
      for (const State state : *level) {
        order_.push_back(state);
        if (automaton_.is_final(state)) continue;
        find_exits(state);
        pass_on_what_is_gone(state, waiting);
      }
    }
  }

  void find_exits(State state) {
    const Source& source = source_of(state);
    const std::vector<std::uint32_t>& alike = automaton_.alike(state);
    Vertex& vertex = vertices_[state];
    Labels exit_of_alike(source.faces, no_label);
    vertex.exit_of = exit_of_alike;
    exits_.clear();
    numbers_.clear();
    for (std::uint32_t face = 0; face < source.faces; ++face) {
      const bool is_gone = source.is_card && (vertex.gone[face / 64] >> face % 64 & 1) != 0;
      if (is_gone || (!source.weights.empty() && source.weights[face].is_zero())) continue;
      char16_t& exit = exit_of_alike[alike[face]];
      if (exit == no_label) {
        const Step step = automaton_.step(state, face);
        const auto is_same = [&](std::uint32_t other) { return exits_[other] == step; };
        exit = !exits_.empty() && is_same(0) ? 0 : numbers_.find_or_add(mix(step.state, step.gain), is_same);
        if (exit == exits_.size()) exits_.push_back(step);
      }
      vertex.exit_of[face] = exit;
    }
    vertex.exits = exits_;
    budget_.spend(10 * source.faces);
    hold(2 * source.faces + 32 * vertex.exits.size() + sizeof(Vertex));
    vertices_.resize(automaton_.size());
  }

  void pass_on_what_is_gone(State state, std::vector<std::vector<State>>& waiting) {
    const Vertex& vertex = vertices_[state];
    constexpr int none = -1;
    constexpr int several = -2;
    std::vector<int> only_card(vertex.exits.size(), none);
    const std::size_t cards = source_of(state).is_card ? cards_ : 0;
    for (std::size_t card = 0; card < cards; ++card) {
      if (vertex.exit_of[card] == no_label) continue;
      int& only = only_card[vertex.exit_of[card]];
      only = only == none ? static_cast<int>(card) : several;
    }
    for (std::size_t exit = 0; exit < vertex.exits.size(); ++exit) {
      const State target = vertex.exits[exit].state;
      Vertex& next = vertices_[target];
      if (!std::exchange(next.is_reached, true)) {
        waiting[automaton_.sources_left(target)].push_back(target);
        next.gone.assign(vertex.gone.size(), UINT64_MAX);
      }
      const int card = only_card[exit];
      for (int word = 0; word < std::ssize(next.gone); ++word) {
        next.gone[word] &=
            vertex.gone[word] | (card >= 0 && card / 64 == word ? std::uint64_t{1} << card % 64 : 0);
      }
    }
  }

  void find_kinds(State state) {
    if (automaton_.is_final(state)) return;
    Vertex& vertex = vertices_[state];
    if (source_of(state).is_card) vertex.partition = partitions_.add(vertex.exit_of);
    for (const Step exit : vertex.exits) {
      if (partitions_[vertex.partition].sizes.size() == cards_) break;
      vertex.partition = partitions_.meet(vertex.partition, vertices_[exit.state].partition);
    }
  }

  /// Groups the kinds that `step_of` sends the same way, and that are alike from there on.
  template <class StepOf>
  void add_moves(const Vertex& vertex, std::int64_t sign, const StepOf& step_of, std::vector<Move>& moves) {
    const auto& samples = partitions_[vertex.partition].samples;
    const std::size_t first = moves.size();
    numbers_.clear();
    for (std::size_t kind = 0; kind < samples.size(); ++kind) {
      const char16_t exit = vertex.exit_of[samples[kind]];
      const Step* step = exit == no_label ? nullptr : step_of(exit);
      if (step == nullptr) continue;
      const char16_t to = partitions_[vertices_[step->state].partition].kind_of[samples[kind]];
      const auto is_same = [&](std::uint32_t other) {
        return moves[first + other].step == *step && moves[first + other].to == to;
      };
      const bool joins_first = moves.size() > first && is_same(0);
      const std::size_t place =
          first + (joins_first ? 0 : numbers_.find_or_add(mix(mix(step->state, step->gain), to), is_same));
      if (place == moves.size()) moves.push_back({*step, to, sign});
      moves[place].from.push_back(kind);
    }
  }

  /// Also gives the step to take with no card dealt, if that makes for fewer moves.
  std::vector<Move> plan_moves(const Vertex& vertex, std::optional<Step>& blind) {
    std::vector<Move> moves;
    moves.reserve(vertex.exits.size());
    add_moves(
        vertex, 1, [&](char16_t exit) { return &vertex.exits[exit]; }, moves);
    if (moves.size() < vertex.exits.size() + 2) return moves;
    std::vector<std::size_t> counts(vertex.exits.size());
    const auto& samples = partitions_[vertex.partition].samples;
    for (const Move& move : moves) ++counts[vertex.exit_of[samples[move.from[0]]]];
    const std::size_t usual = std::max_element(counts.begin(), counts.end()) - counts.begin();
    if (counts[usual] <= 2 * (moves.size() - counts[usual]) + 1) return moves;
    blind = vertex.exits[usual];
    std::erase_if(moves, [&](const Move& move) { return move.step == *blind; });
    add_moves(
        vertex, -1, [&](char16_t exit) { return exit == usual ? nullptr : &vertex.exits[usual]; }, moves);
    return moves;
  }

  void push_rows(State state) {
    Vertex& vertex = vertices_[state];
    if (vertex.rows.empty()) return;
    if (source_of(state).is_card) {
      deal_card(vertex);
    } else {
      roll_die(vertex, source_of(state));
    }
    rows_ -= vertex.rows.size();
    bytes_ -= vertex.rows.size() * bytes_per_row();
    vertex = {};
  }

  void deal_card(const Vertex& vertex) {
    std::optional<Step> blind;
    const std::vector<Move> moves = plan_moves(vertex, blind);
    std::vector<int> left;
    for (const auto& [dealt, mass] : vertex.rows) {
      if (mass.is_zero()) continue;
      if (blind) send(vertex, dealt, *blind, no_label, mass, 1);
      left = partitions_[vertex.partition].sizes;
      for (std::size_t i = 0; i < dealt.size(); i += 2) left[dealt[i]] -= dealt[i + 1];
      const Mass each = mass.divided(std::accumulate(left.begin(), left.end(), 0));
      for (const Move& move : moves) {
        std::int64_t count = 0;
        for (const char16_t kind : move.from) count += left[kind];
        if (count != 0) send(vertex, dealt, move.step, move.to, each, move.sign * count);
      }
    }
  }

  void roll_die(const Vertex& vertex, const Source& die) {
    std::vector<Integer> weights(vertex.exits.size());
    for (std::uint32_t face = 0; face < die.faces; ++face) {
      if (vertex.exit_of[face] != no_label) weights[vertex.exit_of[face]] += die.weight(face);
    }
    const Integer total = die.total();
    for (const auto& [dealt, mass] : vertex.rows) {
      const Mass each = mass.divided(total);
      for (std::size_t i = 0; i < weights.size(); ++i)
        send(vertex, dealt, vertex.exits[i], no_label, each, weights[i]);
    }
  }

  /// Adds `times` the mass to the row that `step` leads to, with one more card of `kind` gone.
  void send(const Vertex& from, const Dealt& dealt, Step step, char16_t kind, const Mass& mass,
            const Integer& times) {
    Vertex& target = vertices_[step.state];
    key_.clear();
    if (!automaton_.is_final(step.state)) {
      const auto& samples = partitions_[from.partition].samples;
      const Labels& kind_of = partitions_[target.partition].kind_of;
      for (std::size_t i = 0; i < dealt.size(); i += 2) note_gone(kind_of[samples[dealt[i]]], dealt[i + 1]);
      if (kind != no_label) note_gone(kind, 1);
    }
    budget_.spend(work_per_row(rows_) + 10 * dealt.size() + total_bits_ / 8);
    const std::size_t before = target.rows.size();
    target.rows[key_].add(mass, times, step.gain, detail_);
    if (target.rows.size() == before) return;
    ++rows_;
    hold(bytes_per_row());
  }

  void note_gone(char16_t kind, char16_t count) {
    std::size_t place = key_.size();
    while (place > 0 && key_[place - 2] > kind) place -= 2;
    if (place > 0 && key_[place - 2] == kind) {
      key_[place - 1] += count;
    } else {
      key_.push_back(kind);
      key_.push_back(count);
      std::rotate(key_.begin() + static_cast<std::ptrdiff_t>(place), key_.end() - 2, key_.end());
    }
  }

  std::uint64_t bytes_per_row() const { return 200 + total_bits_ / 4; }

  void hold(std::uint64_t bytes) {
    bytes_ += bytes;
    budget_.spend(bytes);
    graph_.hold(bytes_);
  }

  Graph& graph_;
  Budget& budget_;
  Detail detail_;
  Automaton automaton_;
  std::size_t cards_;
  Partitions partitions_;
  /// Weights are over this, and may be negative along the way.
  const Integer total_;
  const std::size_t total_bits_;
  /// By state.
  std::vector<Vertex> vertices_;
  /// Each state comes after all that lead to it.
  std::vector<State> order_;
  Dealt key_;
  /// Of the exits or the moves of the state in hand.
  Numbering numbers_;
  std::vector<Step> exits_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace

Outcomes deal_lazily(Graph& graph, Node root, Detail detail) { return Dealer(graph, root, detail).deal(); }

}  // namespace surely::exact::reduce
