/// Sorting the members of a collection, and comparing two sequences, with no branches.

#include <algorithm>

#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

/// The comparators of Batcher's merge exchange (Knuth's algorithm 5.2.2M). Those that no wanted place depends
/// on are dropped with the other dead steps.
template <class Exchange>
void sorting_network(std::size_t size, const Exchange& exchange) {
  const std::size_t top = std::bit_ceil(size) / 2;
  for (std::size_t p = top; p > 0; p /= 2) {
    for (std::size_t q = top, r = 0, d = p;; d = q - p, q /= 2, r = p) {
      for (std::size_t i = 0; i + d < size; ++i) {
        if ((i & p) == r) exchange(i, i + d);
      }
      if (q == p) break;
    }
  }
}

bool are_comparable(const Value& entries) {
  try {
    // Sets have an order() that is not Python's.
    if (ir::nested_kinds(ir::facts_of(entries)).meets({Kind::Set, Kind::Dict, Kind::Counter})) return false;
    const auto items = entries.items();
    for (std::size_t i = 0; i + 1 < items.size(); ++i) apply(Builtin::Less, {items[i], items[i + 1]});
    return true;
  } catch (const ModelError&) {
    return false;
  }
}

std::optional<Members> sorted_reals(Builder& builder, Members members, bool is_reversed) {
  if (!is_dense(members) || !are_numbers(members)) return std::nullopt;
  sorting_network(members.size(), [&](std::size_t i, std::size_t j) {
    const Forms pair{members[i].item, members[j].item};
    members[is_reversed ? j : i].item = builder.apply(Builtin::Lesser, pair, cannot_fail);
    members[is_reversed ? i : j].item = builder.apply(Builtin::Greater, pair, cannot_fail);
  });
  return members;
}

/// A stable sort of a few members by their `mapped` numbers: each one's place counts those before it.
std::optional<Form> ranked(const CollectionCall& call, const Members& members, bool is_reversed,
                           std::size_t wanted) {
  const bool has_numbers = std::all_of(members.begin(), members.end(), [](const Member& member) {
    return rounding_of(member.mapped).has_value();
  });
  if (members.size() > 32 || !has_numbers) return std::nullopt;
  Builder& builder = call.builder;
  Forms places(members.size(), whole(0));
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (std::size_t j = i + 1; j < members.size(); ++j) {
      const Form overtakes = call.test(
          Builtin::Less, {members[is_reversed ? i : j].mapped, members[is_reversed ? j : i].mapped});
      places[i] = call.apply(Builtin::Add, {places[i], both(builder, members[j].present, overtakes)});
      places[j] = call.apply(Builtin::Add,
                             {places[j], both(builder, members[i].present, negation(builder, overtakes))});
    }
  }
  const Form length = length_of(builder, members);
  Members sorted;
  for (std::int64_t place = 0; sorted.size() < std::min(wanted, members.size()); ++place) {
    Form item = members[0].item;
    for (std::size_t i = 1; i < members.size(); ++i) {
      item = select(builder,
                    both(builder, members[i].present, call.test(Builtin::Equal, {places[i], whole(place)})),
                    members[i].item, item);
    }
    sorted.push_back({item, call.test(Builtin::Less, {whole(place), length})});
  }
  return collection(Kind::List, std::move(sorted));
}

std::optional<Form> sorted_by(const CollectionCall& call) {
  const auto keys = as_collection(call.operands[1]);
  if (call.kind > Kind::List || !keys || keys->members->size() != call.members.size() ||
      !call.operands[2].is_constant())
    return std::nullopt;
  Members members = call.members;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!identical(members[i].present, (*keys->members)[i].present)) return std::nullopt;
    members[i].mapped = (*keys->members)[i].item;
  }
  return ranked(call, members, truth(call.operands[2].value), members.size());
}

std::optional<Form> most_common(const CollectionCall& call) {
  const Form& wanted = call.operands[1];
  if (call.kind != Kind::Counter || !(identical(wanted, Value()) || wanted.value.is_small()))
    return std::nullopt;
  Members pairs = call.members;
  for (Member& pair : pairs) pair.item = collection(Kind::Tuple, {{pair.item}, {pair.mapped}});
  return ranked(call, pairs, true,
                wanted.value.is_small() ? std::max<std::int64_t>(wanted.value.small(), 0) : pairs.size());
}

bool is_text(const Form& form) {
  const std::vector<Value> values = possible_values(form);
  return !values.empty() &&
         std::ranges::all_of(values, [](const Value& value) { return value.is(Kind::Str); });
}

/// Whether they are sequences of one kind and of fixed lengths, whose members can always be compared.
bool have_ordered_members(const Form& a, const Form& b) {
  const auto x = as_collection(a), y = x ? as_collection(b) : x;
  if (!x || !y || x->kind != y->kind || x->kind < Kind::Str || x->kind > Kind::List) return false;
  if (!is_dense(*x->members) || !is_dense(*y->members)) return false;
  for (std::size_t i = 0; i < std::min(x->members->size(), y->members->size()); ++i) {
    const Form &p = (*x->members)[i].item, &q = (*y->members)[i].item;
    if (!(rounding_of(p) && rounding_of(q)) && !(is_text(p) && is_text(q)) && !have_ordered_members(p, q))
      return false;
  }
  return true;
}

/// `order` is Less or LessEqual.
Form precedes(Builder& builder, Builtin order, const Form& a, const Form& b) {
  const Members x = *as_collection(a).value().members, y = *as_collection(b).value().members;
  const auto test = [&](Builtin builtin, const Form& p, const Form& q) {
    return as_condition(builder, builder.apply(builtin, {p, q}, cannot_fail));
  };
  Form holds = test(order, whole(std::ssize(x)), whole(std::ssize(y)));
  for (std::size_t i = std::min(x.size(), y.size()); i-- > 0;) {
    holds = either(builder, test(Builtin::Less, x[i].item, y[i].item),
                   both(builder, test(Builtin::Equal, x[i].item, y[i].item), holds));
  }
  return holds;
}

}  // namespace

std::optional<Form> lexicographic_rule(Builder& builder, Builtin builtin, const Forms& operands) {
  if (builtin < Builtin::Less || builtin > Builtin::Greater) return std::nullopt;
  const Form &a = operands[0], &b = operands[1];
  // A letter cannot be taken apart.
  if ((!a.members && !b.members) || !have_ordered_members(a, b)) return std::nullopt;
  if (builtin == Builtin::Lesser) return select(builder, precedes(builder, Builtin::Less, b, a), b, a);
  if (builtin == Builtin::Greater) return select(builder, precedes(builder, Builtin::Less, a, b), b, a);
  return precedes(builder, builtin, a, b);
}

bool are_rising_constants(const Members& members) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Value& value = members[i].item.value;
    if (!value.is_small() || (i > 0 && value.small() <= members[i - 1].item.value.small())) return false;
  }
  return true;
}

std::optional<Members> sorted_members(Builder& builder, const Members& members, bool is_reversed) {
  if (are_rising_constants(members)) {
    return is_reversed ? Members(members.rbegin(), members.rend()) : members;
  }
  Forms items;
  for (const Member& member : members) items.push_back(member.item);
  if (std::any_of(items.begin(), items.end(), [](const Form& item) { return item.is(Layout::Real); })) {
    return sorted_reals(builder, members, is_reversed);
  }
  auto codes = common_codes(builder, items, 0);
  if (!codes || (codes->shape.is(Layout::Coded) && !are_comparable(codes->shape.value))) return std::nullopt;
  const Lane lane = codes->shape.lane;
  std::vector<Register>& columns = codes->columns;
  // An absent member takes the last value; which of equals is dropped makes no difference.
  const Register last = builder.constant(lane, is_reversed ? codes->shape.low : codes->shape.high);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].present.always(true)) continue;
    columns[i] = builder.map(Operation::Select, lane, lane,
                             {column_of(builder, members[i].present, Lane::I8), columns[i], last});
  }
  sorting_network(columns.size(), [&](std::size_t i, std::size_t j) {
    const std::vector<Register> pair{columns[i], columns[j]};
    columns[is_reversed ? j : i] = builder.map(Operation::Min, lane, lane, pair);
    columns[is_reversed ? i : j] = builder.map(Operation::Max, lane, lane, pair);
  });
  const Form length = length_of(builder, members);
  Members sorted;
  for (const Register column : columns) {
    const Form is_within =
        builder.apply(Builtin::Less, {whole(static_cast<std::int64_t>(sorted.size())), length});
    sorted.push_back({codes->shape, as_condition(builder, is_within)});
    sorted.back().item.column = column;
  }
  return sorted;
}

std::optional<Form> sorting_rule(const CollectionCall& call) {
  switch (call.builtin) {
    case Builtin::SortedBy: return sorted_by(call);
    case Builtin::MostCommon: return most_common(call);
    case Builtin::Sorted: {
      if (!call.operands[1].is_constant() || call.members.size() > most_members) return std::nullopt;
      const auto sorted = sorted_members(call.builder, call.members, truth(call.operands[1].value));
      return sorted ? std::optional(collection(Kind::List, *sorted)) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

}  // namespace surely::sample
