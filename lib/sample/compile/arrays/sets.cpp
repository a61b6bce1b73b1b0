/// The algebra of sets that are not both bit masks. Each operation keeps the elements of one set that are in
/// the other, or those that are not.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/bit_sets.hpp"

namespace surely::sample {
namespace {

/// Past this many pairs of members, sets are compared as Arrays.
constexpr std::size_t most_pairs = 5000;

/// Whether its values equal no other value, as 1 does True, so that either set may supply an element.
bool is_plain_element(const Form& form) {
  if (form.is(Layout::Collection)) {
    return form.kind == Kind::Tuple && std::ranges::all_of(*form.members, is_plain_element, &Member::item);
  }
  if (form.is(Layout::Exact)) return form.kind == Kind::Int;
  if (!form.is_constant() && !form.is(Layout::Coded)) return false;
  const ir::Facts facts = ir::facts_of(form.value);
  return (facts.kinds | ir::nested_kinds(facts)).within({Kind::Int, Kind::Fraction, Kind::Str, Kind::Tuple});
}

/// A set or a list of plain elements, as an Array or a Collection.
std::optional<Form> plain_elements(Builder& builder, const Form& form, Kind kind) {
  if (form.is(Layout::Bits)) return kind == Kind::Set ? bits_as_array(builder, form) : std::nullopt;
  const auto held = form.is(Layout::Array) ? form : as_collection(form);
  if (!held || held->kind != kind) return std::nullopt;
  const bool is_plain = held->element ? is_plain_element(*held->element)
                                      : std::ranges::all_of(*held->members, is_plain_element, &Member::item);
  return is_plain ? held : std::nullopt;
}

/// The two as Arrays whose cells mean the same.
std::optional<Forms> as_like_arrays(Builder& builder, const Form& a, const Form& b) {
  const auto shape = unify_arrays(builder, a, b);
  if (!shape) return std::nullopt;
  Forms arrays{*shape, *shape};
  arrays[0].column = conform_array(builder, a, *shape);
  arrays[1].column = conform_array(builder, b, *shape);
  return arrays;
}

void run_sifting(Machine& machine, const Step& step, bool keeps_shared) {
  Arena<Cell>& arena = machine.arena<Cell>();
  auto* out = machine.make<Slice>(step.results[0]);
  for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
    const Slice own = machine.integer_at(step.uses[0].column, lane);
    Slice kept = arena.allocate(size_of(own));
    const std::span<const Cell> others = arena.view(machine.integer_at(step.uses[1].column, lane));
    for (const Cell cell : arena.view(own)) {
      if ((arena.kernels().count_cells(others, cell) != 0) == keeps_shared) kept = arena.append(kept, cell);
    }
    out[lane] = kept;
    machine.spend(static_cast<double>(size_of(own) * (64 + others.size())) / 16);
  }
}

/// The elements of `a` that are in `b`, or those that are not.
std::optional<Form> sifted(Builder& builder, const Form& a, const Form& b, bool keeps_shared) {
  if (a.members && (!b.members || a.members->size() * b.members->size() <= most_pairs)) {
    Members kept = *a.members;
    for (Member& member : kept) {
      const Form is_shared =
          as_condition(builder, builder.apply(Builtin::Contains, {b, member.item}, cannot_fail));
      member.present = both(builder, member.present, keeps_shared ? is_shared : negation(builder, is_shared));
    }
    return collection(Kind::Set, std::move(kept));
  }
  const auto arrays = as_like_arrays(builder, a, b);
  if (!arrays) return std::nullopt;
  const Form kept = builder.renew(arrays->front());
  builder.emit(
      Step::Role::Careful, 6, {arrays->front().column, arrays->back().column}, {kept.column},
      [keeps_shared](Machine& machine, const Step& step) { run_sifting(machine, step, keeps_shared); });
  return kept;
}

std::optional<Form> united(Builder& builder, const Form& a, const Form& b) {
  const auto more = sifted(builder, b, a, false);
  if (!more) return more;
  if (a.members && more->members && a.members->size() + more->members->size() <= most_members) {
    Members all = *a.members;
    all.insert(all.end(), more->members->begin(), more->members->end());
    return collection(Kind::Set, std::move(all));
  }
  const auto arrays = as_like_arrays(builder, a, *more);
  return arrays ? std::optional(Scanner<Cell>(builder, arrays->front()).followed_by(arrays->back()))
                : std::nullopt;
}

std::optional<Form> compared(Builder& builder, Builtin builtin, const Form& a, const Form& b) {
  const auto only_in_a = sifted(builder, a, b, false);
  if (!only_in_a) return only_in_a;
  const auto size = [&](const Form& set) { return builder.apply(Builtin::Length, {set}, cannot_fail); };
  const Form is_within = builder.apply(Builtin::Equal, {size(*only_in_a), whole(0)}, cannot_fail);
  const Builtin of_sizes = builtin == Builtin::NotEqual ? Builtin::Equal : builtin;
  const Form holds = both(builder, is_within, builder.apply(of_sizes, {size(a), size(b)}, cannot_fail));
  return builtin == Builtin::NotEqual ? negation(builder, holds) : holds;
}

}  // namespace

std::optional<Form> bits_as_array(Builder& builder, const Form& set) {
  if (!builder.may_use_arrays()) return std::nullopt;
  const auto [first, words] = word_columns(builder, set);
  Form element = integer_shape(first, first + 64 * std::ssize(words) - 1);
  element.lane = Lane::I32;
  const Form array = builder.renew(array_shape(Kind::Set, element));
  builder.emit(
      Step::Role::Careful, 12, words, {array.column}, [low = first](Machine& machine, const Step& step) {
        auto* out = machine.make<Slice>(step.results[0]);
        for (std::size_t lane = 0; lane < machine.lanes(); ++lane) {
          out[lane] = 0;
          for (std::int64_t start = low; const Use& word : step.uses) {
            for (auto bits = *machine.input(word.column).from<std::uint64_t>(lane); bits != 0;
                 bits &= bits - 1)
              out[lane] =
                  machine.arena<Cell>().append(out[lane], static_cast<Cell>(start + std::countr_zero(bits)));
            start += 64;
          }
          machine.spend(static_cast<double>(size_of(out[lane])));
        }
      });
  return array;
}

std::optional<Form> set_algebra_rule(Builder& builder, Builtin builtin, const Forms& operands) {
  using enum Builtin;
  const bool takes_iterable = builtin == Union || builtin == Update || builtin == Intersection;
  const bool compares = builtin >= Equal && builtin <= LessEqual;
  if (!takes_iterable && !compares && builtin != BitOr && builtin != BitAnd && builtin != Subtract)
    return std::nullopt;
  const auto a = plain_elements(builder, operands[0], Kind::Set);
  if (!a) return a;
  const auto list = takes_iterable ? plain_elements(builder, operands[1], Kind::List) : std::nullopt;
  const auto b =
      plain_elements(builder, list ? builder.apply(ToSet, {*list}, cannot_fail) : operands[1], Kind::Set);
  if (!b) return b;
  if (compares) return compared(builder, builtin, *a, *b);
  if (builtin == Subtract) return sifted(builder, *a, *b, false);
  return builtin == BitAnd || builtin == Intersection ? sifted(builder, *a, *b, true)
                                                      : united(builder, *a, *b);
}

}  // namespace surely::sample
