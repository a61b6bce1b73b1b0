#include "sample/compile/arrays.hpp"

#include <algorithm>

#include "sample/compile/array_scanner.hpp"
#include "sample/compile/bit_sets.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

/// Numbers are held as themselves. Other values go by the builder's codes, which never change, so that
/// widening an element's shape leaves the cells as they are.
std::optional<Form> element_shape(Builder& builder, const Forms& items) {
  Form shape = items[0];
  for (const Form& item : items) shape = unify(builder, shape, item);
  if (shape.is(Layout::Real)) return holds_rounded(shape) ? std::nullopt : std::optional(shape);
  if (const auto exact = exact_shape(shape); exact && exact->kind != Kind::None) {
    if (exact->low >= largest_cell || exact->high <= -largest_cell) return std::nullopt;
    Form cell = integer_shape(std::max(exact->low, -largest_cell),
                              std::clamp(exact->high, exact->low + 1, largest_cell), exact->kind);
    if (cell.kind == Kind::Bool) cell = integer_shape(0, 1, Kind::Bool);
    cell.denominator = exact->denominator;
    cell.lane = Lane::I32;
    return cell;
  }
  std::map<std::int64_t, Value> by_code;
  for (const Value& value : possible_values(shape)) by_code[builder.code_of(value)] = value;
  if (by_code.empty()) return std::nullopt;
  Form cell = integer_shape(by_code.begin()->first, by_code.rbegin()->first);
  std::vector<Value> entries(cell.high - cell.low + 1, by_code.begin()->second);
  for (const auto& [code, value] : by_code) entries[code - cell.low] = value;
  cell.layout = Layout::Coded;
  cell.lane = Lane::I32;
  cell.value = Value::tuple(std::move(entries));
  return cell;
}

Form array_shape(Kind kind, const Form& element) {
  Form shape;
  shape.layout = Layout::Array;
  shape.lane = Lane::I64;
  shape.kind = kind;
  shape.element = std::make_shared<const Form>(element);
  return shape;
}

Form append_members(Builder& builder, Form array, const Members& members) {
  for (const Member& member : members)
    array = with_scanner(builder, array, [&](const auto& scanner) { return scanner.append(member); });
  return array;
}

class ArrayCall {
 public:
  ArrayCall(Builder& builder, Builtin builtin, const Forms& operands, Hint hint)
      : builder_(builder), builtin_(builtin), operands_(operands), hint_(hint), array_(operands[0]) {}

  std::optional<Form> run() {
    const bool is_text = array_.kind == Kind::Str;
    switch (builtin_) {
      case Builtin::Length: return length();
      case Builtin::Truth: return test(Builtin::Less, whole(0), length());
      case Builtin::IsNone: return Value::boolean(false);
      case Builtin::Item: return at_index();
      case Builtin::Slice: return slice();
      case Builtin::Add: return joined(operands_[1]);
      case Builtin::ToList: return with_kind(Kind::List);
      default: return is_text ? search_text() : on_list();
    }
  }

 private:
  using Maybe = std::optional<Form>;

  Form apply(Builtin builtin, const Form& a, const Form& b) const {
    return builder_.apply(builtin, {a, b}, cannot_fail);
  }
  Form test(Builtin builtin, const Form& a, const Form& b) const {
    return as_condition(builder_, apply(builtin, a, b));
  }
  void require(const Form& is_fine) const {
    if (hint_.may_fail) check_applies(builder_, negation(builder_, is_fine), builtin_, operands_);
  }
  Form with_kind(Kind kind) const {
    Form form = array_;
    form.kind = kind;
    return form;
  }
  template <class Use>
  Form scan(const Use& use) const {
    return with_scanner(builder_, array_, use);
  }

  Form length() const {
    Form size = integer_shape(0, size_mask);
    size.column = builder_.map(Operation::And, Lane::I32, Lane::I32,
                               {builder_.map(Operation::ToI32, Lane::I64, Lane::I32, {array_.column}),
                                builder_.constant(Lane::I32, size_mask)});
    return size;
  }

  Maybe on_list() {
    switch (builtin_) {
      case Builtin::Copy: return array_;
      case Builtin::Append: return joined(collection(Kind::List, {{operands_[1]}}));
      case Builtin::Extend: return joined(operands_[1]);
      case Builtin::SetItem:
        return widen(collection(Kind::List, {{operands_[2]}})) ? at_index() : std::nullopt;
      case Builtin::Pop: return at_index();
      case Builtin::Contains:
      case Builtin::Count:
      case Builtin::Index:
      case Builtin::Remove: return search();
      default: return array_.element->is(Layout::Coded) ? std::nullopt : on_numbers();
    }
  }

  Maybe on_numbers() const {
    const auto require_some = [&] { require(test(Builtin::Less, whole(0), length())); };
    const auto sum = [&] { return scan([](const auto& scanner) { return scanner.sum(); }); };
    switch (builtin_) {
      case Builtin::ToSet:
        if (words_needed(*array_.element).value_or(9) > 8) return std::nullopt;
        return bit_set_from(*array_.element, [&](std::int64_t first) {
          return Scanner<Cell>(builder_, array_).bits_from(first);
        });
      case Builtin::Sum: return sum();
      case Builtin::Mean:
        require_some();
        return apply(Builtin::Divide, sum(), narrowed(length(), 1, largest_exact));
      case Builtin::Min:
      case Builtin::Max:
        require_some();
        return scan([&](const auto& scanner) { return scanner.extreme(builtin_ == Builtin::Min); });
      case Builtin::Sorted:
        if (!operands_[1].is_constant()) return std::nullopt;
        return scan([&](const auto& scanner) { return scanner.sorted(truth(operands_[1].value)); });
      default: return std::nullopt;
    }
  }

  /// Makes room in the shape for the elements of `other`.
  bool widen(const Form& other) {
    Maybe wider = unify_arrays(builder_, array_, other);
    if (!wider) return false;
    wider->column = array_.column;
    array_ = *wider;
    return true;
  }

  Maybe joined(const Form& tail) {
    if (tail.is(Layout::Array))
      return widen(tail) ? Maybe(scan([&](const auto& scanner) { return scanner.followed_by(tail); }))
                         : std::nullopt;
    const Maybe members = as_collection(builder_, tail);
    return members && widen(*members) ? Maybe(append_members(builder_, array_, *members->members))
                                      : std::nullopt;
  }

  Maybe at_index() const {
    const Maybe index = index_from_start(builder_, operands_[1], length());
    if (!index) return index;
    require(
        both(builder_, test(Builtin::LessEqual, whole(0), *index), test(Builtin::Less, *index, length())));
    return scan([&](const auto& scanner) {
      if (builtin_ == Builtin::SetItem) return scanner.set_item(*index, operands_[2]);
      return builtin_ == Builtin::Pop ? scanner.erase(*index) : scanner.item(*index);
    });
  }

  Maybe slice() const {
    const auto bound = [&](const Form& given, const Form& otherwise) -> Maybe {
      if (given.is_constant() && given.value.is(Kind::None)) return otherwise;
      const Maybe index = index_from_start(builder_, given, length());
      return index ? Maybe(apply(Builtin::Lesser, apply(Builtin::Greater, *index, whole(0)), length()))
                   : index;
    };
    const Maybe start = bound(operands_[1], whole(0)), stop = bound(operands_[2], length());
    if (!start || !stop || !identical(operands_[3], Value())) return std::nullopt;
    // Even in a dead lane, these keep within the slice.
    const Form size = apply(Builtin::Greater, apply(Builtin::Subtract, *stop, *start), whole(0));
    const auto narrow = [](Arena<Cell>&, Slice slice, Cell first, Cell count) -> Slice {
      const Slice skipped = std::min<Slice>(static_cast<std::uint32_t>(first), slice & size_mask);
      return ((slice >> size_bits) + skipped) << size_bits |
             std::min<Slice>(static_cast<std::uint32_t>(count), (slice & size_mask) - skipped);
    };
    return Scanner<Cell>(builder_, array_)
        .scan(array_, 0, narrow, column_of(builder_, *start, Lane::I32), size);
  }

  Maybe search() {
    const Form original = array_;
    if (!widen(collection(Kind::List, {{operands_[1]}}))) return std::nullopt;
    const std::vector<Value> values =
        array_.element->is(Layout::Coded) ? distinct(possible_values(*array_.element)) : std::vector<Value>{};
    if (Value::set(values).items().size() != values.size()) return std::nullopt;
    const Register cell = cell_column(builder_, operands_[1], *array_.element);
    array_ = original;
    if (builtin_ == Builtin::Count || builtin_ == Builtin::Contains) {
      const Form count = scan([&](const auto& scanner) { return scanner.count(cell); });
      return builtin_ == Builtin::Count ? count : test(Builtin::Less, whole(0), count);
    }
    const Form place = scan([&](const auto& scanner) { return scanner.find(cell); });
    require(test(Builtin::Less, place, length()));
    return builtin_ == Builtin::Index ? place
                                      : scan([&](const auto& scanner) { return scanner.erase(place); });
  }

  Maybe search_text() const {
    if (operands_.size() != 2 || !operands_[1].value.is(Kind::Str) || operands_[1].value.text().empty())
      return std::nullopt;
    std::vector<Cell> pattern;
    const Value letters = surely::apply(Builtin::ToList, {operands_[1].value});
    for (const Value& letter : letters.items())
      pattern.push_back(static_cast<Cell>(builder_.code_of(letter)));
    const Scanner<Cell> scanner(builder_, array_);
    if (builtin_ == Builtin::Contains || builtin_ == Builtin::Count) {
      const Form count = scanner.scan(integer_shape(0, size_mask), 0.7,
                                      [pattern](Arena<Cell>& arena, Slice slice, Cell, Cell) {
                                        const std::span<const Cell> text = arena.view(slice);
                                        Cell found = 0;
                                        for (std::size_t at = 0; at + pattern.size() <= text.size(); ++at) {
                                          if (!has_at(text.data() + at, pattern)) continue;
                                          ++found;
                                          at += pattern.size() - 1;
                                        }
                                        return found;
                                      });
      return builtin_ == Builtin::Count ? count : test(Builtin::Less, whole(0), count);
    }
    if (builtin_ != Builtin::StartsWith && builtin_ != Builtin::EndsWith && builtin_ != Builtin::Equal &&
        builtin_ != Builtin::NotEqual)
      return std::nullopt;
    const Form has = scanner.scan(
        integer_shape(0, 1, Kind::Bool), 0,
        [pattern, at_end = builtin_ == Builtin::EndsWith](Arena<Cell>& arena, Slice slice, Cell, Cell) {
          const std::span<const Cell> text = arena.view(slice);
          return static_cast<std::int8_t>(
              text.size() >= pattern.size() &&
              has_at(text.data() + (at_end ? text.size() - pattern.size() : 0), pattern));
        });
    if (builtin_ >= Builtin::StartsWith) return has;
    const Form is_equal = both(builder_, has, test(Builtin::Equal, length(), whole(std::ssize(pattern))));
    return builtin_ == Builtin::Equal ? is_equal : negation(builder_, is_equal);
  }

  /// With no early exit, which the processor could not predict.
  static bool has_at(const Cell* text, const std::vector<Cell>& pattern) {
    Cell difference = 0;
    for (const Cell letter : pattern) difference |= letter ^ *text++;
    return difference == 0;
  }

  Builder& builder_;
  Builtin builtin_;
  const Forms& operands_;
  Hint hint_;
  Form array_;
};

}  // namespace

Register cell_column(Builder& builder, const Form& item, const Form& element) {
  if (element.is(Layout::Real)) return real_column(builder, item);
  if (element.is(Layout::Coded)) {
    std::vector<Value> codes = possible_values(item);
    for (Value& code : codes) code = Value::integer(builder.code_of(code));
    return column_of(builder, coded(item, std::move(codes)), Lane::I32);
  }
  const auto exact = over(builder, as_exact(builder, item).value(), element.denominator);
  if (!exact) throw Surprise{Surprise::arrays};
  builder.guard(is_outside(builder, *exact, -largest_cell, largest_cell), Surprise::arrays);
  return column_of(builder, *exact, Lane::I32);
}

std::optional<Form> unify_arrays(Builder& builder, const Form& a, const Form& b) {
  if (!builder.may_use_arrays()) return std::nullopt;
  Forms items;
  std::vector<Kind> kinds;
  for (const Form* form : {&a, &b}) {
    const auto listed =
        form->is(Layout::Array) ? collection(form->kind, {{*form->element}}) : as_collection(builder, *form);
    if (!listed) return std::nullopt;
    kinds.push_back(listed->kind);
    for (const Member& member : *listed->members) items.push_back(member.item);
  }
  if (kinds[0] != kinds[1] || (kinds[0] != Kind::List && kinds[0] != Kind::Str) || items.empty())
    return std::nullopt;
  const auto element = element_shape(builder, items);
  for (const Form* form : {&a, &b}) {
    const Form* held = form->element.get();
    if (!element ||
        (held != nullptr && (held->layout != element->layout || held->denominator != element->denominator)))
      return std::nullopt;
  }
  return array_shape(kinds[0], *element);
}

std::optional<Form> array_from(Builder& builder, const ir::Facts& facts) {
  if (facts.kinds != ir::Kinds{Kind::List} || !facts.element) return std::nullopt;
  const Form list = collection(Kind::List, {{shape_from(builder, facts.element.get(), Surprise::arrays)}});
  return unify_arrays(builder, list, list);
}

Register conform_array(Builder& builder, const Form& form, const Form& shape) {
  // A procedure's shapes come from the facts, and need not suit the forms that it is given.
  const auto both_ways = unify_arrays(builder, shape, form);
  if (!both_ways) throw Surprise{Surprise::arrays};
  if (form.is(Layout::Array)) return form.column;
  Form empty = shape;
  empty.column = builder.constant(Lane::I64, 0);
  return append_members(builder, empty, *as_collection(builder, form).value().members).column;
}

std::optional<Form> array_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const auto result = ArrayCall(builder, builtin, operands, hint).run();
  return result ? std::optional(narrowed(*result, hint.facts)) : result;
}

}  // namespace surely::sample
