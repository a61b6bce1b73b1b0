#include "exact/reduce/graph/algebra.hpp"

#include <algorithm>

namespace surely::exact::reduce {

Node Algebra::apply(Builtin builtin, Nodes operands) {
  for (Node& operand : operands) {
    const bool is_open_chain = graph_[operand].is(builtin) || builtin == Builtin::SetItem;
    if (!is_open_chain) operand = finish(operand);
  }
  const auto is_scalar = [&](Node node) { return graph_.facts(node).kinds.within(ir::number_kinds); };
  const bool is_link = builtin == Builtin::Add || builtin == Builtin::Multiply || builtin == Builtin::And ||
                       builtin == Builtin::Or;
  if (is_link && std::all_of(operands.begin(), operands.end(), is_scalar))
    return graph_.apply(builtin, operands);
  const Cell call{{Form::Apply, builtin}, operands};
  if (const Node* const known = done_.find(call)) return *known;
  graph_.budget().spend(200);
  const Node result = rewrite(builtin, operands);
  done_.try_add(call, result);
  return result;
}

Node Algebra::rewrite(Builtin builtin, const Nodes& operands) {
  if (operands.empty() || builtin == Builtin::Select || builtin == Builtin::MakeList ||
      builtin == Builtin::MakeTuple) {
    return graph_.apply(builtin, operands);
  }
  if (builtin == Builtin::NotEqual) return graph_.negation(apply(Builtin::Equal, operands));
  if (builtin == Builtin::Equal) {
    if (const auto pair = places(operands)) return same_key((*pair)[0], (*pair)[1]);
  }
  if (const auto found = builtin == Builtin::Remove ? remove_extreme(operands) : std::nullopt) return *found;
  if (const auto found = compare_extreme(builtin, operands)) return *found;
  if (const auto found = compare_count(builtin, operands)) return *found;
  if (const auto found = read_choice(builtin, operands)) return *found;
  if (const auto found = meet_constant_set(builtin, operands)) return *found;
  if (const auto found = gather_bag(builtin, operands)) return *found;
  if (const auto found = read_counts(builtin, operands)) return *found;
  if (const auto found = rearrange(builtin, operands)) return *found;
  if (const auto found = compare_lists(builtin, operands)) return *found;
  const bool searches_constant = builtin == Builtin::Contains && graph_.value(operands[0]) != nullptr;
  if (graph_.is_spelt_out(operands[0]) && !searches_constant) {
    if (const auto list = elements(operands[0])) {
      if (const auto found = fold(builtin, operands, *list)) return *found;
    }
  }
  if (const auto found = split(builtin, operands)) return *found;
  return graph_.apply(builtin, operands);
}

/// `max(a, b) >= 3` is `a >= 3 or b >= 3`, which may be settled long before the largest is known.
Algebra::Rewritten Algebra::compare_extreme(Builtin builtin, const Nodes& operands) {
  if (builtin != Builtin::Less && builtin != Builtin::LessEqual && builtin != Builtin::Equal) return {};
  const std::size_t side = graph_.value(operands[0]) != nullptr ? 1 : 0;
  const Cell& cell = graph_[operands[side]];
  if (graph_.value(operands[1 - side]) == nullptr ||
      !(cell.is(Builtin::Greater) || cell.is(Builtin::Lesser))) {
    return {};
  }
  for (const Node node : {cell.operands[0], cell.operands[1], operands[1 - side]}) {
    if (!graph_.facts(node).kinds.within(ir::rational_kinds)) return {};
  }
  if (builtin == Builtin::Equal) {
    const Node at_most = apply(Builtin::LessEqual, operands);
    return graph_.both(at_most, apply(Builtin::LessEqual, {operands[1], operands[0]}));
  }
  Nodes tests;
  for (const Node part : cell.operands) {
    Nodes pair = operands;
    pair[side] = part;
    tests.push_back(apply(builtin, pair));
  }
  return graph_.apply(cell.is(Builtin::Greater) == (side == 1) ? Builtin::Or : Builtin::And, tests);
}

/// A count of cards only rises, so one that passes a limit on the way has settled the test.
Algebra::Rewritten Algebra::compare_count(Builtin builtin, const Nodes& operands) {
  using enum Builtin;
  if (!in_steps_ || key_ || (builtin != Less && builtin != LessEqual && builtin != Equal)) return {};
  const std::size_t side = graph_.value(operands[0]) != nullptr ? 1 : 0;
  const Value* const limit = graph_.value(operands[1 - side]);
  const Cell& sum = graph_[operands[side]];
  const auto counts = [&](Node node) {
    const ir::Facts& facts = graph_.facts(node);
    return facts.is(ir::whole_kinds) && facts.range.low >= 0 && !graph_.may_be_fault(node);
  };
  if (limit == nullptr || !limit->is_small() || !sum.is(Add) ||
      graph_[sum.operands[1]].form != Form::Lookup || !counts(sum.operands[0]) || !counts(sum.operands[1]) ||
      graph_.facts(sum.operands[1]).range.high > 1 ||
      graph_.facts(sum.operands[0]).range.high <= limit->to_double()) {
    return {};
  }
  Nodes earlier = operands;
  earlier[side] = sum.operands[0];
  if (builtin == Equal) earlier = {sum.operands[0], operands[1 - side]};
  const Node so_far = apply(builtin == Equal ? LessEqual : builtin, earlier);
  // A test of whether there are any at all is open only while the count is 0.
  const bool is_strict = builtin == Less ? side == 0 : builtin == LessEqual && side == 1;
  Nodes now = operands;
  if (limit->small() == (is_strict ? 1 : 0)) now[side] = sum.operands[1];
  return graph_.apply(builtin == Equal || side == 0 ? And : Or, {so_far, graph_.apply(builtin, now)});
}

bool Algebra::only_picks(Node node) {
  const Cell& cell = graph_[node];
  if (cell.form == Form::Lookup) return graph_.sources()[cell.source].is_card;
  if (!cell.is(Builtin::Select)) return cell.form == Form::Constant;
  if (!picks_.contains(node)) {
    const auto is_plain_arm = [&](Node arm) {
      return only_picks(arm) && (!graph_[arm].is(Builtin::Select) || picks_.at(arm) == Pick::Plain);
    };
    const bool is_pick = is_plain_arm(cell.operands[1]) && is_plain_arm(cell.operands[2]);
    picks_[node] = is_pick ? Pick::Plain : Pick::No;
  }
  return picks_.at(node) != Pick::No;
}

/// A ladder is choices within choices, each with one constant arm, as where a search stopped. A test that its
/// first constants all answer alike is a chain of their conditions, which other tests of it can share.
Algebra::Rewritten Algebra::read_ladder(Builtin builtin, Nodes operands, std::size_t side) {
  std::optional<Node> answer;
  Node passes = graph_.boolean(true);
  Node rest = operands[side];
  int rungs = 0;
  for (; graph_[rest].is(Builtin::Select); ++rungs) {
    const Nodes& parts = graph_[rest].operands;
    const std::size_t exit = graph_.value(parts[1]) != nullptr ? 1 : 2;
    if (graph_.value(parts[exit]) == nullptr || graph_.may_be_fault(parts[0])) break;
    operands[side] = parts[exit];
    const Node there = graph_.apply(builtin, operands);
    if (!graph_.facts(there).is({Kind::Bool}) || answer.value_or(there) != there) break;
    answer = there;
    passes = graph_.both(passes, exit == 1 ? graph_.negation(parts[0]) : parts[0]);
    rest = parts[3 - exit];
  }
  if (rungs < 2) return {};
  operands[side] = rest;
  return graph_.select(passes, apply(builtin, operands), *answer);
}

/// What is worked out from a constant and a choice of constants is settled by the conditions alone. With a
/// choice of cards, it tells fewer cards apart than the choice does.
Algebra::Rewritten Algebra::read_choice(Builtin builtin, const Nodes& operands) {
  if (operands.size() != 2 || graph_.is_spelt_out(operands[0]) || graph_.is_spelt_out(operands[1])) return {};
  const auto is_constant = [&](Node node) { return graph_.value(node) != nullptr; };
  const std::size_t side = is_constant(operands[0]) ? 1 : 0;
  const Cell& cell = graph_[operands[side]];
  if (!is_constant(operands[1 - side]) || !cell.is(Builtin::Select)) return {};
  const bool has_constant_arm = is_constant(cell.operands[1]) || is_constant(cell.operands[2]);
  if (!has_constant_arm && !(in_steps_ && only_picks(operands[side]))) return {};
  if (!graph_.facts(operands[side]).kinds.within(ir::number_kinds | ir::Kinds{Kind::None, Kind::Str}))
    return {};
  if (const auto known = graph_.settled_by_facts({{Form::Apply, builtin}, operands})) return known;
  if (const auto chain = has_constant_arm ? read_ladder(builtin, operands, side) : std::nullopt) return chain;
  const auto taking = [&](std::size_t branch) {
    Nodes pair = operands;
    pair[side] = cell.operands[branch];
    return apply(builtin, pair);
  };
  const Node yes = taking(1);
  const Node result = graph_.select(cell.operands[0], yes, taking(2));
  if (!has_constant_arm) picks_.try_emplace(result, Pick::Derived);
  return result;
}

}  // namespace surely::exact::reduce
