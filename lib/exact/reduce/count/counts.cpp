/// Pools that are read through their counts: `rolls.count(6)`, the best three of some unlike dice, two hands
/// from one deck. How many show each face is drawn face by face from what is left: a multinomial, or for
/// cards a hypergeometric.

#include "exact/reduce/count/counts.hpp"

#include <algorithm>
#include <numeric>

#include "exact/reduce/count/recount.hpp"
#include "exact/reduce/count/ways.hpp"
#include "exact/reduce/graph/automaton.hpp"

namespace surely::exact::reduce {
namespace {

/// The kinds are drawn in their order, but those of a tally as the story reads them.
std::vector<std::size_t> turns_of(const Graph& graph, const Blocks& blocks) {
  std::vector<std::size_t> turns(blocks.is_tally ? 0 : graph.sources().size());
  std::iota(turns.begin(), turns.end(), 0);
  return turns;
}

class CountSweep {
 public:
  CountSweep(Graph& graph, const Blocks& blocks, const Recount& recount, Detail detail)
      : budget_(graph.budget()),
        blocks_(blocks),
        recount_(recount),
        detail_(detail),
        automaton_(graph, recount.root, turns_of(graph, blocks), detail != Detail::Distribution) {
    for (const auto& block : blocks.sources) {
      strides_.push_back(all_free_ + 1);
      all_free_ += block.size() * strides_.back();
      if (all_free_ > UINT32_MAX) throw GaveUp{"the pools are too large"};
    }
    for (const Recount::Supply& supply : recount.supplies)
      ways_.emplace_back(free_in(supply, all_free_), supply.die.is_card, budget_);
  }

  Outcomes run() {
    Left left;
    for (const Recount::Supply& supply : recount_.supplies) left.push_back(supply.die.total());
    Outcomes outcomes{.total = completions(left, all_free_)};
    row_work_ = 90 + outcomes.total.bits() / 8;
    const Step start = automaton_.start();
    layers_.resize(automaton_.sources_left(start.state) + 1);
    masses(start.state, left)[all_free_].add({1}, 1, start.gain, detail_);
    for (; layers_.size() > 1; layers_.pop_back()) {
      std::uint64_t rows = 0;
      for (const auto& [key, by_free] : layers_.back()) rows += by_free.size() + 2;
      budget_.require_memory(4 * rows * row_work_);
      for (const auto& [key, by_free] : layers_.back()) extend(key.first, key.second, by_free);
    }
    for (const auto& [key, by_free] : layers_[0]) {
      for (const auto& [free, mass] : by_free) ended_[key.first].add(mass, completions(key.second, free));
    }
    for (const auto& [state, mass] : ended_) {
      if (!mass.weight.is_zero()) outcomes.rows.push_back({automaton_.outcome(state), mass});
    }
    return outcomes;
  }

 private:
  /// How many of each block are still free to show any of the faces that are left, as one number.
  using Free = std::uint64_t;
  using Masses = std::unordered_map<Free, Mass>;
  /// By supply: the weight of the faces not yet counted.
  using Left = std::vector<Integer>;

  /// One way to share out a kind of face.
  struct Share {
    const std::vector<std::int64_t>& counts;
    Step step;
    Masses& target;
  };

  std::int64_t free_in(std::size_t block, Free free) const {
    return static_cast<std::int64_t>(free / strides_[block] % (blocks_.sources[block].size() + 1));
  }
  std::int64_t free_in(const Recount::Supply& supply, Free free) const {
    std::int64_t count = 0;
    for (const std::size_t block : supply.blocks) count += free_in(block, free);
    return count;
  }

  /// The ways for the free ones to fall, but for those of one supply.
  Integer completions(const Left& left, Free free, std::size_t skipped = SIZE_MAX) {
    Integer product = 1;
    for (std::size_t supply = 0; supply < left.size(); ++supply) {
      if (supply != skipped)
        product *= ways_[supply].to_draw(left[supply])[free_in(recount_.supplies[supply], free)];
    }
    return product;
  }

  Masses& masses(State state, const Left& left) {
    return layers_[automaton_.sources_left(state)][{state, left}];
  }

  void extend(State state, const Left& left, const Masses& by_free) {
    if (by_free.empty()) return;
    const Recount::FaceKind& kind = recount_.kinds[automaton_.source(state) - recount_.first_source];
    Left rest = left;
    rest[kind.supply] -= kind.weight;
    const std::vector<std::uint32_t>& alike = automaton_.alike(state);
    std::vector<Step> steps;
    for (std::uint32_t face = 0; face < alike.size(); ++face)
      steps.push_back(alike[face] < face ? steps[alike[face]] : automaton_.step(state, face));
    // If all the large counts end the run alike, their weight is what the small ones leave.
    const Step last = steps.back();
    const bool has_tail = automaton_.is_final(last.state);
    std::vector<Share> shares;
    for (std::size_t face = 0; face < steps.size(); ++face) {
      if (!has_tail || steps[face] != last)
        shares.push_back({kind.shares[face], steps[face], masses(steps[face].state, rest)});
    }
    budget_.spend(300 + 40 * steps.size() + 100 * shares.size());
    Ways& ways = ways_[kind.supply];
    const std::vector<Integer>& all_ways = ways.to_draw(left[kind.supply]);
    Mass tail;
    for (const auto& [free, mass] : by_free) {
      Integer in_tail = has_tail ? all_ways[free_in(recount_.supplies[kind.supply], free)] : 0;
      share_out(kind, shares, free, mass, ways.to_draw(rest[kind.supply]), has_tail ? &in_tail : nullptr);
      if (has_tail) tail.add(mass, in_tail * completions(left, free, kind.supply));
    }
    if (has_tail) ended_[last.state].add(tail, 1, last.gain, detail_);
  }

  /// Sends one row on by each share that fits it, and takes the draws that do so from `in_tail`.
  void share_out(const Recount::FaceKind& kind, const std::vector<Share>& shares, Free free, const Mass& mass,
                 const std::vector<Integer>& later_ways, Integer* in_tail) {
    const Recount::Supply& supply = recount_.supplies[kind.supply];
    Ways& ways = ways_[kind.supply];
    const std::vector<Integer>& first_fillings = ways.to_fill(kind.weight, free_in(supply.blocks[0], free));
    const std::int64_t all_free = free_in(supply, free);
    for (const Share& share : shares) {
      std::int64_t taken = share.counts[0];
      if (taken >= std::ssize(first_fillings)) break;
      Free after = free - taken * strides_[supply.blocks[0]];
      const Integer* fillings = &first_fillings[taken];
      Integer product;
      for (std::size_t i = 1; i < supply.blocks.size() && !fillings->is_zero(); ++i) {
        const std::vector<Integer>& own = ways.to_fill(kind.weight - taken, free_in(supply.blocks[i], free));
        product = share.counts[i] < std::ssize(own) ? *fillings * own[share.counts[i]] : 0;
        fillings = &product;
        taken += share.counts[i];
        after -= share.counts[i] * strides_[supply.blocks[i]];
      }
      budget_.spend(row_work_ * supply.blocks.size());
      if (fillings->is_zero() || later_ways[all_free - taken].is_zero()) continue;
      share.target[after].add(mass, *fillings, share.step.gain, detail_);
      if (in_tail != nullptr) *in_tail -= *fillings * later_ways[all_free - taken];
    }
  }

  Budget& budget_;
  const Blocks& blocks_;
  const Recount& recount_;
  const Detail detail_;
  Automaton automaton_;
  /// By block: what one of it counts for in a Free.
  std::vector<Free> strides_;
  Free all_free_ = 0;
  /// By supply.
  std::deque<Ways> ways_;
  std::uint64_t row_work_ = 0;
  /// By how many sources are left.
  std::vector<std::map<std::pair<State, Left>, Masses>> layers_;
  std::map<State, Mass> ended_;
};

}  // namespace

std::optional<Outcomes> count_by_counts(Graph& graph, Node root, const Blocks& blocks, Detail detail) {
  const auto recounted = recount(graph, root, blocks);
  if (!recounted) return {};
  return CountSweep(graph, blocks, *recounted, detail).run();
}

}  // namespace surely::exact::reduce
