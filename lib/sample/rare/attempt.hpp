#pragma once
/// What the methods for rare cases have in common.

#include "sample/compile/compile.hpp"
#include "sample/pilot.hpp"

namespace surely::sample::rare {

/// All that a method is given besides its query.
struct Task {
  const Options& options;
  Limits limits;
  Gauge gauge;
  /// Counted nanoseconds, if the options name no number of trials.
  double work = 0;
  /// Tasks of one query with different numbers get independent random streams.
  std::uint64_t number = 0;

  /// Plain simulation numbers its chunks from 0, and never gets this far.
  StreamKey key(std::uint64_t part) const {
    return {options.seed, options.stream, (32 + number) << 57 | part};
  }
  StreamKey pilot_key(std::uint64_t part) const { return key(std::uint64_t{1} << 56 | part); }
};

struct Attempt {
  Estimate estimate;
  /// The standard error of the estimate's evidence, as a share of it.
  double evidence_error = 0;
  /// Whether there is an estimate, and the method's own checks found nothing wrong.
  bool is_sound = false;
};

/// Compiles again after each Surprise. Throws GaveUp if they do not stop.
Attempt with_caution(const std::function<Attempt(const Caution&)>& method);
/// A method that fails leaves things as they were; a mistake in the model is for plain runs and the solver.
Attempt tried(const std::function<Attempt()>& method);

/// Runs a program without observations, and returns a column of values for each of the ids.
class Probe {
 public:
  Probe(ir::Program program, const ir::Ids& ids, const Caution& caution);

  const Plan& plan() const { return plan_; }
  /// The machine, which has this plan, is left where Machine::watched gives the columns.
  static void run(Machine& machine, std::size_t lanes);

 private:
  Plan plan_;
};

/// Weights, as shares of the largest.
struct Weights {
  explicit Weights(std::span<const double> log_weights);

  /// The logarithm of their sum.
  double log_total() const;
  /// How many equal weights would tell as much (Kish).
  double effective() const { return total > 0 ? total * total / squares : 0; }
  /// Systematic resampling: each place is taken about as often as its weight says.
  std::vector<Position> resample(std::size_t count, Random& random) const;

  std::vector<double> shares;
  double log_largest, total = 0, squares = 0;
};

}  // namespace surely::sample::rare
