#pragma once
/// Many Metropolis-Hastings chains, one in each lane.
///
/// A chain's state is the values of the roots, with the weight, the shortfall and the outputs of one run from
/// them. Any other draw is made afresh in each proposal, which is valid as a proposal from the prior.

#include "sample/rare/attempt.hpp"
#include "sample/rare/rewrite/roots.hpp"

namespace surely::sample::rare {

/// A query, compiled to run from given roots.
struct Target {
  /// If `is_relaxed`, conditions give a shortfall instead of dropping trials.
  Target(ir::Query query, bool is_relaxed, const Caution& caution);

  std::vector<Root> roots;
  std::vector<std::size_t> continuous_roots;
  bool has_shortfall = false;
  Plan plan, prior;
};

/// For each root, a value in each lane.
using RootValues = std::vector<std::vector<double>>;

/// What runs from some roots gave. A run that was dropped has a log weight of -inf.
struct Scores {
  std::vector<double> log_weights, shortfalls;
};

/// Leaves the machine, which has the target's plan, at the end of the runs. `lanes_of` gets each one's lane.
Scores run_from(const Target& target, Machine& machine, const RootValues& values, std::size_t lanes,
                std::vector<Position>& lanes_of);

/// The distribution prior * weight^power, among runs whose shortfall is at most `level`.
struct Stage {
  double power = 0;
  double level = std::numeric_limits<double>::infinity();
  /// A few states of about this distribution. Their differences are the steps that are proposed, which so
  /// have its scales and correlations (differential evolution).
  RootValues examples;
  std::size_t moves = 0;
};

class Population {
 public:
  /// Draws each chain from the prior.
  Population(const Target& target, const Limits& limits, std::size_t lanes, StreamKey key);

  const Scores& scores() const { return scores_; }
  /// The logarithms of the weights that take chains of the power `from` to the stage.
  std::vector<double> log_ratios(double from, const Stage& to) const;
  /// Resamples by those. Returns the logarithm of their mean; if that is -inf, no chain is left.
  double enter(double from, const Stage& to);
  /// Proposes one step for each chain, and returns the share accepted.
  double move(const Stage& stage);
  RootValues examples();
  /// Holds each chain's outputs, ready for Tally::add.
  Machine& outputs(double log_weight);
  double work() const { return work_; }
  bool has_unfinished() const { return has_unfinished_; }

 private:
  struct Change {
    std::size_t root, lane;
    double old;
  };

  Scores run();
  void keep(const Scores& proposed, std::size_t lane);
  double fresh_value(std::size_t root);
  /// These return the logarithm of the prior and proposal densities' part of the acceptance ratio.
  double propose(const Stage& stage, std::size_t lane);
  double propose_one(const Stage& stage, std::size_t root, std::size_t lane);
  double step_to(std::size_t root, std::size_t lane, double value);
  double step_size(std::size_t dimensions);
  Random& random() { return machine_.random(); }

  const Target& target_;
  std::size_t lanes_;
  Machine machine_, prior_, held_;
  std::vector<Register> held_columns_;
  RootValues values_;
  Scores scores_;
  std::vector<Position> lanes_of_;
  std::vector<Change> changes_;
  /// For each root, how many of the prior machine's values are still unused.
  std::vector<std::size_t> fresh_;
  double work_ = 0;
  bool has_unfinished_ = false;
};

}  // namespace surely::sample::rare
