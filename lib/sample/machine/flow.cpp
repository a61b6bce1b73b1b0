/// Branches, loops and calls. Each runs its block on just the lanes that reach it, packed together, so that
/// no kernel needs a mask.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "diagnostic/limits.hpp"
#include "sample/machine/subset.hpp"

namespace surely::sample {
namespace {

std::size_t move_index(Lane lane) { return std::min<std::size_t>(static_cast<std::size_t>(lane), 3); }
double move_cost(Lane lane) { return lane == Lane::Boxed ? 2 : 0.02 * static_cast<double>(width(lane)); }

}  // namespace

Machine::Subset Machine::choose(Register bools, bool wants_positions) {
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
  work_ += move_cost(column.lane) * static_cast<double>(subset.lanes);
  if (column.lane == Lane::Boxed || kernels_.needs_positions) list(subset);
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
  work_ += move_cost(lane) * static_cast<double>(subset.lanes);
  if (lane == Lane::Boxed || kernels_.needs_positions) list(subset);
  if (lane == Lane::Boxed) {
    auto* from = column.as<Value>();
    for (const Position place : subset.places()) spread.as<Value>()[place] = std::move(*from++);
  } else if (subset.count == 0) {
    std::memset(spread.data, 0, subset.lanes * width(lane));
  } else {
    kernels_.expand[move_index(lane)](spread.data, column.data, subset.selection());
  }
  return spread;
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

/// One run of a loop. Every lane is at the same step; those that finish hand in their results and leave.
class Machine::LoopRun {
 public:
  LoopRun(Machine& machine, const Step& step)
      : machine_(machine),
        columns_(machine.columns_),
        step_(step),
        carried_(step.parameters.size()),
        taken_(std::span(step.uses).subspan(carried_)),
        lanes_(machine.lanes_) {
    for (std::size_t i = 0; i < carried_; ++i) columns_[step.parameters[i]] = machine.copy(step.uses[i]);
    for (const Use& use : taken_) {
      const Column copied = machine.copy(use);
      machine.saved_.push_back(std::exchange(columns_[use.column], copied));
    }
    for (std::size_t i = 0; i < carried_; ++i) {
      if (is_wanted(i)) machine.make(step.results[i]);
    }
    std::memset(machine.make(step.results.back()), 0, lanes_);
    origins_ = machine.pool_.take(Lane::I16, lanes_);
    std::memcpy(origins_.data, all_positions.data(), lanes_ * sizeof(Position));
  }

  /// Runs the body once, and retires the lanes that finish.
  void iterate() {
    machine_.run(step_.body);
    const Register go_on = step_.yields.back();
    const Input condition = machine_.input(go_on);
    Subset going = condition.stride == 0 ? Subset{} : machine_.choose(go_on, false);
    if (condition.stride != 0) machine_.pool_.give_back(columns_[go_on]);
    for (std::size_t i = 0; i < carried_; ++i) {
      if (step_.yields[i] == step_.parameters[i]) continue;
      machine_.pool_.give_back(columns_[step_.parameters[i]]);
      columns_[step_.parameters[i]] = std::exchange(columns_[step_.yields[i]], {});
    }
    if (condition.stride != 0 && going.count < going.lanes) retire(going);
    machine_.forget(going);
  }

  /// Retires the lanes that are left, and puts back what the loop took.
  void finish(bool is_cut_off) {
    hand_in(std::span(all_positions).first(machine_.lanes_));
    auto* cut_off = machine_.data<std::int8_t>(step_.results.back());
    for (std::size_t i = 0; is_cut_off && i < machine_.lanes_; ++i) cut_off[origins_.as<Position>()[i]] = 1;
    for_each_moving([&](Column& column) { machine_.pool_.give_back(column); });
    for (auto use = taken_.rbegin(); use != taken_.rend(); ++use, machine_.saved_.pop_back()) {
      columns_[use->column] = machine_.saved_.back();
    }
    machine_.lanes_ = lanes_;
  }

 private:
  static constexpr auto all_positions = [] {
    std::array<Position, most_lanes> positions{};
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }();

  bool is_wanted(std::size_t i) const { return step_.results[i] != no_register; }

  template <class Visit>
  void for_each_moving(const Visit& visit) {
    for (const Register parameter : step_.parameters) visit(columns_[parameter]);
    for (const Use& use : taken_) visit(columns_[use.column]);
    visit(origins_);
  }

  void hand_in(std::span<const Position> finished) {
    const auto* origins = origins_.as<Position>();
    for (std::size_t i = 0; i < carried_; ++i) {
      if (!is_wanted(i)) continue;
      const Column& column = columns_[step_.parameters[i]];
      with_lane_type(column.lane, [&]<class T>(T*) {
        T *const from = column.as<T>(), *const to = machine_.data<T>(step_.results[i]);
#pragma GCC unroll 4
        for (const Position lane : finished) to[origins[lane]] = std::move(from[lane]);
      });
      machine_.work_ += 0.4 * static_cast<double>(finished.size());
    }
  }

  void retire(Subset& going) {
    const std::span finished(machine_.scratch_positions(), going.lanes - going.count);
    machine_.kernels_.positions(finished.data(), going.bits.as<std::uint64_t>(), going.lanes, false);
    hand_in(finished);
    if (finished.size() * 8 > going.lanes) {
      for_each_moving([&](Column& column) {
        const Column packed = machine_.compress(column, going, true);
        machine_.pool_.give_back(column);
        column = packed;
      });
    } else {
      fill_holes(finished, going.lanes);
    }
    machine_.lanes_ = going.count;
  }

  /// Moves the last lane into each hole, from the last hole down: work in proportion to the holes alone.
  void fill_holes(std::span<const Position> holes, std::size_t lanes) {
    for_each_moving([&](Column& column) {
      with_lane_type(column.lane, [&]<class T>(T*) {
        T *const values = column.as<T>(), *last = values + lanes;
        for (auto hole = holes.rbegin(); hole != holes.rend(); ++hole) values[*hole] = std::move(*--last);
      });
      machine_.work_ += 0.4 * static_cast<double>(holes.size());
    });
  }

  Machine& machine_;
  std::vector<Column>& columns_;
  const Step& step_;
  std::size_t carried_;
  std::span<const Use> taken_;
  std::size_t lanes_;
  /// Where each lane was when the loop began.
  Column origins_;
};

void Machine::run_loop(const Step& step, std::uint64_t count, bool is_bounded) {
  LoopRun loop(*this, step);
  const std::uint64_t limit = is_bounded ? count : std::min(count, limits_.steps);
  std::uint64_t steps = 0;
  for (; steps < limit && lanes_ != 0 && work_ < limits_.batch_work; ++steps) {
    poll();
    loop.iterate();
  }
  loop.finish(steps < count);
}

bool Machine::is_exhausted() const { return depth_ >= limits::recursion || work_ >= limits_.batch_work; }

void Machine::run_call(const Step& step, const Procedure& procedure) {
  poll();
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
