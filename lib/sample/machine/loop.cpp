/// One run of a loop. Every lane is at the same step, and those that finish leave.
///
/// While many leave at once, the columns that hold their results are put aside as a layer, into which the
/// others' results are merged at the end. Once only a few do, each hands in its results by itself.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "sample/machine/machine.hpp"

namespace surely::sample {

class Machine::LoopRun {
 public:
  LoopRun(Machine& machine, const Step& step)
      : machine_(machine),
        columns_(machine.columns_),
        step_(step),
        carried_(step.parameters.size()),
        taken_(std::span(step.uses).subspan(carried_)),
        first_layer_(machine.layers_.size()) {
    for (std::size_t i = 0; i < carried_; ++i) columns_[step.parameters[i]] = machine.copy(step.uses[i]);
    for (const Use& use : taken_) {
      const Column copied = machine.copy(use);
      machine.saved_.push_back(std::exchange(columns_[use.column], copied));
    }
  }

  /// Runs the body once, and retires the lanes that finish. Returns whether any are left.
  bool iterate() {
    machine_.run(step_.body);
    for (std::size_t i = 0; i < carried_; ++i) {
      if (step_.yields[i] == step_.parameters[i]) continue;
      machine_.pool_.give_back(columns_[step_.parameters[i]]);
      columns_[step_.parameters[i]] = std::exchange(columns_[step_.yields[i]], {});
    }
    const Register go_on = step_.yields.back();
    if (columns_[go_on].stride == 0) return true;
    Subset going = machine_.choose(go_on, false);
    machine_.pool_.give_back(columns_[go_on]);
    if (going.count > 0 && going.count < going.lanes) retire(going);
    machine_.forget(going);
    return going.count > 0;
  }

  /// Retires the lanes that are left, and puts back what the loop took.
  void finish(bool is_cut_off) {
    const Register cut_off = step_.results.back();
    if (is_cut_off && cut_off == no_register) throw Surprise{Surprise::endless};
    if (cut_off != no_register) mark(cut_off, is_cut_off);
    if (origins_.data != nullptr) {
      hand_in(std::span(all_positions).first(machine_.lanes_));
      machine_.lanes_ = top_lanes_;
    } else {
      for_each_result([&](Column& result, Column& parameter) { std::swap(result, parameter); });
    }
    for_each_moving([&](Column& column) { machine_.pool_.give_back(column); });
    while (machine_.layers_.size() > first_layer_) merge_layer();
    for (auto use = taken_.rbegin(); use != taken_.rend(); ++use, machine_.saved_.pop_back()) {
      columns_[use->column] = machine_.saved_.back();
    }
  }

 private:
  static constexpr auto all_positions = [] {
    std::array<Position, most_lanes> positions{};
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }();

  template <class Visit>
  void for_each_result(const Visit& visit) {
    for (std::size_t i = 0; i < carried_; ++i) {
      if (step_.results[i] != no_register) visit(columns_[step_.results[i]], columns_[step_.parameters[i]]);
    }
  }

  template <class Visit>
  void for_each_moving(const Visit& visit) {
    for (const Register parameter : step_.parameters) visit(columns_[parameter]);
    for (const Use& use : taken_) visit(columns_[use.column]);
    if (origins_.data != nullptr) visit(origins_);
  }

  /// Makes a column for the top layer that has `value` in the lanes that are left, and else false.
  void mark(Register column, bool value) {
    const bool has_origins = origins_.data != nullptr;
    const std::size_t lanes = has_origins ? top_lanes_ : machine_.lanes_;
    auto* marks = (columns_[column] = machine_.pool_.take(Lane::I8, lanes)).as<std::int8_t>();
    std::memset(marks, value && !has_origins ? 1 : 0, lanes);
    for (std::size_t i = 0; value && has_origins && i < machine_.lanes_; ++i)
      marks[origins_.as<Position>()[i]] = 1;
  }

  void retire(Subset& going) {
    const bool are_many = (going.lanes - going.count) * 8 > going.lanes;
    if (are_many && origins_.data == nullptr) return put_aside(going);
    if (origins_.data == nullptr) start_handing_in();
    const std::span finished(machine_.scratch_positions(), going.lanes - going.count);
    machine_.kernels_.positions(finished.data(), going.bits.as<std::uint64_t>(), going.lanes, false);
    hand_in(finished);
    if (are_many) {
      for_each_moving([&](Column& column) { pack_in_place(column, going); });
    } else {
      fill_holes(finished, going.lanes);
    }
    machine_.lanes_ = going.count;
  }

  /// Leaves just the lanes that go on in the column, and gives what it was.
  Column pack(Column& column, Subset& going) {
    return std::exchange(column, machine_.compress(column, going, true));
  }

  void pack_in_place(Column& column, Subset& going) {
    Column all = pack(column, going);
    machine_.pool_.give_back(all);
  }

  void put_aside(Subset& going) {
    for (std::size_t i = 0; i < carried_; ++i) {
      Column all = pack(columns_[step_.parameters[i]], going);
      step_.results[i] == no_register ? machine_.pool_.give_back(all) : machine_.saved_.push_back(all);
    }
    for (const Use& use : taken_) pack_in_place(columns_[use.column], going);
    machine_.lanes_ = going.count;
    machine_.layers_.push_back(going);
    going.bits = going.positions = {};
  }

  void merge_layer() {
    Subset& layer = machine_.layers_.back();
    for (std::size_t i = carried_; i-- > 0;) {
      if (step_.results[i] == no_register) continue;
      machine_.merge(machine_.saved_.back(), columns_[step_.results[i]], layer);
      replace(step_.results[i], machine_.saved_.back());
      machine_.saved_.pop_back();
    }
    if (const Register cut_off = step_.results.back(); cut_off != no_register)
      replace(cut_off, machine_.expand(columns_[cut_off], Lane::I8, layer));
    machine_.lanes_ = layer.lanes;
    machine_.forget(layer);
    machine_.layers_.pop_back();
  }

  void replace(Register column, const Column& by) {
    machine_.pool_.give_back(columns_[column]);
    columns_[column] = by;
  }

  void start_handing_in() {
    top_lanes_ = machine_.lanes_;
    for_each_result(
        [&](Column& result, Column& parameter) { machine_.pool_.fill(result, parameter.lane, top_lanes_); });
    origins_ = machine_.pool_.take(Lane::I16, top_lanes_);
    std::memcpy(origins_.data, all_positions.data(), top_lanes_ * sizeof(Position));
  }

  void hand_in(std::span<const Position> finished) {
    const auto* origins = origins_.as<Position>();
    for_each_result([&](Column& result, Column& parameter) {
      with_lane_type(parameter.lane, [&]<class T>(T*) {
        T *const from = parameter.as<T>(), *const to = result.as<T>();
#pragma GCC unroll 4
        for (const Position lane : finished) to[origins[lane]] = std::move(from[lane]);
      });
      machine_.work_ += 0.4 * static_cast<double>(finished.size());
    });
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
  std::size_t first_layer_;
  /// Once lanes hand in their results one by one: where each was among the `top_lanes_` at that time.
  Column origins_;
  std::size_t top_lanes_ = 0;
};

void Machine::run_loop(const Step& step, std::uint64_t count, bool is_bounded) {
  LoopRun loop(*this, step);
  const std::uint64_t limit = is_bounded ? count : std::min(count, limits_.steps);
  std::uint64_t steps = 0;
  bool goes_on = lanes_ != 0;
  for (; steps < limit && goes_on && !is_exhausted(); ++steps) {
    poll();
    goes_on = loop.iterate();
  }
  loop.finish(goes_on && steps < count);
}

}  // namespace surely::sample
