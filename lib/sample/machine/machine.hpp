#pragma once
/// The interpreter: runs a plan over a batch of trials, one step at a time across all of them.
///
///     machine.seed(key);
///     machine.start(lanes);
///     while (machine.advance()) { /* at one of Controls::pauses */ }
///     tally.add(gauge, machine);

#include "diagnostic/budget.hpp"
#include "sample/machine/arena.hpp"
#include "sample/machine/plan.hpp"
#include "sample/machine/pool.hpp"
#include "sample/machine/subset.hpp"
#include "sample/random.hpp"

namespace surely::sample {

struct Limits {
  /// A trial is cut off after this many steps of one unbounded loop, or calls of one recursion.
  std::uint64_t steps = 1 << 16;
  /// Every loop is cut off once a batch has done this much work, or half as much again in a recursion.
  double batch_work = 4e9;
  /// A Forever stops after two to five times this many steps.
  std::int64_t horizon = 60;
  const StopFlag* stop = nullptr;
};

/// Thrown out of a run when the stop flag is raised.
struct Stopped {};

/// For one thread. The plan must outlive it. It can be started again after it has thrown.
class Machine {
 public:
  Machine(const Plan& plan, const Limits& limits, const Kernels& kernels = default_kernels());

  void seed(StreamKey key) { random_ = Random(key); }
  /// Begins a batch of 1 to `most_lanes` trials.
  void start(std::size_t lanes);
  /// Supplies Controls::given[which], a value for each lane, between start() and the first advance().
  void give(std::size_t which, std::span<const double> values);
  /// Runs to the next pause, and removes the trials that were dropped or cut off. Returns false if that was
  /// the end. Throws ModelError, Surprise and Stopped.
  bool advance();

  // At a pause, or at the end.

  /// How many trials are alive.
  std::size_t lanes() const { return lanes_; }
  /// The logarithm of each live trial's weight, which the caller may change. They are finite.
  std::span<double> log_weights();
  /// If not, all the log weights are 0.
  bool is_weighted() const { return !log_weights_.empty(); }
  /// The logarithm of one more factor, which every trial's weight has.
  double shared_log_weight() const { return shared_log_weight_; }
  /// Pause::watched[which], for each live trial.
  std::span<const double> watched(std::size_t which) const;
  /// The lane in which each live trial started. Only for a plan with Controls.
  std::span<const Position> origins() const { return origins_; }
  /// Makes lane `i` a copy of what was lane `sources[i]`. There may be up to `most_lanes` of them.
  void rearrange(std::span<const Position> sources);
  /// One trial's value.
  Value read(const Form& form, std::size_t lane) const;

  // Of the batch so far.

  std::size_t started() const { return started_; }
  /// The log weight of each trial that was cut off, the shared factor included.
  std::span<const double> unfinished() const { return unfinished_; }
  /// Counted nanoseconds: the same on every machine.
  double work() const { return work_; }

  std::size_t arena_bytes() const { return arenas_.first.bytes() + arenas_.second.bytes(); }

  // For steps.

  const Plan& plan() const { return plan_; }
  const Kernels& kernels() const { return kernels_; }
  const Limits& limits() const { return limits_; }
  Random& random() { return random_; }
  template <class T>
  Arena<T>& arena() {
    return std::get<Arena<T>>(arenas_);
  }
  void spend(double work) { work_ += work; }
  /// Throws Stopped if the stop flag is raised.
  void poll() const;
  template <class T>
  T* data(Register column) const {
    return columns_[column].as<T>();
  }
  Input input(Register column) const { return {columns_[column].data, columns_[column].stride}; }
  /// Gives the register a column for the current lanes.
  template <class T = void>
  T* make(Register column) {
    pool_.fill(columns_[column], plan_.registers[column].lane, lanes_);
    return data<T>(column);
  }
  std::int64_t integer_at(Register column, std::size_t lane) const;
  /// Room for a column of 64-bit words, and for a list of lanes, until the step ends.
  std::uint64_t* scratch_words() const { return scratch_words_.as<std::uint64_t>(); }
  Position* scratch_positions() const { return scratch_positions_.as<Position>(); }
  /// The first lane where the bool column holds, or lanes().
  std::size_t first_true(Register column) const;
  const std::vector<double>& given(std::size_t which) const { return given_[which]; }

  /// What a Step of each Role does: see machine/flow.cpp and machine/loop.cpp.
  void run_where(const Step& step);
  /// Unless `is_bounded`, it is held to the step limit. The last result tells which lanes were cut off; if it
  /// is no register, to cut one off is a Surprise.
  void run_loop(const Step& step, std::uint64_t count, bool is_bounded);
  void keep_only(const Step& step);
  void run_call(const Step& step, const Procedure& procedure);
  /// A trial that has made this many calls in the current recursion is cut off.
  std::uint64_t call_limit() const;

  /// What has become of each trial since the last Settlement: constants, or columns of bools and doubles.
  struct Settlement {
    Form cut_off, log_weight;
  };
  void settle(const Settlement& settlement);
  /// Pauses, and keeps the columns of doubles that the step uses.
  void watch(const Step& step);
  void track_origins();
  /// Makes the step's result a column of its own with the values of its use.
  void run_copy(const Step& step) { columns_[step.results[0]] = copy(step.uses[0]); }

 private:
  class LoopRun;

  void run(const Brief& brief);
  void run(const Step& step);
  void run(const std::vector<Step>& steps);
  void run_map(const Step& step);
  Value read_array(const Form& form, Slice slice) const;
  bool is_exhausted() const;
  void reset();
  Subset choose(Register bools, bool wants_positions);
  void list(Subset& subset);
  Column copy(const Use& use);
  void forget(Subset& subset);
  Column compress(const Column& column, Subset& subset, bool may_move);
  void merge(const Column& column, const Column& packed, Subset& subset);
  Column expand(const Column& column, Lane lane, Subset& subset);

  const Plan& plan_;
  const Kernels& kernels_;
  Limits limits_;
  Random random_;
  Pool pool_;
  std::pair<Arena<Cell>, Arena<double>> arenas_;
  std::vector<Column> columns_;
  /// The columns that enclosing blocks and calls have put aside.
  std::vector<Column> saved_;
  std::vector<std::pair<Register, Column>> held_;
  /// The lanes that went on, each time that an enclosing loop put its columns aside.
  std::vector<Subset> layers_;
  std::vector<Input> inputs_;
  Column scratch_words_, scratch_positions_;
  std::size_t lanes_ = 0, started_ = 0, next_step_ = 0, depth_ = 0;
  bool is_paused_ = false, is_running_ = false;
  double work_ = 0, shared_log_weight_ = 0;
  std::vector<double> log_weights_, unfinished_;
  std::vector<Position> origins_;
  std::vector<std::vector<double>> given_, watched_;
};

}  // namespace surely::sample
