#pragma once
/// Builds a graph in which collections are taken apart, so that what is read of them can be worked out card
/// by card: the sum of a list becomes a chain of additions, and an element of it the card itself.
/// lists.cpp has the rules for lists, bags.cpp those for operations that ignore order, and wholes.cpp those
/// for chains over all of a list.

#include "exact/reduce/graph/chains.hpp"

namespace surely::exact::reduce {

/// A promise that a pool's sources show their faces in increasing order of one table, the key.
struct Arrangement {
  /// The pool's sources, in that order.
  std::vector<std::uint32_t> sources;
  Value key;
};

/// Whether the operation gives the same for a list of ints in any order.
bool ignores_order(Builtin builtin);

class Algebra {
 public:
  /// If `in_steps`, a set or a sorted list is built one element at a time, which forgets their order early.
  /// If not, it stays one operation, which shows that order is not read.
  Algebra(Graph& graph, bool in_steps) : graph_(graph), in_steps_(in_steps) {}

  /// From now on, relies on the promise. Adds a source for each of the pool's but the first, numbered in the
  /// same order from the result: its face is 1 if the key differs from the one before, else 0.
  std::uint32_t arrange(const Arrangement& arrangement);
  /// Whether it relied on the keys increasing, and not just on equal ones being together.
  bool relied_on_order() const { return relied_on_order_; }

  Node apply(Builtin builtin, Nodes operands);
  /// Those of a list or tuple that is spelt out, or a short constant one.
  std::optional<Elements> elements(Node list);
  /// Whether all are sure to be there.
  bool is_plain(const Elements& elements);
  /// For the keys, values or items of a Counter of things that are spelt out: the same with its keys sorted.
  std::optional<Node> in_sorted_order(Node view);
  /// Whether the node is a set, Counter or tally of things that are spelt out.
  bool is_bag(Node node) const { return bags_.contains(node); }

 private:
  using Rewritten = std::optional<Node>;

  /// A set, a Counter, a dict of counts, or a list of counts by index.
  struct Bag {
    Kind kind;
    Nodes members;
    /// Of a list.
    std::int64_t size = 0;
  };

  Node rewrite(Builtin builtin, const Nodes& operands);
  Rewritten compare_extreme(Builtin builtin, const Nodes& operands);
  Rewritten compare_count(Builtin builtin, const Nodes& operands);
  Rewritten read_ladder(Builtin builtin, Nodes operands, std::size_t side);
  Rewritten read_choice(Builtin builtin, const Nodes& operands);
  /// Whether it only chooses among constants and cards. A running total does not, though it may start so.
  bool only_picks(Node node);

  std::optional<Nodes> plain_items(Node list);
  /// The element that makes the one list of the other.
  Rewritten appended(Node longer, Node shorter);
  Rewritten rearrange(Builtin builtin, const Nodes& operands);
  Node from_handles(const Value& value);
  Rewritten fold(Builtin builtin, const Nodes& operands, const Elements& elements);
  Rewritten extreme(Builtin builtin, const Elements& elements);
  Rewritten pick(const Elements& elements, std::int64_t place);
  Rewritten compare_lists(Builtin builtin, const Nodes& operands);
  /// A node that equals `place` and only picks, unless `place` does already.
  Rewritten as_choice(Node place);
  /// Adds the constant `step` to all that is picked from.
  Node shifted(Node pick, Node step);
  Rewritten split(Builtin builtin, const Nodes& operands);
  Node list_of(const Elements& elements);

  Rewritten sort(const Nodes& operands, const Elements& elements);
  Rewritten gather_bag(Builtin builtin, const Nodes& operands);
  Rewritten count_one_more(const Nodes& operands);
  Node make_bag(const Bag& bag);
  Rewritten read_bag(Builtin builtin, const Nodes& operands, const Bag& bag);
  Rewritten read_tally(Builtin builtin, const Nodes& operands, const Bag& bag);
  Rewritten read_runs(Builtin builtin, const Nodes& members);
  Rewritten read_counts(Builtin builtin, const Nodes& operands);
  /// The places in the pool of nodes that are all keys.
  std::optional<std::vector<std::size_t>> places(const Nodes& nodes) const;
  Node same_key(std::size_t first, std::size_t second);

  Rewritten meet_constant_set(Builtin builtin, const Nodes& operands);

  /// The node, or a simpler one if it ends a chain over some whole.
  Node finish(Node node);
  Rewritten whole_deck(const Nodes& terms);
  Rewritten remove_extreme(const Nodes& operands);
  Rewritten over_leftovers(Builtin link, const Nodes& terms);
  Rewritten in_order_of_pool(Builtin link, Nodes terms);
  Rewritten as_run_length(const Nodes& terms);

  Graph& graph_;
  bool in_steps_;
  FlatMap<Cell, Node, CellHash> done_;
  std::unordered_map<Node, Bag> bags_;
  std::unordered_map<Node, Node> finished_;
  /// Of a Select: whether it only picks, and if so whether it was worked out from another that does.
  enum class Pick : std::uint8_t { No, Plain, Derived };
  std::unordered_map<Node, Pick> picks_;
  /// How often a decision diagram was sought in vain.
  int undecided_places_ = 0;
  /// For a list whose order is not known, its elements in increasing order.
  std::unordered_map<Node, Nodes> leftovers_;

  std::optional<std::uint32_t> key_;
  std::uint32_t first_flag_ = 0;
  std::unordered_map<std::uint32_t, std::size_t> place_of_source_;
  /// By place in the pool: whether its key is new, and how many new keys there have been.
  Nodes is_new_;
  Nodes keys_so_far_;
  /// By place: how many keys equal its own.
  Nodes run_lengths_;
  /// By place, then by how far on, as far as has been asked: whether the key there is the same.
  std::vector<Nodes> same_as_;
  /// The places whose keys a node compares.
  std::unordered_map<Node, std::pair<std::size_t, std::size_t>> compared_;
  bool relied_on_order_ = false;
};

}  // namespace surely::exact::reduce
