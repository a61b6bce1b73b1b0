#pragma once
/// The loops over the cells of an Array.

#include <algorithm>
#include <numeric>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {

/// What an Array holds, unless it is doubles.
using Cell = std::int32_t;
inline constexpr std::int64_t largest_cell = 1 << 29;

/// The item as a cell of an array whose elements have this shape.
Register cell_column(Builder& builder, const Form& item, const Form& element);

/// One array, with cells of type T.
template <class T>
class Scanner {
 public:
  using Cells = std::span<const T>;

  Scanner(Builder& builder, Form array) : builder_(builder), array_(std::move(array)) {}

  /// Emits `visit(arena, slice, item, number)` for each lane, alive or not. `per_cell` is its counted cost.
  template <class Visit>
  Form scan(const Form& shape, double per_cell, const Visit& visit, Register item = no_register,
            const Form& number = whole(0)) const {
    const Form result = builder_.renew(shape);
    if (item == no_register) item = builder_.constant(array_.element->lane, 0);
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
                      cells += slice & size_mask;
                      out[lane] = visit(arena, slice, *items.from<T>(lane), *numbers.from<Cell>(lane));
                    }
                    machine.spend(per_cell * static_cast<double>(cells));
                  });
    return result;
  }

  Form append(const Member& member) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T item, Cell is_present) {
      return is_present != 0 ? arena.append(slice, item) : slice;
    };
    return scan(array_, 0, visit, cell_column(builder_, member.item, *array_.element), member.present);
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
                      for (std::size_t i = 0; i < (more & size_mask); ++i)
                        out[lane] = arena.append(out[lane], arena.view(more)[i]);
                      machine.spend(static_cast<double>(more & size_mask));
                    }
                  });
    return result;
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
    return as_element(scan(*array_.element, 0, visit, no_register, index));
  }

  Form set_item(const Form& index, const Form& item) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T cell, Cell at) {
      if (!is_within(at, slice)) return slice;
      slice = arena.copy(slice);
      arena.view(slice)[at] = cell;
      return slice;
    };
    return scan(array_, 0.1, visit, cell_column(builder_, item, *array_.element), index);
  }

  Form erase(const Form& index) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T, Cell at) -> Slice {
      if (!is_within(at, slice)) return slice;
      if (at == 0) return slice + size_mask;
      if (!is_within(at + 1, slice)) return slice - 1;
      slice = arena.copy(slice);
      std::shift_left(arena.view(slice).begin() + at, arena.view(slice).end(), 1);
      return slice - 1;
    };
    return scan(array_, 0.1, visit, no_register, index);
  }

  Form count(Register cell) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T item, Cell) {
      return static_cast<Cell>(std::count(arena.view(slice).begin(), arena.view(slice).end(), item));
    };
    return scan(integer_shape(0, size_mask), 0.3, visit, cell);
  }

  /// The size, if it is not there.
  Form find(Register cell) const {
    const auto visit = [](Arena<T>& arena, Slice slice, T item, Cell) {
      const Cells cells = arena.view(slice);
      return static_cast<Cell>(std::find(cells.begin(), cells.end(), item) - cells.begin());
    };
    return scan(integer_shape(0, size_mask), 0.3, visit, cell);
  }

  Form sum() const {
    using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
    const Form& element = *array_.element;
    Form shape = real_shape(std::max(element.rounding, Rounding::Whole));
    if (std::is_integral_v<T>) {
      shape = integer_shape(std::min<std::int64_t>(element.low, 0) * (1 << size_bits),
                            std::max<std::int64_t>(element.high, 0) << size_bits);
      shape.lane = Lane::I64;
      shape.denominator = element.denominator;
    }
    return scan(shape, 0.5, [](Arena<T>& arena, Slice slice, T, Cell) {
      return std::accumulate(arena.view(slice).begin(), arena.view(slice).end(), Total{0});
    });
  }

  Form extreme(bool is_least) const {
    return as_element(scan(*array_.element, 0.5, [is_least](Arena<T>& arena, Slice slice, T, Cell) {
      T best = (slice & size_mask) == 0 ? 0 : arena.view(slice)[0];
      for (const T cell : arena.view(slice)) best = is_least ? std::min(best, cell) : std::max(best, cell);
      return best;
    }));
  }

  Form sorted(bool is_reversed) const {
    return scan(array_, 6, [is_reversed](Arena<T>& arena, Slice slice, T, Cell) {
      slice = arena.copy(slice);
      const std::span<T> cells = arena.view(slice);
      std::sort(cells.begin(), cells.end());
      if (is_reversed) std::reverse(cells.begin(), cells.end());
      return slice;
    });
  }

 private:
  static bool is_within(Cell index, Slice slice) {
    return static_cast<std::uint32_t>(index) < (slice & size_mask);
  }
  static Form as_element(const Form& form) {
    return form.is(Layout::Coded) ? coded(form, possible_values(form, ~std::size_t{0})) : form;
  }

  Builder& builder_;
  Form array_;
};

template <class Use>
auto with_scanner(Builder& builder, const Form& array, const Use& use) {
  return array.element->is(Layout::Real) ? use(Scanner<double>(builder, array))
                                         : use(Scanner<Cell>(builder, array));
}

}  // namespace surely::sample
