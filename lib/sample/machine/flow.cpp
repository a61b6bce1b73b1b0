/// Branches and calls. Each runs its block on just the lanes that reach it, packed together, so that
/// no kernel needs a mask. A harmless branch that most lanes take runs on them all.

#include <algorithm>
#include <cstring>

#include "diagnostic/limits.hpp"
#include "sample/machine/machine.hpp"

namespace surely::sample {
namespace {

/// A recursion that gets this deep is taken to be one that may not end.
constexpr std::size_t hopeful_depth = 1000;

std::size_t move_index(Lane lane) { return std::min<std::size_t>(static_cast<std::size_t>(lane), 3); }
double move_cost(Lane lane, std::size_t lanes) {
  return 8 + (lane == Lane::Boxed ? 2 : 0.02 * static_cast<double>(width(lane))) * static_cast<double>(lanes);
}

/// Whether to run a branch on the lanes that do not take it, too, costs less than to move the others.
bool is_best_run_everywhere(const Step& step, const Subset& subset, const Plan& plan) {
  if (!step.harmless_cost || subset.count == 0) return false;
  double moving = 0;
  for (const Use& use : step.uses) moving += move_cost(plan.registers[use.column].lane, subset.lanes);
  for (const Register result : step.results) moving += move_cost(plan.registers[result].lane, subset.lanes);
  return *step.harmless_cost * static_cast<double>(subset.lanes - subset.count) <= moving;
}

}  // namespace

Subset Machine::choose(Register bools, bool wants_positions) {
  Subset subset{pool_.take(Lane::I8, lanes_ / 8 + 8), {}, 0, lanes_};
  subset.count = kernels_.pack(subset.bits.as<std::uint64_t>(), data<std::int8_t>(bools), lanes_);
  if (wants_positions) list(subset);
  return subset;
}

void Machine::list(Subset& subset) {
  if (subset.positions.data != nullptr) return;
  subset.positions = pool_.take(Lane::I16, subset.count + block_lanes);
  kernels_.positions(subset.positions.as<Position>(), subset.bits.as<std::uint64_t>(), subset.lanes, true);
}

void Machine::forget(Subset& subset) {
  pool_.give_back(subset.positions);
  pool_.give_back(subset.bits);
}

Column Machine::compress(const Column& column, Subset& subset, bool may_move) {
  const Column packed = pool_.take(column.lane, subset.count);
  work_ += move_cost(column.lane, subset.lanes);
  if (column.lane >= kernels_.first_listed_lane) list(subset);
  if (column.lane != Lane::Boxed) {
    kernels_.compress[move_index(column.lane)](packed.data, column.data, subset.selection());
    return packed;
  }
  auto* to = packed.as<Value>();
  for (const Position lane : subset.places()) {
    Value& from = column.as<Value>()[lane];
    *to++ = may_move ? std::move(from) : Value(from);
  }
  return packed;
}

Column Machine::expand(const Column& column, Lane lane, Subset& subset) {
  const Column spread = pool_.take(lane, subset.lanes);
  if (lane == Lane::Boxed) {
    merge(spread, column, subset);
    return spread;
  }
  work_ += move_cost(lane, subset.lanes);
  if (lane >= kernels_.first_listed_lane) list(subset);
  if (subset.count == 0) {
    std::memset(spread.data, 0, subset.lanes * width(lane));
  } else {
    kernels_.expand[move_index(lane)](spread.data, column.data, subset.selection());
  }
  return spread;
}

void Machine::merge(const Column& column, const Column& packed, Subset& subset) {
  work_ += move_cost(column.lane, subset.lanes);
  if (column.lane >= kernels_.first_listed_lane) list(subset);
  if (column.lane != Lane::Boxed)
    return kernels_.merge[move_index(column.lane)](column.data, packed.data, subset.selection());
  auto* from = packed.as<Value>();
  for (const Position place : subset.places()) column.as<Value>()[place] = std::move(*from++);
}

Column Machine::copy(const Use& use) {
  Column& column = columns_[use.column];
  if (use.is_last && column.stride != 0) return std::exchange(column, {});
  const Column copied = pool_.take(column.lane, lanes_);
  if (column.lane == Lane::Boxed) {
    std::copy_n(column.as<Value>(), lanes_, copied.as<Value>());
  } else if (column.stride != 0) {
    std::memcpy(copied.data, column.data, lanes_ * width(column.lane));
  } else {
    const std::size_t bytes = block_lanes * width(column.lane);
    for (std::size_t at = 0; at < lanes_ * width(column.lane); at += bytes) {
      std::memcpy(copied.as<char>() + at, column.data, bytes);
    }
  }
  return copied;
}

void Machine::run_where(const Step& step) {
  Subset subset = choose(step.uses[0].column, false);
  if (is_best_run_everywhere(step, subset, plan_)) {
    forget(subset);
    return run(step.body);
  }
  if (subset.count != 0) {
    const auto taken = std::span(step.uses).subspan(1);
    for (const Use& use : taken) {
      saved_.push_back(columns_[use.column]);
      columns_[use.column] = compress(saved_.back(), subset, use.is_last);
    }
    lanes_ = subset.count;
    run(step.body);
    lanes_ = subset.lanes;
    for (auto use = taken.rbegin(); use != taken.rend(); ++use, saved_.pop_back()) {
      pool_.give_back(columns_[use->column]);
      columns_[use->column] = saved_.back();
    }
  }
  for (const Register result : step.results) {
    const Column spread = expand(columns_[result], plan_.registers[result].lane, subset);
    pool_.give_back(columns_[result]);
    columns_[result] = spread;
  }
  forget(subset);
}

bool Machine::is_exhausted() const { return work_ >= limits_.batch_work * (depth_ > 0 ? 1.5 : 1); }

std::uint64_t Machine::call_limit() const {
  if (depth_ >= limits::recursion || is_exhausted()) return 0;
  // The few trials that have used up the work go first, so that the rest can end.
  return work_ < limits_.batch_work ? limits_.steps : std::min<std::uint64_t>(limits_.steps, 1024);
}

void Machine::run_call(const Step& step, const Procedure& procedure) {
  poll();
  if (!procedure.may_cut_off && (depth_ >= hopeful_depth || work_ >= limits_.batch_work / 8))
    throw Surprise{Surprise::endless};
  // The columns of a deep recursion have left the cache by the time that it returns to them.
  work_ += depth_ > 100 ? 250 : 40;
  // The caller may be the same procedure, so the columns that it holds are put aside.
  const std::size_t frame = saved_.size(), arguments = procedure.parameters.size();
  for (std::size_t i = 0; i < arguments; ++i) saved_.push_back(copy(step.uses[i]));
  const std::size_t first_held = held_.size();
  for (const Register column : step.parameters) {
    if (columns_[column].data != nullptr) held_.emplace_back(column, std::exchange(columns_[column], {}));
  }
  for (std::size_t i = 0; i < arguments; ++i) columns_[procedure.parameters[i]] = saved_[frame + i];
  saved_.resize(frame);
  ++depth_;
  run(procedure.body);
  --depth_;
  for (const Register column : procedure.yields) saved_.push_back(std::exchange(columns_[column], {}));
  for (const Register column : procedure.parameters) pool_.give_back(columns_[column]);
  for (; held_.size() > first_held; held_.pop_back()) columns_[held_.back().first] = held_.back().second;
  for (std::size_t i = 0; i < step.results.size(); ++i) columns_[step.results[i]] = saved_[frame + i];
  saved_.resize(frame);
}

}  // namespace surely::sample
