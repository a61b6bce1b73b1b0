#include "sample/rare/resample.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/effects.hpp"
#include "sample/kernels/elementary.hpp"
#include "sample/rare/pool.hpp"
#include "sample/rare/rewrite/boost.hpp"
#include "sample/rare/rewrite/requirements.hpp"
#include "sample/rare/rewrite/schedule.hpp"

namespace surely::sample::rare {
namespace {

constexpr std::size_t widest_batch = 4096, narrowest_batch = 256, most_steering_pauses = 256;
/// Counted nanoseconds for each lane at a pause where the weights differ.
constexpr double weighing_work = 5;

/// The mean of the whole sum if each of its parts, taken as independent, is drawn with the tilt.
double tilted_mean(const std::vector<std::vector<double>>& parts, double tilt) {
  double mean = 0;
  for (const std::vector<double>& part : parts) {
    std::vector<double> exponents = part;
    for (double& exponent : exponents) exponent *= tilt;
    const Weights weights(exponents);
    for (std::size_t i = 0; i < part.size(); ++i) mean += weights.shares[i] * part[i] / weights.total;
  }
  return mean;
}

/// The tilt that brings the sum's mean to the nearest point of its target, from a few unconditioned trials.
double choose_tilt(const ir::Program& program, const ConfinedSum& sum, const Task& task,
                   const Caution& caution) {
  constexpr std::size_t lanes = 1024;
  const Probe probe(program, sum.partials, caution);
  Machine machine(probe.plan(), task.limits);
  machine.seed(task.pilot_key(0));
  Probe::run(machine, lanes);
  std::vector<std::vector<double>> parts;
  double squares = 0;
  for (std::size_t i = 0; i < sum.partials.size(); ++i) {
    auto& part = parts.emplace_back(machine.watched(i).begin(), machine.watched(i).end());
    for (std::size_t lane = 0; i > 0 && lane < lanes; ++lane) part[lane] -= machine.watched(i - 1)[lane];
    for (std::size_t lane = 1; lane < lanes; ++lane)
      squares += (part[lane] - part[lane - 1]) * (part[lane] - part[lane - 1]);
  }
  const double mean = tilted_mean(parts, 0),
               spread = std::sqrt(squares / 2 / lanes / static_cast<double>(parts.size()));
  if (sum.target.has(mean) || sum.target.empty() || !std::isnormal(spread)) return 0;
  const double goal = std::clamp(mean, sum.target.low, sum.target.high);
  double too_weak = 0, too_strong = (goal > mean ? 3 : -3) / spread;
  for (int halvings = 0; halvings < 10; ++halvings) {
    const double tilt = (too_weak + too_strong) / 2;
    ((tilted_mean(parts, tilt) < goal) == (goal > mean) ? too_weak : too_strong) = tilt;
  }
  return (too_weak + too_strong) / 2;
}

/// A plan, and what to do at each of its pauses.
struct Course {
  struct Stop {
    /// The first watched value, less the second if there is one, goes into the log weight times this.
    double tilt = 0;
    std::size_t watched = 0;
    /// Copies are of no use after the last draw.
    bool may_resample = false;
  };

  Plan plan;
  std::vector<Stop> stops;
  double log_factor = 0;
};

Course lay_course(const ir::Query& query, const ir::Ids& partials, double tilt, const Caution& caution) {
  const auto& instructions = query.program.body.instructions;
  const ir::Analysis analysis(query.program);
  Controls controls;
  Course course;
  std::size_t next = 0, before_last_draw = 0;
  for (std::size_t place = 0; place < instructions.size(); ++place) {
    const ir::Effects effects = ir::effects_of(instructions[place], analysis);
    if (effects.draws) before_last_draw = course.stops.size();
    ir::Ids watched;
    if (next < partials.size() && instructions[place].results == ir::Ids{partials[next]}) {
      watched.push_back(partials[next]);
      if (next++ > 0) watched.push_back(partials[next - 2]);
    }
    if (!effects.observes && watched.empty()) continue;
    course.stops.push_back({tilt, watched.size()});
    controls.pauses.push_back({place + 1, std::move(watched)});
  }
  if (next > 0) {
    course.stops.push_back({-tilt, 1});
    controls.pauses.push_back({instructions.size(), {partials[next - 1]}});
  }
  for (std::size_t i = 0; i < before_last_draw; ++i) course.stops[i].may_resample = true;
  course.plan = compile(query, caution, controls);
  return course;
}

class Resampler {
 public:
  Resampler(const Course& course, const Limits& limits, std::size_t lanes)
      : course_(course), machine_(course.plan, limits), lanes_(lanes) {}

  /// The trouble is about half the variance of the logarithm of the batch's evidence.
  void run(Group& group, StreamKey key, const Gauge& gauge) {
    machine_.seed(key);
    machine_.start(lanes_);
    log_offset_ = course_.log_factor;
    trouble_ = 0;
    for (std::size_t stop = 0; machine_.advance(); ++stop) {
      if (machine_.lanes() == 0) continue;
      steer(course_.stops[stop]);
      if (course_.stops[stop].may_resample) refill();
    }
    for (double& log_weight : machine_.log_weights()) log_weight += log_offset_;
    note_loss(Weights(machine_.log_weights()).effective());
    machine_.spend(weighing_work * static_cast<double>(machine_.lanes()));
    group.tally.add(gauge, machine_);
    group.trouble += trouble_;
  }

 private:
  void note_loss(double effective) {
    trouble_ += effective > 0 ? (1 / effective - 1 / static_cast<double>(lanes_)) / 2 : 2;
  }

  void steer(const Course::Stop& stop) {
    for (std::size_t i = 0; i < stop.watched; ++i) {
      const auto log_weights = machine_.log_weights();
      const auto sums = machine_.watched(i);
      const double tilt = i == 0 ? stop.tilt : -stop.tilt;
      for (std::size_t lane = 0; lane < sums.size(); ++lane) log_weights[lane] += tilt * sums[lane];
    }
  }

  void refill() {
    if (!machine_.is_weighted() && 2 * machine_.lanes() > lanes_) return;
    const Weights weights(machine_.log_weights());
    machine_.spend(weighing_work * static_cast<double>(machine_.lanes()));
    if (2 * weights.effective() > static_cast<double>(lanes_)) return;
    note_loss(weights.effective());
    log_offset_ += weights.log_total() - elementary::log(static_cast<double>(lanes_));
    machine_.rearrange(weights.resample(lanes_, machine_.random()));
    machine_.spend(weighing_work * static_cast<double>(lanes_));
    for (double& log_weight : machine_.log_weights()) log_weight = 0;
  }

  const Course& course_;
  Machine machine_;
  std::size_t lanes_;
  double log_offset_ = 0, trouble_ = 0;
};

/// Batches must be wide enough that none loses nearly all its trials at once.
Batches plan_batches(const Course& course, const Task& task) {
  constexpr int tries = 2;
  Resampler pilot(course, task.limits, widest_batch);
  Group trial;
  for (int i = 1; i <= tries; ++i) pilot.run(trial, task.pilot_key(i), task.gauge);
  const double trouble = trial.trouble / tries, cost = trial.tally.totals.work / (tries * widest_batch);
  const bool can_resample = !course.stops.empty() && course.stops[0].may_resample;
  const double needed = std::max<double>(narrowest_batch, 4 * trouble * widest_batch);
  if (trouble > (can_resample ? 1 : 0.1) || needed * group_count * cost > 10 * task.work) {
    throw GaveUp{"too few trials meet the conditions, even one at a time"};
  }
  const double runs = std::max(runs_per_group(task, cost), needed);
  const double each = std::ceil(runs / std::clamp<double>(needed, widest_batch, most_lanes));
  const auto lanes = static_cast<std::size_t>(std::ceil(runs / each));
  const auto make = [&course, &task, lanes]() -> Batch {
    return std::bind_front(&Resampler::run, std::make_shared<Resampler>(course, task.limits, lanes));
  };
  return {make, static_cast<std::uint64_t>(each), lanes, "resampling left too few different trials"};
}

/// The last, and evenly spaced ones before it.
ir::Ids thinned(const ir::Ids& partials) {
  const std::size_t stride = partials.size() / most_steering_pauses + 1;
  ir::Ids kept;
  for (std::size_t i = (partials.size() - 1) % stride; i < partials.size(); i += stride)
    kept.push_back(partials[i]);
  return kept;
}

}  // namespace

Attempt resample(ir::Query query, const Task& task, double unlikely) {
  const bool is_boosted = has_unlikely_outcomes(query.program, unlikely);
  const double log_factor = boost_unlikely_outcomes(query.program, unlikely);
  delay_instructions(query.program);
  ConfinedSum sum = reject_early(query);
  sum.partials = is_boosted ? ir::Ids() : thinned(sum.partials);
  return with_caution([&](const Caution& caution) {
    const double tilt = sum.partials.empty() ? 0 : choose_tilt(query.program, sum, task, caution);
    Course course = lay_course(query, tilt == 0 ? ir::Ids() : sum.partials, tilt, caution);
    course.log_factor = log_factor;
    Attempt attempt = pool(task, plan_batches(course, task));
    attempt.estimate.method = is_boosted  ? "unlikely draws boosted"
                              : tilt != 0 ? "resampling toward the tail"
                                          : "resampling";
    attempt.estimate.exploratory = is_boosted || tilt != 0;
    return attempt;
  });
}

}  // namespace surely::sample::rare
