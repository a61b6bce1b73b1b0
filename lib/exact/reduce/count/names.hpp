#pragma once
/// Cards and dice whose faces are mere names: they are compared with each other, and little else is read.

#include <algorithm>

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

struct Names {
  /// Names that may be swapped for one another.
  struct Family {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    /// Of each name: how many cards have it, or its weight on the die.
    Integer weight;
  };

  Comparison comparison = Comparison::Sameness;
  bool are_cards = false;
  /// By node, and by source.
  std::vector<Naming> namings;
  std::vector<bool> is_named;
  /// The names, family by family, or else in increasing order; and a face that shows each.
  std::vector<Value> values;
  std::vector<std::uint32_t> faces;
  std::vector<Family> families;
  std::unordered_map<Value, std::uint32_t, ValueHash> numbers;

  /// The value with each name replaced by the one numbered `renamed(its number)`.
  template <class Renamed>
  Value rename(const Value& value, Naming naming, const Renamed& renamed) const {
    if (naming == Naming::Name) {
      const auto found = numbers.find(value);
      return found == numbers.end() ? value : values[renamed(found->second)];
    }
    if ((naming != Naming::Holder && naming != Naming::Sorted) || value.items().empty()) return value;
    std::vector<Value> items;
    items.reserve(value.items().size());
    for (const Value& item : value.items()) items.push_back(rename(item, Naming::Name, renamed));
    if (naming == Naming::Sorted)
      std::sort(items.begin(), items.end(), [](const Value& a, const Value& b) { return order(a, b) < 0; });
    if (value.is(Kind::Set)) return Value::set(std::move(items));
    return value.is(Kind::List) ? Value::list(std::move(items)) : Value::tuple(std::move(items));
  }
};

/// If the deck, or else some dice of one kind, are read as names of which at least three may be swapped.
std::optional<Names> find_names(Graph& graph, Node root);

/// The outcomes of `root`: for names that are only told apart, and for cards that are also put in order.
Outcomes count_by_renaming(Graph& graph, Node root, const Names& names, Detail detail);
Outcomes count_by_ranks(Graph& graph, Node root, const Names& names, Detail detail);

}  // namespace surely::exact::reduce
