#pragma once
/// The reductions that change a query in place. Each keeps its meaning, effects included.

#include "exact/solve.hpp"

namespace surely::exact::reduce {

struct Rewriting {
  ir::Query query;
  const Options& options;
  Budget& budget;
  /// A sentence for each kind of change made.
  std::vector<std::string> plan;
  /// The query is the true one given an event whose chance is 1 less this.
  Rational neglected;

  void tell(std::string sentence);
};

/// symmetry/sets.cpp. A set of equally likely values, which is only asked what it holds, becomes its size.
void count_sets(Rewriting& rewriting);
/// symmetry/repeats.cpp. A draw that is only asked whether it equals any earlier one becomes a flip.
void flip_for_repeats(Rewriting& rewriting);

/// symmetry/tallies.cpp. A draw that picks one of several equal entries of a list or dict always picks the
/// first.
void pick_first_of_equals(Rewriting& rewriting);
/// symmetry/rarities.cpp. A set collects the values of each weight in their order.
void collect_by_rarity(Rewriting& rewriting);
/// symmetry/urns.cpp. A list whose order nothing can notice is kept sorted.
void keep_urns_sorted(Rewriting& rewriting);
/// shuffles.cpp. Each way to draw without replacement becomes a Permutation of just the cards that are read.
void prepare_shuffles(Rewriting& rewriting);
/// symmetry/cards.cpp. A deck whose cards are only compared with each other is made smaller, or not shuffled.
void simplify_compared_cards(Rewriting& rewriting);
/// tabulation.cpp. What depends on a deck or a pool alone becomes one draw from the table of its outcomes.
void tabulate_decks_and_pools(Rewriting& rewriting);
/// patterns/matching.cpp. A sequence that is only searched for patterns becomes how much of one it ends with.
void match_patterns(Rewriting& rewriting);
/// sums/convolution.cpp. A sum of independent integers becomes one draw from the table of its outcomes.
void convolve_sums(Rewriting& rewriting);

}  // namespace surely::exact::reduce
