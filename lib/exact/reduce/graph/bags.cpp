/// The algebra's rules for sets, Counters, tallies and sorting. Once a pool is arranged by its key, sorting
/// it does nothing, and its counts are the lengths of its runs.

#include <algorithm>

#include "exact/reduce/graph/algebra.hpp"
#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {
namespace {

Nodes items_of(const Elements& elements) {
  Nodes items;
  for (const Element element : elements) items.push_back(element.item);
  return items;
}

}  // namespace

bool ignores_order(Builtin builtin) {
  using enum Builtin;
  return builtin == Sorted || builtin == Max || builtin == Min || builtin == Sum || builtin == Prod ||
         builtin == Count || builtin == Contains || builtin == Length || builtin == ToSet ||
         builtin == Truth || builtin == Mean || builtin == Median;
}

std::uint32_t Algebra::arrange(const Arrangement& arrangement) {
  key_ = graph_.add_table({arrangement.key.items().begin(), arrangement.key.items().end()});
  const std::uint32_t flags = graph_.add_table({Value::boolean(false), Value::boolean(true)});
  first_flag_ = graph_.sources().size();
  const Node one = graph_.integer(1);
  run_lengths_ = {one};
  is_new_ = {graph_.boolean(true)};
  keys_so_far_ = {graph_.integer(1)};
  for (std::size_t place = 0; place < arrangement.sources.size(); ++place) {
    place_of_source_[arrangement.sources[place]] = place;
    if (place == 0) continue;
    is_new_.push_back(graph_.lookup(graph_.add_source({.faces = 2}), flags));
    keys_so_far_.push_back(graph_.apply(Builtin::Add, {keys_so_far_.back(), is_new_.back()}));
    run_lengths_.push_back(
        graph_.select(is_new_.back(), one, graph_.apply(Builtin::Add, {run_lengths_.back(), one})));
  }
  for (std::size_t place = run_lengths_.size() - 1; place-- > 0;) {
    run_lengths_[place] = graph_.select(is_new_[place + 1], run_lengths_[place], run_lengths_[place + 1]);
  }
  same_as_.resize(is_new_.size());
  return first_flag_;
}

std::optional<std::vector<std::size_t>> Algebra::places(const Nodes& nodes) const {
  std::vector<std::size_t> found;
  for (const Node node : nodes) {
    const Cell& cell = graph_[node];
    if (cell.form != Form::Lookup || cell.detail != key_ || !place_of_source_.contains(cell.source))
      return {};
    found.push_back(place_of_source_.at(cell.source));
  }
  return found;
}

Node Algebra::same_key(std::size_t first, std::size_t second) {
  if (first > second) std::swap(first, second);
  Nodes& runs = same_as_[first];
  if (runs.empty()) runs.push_back(graph_.boolean(true));
  while (first + runs.size() <= second)
    runs.push_back(graph_.both(runs.back(), graph_.negation(is_new_[first + runs.size()])));
  const Node same = runs[second - first];
  if (first < second) compared_.try_emplace(same, first, second);
  return same;
}

/// Subsets of a constant set, and intersections with it, are settled member by member.
Algebra::Rewritten Algebra::meet_constant_set(Builtin builtin, const Nodes& operands) {
  using enum Builtin;
  const bool intersects = builtin == BitAnd || builtin == Intersection;
  if (!intersects && builtin != Equal && builtin != LessEqual) return {};
  const std::size_t side = graph_.value(operands[0]) != nullptr ? 1 : 0;
  const Value* constant = graph_.value(operands[1 - side]);
  const auto found = bags_.find(operands[side]);
  if (constant == nullptr || !constant->is(Kind::Set) || found == bags_.end() ||
      found->second.kind != Kind::Set)
    return {};
  const Nodes members = found->second.members;
  const Node list = graph_.apply(MakeList, members);
  if (intersects) {
    if (!has_one_spelling(graph_, graph_.apply(MakeTuple, {list, operands[1 - side]}))) return {};
    Node common = graph_.constant(Value::set({}));
    for (const Value& item : constant->items()) {
      const Node wanted = graph_.constant(item);
      common = graph_.select(apply(Contains, {list, wanted}), graph_.apply(AddTo, {common, wanted}), common);
    }
    return common;
  }
  Node holds = graph_.boolean(true);
  for (const Node member : builtin == Equal || side == 0 ? members : Nodes{}) {
    holds = graph_.both(holds, graph_.apply(Contains, {operands[1 - side], member}));
  }
  for (const Value& item : builtin == Equal || side == 1 ? constant->items() : std::span<const Value>{}) {
    holds = graph_.both(holds, apply(Contains, {list, graph_.constant(item)}));
  }
  return holds;
}

Algebra::Rewritten Algebra::sort(const Nodes& operands, const Elements& elements) {
  const Value* reverse = graph_.value(operands[1]);
  Nodes items = items_of(elements);
  const auto deck =
      is_plain(elements) && has_one_spelling(graph_, operands[0]) ? whole_deck(items) : std::nullopt;
  if (deck && !graph_.is_fallible(graph_.apply(Builtin::Sorted, operands)))
    return graph_.apply(Builtin::Sorted, {*deck, operands[1]});
  if (!in_steps_ || reverse == nullptr || is_fault(*reverse)) return {};
  if (is_plain(elements) && places(items)) {
    const auto place = [&](Node item) { return place_of_source_.at(graph_[item].source); };
    std::sort(items.begin(), items.end(), [&](Node a, Node b) { return place(a) < place(b); });
    if (truth(*reverse)) std::reverse(items.begin(), items.end());
    relied_on_order_ = true;
    return graph_.apply(Builtin::MakeList, items);
  }
  if (graph_.is_fallible(graph_.apply(Builtin::Sorted, operands))) return {};
  return sort_in_steps(graph_, elements, operands[1]);
}

Node Algebra::make_bag(const Bag& bag) {
  const Node list = graph_.apply(Builtin::MakeList, bag.members);
  Node node = graph_.apply(bag.kind == Kind::Set ? Builtin::ToSet : Builtin::ToCounter, {list});
  if (graph_.is_fallible(node)) return node;
  if (bag.kind == Kind::Set && in_steps_) {
    node = graph_.constant(Value::set({}));
    for (const Node member : bag.members) node = graph_.apply(Builtin::AddTo, {node, member});
  } else if (bag.kind == Kind::Dict) {
    node = graph_.apply(Builtin::ToDict, {node});
  } else if (bag.kind == Kind::List) {
    node = graph_.apply(Builtin::Gather, {node, graph_.constant(Value::range({.size = bag.size}))});
  }
  if (graph_.value(node) == nullptr) bags_.try_emplace(node, bag);
  return node;
}

Algebra::Rewritten Algebra::gather_bag(Builtin builtin, const Nodes& operands) {
  if (builtin == Builtin::MakeSet) return make_bag({Kind::Set, operands});

  if ((builtin == Builtin::ToSet || builtin == Builtin::ToCounter) && graph_.is_spelt_out(operands[0])) {
    const auto list = elements(operands[0]);
    if (!list || !is_plain(*list)) return {};
    return make_bag({builtin == Builtin::ToSet ? Kind::Set : Kind::Counter, items_of(*list)});
  }
  if (builtin == Builtin::SetItem) return count_one_more(operands);
  if (builtin == Builtin::AddTo && operands[0] == graph_.constant(Value::set({}))) {
    return make_bag({Kind::Set, {operands[1]}});
  }
  const auto found = bags_.find(operands[0]);
  if (found == bags_.end()) return {};
  const Bag& bag = found->second;
  return bag.kind == Kind::List ? read_tally(builtin, operands, bag) : read_bag(builtin, operands, bag);
}

/// `counts[x] += 1`, and `counts[x] = counts.get(x, 0) + 1`.
Algebra::Rewritten Algebra::count_one_more(const Nodes& operands) {
  const Node counts = operands[0];
  const Node member = operands[1];
  const Node zero = graph_.integer(0);
  Bag bag{};
  if (const auto found = bags_.find(counts); found != bags_.end()) {
    bag = found->second;
  } else if (const Value* start = graph_.value(counts);
             start != nullptr && start->kind() >= Kind::List && start->kind() <= Kind::Counter) {
    const auto is_zero = [&](const Value& item) {
      return start->is(Kind::List) && item == Value::integer(0);
    };
    if (!std::all_of(start->items().begin(), start->items().end(), is_zero)) return {};
    bag = {start->kind(), {}, std::ssize(start->items())};
  } else {
    return {};
  }
  const ir::Facts& facts = graph_.facts(member);
  const bool is_index =
      facts.kinds.within(ir::whole_kinds) && facts.range.low >= 0 && facts.range.high < bag.size;
  if (bag.kind == Kind::Set || graph_.value(member) != nullptr || (bag.kind == Kind::List && !is_index))
    return {};
  const Node before = bag.kind == Kind::List ? apply(Builtin::Item, {counts, member})
                                             : apply(Builtin::Get, {counts, member, zero});
  const Node one = graph_.integer(1);
  if (operands[2] != apply(Builtin::Add, {before, one}) &&
      operands[2] != apply(Builtin::Add, {one, before})) {
    return {};
  }
  bag.members.push_back(member);
  if (graph_.is_fallible(graph_.apply(Builtin::MakeSet, {member}))) return {};
  return make_bag(bag);
}

Algebra::Rewritten Algebra::read_bag(Builtin builtin, const Nodes& operands, const Bag& bag) {
  using enum Builtin;
  const Node list = graph_.apply(MakeList, bag.members);
  const bool is_set = bag.kind == Kind::Set;
  const bool is_keyed = builtin == Contains || builtin == AddTo || builtin == Item || builtin == Get;
  if (is_keyed && graph_.is_fallible(graph_.apply(MakeSet, {operands[1]}))) return {};
  if (builtin == AddTo && is_set) return apply(ToSet, {apply(Append, {list, operands[1]})});
  if (builtin == Contains && (!in_steps_ || key_)) return apply(Contains, {list, operands[1]});
  // A count at a constant key is left as it is, unless it is to be worked out in steps.
  const bool stays = !in_steps_ && is_keyed && graph_.value(operands[1]) != nullptr;
  if (builtin == Item && bag.kind == Kind::Counter)
    return stays ? std::nullopt : Rewritten(apply(Count, {list, operands[1]}));
  if (builtin == Get && !is_set && operands[2] == graph_.integer(0)) return apply(Count, {list, operands[1]});
  if (builtin == Max || builtin == Min) return apply(builtin, {list});
  if (builtin == Length || builtin == ToList || !is_set) {
    if (const auto found = read_runs(builtin, bag.members)) {
      relied_on_order_ = relied_on_order_ || (is_set && builtin == ToList);
      return found;
    }
  }
  if (!is_set && (builtin == Length || builtin == ToSet)) return apply(builtin, {apply(ToSet, {list})});
  if (builtin == Values && bag.kind == Kind::Dict) return apply(Values, {apply(ToCounter, {list})});
  return {};
}

Algebra::Rewritten Algebra::read_tally(Builtin builtin, const Nodes& operands, const Bag& bag) {
  using enum Builtin;
  const Node list = graph_.apply(MakeList, bag.members);
  const auto counts = [&] { return apply(Values, {apply(ToCounter, {list})}); };
  if (builtin == Length) return graph_.integer(bag.size);
  if (builtin == Sum) return graph_.integer(std::ssize(bag.members));
  if (builtin == Max) return apply(Max, {counts()});
  if (builtin == Item) {
    const ir::Facts& place = graph_.facts(operands[1]);
    const bool fits =
        place.kinds.within(ir::whole_kinds) && place.range.low >= 0 && place.range.high < bag.size;
    return fits ? Rewritten(apply(Item, {apply(ToCounter, {list}), operands[1]})) : std::nullopt;
  }
  if (builtin != Count && builtin != Contains) return {};
  const Node zero = graph_.integer(0);
  const Node unseen =
      graph_.apply(Subtract, {graph_.integer(bag.size), apply(Length, {apply(ToSet, {list})})});
  const Node count =
      graph_.select(apply(Equal, {operands[1], zero}), unseen, apply(Count, {counts(), operands[1]}));
  return builtin == Count ? count : graph_.apply(Less, {zero, count});
}

/// Reads the Counter of keys that stand in the order of the pool.
Algebra::Rewritten Algebra::read_runs(Builtin builtin, const Nodes& members) {
  using enum Builtin;
  if (builtin != Length && builtin != Values && builtin != Keys && builtin != Items && builtin != ToList)
    return {};
  auto order = places(members);
  if (!order) return {};
  std::sort(order->begin(), order->end());
  if (builtin == Length && order->size() == is_new_.size() &&
      std::adjacent_find(order->begin(), order->end()) == order->end()) {
    return keys_so_far_.back();
  }
  Nodes source_at(is_new_.size());
  for (const Node member : members) source_at[place_of_source_.at(graph_[member].source)] = member;
  const Node one = graph_.integer(1);
  Elements runs;
  Node length = one;
  for (std::size_t i = 0; i < order->size(); ++i) {
    const bool is_last = i + 1 == order->size();
    const Node goes_on = is_last ? graph_.boolean(false) : same_key((*order)[i], (*order)[i + 1]);
    const Node key = source_at[(*order)[i]];
    const Node item = builtin == Items    ? graph_.apply(MakeTuple, {key, length})
                      : builtin == Values ? length
                                          : key;
    runs.push_back({graph_.negation(goes_on), item});
    length = graph_.select(goes_on, graph_.apply(Add, {length, one}), one);
  }
  return builtin == Length ? apply(Length, {list_of(runs)}) : list_of(runs);
}

/// Where a Counter's order is not read, counts its members in sorted order.
Algebra::Rewritten Algebra::read_counts(Builtin builtin, const Nodes& operands) {
  using enum Builtin;
  const Cell& cell = graph_[operands[0]];
  if (builtin == Item && operands[1] == graph_.integer(1) && cell.is(Item) &&
      graph_[cell.operands[0]].is(MostCommon) && !graph_.is_fallible(operands[0])) {
    const Value* place = graph_.value(cell.operands[1]);
    if (place == nullptr || !place->is_small() || place->small() < 0) return {};
    const Node counts = apply(Values, {graph_[cell.operands[0]].operands[0]});
    if (place->small() == 0) return apply(Max, {counts});
    return apply(Item, {apply(Sorted, {counts, graph_.boolean(true)}), cell.operands[1]});
  }
  const auto sorted = builtin == Length || (cell.is(Values) && ignores_order(builtin))
                          ? in_sorted_order(operands[0])
                          : std::nullopt;
  if (!sorted) return {};
  Nodes rewritten = operands;
  rewritten[0] = *sorted;
  return graph_.apply(builtin, rewritten);
}

std::optional<Node> Algebra::in_sorted_order(Node view) {
  using enum Builtin;
  const Cell& cell = graph_[view];
  if (!(cell.is(Values) || cell.is(Items) || cell.is(Keys) || cell.is(ToList))) return {};
  const auto bag = bags_.find(cell.operands[0]);
  if (bag == bags_.end() || (bag->second.kind != Kind::Counter && bag->second.kind != Kind::Dict)) return {};
  const Nodes ascending{graph_.apply(MakeList, bag->second.members), graph_.boolean(false)};
  if (graph_.is_fallible(graph_.apply(Sorted, ascending))) return {};
  return graph_.apply(cell.builtin, {graph_.apply(ToCounter, {apply(Sorted, ascending)})});
}

}  // namespace surely::exact::reduce
