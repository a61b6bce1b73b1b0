#include "sample/rare/population.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sample/density.hpp"
#include "sample/kernels/elementary.hpp"
#include "sample/machine/subset.hpp"
#include "sample/rare/rewrite/shortfall.hpp"

namespace surely::sample::rare {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();
constexpr std::size_t example_count = 64, most_roots = 5000;
/// Counted nanoseconds: for each lane in a move, each root that it changes, and each that it is given.
constexpr double lane_work = 25, change_work = 35, give_work = 0.6;

/// Such a value lives in one machine's arena, and cannot be handed to another.
bool has_array(const Form& form) {
  return form.is(Layout::Array) ||
         (form.members && std::any_of(form.members->begin(), form.members->end(), [](const Member& member) {
            return has_array(member.item) || has_array(member.mapped);
          }));
}

}  // namespace

Target::Target(ir::Query query, bool is_relaxed, const Caution& caution)
    : roots(expose_roots(query.program)) {
  if (roots.size() > most_roots) throw GaveUp{"the conditions depend on too many draws for a Markov chain"};
  Controls controls;
  for (const Root& root : roots) {
    if (is_continuous(root.distribution)) continuous_roots.push_back(controls.given.size());
    controls.given.push_back(root.id);
  }
  prior = Probe(query.program, controls.given, caution).plan();
  const auto shortfall = is_relaxed ? relax_observations(query.program) : std::nullopt;
  has_shortfall = shortfall.has_value();
  controls.pauses.push_back({query.program.body.instructions.size(), {}});
  if (shortfall) controls.pauses[0].watched = {shortfall->is_met, shortfall->amount};
  plan = compile(query, caution, controls);
  if (std::any_of(plan.outputs.begin(), plan.outputs.end(), has_array)) {
    throw GaveUp{"a Markov chain cannot tabulate lists or strings of random length"};
  }
}

Scores run_from(const Target& target, Machine& machine, const RootValues& values, std::size_t lanes,
                std::vector<Position>& lanes_of) {
  machine.start(lanes);
  for (std::size_t root = 0; root < values.size(); ++root) machine.give(root, values[root]);
  machine.advance();
  Scores scores{std::vector(lanes, impossible), std::vector(lanes, 0.0)};
  for (std::size_t lane = 0; target.has_shortfall && lane < machine.lanes(); ++lane) {
    if (machine.watched(0)[lane] != 0) continue;
    scores.shortfalls[machine.origins()[lane]] =
        std::max(std::numeric_limits<double>::min(), machine.watched(1)[lane]);
  }
  machine.advance();
  lanes_of.resize(lanes);
  for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
    const Position origin = machine.origins()[lane];
    scores.log_weights[origin] =
        machine.shared_log_weight() + (machine.is_weighted() ? machine.log_weights()[lane] : 0);
    lanes_of[origin] = static_cast<Position>(lane);
  }
  return scores;
}

Population::Population(const Target& target, const Limits& limits, std::size_t lanes, StreamKey key)
    : target_(target),
      lanes_(lanes),
      machine_(target.plan, limits),
      prior_(target.prior, limits),
      held_(target.plan, limits),
      fresh_(target.roots.size()) {
  machine_.seed(key);
  prior_.seed({random()(), key.stream, key.chunk});
  Probe::run(prior_, lanes);
  for (std::size_t root = 0; root < target.roots.size(); ++root) {
    values_.emplace_back(prior_.watched(root).begin(), prior_.watched(root).end());
  }
  for (const Form& output : target.plan.outputs) list_registers(output, held_columns_);
  std::sort(held_columns_.begin(), held_columns_.end());
  held_columns_.erase(std::unique(held_columns_.begin(), held_columns_.end()), held_columns_.end());
  std::erase_if(held_columns_,
                [&](Register column) { return target.plan.registers[column].constant != nullptr; });
  held_.start(lanes);
  for (const Register column : held_columns_) held_.make(column);
  scores_ = run();
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    if (scores_.log_weights[lane] > impossible) keep(scores_, lane);
  }
}

Scores Population::run() {
  Scores scores = run_from(target_, machine_, values_, lanes_, lanes_of_);
  work_ += machine_.work() +
           static_cast<double>(lanes_) * (lane_work + give_work * static_cast<double>(values_.size()));
  has_unfinished_ = has_unfinished_ || !machine_.unfinished().empty();
  return scores;
}

void Population::keep(const Scores& proposed, std::size_t lane) {
  scores_.log_weights[lane] = proposed.log_weights[lane];
  scores_.shortfalls[lane] = proposed.shortfalls[lane];
  for (const Register column : held_columns_) {
    with_lane_type(target_.plan.registers[column].lane, [&]<class T>(T*) {
      held_.data<T>(column)[lane] = machine_.data<T>(column)[lanes_of_[lane]];
    });
  }
}

std::vector<double> Population::log_ratios(double from, const Stage& to) const {
  std::vector<double> ratios(lanes_, impossible);
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    if (scores_.log_weights[lane] == impossible || scores_.shortfalls[lane] > to.level) continue;
    ratios[lane] = (to.power - from) * scores_.log_weights[lane];
  }
  return ratios;
}

double Population::enter(double from, const Stage& to) {
  const Weights weights(log_ratios(from, to));
  if (weights.total == 0) return impossible;
  const std::vector<Position> sources = weights.resample(lanes_, random());
  std::vector<double> picked(lanes_);
  const auto pick = [&](std::vector<double>& column) {
    for (std::size_t lane = 0; lane < lanes_; ++lane) picked[lane] = column[sources[lane]];
    column.swap(picked);
  };
  std::for_each(values_.begin(), values_.end(), pick);
  pick(scores_.log_weights);
  pick(scores_.shortfalls);
  held_.rearrange(sources);
  return weights.log_total() - elementary::log(static_cast<double>(lanes_));
}

double Population::fresh_value(std::size_t root) {
  if (fresh_[root] == 0) {
    Probe::run(prior_, lanes_);
    std::fill(fresh_.begin(), fresh_.end(), lanes_);
  }
  return prior_.watched(root)[--fresh_[root]];
}

double Population::step_to(std::size_t root, std::size_t lane, double value) {
  const Root& draw = target_.roots[root];
  double& current = values_[root][lane];
  const double log_ratio = log_density(draw.distribution, draw.arguments, value) -
                           log_density(draw.distribution, draw.arguments, current);
  if (!std::isfinite(log_ratio)) return impossible;
  changes_.push_back({root, lane, std::exchange(current, value)});
  return log_ratio;
}

/// The best multiple for a normal distribution, a smaller one, or a whole difference to jump between modes.
double Population::step_size(std::size_t dimensions) {
  static constexpr std::array shares{1.0, 1.0, 1.0, 0.7, 0.5, 0.25, 0.05};
  const std::size_t choice = random().below(shares.size() + 1);
  const double size =
      choice == shares.size() ? 1 : shares[choice] * 2.38 / std::sqrt(2.0 * static_cast<double>(dimensions));
  return size * (0.9 + 0.2 * random().uniform());
}

double Population::propose_one(const Stage& stage, std::size_t root, std::size_t lane) {
  const Root& draw = target_.roots[root];
  double& current = values_[root][lane];
  if (random().below(4) == 0) {
    changes_.push_back({root, lane, std::exchange(current, fresh_value(root))});
    return 0;
  }
  if (draw.distribution == Distribution::Flip) return step_to(root, lane, 1 - current);
  if (draw.distribution == Distribution::Categorical) {
    return step_to(root, lane, static_cast<double>(random().below(draw.arguments.size())));
  }
  const std::vector<double>& examples = stage.examples[root];
  const double from = examples[random().below(example_count)], to = examples[random().below(example_count)];
  double step = step_size(1) * (to - from);
  if (!is_continuous(draw.distribution))
    step = std::abs(step) < 0.5 ? (random().flip(0.5) ? 1 : -1) : std::round(step);
  return step_to(root, lane, current + step);
}

double Population::propose(const Stage& stage, std::size_t lane) {
  const std::vector<std::size_t>& continuous = target_.continuous_roots;
  double log_ratio = 0;
  if (continuous.size() > 1 && random().flip(0.5)) {
    const std::size_t from = random().below(example_count), to = random().below(example_count);
    const double size = step_size(continuous.size());
    for (const std::size_t root : continuous) {
      log_ratio += step_to(
          root, lane, values_[root][lane] + size * (stage.examples[root][to] - stage.examples[root][from]));
    }
    return log_ratio;
  }
  // One root half the time, two a quarter of the time, and so on.
  const std::size_t count = std::min(std::size_t{1} << std::countr_zero(random()() | 32U), values_.size());
  for (std::size_t i = 0; i < count; ++i)
    log_ratio += propose_one(stage, random().below(values_.size()), lane);
  return log_ratio;
}

double Population::move(const Stage& stage) {
  changes_.clear();
  std::vector<double> log_ratios(lanes_);
  for (std::size_t lane = 0; lane < lanes_; ++lane) log_ratios[lane] = propose(stage, lane);
  work_ += change_work * static_cast<double>(changes_.size());
  const Scores proposed = run();
  std::vector<bool> is_accepted(lanes_);
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    if (proposed.log_weights[lane] == impossible || proposed.shortfalls[lane] > stage.level) continue;
    const double log_ratio =
        log_ratios[lane] + stage.power * (proposed.log_weights[lane] - scores_.log_weights[lane]);
    is_accepted[lane] = log_ratio >= 0 || random().uniform() < elementary::exp(log_ratio);
    if (is_accepted[lane]) keep(proposed, lane);
  }
  for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
    if (!is_accepted[change->lane]) values_[change->root][change->lane] = change->old;
  }
  return static_cast<double>(std::count(is_accepted.begin(), is_accepted.end(), true)) /
         static_cast<double>(lanes_);
}

RootValues Population::examples() {
  RootValues examples(values_.size());
  for (std::size_t i = 0; i < example_count; ++i) {
    const std::size_t lane = random().below(lanes_);
    for (std::size_t root = 0; root < values_.size(); ++root) examples[root].push_back(values_[root][lane]);
  }
  return examples;
}

Machine& Population::outputs(double log_weight) {
  for (double& held : held_.log_weights()) held = log_weight;
  return held_;
}

}  // namespace surely::sample::rare
