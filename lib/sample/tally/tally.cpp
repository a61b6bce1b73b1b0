#include "sample/tally/tally.hpp"

#include <algorithm>
#include <cmath>

#include "sample/machine/subset.hpp"
#include "value/cost.hpp"

namespace surely::sample {
namespace {

constexpr std::uint32_t no_row = ~std::uint32_t{0};
/// Integer keys within a window of this size find their rows without hashing, or within a
/// wider one if that holds them all.
constexpr std::int64_t window = 1 << 16, widest_window = 1 << 19;
constexpr std::size_t most_key_bytes = std::size_t{256} << 20;

std::size_t bytes_in(const Value& value) {
  std::size_t bytes =
      sizeof(Value) + (value.is(Kind::Str) ? value.text().size() : 8 * words_of_number(value));
  for (const auto part : {value.items(), value.values()}) {
    for (const Value& item : part) bytes += bytes_in(item);
  }
  return bytes;
}

bool has_moments(const Gauge& gauge) {
  return gauge.statistic == ir::Statistic::Mean || gauge.statistic == ir::Statistic::Covariance;
}
std::size_t masses_per_row(const Gauge& gauge) {
  return gauge.statistic == ir::Statistic::Probability ? 2 : 1;
}

/// 256 bins for each doubling of the distance from the centre.
std::int64_t bin_of(const Gauge& gauge, double x) {
  constexpr double finest = 0x1p-7;
  const double distance = (x - gauge.centre) / gauge.spread;
  const std::int64_t bin =
      (std::bit_cast<std::int64_t>(std::abs(distance) + finest) - std::bit_cast<std::int64_t>(finest)) >> 44;
  return distance < 0 ? -1 - bin : bin;
}

Mass plain_mass(std::uint64_t count, double weight) {
  return {count, static_cast<double>(count) * weight, static_cast<double>(count) * weight * weight};
}

}  // namespace

Gauge::Gauge(const ir::Query& query)
    : statistic(query.statistic),
      grouped(query.grouped),
      conditioned(query.conditioned),
      level(query.level.to_double()) {
  ir::for_each_instruction(query.program.body, [&](const ir::Instruction& instruction) {
    observes = observes || instruction.op == ir::Op::Observe || instruction.op == ir::Op::Weigh;
  });
}

/// Adds one batch to a tally.
class Tally::Batch {
 public:
  Batch(Tally& tally, const Gauge& gauge, Machine& machine)
      : tally_(tally),
        gauge_(gauge),
        machine_(machine),
        outputs_(machine.plan().outputs),
        lanes_(machine.lanes()) {}

  void add() {
    take_weights();
    if (lanes_ == 0) return;
    const Mass all = mass_of_all();
    tally_.totals.kept.merge(all);
    if (has_moments(gauge_)) take_numbers();
    if (gauge_.grouped || gauge_.statistic >= ir::Statistic::Quantile) return add_by_rows();
    const std::size_t row = tally_.row_of(gauge_, Value());
    tally_.masses[0].merge(all);
    if (has_moments(gauge_)) return add_moments(tally_.masses[row], tally_.moments[row]);
    if (!weights_.empty()) return add_hits();
    const auto* events = machine_.data<std::int8_t>(outputs_[0].column);
    tally_.masses[1].merge(
        plain_mass(machine_.kernels().pack(machine_.scratch_words(), events, lanes_), shared_weight_));
    machine_.spend(0.01 * static_cast<double>(lanes_));
  }

 private:
  void take_weights() {
    const double shared = machine_.shared_log_weight();
    double least = HUGE_VAL, most = -HUGE_VAL;
    if (machine_.is_weighted())
      machine_.kernels().extremes(least, most, machine_.log_weights().data(), lanes_);
    if (!machine_.is_weighted() && lanes_ > 0) least = most = 0;
    if (most == HUGE_VAL) throw GaveUp{"a density is infinite at an observed value"};
    least += shared;
    most += shared;
    for (const double log_weight : machine_.unfinished()) {
      least = std::min(least, log_weight);
      most = std::max(most, log_weight);
    }
    if (least > most) return;
    Totals& totals = tally_.totals;
    totals.is_weighted = totals.is_weighted || least != most;
    tally_.raise_scale(most);
    shared_weight_ = std::exp(most - totals.log_scale);
    for (const double log_weight : machine_.unfinished())
      totals.unfinished.add(1, log_weight == most ? shared_weight_ : std::exp(log_weight - totals.log_scale));
    if (least == most || lanes_ == 0) return;
    weights_.resize(padded(lanes_));
    for (std::size_t lane = 0; lane < lanes_; ++lane)
      weights_[lane] = machine_.log_weights()[lane] + (shared - totals.log_scale);
    const std::array input{Input{weights_.data(), 1}};
    auto* weights = reinterpret_cast<double*>(machine_.scratch_words());
    machine_.kernels().map(Operation::Exp, Lane::F64)(weights, input, lanes_);
    weights_.assign(weights, weights + lanes_);
    machine_.spend(1.5 * static_cast<double>(lanes_));
  }

  double weight(std::size_t lane) const { return weights_.empty() ? shared_weight_ : weights_[lane]; }

  Mass mass_of(const std::vector<double>& weights) const {
    PowerSums sums{};
    machine_.kernels().power_sums(sums, weights.data(), nullptr, nullptr, {}, weights.size());
    return {weights.size(), sums[1][0], sums[2][0]};
  }
  Mass mass_of_all() const {
    return weights_.empty() ? plain_mass(lanes_, shared_weight_) : mass_of(weights_);
  }

  void add_hits() {
    const auto* events = machine_.data<std::int8_t>(outputs_[0].column);
    std::size_t hits = 0;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      weights_[hits] = weights_[lane];
      hits += events[lane];
    }
    weights_.resize(hits);
    tally_.masses[1].merge(mass_of(weights_));
  }

  void take_numbers() {
    for (std::size_t i = 0; i < (gauge_.statistic == ir::Statistic::Mean ? 1 : 2); ++i) {
      if (outputs_[i].is(Layout::Real)) {
        numbers_[i] = machine_.data<double>(outputs_[i].column);
        continue;
      }
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        const Value& origin = gauge_.origin[i];
        shifted_[i].push_back(apply(Builtin::Subtract, {machine_.read(outputs_[i], lane),
                                                        origin.is_number() ? origin : Value::integer(0)})
                                  .to_double());
      }
      numbers_[i] = shifted_[i].data();
      machine_.spend(40 * static_cast<double>(lanes_));
    }
  }

  std::array<double, 2> point(std::size_t lane) const {
    return {numbers_[0][lane], numbers_[1] == nullptr ? 0 : numbers_[1][lane]};
  }

  void add_moments(Mass& mass, Moments& moments) {
    const Kernels& kernels = machine_.kernels();
    const auto [x, y] = numbers_;
    kernels.extremes(mass.least, mass.most, x, lanes_);
    if (moments.weighted[0][0] == 0)
      moments.centre =
          point(weights_.empty() ? 0 : std::max_element(weights_.begin(), weights_.end()) - weights_.begin());
    Moments more{moments.centre};
    kernels.power_sums(more.weighted, x, y, weights_.empty() ? nullptr : weights_.data(), more.centre,
                       lanes_);
    if (weights_.empty()) {
      more.squared = more.weighted;
      more.scale(shared_weight_);
    } else {
      for (double& weight : weights_) weight *= weight;
      kernels.power_sums(more.squared, x, y, weights_.data(), more.centre, lanes_);
    }
    moments.merge(more);
    machine_.spend((y == nullptr ? 0.15 : 0.4) * static_cast<double>(lanes_));
  }

  /// `key_of(code)` gives the key that a number stands for.
  template <class KeyOf>
  std::uint32_t coded_row(std::int64_t code, std::int64_t first, const KeyOf& key_of) {
    const auto place = static_cast<std::uint64_t>(code) - static_cast<std::uint64_t>(first);
    if (place >= tally_.coded_rows_.size()) {
      machine_.spend(20);
      return tally_.row_of(gauge_, key_of(code));
    }
    std::uint32_t& row = tally_.coded_rows_[place];
    if (row == 0) row = tally_.row_of(gauge_, key_of(code)) + 1;
    return row - 1;
  }

  std::vector<std::uint32_t> find_rows() {
    std::vector<std::uint32_t> rows(lanes_);
    const Form& key = outputs_.back();
    const bool is_pair = gauge_.grouped && gauge_.statistic >= ir::Statistic::Quantile;
    if (!is_pair && gauge_.binned) {
      tally_.coded_rows_.resize(window / 4);
      for (std::size_t lane = 0; lane < lanes_; ++lane)
        rows[lane] = coded_row(bin_of(gauge_, numbers_[0][lane]), -window / 8, Value::integer);
    } else if (!is_pair && (key.is(Layout::Exact) || key.is(Layout::Coded))) {
      const std::int64_t first =
          key.high - widest_window < key.low ? key.low : std::max(key.low, -window / 8);
      tally_.coded_rows_.resize(key.high - widest_window < first ? key.high - first + 1 : window / 2);
      with_lane_type(key.lane, [&]<class T>(T*) {
        if constexpr (std::is_integral_v<T>) {
          const T* codes = machine_.data<T>(key.column);
          for (std::size_t lane = 0; lane < lanes_; ++lane)
            rows[lane] = coded_row(codes[lane], first, [&](std::int64_t code) { return decode(key, code); });
        }
      });
    } else {
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        Value value = machine_.read(key, lane);
        if (is_pair)
          value = Value::tuple({value, gauge_.binned ? Value::integer(bin_of(gauge_, numbers_[0][lane]))
                                                     : machine_.read(outputs_[0], lane)});
        machine_.spend(15 + 10 * static_cast<double>(value.items().size()));
        rows[lane] = tally_.row_of(gauge_, value);
      }
    }
    return rows;
  }

  void take_binned_numbers() {
    const Form& output = outputs_[0];
    for (std::size_t lane = 0; !output.is(Layout::Real) && lane < lanes_; ++lane)
      shifted_[0].push_back(machine_.read(output, lane).to_double());
    numbers_[0] = output.is(Layout::Real) ? machine_.data<double>(output.column) : shifted_[0].data();
  }

  void add_by_rows() {
    if (gauge_.binned) take_binned_numbers();
    const std::vector<std::uint32_t> rows = find_rows();
    const std::size_t stride = masses_per_row(gauge_);
    const std::int8_t* events = stride == 2 ? machine_.data<std::int8_t>(outputs_[0].column) : nullptr;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      if (rows[lane] == no_row) continue;
      const double w = weight(lane);
      Mass* mass = &tally_.masses[rows[lane] * stride];
      mass->add(1, w);
      if (events != nullptr) mass[1].add(events[lane], w);
      if (numbers_[0] == nullptr) continue;
      mass->least = std::min(mass->least, numbers_[0][lane]);
      mass->most = std::max(mass->most, numbers_[0][lane]);
    }
    machine_.spend((has_moments(gauge_) ? 5 : gauge_.binned ? 3 : 1.2) * static_cast<double>(lanes_));
    if (gauge_.statistic == ir::Statistic::Mean) add_row_moments<1>(rows);
    if (gauge_.statistic == ir::Statistic::Covariance) add_row_moments<4>(rows);
  }

  template <std::size_t y_powers>
  void add_row_moments(const std::vector<std::uint32_t>& rows) {
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      if (rows[lane] == no_row) continue;
      Moments& moments = tally_.moments[rows[lane]];
      const double w = weight(lane);
      const std::array<double, 2> at = point(lane);
      if (moments.weighted[0][0] == 0) moments.centre = at;
      add_powers<y_powers>(moments.weighted, at[0] - moments.centre[0], at[1] - moments.centre[1], w);
      add_powers<y_powers>(moments.squared, at[0] - moments.centre[0], at[1] - moments.centre[1], w * w);
    }
  }

  Tally& tally_;
  const Gauge& gauge_;
  Machine& machine_;
  const std::vector<Form>& outputs_;
  std::size_t lanes_;
  /// Empty if every trial has the shared weight.
  std::vector<double> weights_;
  double shared_weight_ = 1;
  std::array<const double*, 2> numbers_{};
  std::array<std::vector<double>, 2> shifted_;
};

void Tally::add(const Gauge& gauge, Machine& machine) {
  Batch(*this, gauge, machine).add();
  totals.trials += machine.started();
  totals.work += machine.work();
}

void Tally::raise_scale(double log_scale) {
  if (totals.log_scale > -HUGE_VAL && log_scale > -HUGE_VAL && log_scale != totals.log_scale)
    totals.is_weighted = true;
  if (log_scale <= totals.log_scale) return;
  const double factor = std::exp(totals.log_scale - log_scale);
  totals.log_scale = log_scale;
  totals.kept.scale(factor);
  totals.unfinished.scale(factor);
  for (Mass& mass : masses) mass.scale(factor);
  for (Moments& row : moments) row.scale(factor);
}

std::uint32_t Tally::row_of(const Gauge& gauge, const Value& key) {
  if (const auto found = rows_.find(key); found != rows_.end()) return found->second;
  if (keys.size() >= most_rows) return no_row;
  key_bytes_ += bytes_in(key);
  if (key_bytes_ > most_key_bytes) throw GaveUp{"the trials' outcomes are too large to keep"};
  rows_.emplace(key, keys.size());
  keys.push_back(key);
  masses.resize(keys.size() * masses_per_row(gauge));
  if (has_moments(gauge)) moments.emplace_back();
  return keys.size() - 1;
}

void Tally::merge(const Gauge& gauge, const Tally& other) {
  raise_scale(other.totals.log_scale);
  const double factor =
      other.totals.log_scale > -HUGE_VAL ? std::exp(other.totals.log_scale - totals.log_scale) : 0;
  const auto scaled = [factor](auto part) {
    part.scale(factor);
    return part;
  };
  totals.trials += other.totals.trials;
  totals.work += other.totals.work;
  totals.is_weighted = totals.is_weighted || other.totals.is_weighted;
  totals.kept.merge(scaled(other.totals.kept));
  totals.unfinished.merge(scaled(other.totals.unfinished));
  const std::size_t stride = masses_per_row(gauge);
  for (std::size_t from = 0; from < other.keys.size(); ++from) {
    const std::uint32_t row = row_of(gauge, other.keys[from]);
    if (row == no_row) continue;
    for (std::size_t i = 0; i < stride; ++i)
      masses[row * stride + i].merge(scaled(other.masses[from * stride + i]));
    if (has_moments(gauge)) moments[row].merge(scaled(other.moments[from]));
  }
}

}  // namespace surely::sample
