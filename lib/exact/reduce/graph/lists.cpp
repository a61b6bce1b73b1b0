/// The algebra's rules for lists and tuples. Each gives a fault exactly where the operation would fail.

#include <algorithm>

#include "exact/reduce/graph/algebra.hpp"
#include "exact/reduce/graph/decisions.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t longest_constant_list = 2048;
constexpr double most_cases = 512;
constexpr int most_undecided_places = 3;

bool is_sequence(const Cell& cell) { return cell.is(Builtin::MakeList) || cell.is(Builtin::MakeTuple); }

enum class Role : std::uint8_t {
  Read,    ///< its value matters
  Opened,  ///< its elements are moved about unread
  Moved,   ///< it is moved about unread
};

Role role(Builtin builtin, std::size_t operand) {
  using enum Builtin;
  switch (builtin) {
    case Add:
    case Extend:
    case Product: return Role::Opened;
    case Append: return operand == 0 ? Role::Opened : Role::Moved;
    case Insert:
    case SetItem: return operand == 0 ? Role::Opened : operand == 1 ? Role::Read : Role::Moved;
    case Item:
    case Slice:
    case Pop:
    case Unpack:
    case Gather:
    case Reversed:
    case ToList:
    case ToTuple:
    case Copy:
    case Permutations:
    case Combinations: return operand == 0 ? Role::Opened : Role::Read;
    default: return Role::Read;
  }
}

}  // namespace

std::optional<Nodes> Algebra::plain_items(Node list) {
  const Value* known = graph_.value(list);
  if (known == nullptr)
    return is_sequence(graph_[list]) ? std::optional(graph_[list].operands) : std::nullopt;
  if (!(known->is(Kind::List) || known->is(Kind::Tuple)) || known->items().size() > longest_constant_list)
    return {};
  Nodes items;
  for (const Value& item : known->items()) items.push_back(graph_.constant(item));
  return items;
}

Algebra::Rewritten Algebra::appended(Node longer, Node shorter) {
  const Cell& cell = graph_[longer];
  if (cell.is(Builtin::Append))
    return cell.operands[0] == shorter ? Rewritten(cell.operands[1]) : std::nullopt;
  auto items = plain_items(longer);
  if (!items || items->empty() || graph_.facts(longer).kinds.has(Kind::Tuple)) return {};
  const Node last = items->back();
  items->pop_back();
  return items == plain_items(shorter) ? Rewritten(last) : std::nullopt;
}

std::optional<Elements> Algebra::elements(Node list) {
  const Node always = graph_.boolean(true);
  Elements found;  // Backwards, until the end.
  while (graph_[list].is(Builtin::Append) || graph_[list].is(Builtin::Select)) {
    const Nodes& operands = graph_[list].operands;
    if (graph_[list].is(Builtin::Append)) {
      found.push_back({always, operands[1]});
      list = operands[0];
    } else if (const auto item = appended(operands[1], operands[2])) {
      found.push_back({operands[0], *item});
      list = operands[2];
    } else if (const auto other = appended(operands[2], operands[1])) {
      found.push_back({graph_.negation(operands[0]), *other});
      list = operands[1];
    } else {
      return {};
    }
  }
  const auto start = plain_items(list);
  if (!start || (!found.empty() && graph_.facts(list).kinds.has(Kind::Tuple))) return {};
  for (auto item = start->rbegin(); item != start->rend(); ++item) found.push_back({always, *item});
  std::reverse(found.begin(), found.end());
  graph_.budget().spend(10 * found.size());
  return found;
}

bool Algebra::is_plain(const Elements& elements) {
  const Node always = graph_.boolean(true);
  return std::all_of(elements.begin(), elements.end(),
                     [&](Element element) { return element.guard == always; });
}

Node Algebra::list_of(const Elements& elements) {
  Node list = graph_.constant(Value::list({}));
  for (const auto [guard, item] : elements)
    list = graph_.select(guard, apply(Builtin::Append, {list, item}), list);
  return list;
}

Node Algebra::from_handles(const Value& value) {
  if (value.is(Kind::Handle)) return static_cast<Node>(value.small());
  if (!value.has_handles()) return graph_.constant(value);
  Nodes items;
  for (const Value& item : value.items()) items.push_back(from_handles(item));
  return graph_.apply(value.is(Kind::List) ? Builtin::MakeList : Builtin::MakeTuple, std::move(items));
}

/// Runs an operation that only moves elements about, on handles that stand for them.
Algebra::Rewritten Algebra::rearrange(Builtin builtin, const Nodes& operands) {
  const auto spelt_out = [&](Node node) { return graph_.is_spelt_out(node); };
  if (builtin == Builtin::Gather && graph_[operands[1]].is(Builtin::MakeList)) {
    Nodes items;
    for (const Node place : graph_[operands[1]].operands)
      items.push_back(apply(Builtin::Item, {operands[0], place}));
    return graph_.apply(Builtin::MakeList, std::move(items));
  }
  const bool grows = builtin == Builtin::Append || builtin == Builtin::Insert || builtin == Builtin::SetItem;
  if (!grows && std::none_of(operands.begin(), operands.end(), spelt_out)) return {};
  std::vector<Value> values;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Cell& cell = graph_[operands[i]];
    if (const Value* known = graph_.value(operands[i])) {
      if (is_fault(*known) || (i == 0 && grows && !known->is(Kind::List))) return {};
      if (i == 0 && (known->is(Kind::Set) || known->is(Kind::Dict) || known->is(Kind::Counter))) return {};
      values.push_back(*known);
    } else if (role(builtin, i) == Role::Moved) {
      values.push_back(Value::handle(operands[i]));
    } else if (role(builtin, i) == Role::Opened && is_sequence(cell)) {
      graph_.budget().spend(20 * cell.operands.size());
      std::vector<Value> items;
      items.reserve(cell.operands.size());
      for (const Node item : cell.operands) items.push_back(Value::handle(item));
      values.push_back(cell.is(Builtin::MakeList) ? Value::list(std::move(items))
                                                  : Value::tuple(std::move(items)));
    } else {
      return {};
    }
  }
  try {
    return from_handles(surely::apply(builtin, std::span(values)));
  } catch (const LimitError&) {
    return graph_.constant(graph_.add_fault({Fault::Cause::Unknown}));
  } catch (const ModelError& error) {
    return graph_.constant(graph_.add_fault({Fault::Cause::Mistake, error.what()}));
  }
}

Algebra::Rewritten Algebra::fold(Builtin builtin, const Nodes& operands, const Elements& elements) {
  using enum Builtin;
  const auto chain = [&](Builtin link, Node total, const auto& term) {
    for (const Element element : elements) total = graph_.apply(link, {total, term(element)});
    return total;
  };
  const auto matches = [&](Element element) {
    return graph_.both(element.guard, apply(Equal, {element.item, operands[1]}));
  };
  const auto guard = [](Element element) { return element.guard; };
  const auto is_rational = [&](Element element) {
    return graph_.facts(element.item).kinds.within(ir::rational_kinds);
  };
  const bool numeric = std::all_of(elements.begin(), elements.end(), is_rational);
  switch (builtin) {
    case Length:
      if (is_plain(elements)) return graph_.integer(std::ssize(elements));
      return chain(Add, graph_.integer(0), guard);
    case Truth: return chain(Or, graph_.boolean(false), guard);
    case Count: return chain(Add, graph_.integer(0), matches);
    case Contains: return chain(Or, graph_.boolean(false), matches);
    case Sum:
    case Prod: {
      if (!numeric) return {};
      const Node unit = graph_.integer(builtin == Sum ? 0 : 1);
      return chain(builtin == Sum ? Add : Multiply, unit,
                   [&](Element element) { return graph_.select(element.guard, element.item, unit); });
    }
    case Mean:
      if (!numeric || graph_.facts(operands[0]).length.low < 1) return {};
      return graph_.apply(Divide, {apply(Sum, operands), apply(Length, operands)});
    case Min:
    case Max: return numeric ? extreme(builtin, elements) : std::nullopt;
    case Index: {
      if (!is_plain(elements)) return {};
      Nodes tests;
      for (const Element element : elements) tests.push_back(matches(element));
      Node place = graph_.apply(Index, {graph_.constant(Value::list({})), operands[1]});
      for (auto i = std::ssize(tests); i-- > 0;) place = graph_.select(tests[i], graph_.integer(i), place);
      return place;
    }
    case Item: {
      const Value* place = graph_.value(operands[1]);
      return place != nullptr && place->is_small() ? pick(elements, place->small()) : std::nullopt;
    }
    case Append: return graph_.apply(Append, operands);
    case ToList: return list_of(elements);
    case Sorted: return sort(operands, elements);
    case Median: {
      if (!numeric || !is_plain(elements) || elements.empty()) return {};
      const Node sorted = apply(Sorted, {operands[0], graph_.boolean(false)});
      const Node upper = apply(Item, {sorted, graph_.integer(std::ssize(elements) / 2)});
      if (elements.size() % 2 == 1) return upper;
      const Node lower = apply(Item, {sorted, graph_.integer(std::ssize(elements) / 2 - 1)});
      return graph_.apply(Divide, {graph_.apply(Add, {lower, upper}), graph_.integer(2)});
    }
    default: return {};
  }
}

Algebra::Rewritten Algebra::extreme(Builtin builtin, const Elements& elements) {
  const Builtin link = builtin == Builtin::Max ? Builtin::Greater : Builtin::Lesser;
  const Node if_empty = graph_.apply(builtin, {graph_.constant(Value::list({}))});
  if (elements.empty()) return if_empty;
  // An element that is not there counts as a number that loses to them all.
  double reach = 0;
  for (const Element element : elements) {
    const ir::Interval range = graph_.facts(element.item).range;
    reach = std::max({reach, -range.low, range.high});
  }
  if (!is_plain(elements) && !(reach < 1e15)) return {};
  const auto beyond = static_cast<std::int64_t>(std::min(reach, 1e15)) + 2;
  const Node loser = graph_.integer(builtin == Builtin::Max ? -beyond : beyond);
  Rewritten best;
  Node any = graph_.boolean(false);
  for (const auto [guard, item] : elements) {
    const Node entrant = graph_.select(guard, item, loser);
    best = best ? graph_.apply(link, {*best, entrant}) : entrant;
    any = graph_.either(any, guard);
  }
  return graph_.select(any, *best, if_empty);
}

Algebra::Rewritten Algebra::pick(const Elements& elements, std::int64_t place) {
  Elements in_turn = elements;
  if (place < 0) std::reverse(in_turn.begin(), in_turn.end());
  const Node wanted = graph_.integer(place < 0 ? -1 - place : place);
  Node passed = graph_.integer(0);
  for (Element& element : in_turn) {
    const Node guard = element.guard;
    if (place != 0 && place != -1)
      element.guard = graph_.both(guard, apply(Builtin::Equal, {passed, wanted}));
    passed = graph_.apply(Builtin::Add, {passed, guard});
  }
  Node item = graph_.apply(Builtin::Item, {graph_.constant(Value::list({})), graph_.integer(place)});
  for (auto element = in_turn.rbegin(); element != in_turn.rend(); ++element) {
    item = graph_.select(element->guard, element->item, item);
  }
  return item;
}

Algebra::Rewritten Algebra::compare_lists(Builtin builtin, const Nodes& operands) {
  if (builtin != Builtin::Equal || !(graph_.is_spelt_out(operands[0]) || graph_.is_spelt_out(operands[1]))) {
    return {};
  }
  const auto left = elements(operands[0]);
  const auto right = elements(operands[1]);
  if (!left || !right || !is_plain(*left) || !is_plain(*right)) return {};
  Node same = graph_.boolean(graph_.facts(operands[0]).kinds == graph_.facts(operands[1]).kinds &&
                             left->size() == right->size());
  for (std::size_t i = 0; i < std::min(left->size(), right->size()); ++i) {
    same = graph_.both(same, apply(Builtin::Equal, {(*left)[i].item, (*right)[i].item}));
  }
  return same;
}

Node Algebra::shifted(Node pick, Node step) {
  const Cell& cell = graph_[pick];
  if (!cell.is(Builtin::Select)) return graph_.apply(Builtin::Add, {pick, step});
  const Cell call{{Form::Apply, Builtin::Add}, {pick, step}};
  if (const Node* const known = done_.find(call)) return *known;
  const Node yes = shifted(cell.operands[1], step);
  const Node result = graph_.select(cell.operands[0], yes, shifted(cell.operands[2], step));
  return done_[call] = result;
}

Algebra::Rewritten Algebra::as_choice(Node place) {
  if (only_picks(place)) return {};
  const Cell& cell = graph_[place];
  const bool steps_from_pick =
      cell.is(Builtin::Add) && graph_.value(cell.operands[1]) != nullptr && only_picks(cell.operands[0]);
  if (!steps_from_pick && undecided_places_ == most_undecided_places) return {};
  const Rewritten found =
      steps_from_pick ? shifted(cell.operands[0], cell.operands[1]) : as_decisions(graph_, place);
  if (found && only_picks(*found)) return found;
  undecided_places_ += steps_from_pick ? 0 : 1;
  return {};
}

/// Goes by cases: on which list it is, or on the value of an index into one.
Algebra::Rewritten Algebra::split(Builtin builtin, const Nodes& operands) {
  const bool is_indexed = graph_.is_spelt_out(operands[0]) && role(builtin, 0) == Role::Opened;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Cell& cell = graph_[operands[i]];
    const ir::Facts& facts = graph_.facts(operands[i]);
    const bool is_index = is_indexed && role(builtin, i) == Role::Read &&
                          facts.kinds == ir::Kinds{Kind::Int} && cell.form != Form::Constant;
    if (const auto choice = is_index && in_steps_ ? as_choice(operands[i]) : std::nullopt) {
      Nodes chosen = operands;
      chosen[i] = *choice;
      return apply(builtin, chosen);
    }
    if (cell.is(Builtin::Select) && (is_index || graph_.is_spelt_out(operands[i]))) {
      const auto taking = [&](std::size_t branch) {
        Nodes chosen = operands;
        for (Node& operand : chosen) {
          const Cell& other = graph_[operand];
          if (other.is(Builtin::Select) && other.operands[0] == cell.operands[0])
            operand = other.operands[branch];
        }
        return apply(builtin, chosen);
      };
      const Node yes = taking(1);
      return graph_.select(cell.operands[0], yes, taking(2));
    }
    if (!is_index || !(facts.range.high - facts.range.low < most_cases && std::abs(facts.range.low) < 1e15))
      continue;
    Rewritten result;
    Nodes chosen = operands;
    for (auto place = static_cast<std::int64_t>(facts.range.high); place >= facts.range.low; --place) {
      chosen[i] = graph_.integer(place);
      const Node there = graph_.apply(Builtin::Equal, {operands[i], chosen[i]});
      const Node outcome = apply(builtin, chosen);
      result = result ? graph_.select(there, outcome, *result) : outcome;
    }
    return result;
  }
  return {};
}

}  // namespace surely::exact::reduce
