/// Draws that give or take an Array, and the lists that a shuffle is made from.

#include <cmath>

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/draws.hpp"

namespace surely::sample {
namespace {

/// Longer lists would crowd the arena.
constexpr std::int64_t longest_list = 1 << 16;

/// `size` whole numbers from `start` up, or none if that is negative.
Form counted_list(Builder& builder, const Form& size, std::int64_t start) {
  const Form most = exact_shape(size).value();
  builder.guard(builder.apply(Builtin::Less, {whole(longest_list), size}), Surprise::arrays);
  Form element = integer_shape(start, start + std::clamp<std::int64_t>(most.high - 1, 1, longest_list));
  element.lane = Lane::I32;
  Form empty = array_shape(Kind::List, element);
  empty.column = builder.constant(Lane::I64, 0);
  const auto visit = [start](Arena<Cell>& arena, Slice, Cell, Cell count) {
    count = std::clamp<Cell>(count, 0, longest_list);
    const Slice list = arena.allocate(count);
    std::iota(arena.write(list), arena.write(list) + count, start);
    return list + count;
  };
  return Scanner<Cell>(builder, empty)
      .scan(empty, 0.3, visit, no_register, builder.apply(Builtin::Greater, {size, whole(0)}));
}

/// The first cards of Fisher and Yates's shuffle. It uses the decks, which nothing else reads, and counts.
void run_shuffles(Machine& machine, const Step& step) {
  Arena<Cell>& arena = machine.arena<Cell>();
  auto* out = machine.make<Slice>(step.results[0]);
  for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
    const Slice deck = machine.data<Slice>(step.uses[0].column)[lane];
    const std::size_t size = size_of(deck),
                      count = std::min<std::size_t>(machine.integer_at(step.uses[1].column, lane), size);
    Cell* cards = arena.write(deck);
    for (std::size_t i = 0; i < count; ++i) std::swap(cards[i], cards[i + machine.random().below(size - i)]);
    out[lane] = arena.part(deck, 0, count);
    machine.spend(1.5 * static_cast<double>(count));
  }
}

/// The uses are the items and the indices.
template <class T>
void run_gathers(Machine& machine, const Step& step) {
  Arena<T>& arena = machine.arena<T>();
  auto* out = machine.make<Slice>(step.results[0]);
  for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
    const Slice indices = machine.integer_at(step.uses[1].column, lane);
    out[lane] = arena.allocate(size_of(indices)) + size_of(indices);
    const std::span<const T> items = arena.view(machine.integer_at(step.uses[0].column, lane));
    T* next = arena.write(out[lane]);
    for (const std::uint32_t index : machine.arena<Cell>().view(indices))
      *next++ = index < items.size() ? items[index] : 0;
    machine.spend(0.5 * static_cast<double>(size_of(out[lane])));
  }
}

/// How many running totals of the weights are below the point.
template <class T>
Form count_totals(Builder& builder, const Form& weights, Register point) {
  const auto visit = [](Arena<T>& arena, Slice slice, T limit, Cell) {
    std::conditional_t<std::is_integral_v<T>, std::int64_t, double> total = 0;
    Cell count = 0;
    for (const T weight : arena.view(slice)) count += (total += weight) < limit ? 1 : 0;
    return count;
  };
  return Scanner<T>(builder, weights).scan(integer_shape(0, size_mask), 0.5, visit, point);
}

}  // namespace

std::optional<Form> range_array(Builder& builder, const Form& start, const Form& stop) {
  if (!builder.may_use_arrays() || !start.is_constant() || !is_whole_number(start) ||
      !is_whole_number(stop) || std::abs(start.value.small()) > longest_list)
    return std::nullopt;
  const Form size = builder.apply(Builtin::Subtract, {stop, start});
  return exact_shape(size) ? std::optional(counted_list(builder, size, start.value.small())) : std::nullopt;
}

std::optional<Form> draw_permutation(Builder& builder, const Forms& arguments, Hint hint) {
  const Form &size = arguments[0], &count = arguments[1];
  if (!builder.may_use_arrays() || !is_whole_number(size) || !is_whole_number(count)) return std::nullopt;
  // A few cards of a long deck are better drawn without the deck.
  if (exact_shape(size)->low > 256 + 16 * Wide{exact_shape(count)->high}) return std::nullopt;
  if (hint.may_fail) {
    const Form is_bad = either(builder, builder.apply(Builtin::Less, {count, whole(0)}),
                               builder.apply(Builtin::Less, {size, count}));
    builder.check(is_bad, arguments,
                  [](std::span<Value> values) { check_arguments(Distribution::Permutation, values); });
  }
  const Form deck = counted_list(builder, size, 0), dealt = builder.renew(deck);
  builder.emit(Step::Role::Careful, 8, {deck.column, column_of(builder, count, Lane::I64)}, {dealt.column},
               run_shuffles);
  return dealt;
}

std::optional<Form> gather_array(Builder& builder, const Form& items, const Form& indices, Hint hint) {
  const Form& index = *indices.element;
  if (indices.kind != Kind::List || !index.is(Layout::Exact) || index.denominator != 1 || index.low < 0)
    return std::nullopt;
  if (items.is(Layout::Parallel) && items.kind == Kind::List) {
    Forms fields = parallel_lists(items).value();
    for (Form& field : fields) field = gather_array(builder, field, indices, hint).value();
    return parallel(Kind::List, fields);
  }
  const bool is_range = items.value.is(Kind::Range);
  if (is_range && items.value.as_range().size > std::int64_t{most_moved}) return std::nullopt;
  const auto array = as_array(builder, is_range ? Form(apply(Builtin::ToList, {items.value})) : items);
  if (!array || array->kind == Kind::Set) return std::nullopt;
  if (hint.may_fail) {
    const Form is_beyond = builder.apply(
        Builtin::LessEqual, {array_length(builder, *array), Scanner<Cell>(builder, indices).extreme(false)});
    check_applies(builder, both(builder, is_beyond, builder.apply(Builtin::Truth, {indices})),
                  Builtin::Gather, {items, indices});
  }
  const Form gathered = builder.renew(array_shape(Kind::List, *array->element));
  builder.emit(Step::Role::Careful, 6, {array->column, indices.column}, {gathered.column},
               array->element->is(Layout::Real) ? run_gathers<double> : run_gathers<Cell>);
  return gathered;
}

std::optional<Form> draw_by_array(Builder& builder, const Form& weights, Hint hint) {
  const Form& element = *weights.element;
  if (weights.kind != Kind::List || (!element.is(Layout::Exact) && !element.is(Layout::Real)))
    return std::nullopt;
  const Form total = builder.apply(Builtin::Sum, {weights}, cannot_fail);
  if (hint.may_fail) {
    const Form least =
        with_scanner(builder, weights, [](const auto& scanner) { return scanner.extreme(true); });
    const Form is_fine = both(builder, real_map(builder, Operation::LessEqual, {real(0), least}),
                              real_map(builder, Operation::Less, {real(0), total}));
    builder.check(negation(builder, is_fine), {weights},
                  [](std::span<Value> values) { check_arguments(Distribution::Categorical, values); });
  }
  if (element.is(Layout::Real)) {
    builder.guard(real_map(builder, Operation::Equal, {total, real(HUGE_VAL)}), Surprise::arrays);
    const Form unit = draw(builder, Distribution::Uniform, {whole(0), whole(1)}, cannot_fail);
    return count_totals<double>(builder, weights,
                                real_map(builder, Operation::Multiply, {unit, total}).column);
  }
  constexpr std::int64_t largest_total = 1 << 27;
  const Form parts = index_column(exact_shape(total).value());
  builder.guard(is_outside(builder, parts, -largest_exact, largest_total), Surprise::arrays);
  const Form point = draw_integer(builder, whole(1), narrowed(parts, 1, largest_total)).value();
  return count_totals<Cell>(builder, weights, column_of(builder, point, Lane::I32));
}

}  // namespace surely::sample
