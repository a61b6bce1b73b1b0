/// The algebra's rules for a finished chain, such as a sum or a maximum, whose terms make up some whole.

#include <algorithm>
#include <set>

#include "exact/reduce/graph/algebra.hpp"
#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {

Node Algebra::finish(Node node) {
  const Cell& cell = graph_[node];
  if (!(cell.is(Builtin::Add) || cell.is(Builtin::Greater) || cell.is(Builtin::Lesser)) ||
      !is_chain(graph_, node))
    return node;
  if (const auto found = finished_.find(node); found != finished_.end()) return found->second;
  const Builtin link = cell.builtin;
  if (link == Builtin::Add && leftovers_.empty() && !key_) return node;
  const Nodes terms = chain_terms(graph_, node);
  Rewritten simpler = over_leftovers(link, terms);
  if (const auto deck = link != Builtin::Add ? whole_deck(terms) : std::nullopt)
    simpler = graph_.apply(link == Builtin::Greater ? Builtin::Max : Builtin::Min, {*deck});
  if (!simpler && link == Builtin::Add && key_) simpler = as_run_length(terms);
  if (!simpler && key_) simpler = in_order_of_pool(link, terms);
  return finished_[node] = simpler.value_or(node);
}

/// If these are all the cards of the deck, the constant list of them in some order.
Algebra::Rewritten Algebra::whole_deck(const Nodes& terms) {
  const auto table = shared_table(graph_, terms);
  if (!table || graph_.may_be_fault(terms[0]) || terms.size() != graph_.table(*table).size()) return {};
  const auto entries = graph_.table(*table);
  const auto is_card = [&](Node term) { return graph_.sources()[graph_[term].source].is_card; };
  if (!std::all_of(terms.begin(), terms.end(), is_card) ||
      std::set(terms.begin(), terms.end()).size() != entries.size())
    return {};
  return graph_.constant(Value::list({entries.begin(), entries.end()}));
}

/// `rolls.remove(max(rolls))` leaves, in some order, all but the last of `sorted(rolls)`.
Algebra::Rewritten Algebra::remove_extreme(const Nodes& operands) {
  const Node list = operands[0];
  Node gone = operands[1];
  Nodes sorted;
  if (const auto found = leftovers_.find(list); found != leftovers_.end()) {
    sorted = found->second;
  } else if (graph_[list].is(Builtin::MakeList) && shared_table(graph_, graph_[list].operands) &&
             has_one_spelling(graph_, list)) {
    const Nodes& items = graph_[list].operands;
    const Nodes terms = is_chain(graph_, gone) ? chain_terms(graph_, gone) : Nodes{};
    const bool is_of_all = std::is_permutation(terms.begin(), terms.end(), items.begin(), items.end());
    if (!is_of_all && !places(items)) return {};
    const Node whole = apply(Builtin::Sorted, {list, graph_.boolean(false)});
    for (std::int64_t i = 0; i < std::ssize(items); ++i)
      sorted.push_back(apply(Builtin::Item, {whole, graph_.integer(i)}));
    if (is_of_all && graph_[gone].is(Builtin::Greater)) gone = sorted.back();
    if (is_of_all && graph_[gone].is(Builtin::Lesser)) gone = sorted.front();
  }
  if (sorted.empty() || (gone != sorted.front() && gone != sorted.back())) return {};
  sorted.erase(gone == sorted.back() ? sorted.end() - 1 : sorted.begin());
  const Node left = graph_.apply_surely(Builtin::Remove, operands);
  leftovers_[left] = std::move(sorted);
  return left;
}

Algebra::Rewritten Algebra::over_leftovers(Builtin link, const Nodes& terms) {
  const Cell& last = graph_[terms.back()];
  const auto found = last.is(Builtin::Item) ? leftovers_.find(last.operands[0]) : leftovers_.end();
  if (found == leftovers_.end()) return {};
  const Nodes sorted = found->second;
  Nodes others = terms;
  for (std::int64_t i = 0; i < std::ssize(sorted); ++i) {
    const auto term = std::find(others.begin(), others.end(),
                                graph_.apply(Builtin::Item, {last.operands[0], graph_.integer(i)}));
    if (term == others.end()) return {};
    others.erase(term);
  }
  if (link == Builtin::Greater || link == Builtin::Lesser) {
    others.push_back(link == Builtin::Greater ? sorted.back() : sorted.front());
  } else {
    others.insert(others.end(), sorted.begin(), sorted.end());
  }
  return finish(make_chain(graph_, link, others));
}

/// With its terms in the order that they are read, a chain needs to keep only what it has come to so far.
Algebra::Rewritten Algebra::in_order_of_pool(Builtin link, Nodes terms) {
  const auto place = [&](Node term) {
    const auto found = place_of_source_.find(graph_[term].source);
    return graph_[term].form == Form::Lookup && found != place_of_source_.end() ? std::optional(found->second)
                                                                                : std::nullopt;
  };
  if (!std::all_of(terms.begin(), terms.end(), place)) return {};
  std::stable_sort(terms.begin(), terms.end(), [&](Node a, Node b) { return place(a) < place(b); });
  if (link == Builtin::Add || !places(terms)) return make_chain(graph_, link, terms);
  relied_on_order_ = true;
  return link == Builtin::Greater ? terms.back() : terms.front();
}

/// `hand.count(card)`, in an arranged pool.
Algebra::Rewritten Algebra::as_run_length(const Nodes& terms) {
  // The first comparison has been folded with the constant that the count starts from.
  Value rest = Value::integer(-1);
  std::vector<std::size_t> mentions(is_new_.size());
  for (const Node term : terms) {
    const Cell& cell = graph_[term];
    Node comparison = term;
    if (graph_.may_be_fault(term)) return {};
    if (cell.form == Form::Lookup) {
      const auto entries = graph_.table(cell.detail);
      if (cell.source < first_flag_ ||
          !equal(surely::apply(Builtin::Subtract, {entries[0], entries[1]}), Value::integer(1)))
        return {};
      rest = surely::apply(Builtin::Add, {rest, entries[1]});
      comparison = graph_.negation(is_new_[cell.source - first_flag_ + 1]);
    }
    if (cell.form == Form::Constant) {
      rest = surely::apply(Builtin::Add, {rest, *graph_.value(term)});
    } else if (const auto found = compared_.find(comparison); found != compared_.end()) {
      ++mentions[found->second.first];
      ++mentions[found->second.second];
    } else {
      return {};
    }
  }
  const auto others = std::ssize(mentions) - 1;
  const auto own = std::find(mentions.begin(), mentions.end(), others);
  if (others < 2 || own == mentions.end() || std::count(mentions.begin(), mentions.end(), 1) != others)
    return {};
  const Node length = run_lengths_[own - mentions.begin()];
  return truth(rest) ? graph_.apply(Builtin::Add, {length, graph_.constant(rest)}) : length;
}

}  // namespace surely::exact::reduce
