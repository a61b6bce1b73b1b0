/// The operations on lists, sets and strings that are Arrays. The cells of a set are distinct, in no order.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/bit_sets.hpp"
#include "sample/compile/by_lane.hpp"

namespace surely::sample {
namespace {

bool is_letter(const Form& form) {
  const auto text = form.members ? std::nullopt : as_collection(form, 1);
  return text && text->kind == Kind::Str && text->members->size() == 1 && is_dense(*text->members);
}

class ArrayCall {
 public:
  ArrayCall(Builder& builder, Builtin builtin, const Forms& operands, Hint hint)
      : builder_(builder), builtin_(builtin), operands_(operands), hint_(hint), array_(operands[0]) {}

  std::optional<Form> run() {
    switch (builtin_) {
      case Builtin::Length: return length();
      case Builtin::Truth: return test(Builtin::Less, whole(0), length());
      case Builtin::IsNone: return Value::boolean(false);
      case Builtin::ToSet: return to_set();
      default: return array_.kind == Kind::Set ? on_set() : on_sequence();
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
  static Form with_kind(Form form, Kind kind) {
    form.kind = kind;
    return form;
  }
  template <class Use>
  Form scan(const Use& use) const {
    return with_scanner(builder_, array_, use);
  }
  Form length() const { return array_length(builder_, array_); }

  Maybe on_sequence() {
    switch (builtin_) {
      case Builtin::Item: return at_index();
      case Builtin::Slice: return slice();
      case Builtin::Equal:
      case Builtin::NotEqual: return equality();
      case Builtin::ToCounter: return count_each(builder_, array_);
      case Builtin::Add: {
        const Maybe longer = append_word(builder_, array_, operands_[1]);
        return longer ? longer : joined(operands_[1]);
      }
      case Builtin::ToList: return with_kind(copied(), Kind::List);
      case Builtin::Reversed: return with_kind(reversed(array_), Kind::List);
      default: return array_.kind == Kind::Str ? on_text() : on_list();
    }
  }

  Maybe on_text() const {
    if (builtin_ < Builtin::Contains || builtin_ > Builtin::Index || !is_letter(operands_[1]))
      return search_text(builder_, builtin_, operands_);
    return search();
  }

  Maybe on_list() {
    switch (builtin_) {
      case Builtin::Append: return joined(collection(Kind::List, {{operands_[1]}}));
      case Builtin::Extend: return joined(operands_[1]);
      case Builtin::SetItem: return widen(operands_[2]) ? at_index() : std::nullopt;
      case Builtin::Insert: return widen(operands_[2]) ? insert() : std::nullopt;
      case Builtin::Pop: return at_index();
      case Builtin::Contains:
      case Builtin::Count:
      case Builtin::Index:
      case Builtin::Remove: return search();
      default: return on_elements();
    }
  }

  Maybe on_set() {
    switch (builtin_) {
      case Builtin::ToList: return cells_decide_order(*array_.element) ? Maybe(sorted()) : std::nullopt;
      case Builtin::AddTo: return add({{operands_[1]}});
      case Builtin::Union:
      case Builtin::Update: {
        const Maybe more = operands_.size() == 2 ? as_collection(operands_[1]) : std::nullopt;
        return more ? add(*more->members) : std::nullopt;
      }
      case Builtin::Contains:
      case Builtin::Discard:
      case Builtin::Remove: return is_hashable(operands_[1]) ? search() : std::nullopt;
      default: return on_elements();
    }
  }

  Maybe on_elements() const {
    if (builtin_ == Builtin::Copy) return copied();
    if (!cells_decide_order(*array_.element)) return std::nullopt;
    const auto require_some = [&] { require(test(Builtin::Less, whole(0), length())); };
    if (builtin_ == Builtin::Min || builtin_ == Builtin::Max) {
      require_some();
      return scan([&](const auto& scanner) { return scanner.extreme(builtin_ == Builtin::Min); });
    }
    if (builtin_ == Builtin::Sorted && operands_[1].is_constant())
      return truth(operands_[1].value) ? reversed(sorted()) : sorted();
    if (array_.element->members) return std::nullopt;
    const auto sum = [&] { return scan([](const auto& scanner) { return scanner.sum(); }); };
    switch (builtin_) {
      case Builtin::Sum: return sum();
      case Builtin::Mean:
        require_some();
        return apply(Builtin::Divide, sum(), narrowed(length(), 1, largest_exact));
      case Builtin::Variance: {
        if (!array_.element->is(Layout::Real) || array_.element->rounding != Rounding::Continuous)
          return std::nullopt;
        require(test(Builtin::Less, whole(1), length()));
        const Form size = narrowed(length(), 2, largest_exact);
        return apply(Builtin::Divide,
                     Scanner<double>(builder_, array_).sum_of_squares(apply(Builtin::Divide, sum(), size)),
                     apply(Builtin::Subtract, size, whole(1)));
      }
      case Builtin::Median:
        if (array_.element->kind == Kind::Bool) return std::nullopt;
        require_some();
        return median();
      default: return std::nullopt;
    }
  }

  Form copied() const {
    return scan([](const auto& scanner) { return scanner.copy(); });
  }
  Form sorted() const {
    return with_kind(scan([](const auto& scanner) { return scanner.sorted(); }), Kind::List);
  }
  Form reversed(const Form& array) const {
    return with_scanner(builder_, array, [](const auto& scanner) { return scanner.reversed(); });
  }

  Form median() const {
    const Form in_order = sorted();
    const auto at_half = [&](const Form& twice) {
      return apply(Builtin::Item, in_order, apply(Builtin::FloorDivide, twice, whole(2)));
    };
    const Form size = narrowed(length(), 1, largest_exact);
    return apply(Builtin::Divide,
                 apply(Builtin::Add, at_half(apply(Builtin::Subtract, size, whole(1))), at_half(size)),
                 whole(2));
  }

  Maybe to_set() const {
    if (array_.kind == Kind::Set) return copied();
    if (words_needed(*array_.element).value_or(9) <= 8) {
      return bit_set_from(*array_.element, [&](std::int64_t first) {
        return Scanner<Cell>(builder_, array_).bits_from(first);
      });
    }
    if (!is_hashable(*array_.element) || !cells_decide_equality(*array_.element)) return std::nullopt;
    return with_kind(scan([](const auto& scanner) { return scanner.distinct(); }), Kind::Set);
  }

  /// Makes room in the shape for the item.
  bool widen(const Form& item) {
    const Maybe wider = with_room(builder_, array_, item);
    array_ = wider.value_or(array_);
    return wider.has_value();
  }

  Maybe joined(const Form& tail) {
    const Maybe more = tail.is(Layout::Array) ? tail : as_collection(tail);
    Maybe wider = more ? unify_arrays(builder_, array_, *more) : more;
    if (!wider) return wider;
    wider->column = array_.column;
    array_ = *wider;
    if (!more->members) return scan([&](const auto& scanner) { return scanner.followed_by(tail); });
    for (const Member& member : *more->members)
      array_ = scan([&](const auto& scanner) { return scanner.append(member); });
    return array_;
  }

  Maybe equality() const {
    const Maybe shape = unify_arrays(builder_, array_, operands_[1]);
    if (!shape || !cells_decide_equality(*shape->element)) return std::nullopt;
    const Register other = conform_array(builder_, operands_[1], *shape);
    const Form is_equal = scan([&](const auto& scanner) { return scanner.equals(other); });
    return builtin_ == Builtin::Equal ? is_equal : negation(builder_, is_equal);
  }

  Maybe add(const Members& members) {
    const auto fits = [&](const Member& member) { return is_hashable(member.item) && widen(member.item); };
    if (!std::ranges::all_of(members, fits) || !cells_decide_equality(*array_.element)) return std::nullopt;
    for (const Member& member : members) {
      const Register cell = cell_column(builder_, member.item, *array_.element);
      const Form is_new =
          test(Builtin::Equal, scan([&](const auto& scanner) { return scanner.count(cell); }), whole(0));
      array_ = scan([&](const auto& scanner) {
        return scanner.append({member.item, both(builder_, member.present, is_new)});
      });
    }
    return array_;
  }

  Maybe at_index() const {
    const Maybe index = index_from_start(builder_, operands_[1], length());
    if (!index) return index;
    require(
        both(builder_, test(Builtin::LessEqual, whole(0), *index), test(Builtin::Less, *index, length())));
    return scan([&](const auto& scanner) {
      if (builtin_ == Builtin::SetItem) return scanner.put(*index, operands_[2]);
      return builtin_ == Builtin::Pop ? scanner.erase(*index) : scanner.item(*index);
    });
  }

  /// A slice's bound, from 0 to the length.
  Maybe bound(const Form& given) const {
    const Maybe index = index_from_start(builder_, given, length());
    return index ? Maybe(apply(Builtin::Lesser, apply(Builtin::Greater, *index, whole(0)), length())) : index;
  }

  Maybe insert() const {
    const Maybe index = bound(operands_[1]);
    return index ? Maybe(scan([&](const auto& scanner) { return scanner.insert(*index, operands_[2]); }))
                 : index;
  }

  Maybe slice() const {
    const auto is_none = [&](std::size_t i) { return identical(operands_[i], Value()); };
    if (is_none(1) && is_none(2) && identical(operands_[3], whole(-1))) return reversed(array_);
    const Maybe start = is_none(1) ? whole(0) : bound(operands_[1]),
                stop = is_none(2) ? length() : bound(operands_[2]);
    const Value step = is_none(3) ? Value::integer(1) : operands_[3].value;
    if (!start || !stop || !operands_[3].is_constant() || !step.is_small() || step.small() < 1)
      return std::nullopt;
    const Form size = apply(Builtin::Greater, apply(Builtin::Subtract, *stop, *start), whole(0));
    const Form part = scan([&](const auto& scanner) { return scanner.part(*start, size); });
    if (step.small() == 1) return part;
    return with_scanner(builder_, part, [&](const auto& scanner) { return scanner.every(step.small()); });
  }

  Maybe search() const {
    const Maybe wider = with_room(builder_, array_, operands_[1]);
    if (!wider || !cells_decide_equality(*wider->element)) return std::nullopt;
    const Register cell = cell_column(builder_, operands_[1], *wider->element);
    if (builtin_ == Builtin::Count || builtin_ == Builtin::Contains) {
      const Form count = scan([&](const auto& scanner) { return scanner.count(cell); });
      return builtin_ == Builtin::Count ? count : test(Builtin::Less, whole(0), count);
    }
    const Form place = scan([&](const auto& scanner) { return scanner.find(cell); });
    if (builtin_ != Builtin::Discard) require(test(Builtin::Less, place, length()));
    return builtin_ == Builtin::Index ? place
                                      : scan([&](const auto& scanner) { return scanner.erase(place); });
  }

  Builder& builder_;
  Builtin builtin_;
  const Forms& operands_;
  Hint hint_;
  Form array_;
};

}  // namespace

std::optional<Form> array_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const auto result = ArrayCall(builder, builtin, operands, hint).run();
  return result ? std::optional(narrowed(*result, hint.facts)) : result;
}

}  // namespace surely::sample
