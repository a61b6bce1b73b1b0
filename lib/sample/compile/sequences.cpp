/// Lists and tuples as members: the operations that depend on position.

#include <algorithm>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

class SequenceCall : CollectionCall {
 public:
  explicit SequenceCall(const CollectionCall& call) : CollectionCall(call) {}

  std::optional<Form> run() const {
    const bool is_list = kind == Kind::List, has_room = members.size() < most_members;
    switch (builtin) {
      case Builtin::Item: return item();
      case Builtin::Slice: return slice();
      case Builtin::Equal:
      case Builtin::NotEqual: return equality();
      case Builtin::Reversed: return collection(Kind::List, Members(members.rbegin(), members.rend()));
      case Builtin::Unpack: return unpack();
      case Builtin::Multiply: return repeated();
      case Builtin::Add: return joined(operands[1], true);
      case Builtin::Extend: return is_list ? joined(operands[1], false) : std::nullopt;
      case Builtin::Append:
        return is_list && has_room ? joined(collection(kind, {{operands[1]}}), true) : std::nullopt;
      case Builtin::SetItem:
      case Builtin::Pop: return is_list ? change_place() : std::nullopt;
      case Builtin::Remove: return is_list ? remove() : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  using Maybe = std::optional<Form>;

  /// For each member, how many before it are present.
  Forms places(const Members& of) const {
    Forms counts{whole(0)};
    for (const Member& member : of) counts.push_back(apply(Builtin::Add, {counts.back(), member.present}));
    return counts;
  }

  Maybe checked_index() const {
    const Form length =
        is_dense(members) ? whole(static_cast<std::int64_t>(members.size())) : places(members).back();
    const Maybe index = members.empty() ? std::nullopt : index_from_start(builder, operands[1], length);
    if (!index) return index;
    require(
        both(builder, test(Builtin::LessEqual, {whole(0), *index}), test(Builtin::Less, {*index, length})));
    return narrowed(*index, 0, static_cast<std::int64_t>(members.size()) - 1);
  }

  /// For each member, whether it is the one at this index.
  Forms hits(const Members& of, const Form& index) const {
    const Forms counts = places(of);
    Forms found;
    for (std::size_t i = 0; i < of.size(); ++i)
      found.push_back(both(builder, of[i].present, test(Builtin::Equal, {counts[i], index})));
    return found;
  }

  Form item_at(const Members& of, const Form& index) const {
    const Form bounds = exact_shape(index).value();
    const auto last = static_cast<std::int64_t>(of.size()) - 1;
    Forms choices;
    if (is_dense(of)) {
      const std::int64_t low = std::clamp<std::int64_t>(bounds.low, 0, last),
                         high = std::clamp(bounds.high, low, last);
      for (std::int64_t i = low; i <= high; ++i) choices.push_back(of[i].item);
      return low == high ? choices[0] : pick(builder, apply(Builtin::Subtract, {index, whole(low)}), choices);
    }
    // The member wanted is the first that has more than `index` present up to and including itself.
    const Forms counts = places(of);
    Form place = whole(0);
    for (std::size_t i = 0; i < of.size(); ++i) {
      choices.push_back(of[i].item);
      if (i > 0) place = apply(Builtin::Add, {place, test(Builtin::LessEqual, {counts[i], index})});
    }
    return item_at(members_of(choices), place);
  }

  static Members members_of(const Forms& items) {
    Members dense;
    for (const Form& item : items) dense.push_back({item});
    return dense;
  }

  Maybe item() const {
    const Maybe index = checked_index();
    return index ? Maybe(item_at(members, *index)) : index;
  }

  Maybe change_place() const {
    const Maybe index = checked_index();
    if (!index) return index;
    Members changed = members;
    const Forms found = hits(members, *index);
    for (std::size_t i = 0; i < changed.size(); ++i) {
      if (builtin == Builtin::SetItem)
        changed[i].item = select(builder, found[i], operands[2], changed[i].item);
      if (builtin == Builtin::Pop)
        changed[i].present = both(builder, changed[i].present, negation(builder, found[i]));
    }
    return collection(kind, std::move(changed));
  }

  Maybe remove() const {
    Members changed = members;
    const Forms found = matches(*this, operands[1]);
    const bool is_unique = are_rising_constants(members);
    Form seen = Value::boolean(false);
    for (std::size_t i = 0; i < changed.size(); ++i) {
      const Form is_first = is_unique ? found[i] : both(builder, found[i], negation(builder, seen));
      changed[i].present = both(builder, changed[i].present, negation(builder, is_first));
      seen = either(builder, seen, found[i]);
    }
    require(seen);
    return collection(kind, std::move(changed));
  }

  Maybe repeated() const {
    const auto times = exact_shape(operands[1]);
    if (!times || times->denominator != 1 || times->high * Wide{std::ssize(members) + 1} > most_members)
      return std::nullopt;
    Members all;
    for (std::int64_t round = 0; round < times->high; ++round) {
      const Form is_wanted = test(Builtin::Less, {whole(round), operands[1]});
      for (const Member& member : members)
        all.push_back({member.item, both(builder, member.present, is_wanted)});
    }
    return collection(kind, std::move(all));
  }

  Maybe slice() const {
    const auto is_none = [](const Form& bound) { return bound.is_constant() && bound.value.is(Kind::None); };
    if (is_dense(members) &&
        std::all_of(operands.begin() + 1, operands.end(), std::mem_fn(&Form::is_constant)))
      return constant_slice();
    if (!is_none(operands[3]) && !identical(operands[3], whole(1))) return std::nullopt;
    const Forms counts = places(members);
    const Maybe start =
        is_none(operands[1]) ? whole(0) : index_from_start(builder, operands[1], counts.back());
    const Maybe stop =
        is_none(operands[2]) ? whole(largest_exact) : index_from_start(builder, operands[2], counts.back());
    if (!start || !stop) return std::nullopt;
    Members kept = members;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const Form is_within = both(builder, test(Builtin::LessEqual, {*start, counts[i]}),
                                  test(Builtin::Less, {counts[i], *stop}));
      kept[i].present = both(builder, kept[i].present, is_within);
    }
    return collection(kind, std::move(kept));
  }

  Maybe constant_slice() const {
    std::vector<Value> arguments{Value::range({0, 1, static_cast<std::int64_t>(members.size())})};
    for (const Form& bound : std::span(operands).subspan(1)) arguments.push_back(bound.value);
    try {
      const Value indices = surely::apply(Builtin::ToList, {surely::apply(Builtin::Slice, arguments)});
      Members kept;
      for (const Value& index : indices.items()) kept.push_back(members[index.small()]);
      return collection(kind, std::move(kept));
    } catch (const ModelError&) {
      return std::nullopt;
    }
  }

  Maybe equality() const {
    const Maybe other = as_collection(operands[1]);
    if (!other || other->kind != kind) return std::nullopt;
    const Members &a = members, &b = *other->members;
    const auto shared = static_cast<std::int64_t>(std::min(a.size(), b.size()));
    if (!(is_dense(a) && is_dense(b)) && shared * std::max(a.size(), b.size()) > 1000) return std::nullopt;
    const Form length = length_of(builder, a);
    Form is_equal = test(Builtin::Equal, {length, length_of(builder, b)});
    for (std::int64_t i = 0; i < shared && !is_equal.always(false); ++i) {
      const Form agree = test(Builtin::Equal, {item_at(a, whole(i)), item_at(b, whole(i))});
      is_equal =
          both(builder, is_equal, either(builder, agree, test(Builtin::LessEqual, {length, whole(i)})));
    }
    return builtin == Builtin::Equal ? is_equal : negation(builder, is_equal);
  }

  Maybe unpack() const {
    if (!operands[1].is_constant() || !operands[2].always(false)) return std::nullopt;
    const std::int64_t size = operands[1].value.small();
    if (size > static_cast<std::int64_t>(members.size())) return std::nullopt;
    require(test(Builtin::Equal, {length_of(builder, members), operands[1]}));
    Forms items;
    for (std::int64_t i = 0; i < size; ++i) items.push_back(item_at(members, whole(i)));
    return collection(Kind::List, members_of(items));
  }

  Maybe joined(const Form& tail, bool needs_same_kind) const {
    const Maybe other = as_collection(tail);
    if (!other || other->kind > Kind::List || (needs_same_kind && other->kind != kind)) return std::nullopt;
    if (members.size() + other->members->size() > most_members) return std::nullopt;
    Members all = members;
    all.insert(all.end(), other->members->begin(), other->members->end());
    return collection(kind, std::move(all));
  }
};

}  // namespace

std::optional<Form> sequence_rule(const CollectionCall& call) { return SequenceCall(call).run(); }

}  // namespace surely::sample
