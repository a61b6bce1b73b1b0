#include "sample/machine/machine.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace surely::sample {
namespace {

/// The counted cost of running a step, whatever its lanes: a plain kernel, or any other.
constexpr double kernel_overhead = 6, step_overhead = 20;

Value real_value(double x, Rounding rounding) {
  const bool is_whole = rounding == Rounding::Whole && std::abs(x) < 0x1p53 && x == std::floor(x);
  return is_whole ? Value::integer(static_cast<std::int64_t>(x)) : Value::real(x);
}

template <class T>
void pick_lanes(std::vector<T>& values, std::span<const Position> sources) {
  if (values.empty()) return;
  std::vector<T> picked(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) picked[i] = values[sources[i]];
  values = std::move(picked);
}

}  // namespace

Machine::Machine(const Plan& plan, const Limits& limits, const Kernels& kernels)
    : plan_(plan),
      kernels_(kernels),
      limits_(limits),
      arenas_({kernels, plan.overwrites}, {kernels, plan.overwrites}) {
  reset();
}

void Machine::reset() {
  pool_ = Pool();
  saved_.clear();
  held_.clear();
  layers_.clear();
  columns_.assign(plan_.registers.size(), {});
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Plan::Slot& slot = plan_.registers[i];
    // Nothing writes to a constant: its stride of 0 marks it.
    if (slot.constant) columns_[i] = {const_cast<Plan::Block*>(slot.constant.get()), 0, slot.lane, 0, 0};
  }
  scratch_words_ = pool_.take(Lane::I64, most_lanes);
  scratch_positions_ = pool_.take(Lane::I16, most_lanes);
}

void Machine::start(std::size_t lanes) {
  if (is_running_) reset();
  is_running_ = false;
  // A run that reached its end has released all else.
  std::vector<Register> outputs;
  for (const Form& output : plan_.outputs) list_registers(output, outputs);
  for (const Register output : outputs) pool_.give_back(columns_[output]);
  for (Column& column : std::span(columns_).first(next_step_ < plan_.steps.size() ? columns_.size() : 0)) {
    if (column.stride != 0) pool_.give_back(column);
  }
  lanes_ = started_ = lanes;
  next_step_ = depth_ = 0;
  work_ = shared_log_weight_ = 0;
  arenas_.first.clear();
  arenas_.second.clear();
  log_weights_.clear();
  unfinished_.clear();
  origins_.clear();
  watched_.clear();
}

void Machine::give(std::size_t which, std::span<const double> values) {
  given_.resize(std::max(given_.size(), which + 1));
  given_[which].assign(values.begin(), values.end());
}

bool Machine::advance() {
  is_running_ = true;
  poll();
  for (is_paused_ = false; !is_paused_ && next_step_ < plan_.steps.size();) run(plan_.steps[next_step_++]);
  is_running_ = false;
  return next_step_ < plan_.steps.size();
}

[[gnu::always_inline]] inline void Machine::run(const Brief& brief) {
  work_ += kernel_overhead + brief.cost * static_cast<double>(lanes_);
  const std::array inputs{input(brief.operands[0]), input(brief.operands[1]), input(brief.operands[2])};
  Column& result = columns_[brief.result];
  if (brief.overwritten == no_register) {
    pool_.fill(result, brief.out, lanes_);
  } else {
    result.take_over(columns_[brief.overwritten]);
  }
  void* const out = result.data;
  // Nothing takes from the pool before the kernel has read these.
  for (unsigned rest = brief.released; rest != 0; rest &= rest - 1)
    pool_.give_back(columns_[brief.operands[std::countr_zero(rest)]]);
  kernels_.map(brief.operation, brief.in)(out, {inputs.data(), brief.count}, lanes_);
}

void Machine::run_map(const Step& step) {
  const std::size_t count = step.uses.size();
  if (inputs_.size() < count) inputs_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Column& column = columns_[step.uses[i].column];
    inputs_[i].data = column.data;
    inputs_[i].stride = column.stride;
  }
  kernels_.map(step.operation, step.lane)(make(step.results[0]), {inputs_.data(), count}, lanes_);
}

[[gnu::always_inline]] inline void Machine::run(const Step& step) {
  if (step.brief.count != 0) return run(step.brief);
  work_ += step_overhead + step.cost * static_cast<double>(lanes_);
  step.run ? step.run(*this, step) : run_map(step);
  for (const Register column : step.releases) pool_.give_back(columns_[column]);
}

void Machine::run(const std::vector<Step>& steps) {
  for (const Step& step : steps) run(step);
}

void Machine::poll() const {
  if (limits_.stop != nullptr && limits_.stop->load(std::memory_order_relaxed)) throw Stopped{};
}

std::span<double> Machine::log_weights() {
  log_weights_.resize(lanes_);
  return log_weights_;
}

std::span<const double> Machine::watched(std::size_t which) const { return watched_[which]; }

void Machine::watch(const Step& step) {
  watched_.resize(step.uses.size());
  for (std::size_t i = 0; i < watched_.size(); ++i) {
    const Input column = input(step.uses[i].column);
    watched_[i].resize(lanes_);
    for (std::size_t lane = 0; lane < lanes_; ++lane) watched_[i][lane] = *column.from<double>(lane);
  }
  is_paused_ = true;
}

void Machine::track_origins() {
  origins_.resize(lanes_);
  std::iota(origins_.begin(), origins_.end(), 0);
}

void Machine::rearrange(std::span<const Position> sources) {
  for (Column& column : columns_) {
    if (column.data == nullptr || column.stride == 0) continue;
    const Column picked = pool_.take(column.lane, sources.size());
    with_lane_type(column.lane, [&]<class T>(T*) {
      for (std::size_t i = 0; i < sources.size(); ++i) picked.as<T>()[i] = column.as<T>()[sources[i]];
    });
    pool_.give_back(column);
    column = picked;
    work_ += 0.5 * static_cast<double>(sources.size());
  }
  pick_lanes(log_weights_, sources);
  pick_lanes(origins_, sources);
  for (auto& values : watched_) pick_lanes(values, sources);
  lanes_ = sources.size();
}

void Machine::settle(const Settlement& settlement) {
  const Form& weight = settlement.log_weight;
  if (weight.is_constant()) {
    shared_log_weight_ += weight.value.to_double();
  } else if (const double* more = data<double>(weight.column); log_weights_.empty()) {
    log_weights_.assign(more, more + lanes_);
  } else {
    for (std::size_t lane = 0; lane < lanes_; ++lane) log_weights_[lane] += more[lane];
  }
  if (!settlement.cut_off.is_constant()) {
    Subset cut = choose(settlement.cut_off.column, true);
    for (const Position lane : cut.places())
      unfinished_.push_back(shared_log_weight_ + (is_weighted() ? log_weights_[lane] : 0));
    work_ += 4 * static_cast<double>(cut.count);
    forget(cut);
  }
}

void Machine::keep_only(const Step& step) {
  Subset subset = choose(step.uses[0].column, is_weighted() || !origins_.empty());
  if (subset.count < lanes_) {
    // The step's parameters are the columns that later steps read.
    for (const Register kept : step.parameters) {
      const Column packed = compress(columns_[kept], subset, true);
      pool_.give_back(columns_[kept]);
      columns_[kept] = packed;
    }
    pick_lanes(log_weights_, subset.places());
    pick_lanes(origins_, subset.places());
    lanes_ = subset.count;
  }
  forget(subset);
}

std::int64_t Machine::integer_at(Register column, std::size_t lane) const {
  const Column& held = columns_[column];
  switch (held.lane) {
    case Lane::I8: return held.as<std::int8_t>()[lane * held.stride];
    case Lane::I16: return held.as<std::int16_t>()[lane * held.stride];
    case Lane::I32: return held.as<std::int32_t>()[lane * held.stride];
    default: return held.as<std::int64_t>()[lane * held.stride];
  }
}

std::size_t Machine::first_true(Register column) const {
  const auto* bools = data<char>(column);
  const void* found = std::memchr(bools, 1, lanes_);
  return found == nullptr ? lanes_ : static_cast<const char*>(found) - bools;
}

Value Machine::read_array(const Form& form, Slice slice) const {
  std::vector<Value> items;
  items.reserve(size_of(slice));
  if (form.element->is(Layout::Real)) {
    for (const double cell : arenas_.second.view(slice))
      items.push_back(real_value(cell, form.element->rounding));
  } else {
    for (const Cell cell : arenas_.first.view(slice)) items.push_back(decode_cell(*form.element, cell));
  }
  return sequence_of(form.kind, std::move(items));
}

Value Machine::read(const Form& form, std::size_t lane) const {
  switch (form.layout) {
    case Layout::Constant: return form.value;
    case Layout::Boxed: return data<Value>(form.column)[lane];
    case Layout::Exact:
    case Layout::Coded: return decode(form, integer_at(form.column, lane));
    case Layout::Real: return real_value(data<double>(form.column)[lane], form.rounding);
    case Layout::Array: return read_array(form, integer_at(form.column, lane));
    default: return assemble(form, [&](const Form& part) { return read(part, lane); });
  }
}

}  // namespace surely::sample
