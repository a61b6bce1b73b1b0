#pragma once
/// The sampler: answers a query by running it many times. It never sees the solver's result.

#include <functional>

#include "diagnostic/budget.hpp"
#include "ir/model.hpp"

namespace surely::sample {

enum class Method : std::uint8_t { Auto, Mcmc, Variational };

struct Cluster;

struct Options {
  std::uint64_t seed = 1;
  /// Queries with different numbers get independent random streams.
  std::uint64_t stream = 0;
  /// How many trials to run. If absent, `work` decides.
  std::optional<std::uint64_t> trials;
  /// Counted operations, each about a nanosecond of one core.
  double work = 2e8;
  /// Go on until every standard error is below this.
  std::optional<double> precision;
  unsigned threads = 1;
  Method method = Method::Auto;
  const StopFlag* stop = nullptr;
  /// Told the share of the work that is done, from any thread.
  std::function<void(double)> progress;
  /// Other processes that share the trials of plain simulation. Only one query at a time may use it.
  const Cluster* cluster = nullptr;
};

/// One estimated number.
struct Figure {
  double value = 0;
  double standard_error = 0;
  /// How many plain trials would tell as much: for unweighted trials, the number kept.
  double effective = 0;
  /// For a probability from unweighted independent trials: it is `hits` out of `effective`.
  std::optional<std::uint64_t> hits;
  /// The extremes and the skewness of what was averaged, as seen.
  double least = 0, most = 0, skewness = 0;
  /// Why the standard error cannot be relied on (heavy tails, slow mixing...), or empty.
  std::string doubt;
};

struct Estimate {
  struct Row {
    Value outcome;
    Figure figure;
  };
  struct Checkpoint {
    std::uint64_t trials = 0;
    double value = 0, standard_error = 0;
  };

  /// For a query that is not a table. Absent, with a `reason`, if there is nothing usable.
  std::optional<Figure> figure;
  std::string reason;
  /// The outcomes seen, in order(). For a Quantile: the share of each value, or of each of a bounded number
  /// of narrow bins named by their upper ends, from which the share on each side of any point can be read.
  std::vector<Row> rows;
  std::uint64_t trials = 0;
  double effective = 0;
  /// Trials that were cut off at a step limit.
  std::uint64_t unfinished = 0;
  /// The natural logarithm of the estimated probability of the observations and the condition, if any.
  std::optional<double> log_evidence;
  /// How the trials were made, in a few words; empty for plain simulation.
  std::string method;
  /// A fit whose gap from the truth is no disagreement.
  bool approximate = false;
  /// Made by a method that can miss a whole region, so that a gap from the truth proves nothing.
  bool exploratory = false;
  /// The figure as it stood after growing numbers of trials.
  std::vector<Checkpoint> history;

  /// Gives every figure this doubt.
  void raise_doubt(const std::string& doubt) {
    if (figure) figure->doubt = doubt;
    for (Row& row : rows) row.figure.doubt = doubt;
  }
};

/// The query has no symbols. Throws ModelError for a mistake that a trial reaches.
Estimate estimate(const ir::Query& query, const Options& options);

/// For two runs on the same draws: whether they differ by more than so many standard errors and this share of
/// the value. Where an event is certain or impossible in one, a single trial is enough.
bool have_moved(const Estimate& a, const Estimate& b, double errors, double share);

}  // namespace surely::sample
