#pragma once
/// The loops over the cells of an Array.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {

inline constexpr std::int64_t largest_cell = 1 << 29;

// See arrays/cells.cpp.

Form array_shape(Kind kind, const Form& element);
/// The same Array, in a shape that also holds the item.
std::optional<Form> with_room(Builder& builder, const Form& array, const Form& item);
Form array_length(Builder& builder, const Form& array);
/// The item as a cell of an array whose elements have this shape, and the item that a cell holds.
Register cell_column(Builder& builder, const Form& item, const Form& element);
Form element_in(Builder& builder, Register cells, const Form& element);
/// Whether elements compare as their cells do.
bool cells_decide_equality(const Form& element);
bool cells_decide_order(const Form& element);

/// `Counter(array)`: see arrays/parallel.cpp.
std::optional<Form> count_each(Builder& builder, const Form& array);
/// See arrays/texts.cpp. The first operand is an Array of letters.
std::optional<Form> search_text(Builder& builder, Builtin builtin, const Forms& operands);

/// One array, with cells of type T.
template <class T>
class Scanner {
 public:
  Scanner(Builder& builder, Form array) : builder_(builder), array_(std::move(array)) {}

  /// Emits `visit(arena, slice, item, number)` for each lane, alive or not. `per_cell` is its counted cost.
  template <class Visit>
  Form scan(const Form& shape, double per_cell, const Visit& visit, Register item = no_register,
            const Form& number = whole(0)) const {
    const Form result = builder_.renew(shape);
    if (item == no_register) item = builder_.constant(cell_lane, 0);
    builder_.emit(Step::Role::Careful, per_cell > 0 ? 4 : 1.2F,
                  {array_.column, item, column_of(builder_, number, Lane::I32)}, {result.column},
                  [visit, per_cell](Machine& machine, const Step& step) {
                    Arena<T>& arena = machine.arena<T>();
                    auto* out = machine.make<decltype(visit(arena, Slice{}, T{}, Cell{}))>(step.results[0]);
                    const Input slices = machine.input(step.uses[0].column),
                                items = machine.input(step.uses[1].column),
                                numbers = machine.input(step.uses[2].column);
                    std::size_t cells = 0;
                    for (std::size_t lane = 0, lanes = machine.lanes(); lane < lanes; ++lane) {
                      const Slice slice = *slices.from<Slice>(lane);
                      out[lane] = visit(arena, slice, *items.from<T>(lane), *numbers.from<Cell>(lane));
                      cells += size_of(slice);
                    }
                    machine.spend(per_cell * static_cast<double>(cells));
                  });
    return result;
  }

  /// A new array of this shape.
  Form made_of(const Members& members) const {
    std::vector<Register> uses;
    for (const Member& member : members) {
      const Form present = as_condition(builder_, member.present);
      if (present.always(false)) continue;
      uses.push_back(cell_of(member.item));
      uses.push_back(column_of(builder_, present, Lane::I8));
    }
    const bool is_constant = std::ranges::all_of(
        uses, [&](Register column) { return builder_.plan.registers[column].constant != nullptr; });
    const Form result = builder_.renew(array_);
    builder_.emit(Step::Role::Careful, is_constant ? 0.1F : 3 + 0.4F * static_cast<float>(uses.size()), uses,
                  {result.column}, [is_constant](Machine& machine, const Step& step) {
                    gather_members(machine, step, is_constant);
                  });
    return result;
  }

  Form append(const Member& member) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T item, Cell is_present) {
      return is_present != 0 ? arena.append(slice, item) : slice;
    };
    return scan(array_, 0, visit, cell_of(member.item), member.present);
  }

  Form followed_by(const Form& tail) const {
    const Form result = builder_.renew(array_);
    builder_.emit(Step::Role::Careful, 6, {array_.column, tail.column}, {result.column},
                  [](Machine& machine, const Step& step) {
                    Arena<T>& arena = machine.arena<T>();
                    auto* out = machine.make<Slice>(step.results[0]);
                    for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
                      const Slice more = machine.integer_at(step.uses[1].column, lane);
                      out[lane] = machine.integer_at(step.uses[0].column, lane);
                      for (std::size_t i = 0; i < size_of(more); ++i)
                        out[lane] = arena.append(out[lane], arena.view(more)[i]);
                      machine.spend(static_cast<double>(size_of(more)));
                    }
                  });
    return result;
  }

  /// Whether the other column's slices have the same cells.
  Form equals(Register other) const {
    const Register result = builder_.add_register(Lane::I8);
    builder_.emit(Step::Role::Careful, 4, {array_.column, other}, {result},
                  [](Machine& machine, const Step& step) {
                    auto* out = machine.make<std::int8_t>(step.results[0]);
                    for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
                      const auto cells = [&](const Use& use) {
                        return machine.arena<T>().view(machine.integer_at(use.column, lane));
                      };
                      out[lane] = std::ranges::equal(cells(step.uses[0]), cells(step.uses[1]));
                    }
                  });
    return bool_form(result);
  }

  /// The bits of the cells from `first` to `first + 63`.
  Register bits_from(Cell first) const {
    const auto visit = [first](Arena<T>& arena, Slice slice, T, Cell) {
      std::uint64_t bits = 0;
      for (const T cell : arena.view(slice)) {
        const auto place = static_cast<std::uint32_t>(cell - first);
        bits |= static_cast<std::uint64_t>(place < 64) << place % 64;
      }
      return bits;
    };
    return scan(integer_shape(0, largest_exact), 0.6, visit).column;
  }

  Form item(const Form& index) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T, Cell at) {
      return is_within(at, slice) ? arena.view(slice)[at] : T{};
    };
    return as_element(scan(cell_shape(), 0, visit, no_register, index));
  }

  /// Sets the item at the index, or appends it if that is the size.
  Form put(const Form& index, const Form& item) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T cell, Cell at) {
      if (!is_within(at, slice)) return arena.append(slice, cell);
      slice = arena.own(slice);
      arena.write(slice)[at] = cell;
      return slice;
    };
    return scan(array_, cost_of_owning(), visit, cell_of(item), index);
  }

  Form insert(const Form& index, const Form& item) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T cell, Cell at) {
      if (!is_within(at, slice)) return arena.append(slice, cell);
      slice = arena.own(arena.append(slice, cell));
      T *const place = arena.write(slice) + at, *const end = arena.write(slice) + size_of(slice);
      std::copy_backward(place, end - 1, end);
      *place = cell;
      return slice;
    };
    return scan(array_, 0.1, visit, cell_of(item), index);
  }

  /// Does nothing where the index is the size.
  Form erase(const Form& index) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T, Cell at) {
      return is_within(at, slice) ? arena.erase(slice, at) : slice;
    };
    return scan(array_, 0.05, visit, no_register, index);
  }

  Form copy() const {
    return scan(array_, 0.1, [](Arena<T>& arena, Slice slice, T, Cell) { return arena.lasting(slice); });
  }

  /// Both are Exact, and within the array where the trial is alive.
  Form part(const Form& start, const Form& size) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T first, Cell count) {
      const std::size_t skipped = std::clamp<T>(first, 0, size_of(slice));
      return arena.part(slice, skipped,
                        std::min<std::size_t>(static_cast<std::uint32_t>(count), size_of(slice) - skipped));
    };
    return scan(array_, 0, visit, column_of(builder_, start, cell_lane), size);
  }

  /// `array[::step]`, for a positive step.
  Form every(std::size_t step) const {
    return scan(array_, 0.5, [step](Arena<T>& arena, Slice slice, T, Cell) {
      const std::size_t count = (size_of(slice) + step - 1) / step;
      const Slice chosen = arena.allocate(count);
      for (std::size_t i = 0; i < count; ++i) arena.write(chosen)[i] = arena.view(slice)[i * step];
      return chosen + count;
    });
  }

  Form count(Register cell) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T item, Cell) -> Cell {
      if constexpr (has_kernels) return arena.kernels().count_cells(arena.view(slice), item);
      return std::ranges::count(arena.view(slice), item);
    };
    return scan(integer_shape(0, size_mask), cost_of_reading, visit, cell);
  }

  /// The size, if it is not there.
  Form find(Register cell) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T item, Cell) {
      return place_of(arena, slice, item);
    };
    return builder_.remember(Value::tuple({whole(array_.column).value, whole(cell).value}),
                             [&] { return scan(integer_shape(0, size_mask), cost_of_reading, visit, cell); });
  }

  Form distinct() const {
    return scan(array_, 4, [](Arena<T>& arena, Slice slice, T, Cell) {
      slice = sorted_copy(arena, slice);
      T* const cells = arena.write(slice);
      return arena.part(slice, 0, std::unique(cells, cells + size_of(slice)) - cells);
    });
  }

  Form sum() const {
    const Form& element = *array_.element;
    Form shape = real_shape(std::max(element.rounding, Rounding::Whole));
    if (has_kernels) {
      shape = integer_shape(std::min<std::int64_t>(element.low, 0) * (1 << size_bits),
                            std::max<std::int64_t>(element.high, 0) << size_bits);
      shape.lane = Lane::I64;
      shape.denominator = element.denominator;
    }
    return scan(shape, cost_of_reading, [](Arena<T>& arena, Slice slice, T, Cell) {
      const std::span<const T> cells = arena.view(slice);
      if constexpr (has_kernels) return arena.kernels().sum_cells(cells);
      if constexpr (!has_kernels) return std::accumulate(cells.begin(), cells.end(), 0.0);
    });
  }

  /// Of the distances from a centre. Only for doubles.
  Form sum_of_squares(const Form& centre) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T mean, Cell) {
      double sum = 0;
      for (const T cell : arena.view(slice)) sum += (cell - mean) * (cell - mean);
      return sum;
    };
    return scan(real_shape(Rounding::Continuous), 0.6, visit, real_column(builder_, centre));
  }

  /// It is 0 for an empty array.
  Form extreme(bool is_least) const {
    return as_element(
        scan(cell_shape(), cost_of_reading, [is_least](Arena<T>& arena, Slice slice, T, Cell) -> T {
          const std::span<const T> cells = arena.view(slice);
          if constexpr (has_kernels) return arena.kernels().extreme_cell(cells, is_least);
          return cells.empty() ? 0 : is_least ? std::ranges::min(cells) : std::ranges::max(cells);
        }));
  }

  Form sorted() const {
    return scan(array_, has_kernels ? 3 : 10,
                [](Arena<T>& arena, Slice slice, T, Cell) { return sorted_copy(arena, slice); });
  }

  Form reversed() const {
    return scan(array_, 1, [](Arena<T>& arena, Slice slice, T, Cell) {
      slice = arena.copy(slice);
      std::reverse(arena.write(slice), arena.write(slice) + size_of(slice));
      return slice;
    });
  }

 private:
  static constexpr bool has_kernels = std::is_same_v<T, Cell>;
  static constexpr Lane cell_lane = has_kernels ? Lane::I32 : Lane::F64;
  static constexpr double cost_of_reading = has_kernels ? 0.06 : 0.5;

  static bool is_within(Cell index, Slice slice) {
    return static_cast<std::uint32_t>(index) < size_of(slice);
  }

  static Cell place_of(const Arena<T>& arena, Slice slice, T item) {
    const std::span<const T> cells = arena.view(slice);
    if constexpr (has_kernels) return arena.kernels().find_cell(cells, item);
    return std::ranges::find(cells, item) - cells.begin();
  }

  static Slice sorted_copy(Arena<T>& arena, Slice slice) {
    const Slice sorted = arena.allocate((size_of(slice) / block_cells + 1) * block_cells);
    const std::span<const T> cells = arena.view(slice);
    T* const out = arena.write(sorted);
    if constexpr (has_kernels) {
      arena.kernels().sort_cells(out, cells);
      // What the kernel leaves there depends on its vectors, and must not decide whether an append copies.
      out[cells.size()] = 0;
    } else {
      // A trial that has been dropped may hold NaNs, which have no order.
      T* const end = std::copy(cells.begin(), cells.end(), out);
      std::sort(out, std::partition(out, end, [](T cell) { return !std::isnan(cell); }));
    }
    return sorted + cells.size();
  }

  /// The uses are each member's cell and presence. If all are constants, the lanes share one slice.
  static void gather_members(Machine& machine, const Step& step, bool is_constant) {
    Arena<T>& arena = machine.arena<T>();
    auto* out = machine.make<Slice>(step.results[0]);
    const std::size_t lanes = is_constant ? 1 : machine.lanes();
    for (std::size_t lane = 0; lane < lanes; ++lane)
      out[lane] = arena.allocate(step.uses.size() / 2 + (is_constant ? 0 : 3));
    // While no member has been absent, all the lanes are filled alike.
    std::size_t use = 0;
    for (; lanes > 1 && use < step.uses.size() && machine.input(step.uses[use + 1].column).stride == 0;
         use += 2) {
      const Input cells = machine.input(step.uses[use].column);
      T* const first = arena.write(out[0]) + use / 2;
      const std::size_t gap = arena.write(out[1]) - arena.write(out[0]);
      for (std::size_t lane = 0; lane < lanes; ++lane) first[lane * gap] = *cells.from<T>(lane);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) out[lane] += use / 2;
    for (; use < step.uses.size(); use += 2) {
      const Input cells = machine.input(step.uses[use].column),
                  present = machine.input(step.uses[use + 1].column);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const bool has = *present.from<std::int8_t>(lane) != 0;
        T& next = arena.write(out[lane])[size_of(out[lane])];
        next = has ? *cells.from<T>(lane) : next;
        out[lane] += has ? 1 : 0;
      }
    }
    if (is_constant) std::fill_n(out, machine.lanes(), Slice{out[0]});
  }

  double cost_of_owning() const { return builder_.plan.overwrites ? 0 : 0.1; }
  Register cell_of(const Form& item) const { return cell_column(builder_, item, *array_.element); }
  Form cell_shape() const {
    return has_kernels ? integer_shape(-largest_cell, largest_cell) : *array_.element;
  }
  Form as_element(const Form& cells) const { return element_in(builder_, cells.column, *array_.element); }

  Builder& builder_;
  Form array_;
};

template <class Use>
auto with_scanner(Builder& builder, const Form& array, const Use& use) {
  return array.element->is(Layout::Real) ? use(Scanner<double>(builder, array))
                                         : use(Scanner<Cell>(builder, array));
}

}  // namespace surely::sample
