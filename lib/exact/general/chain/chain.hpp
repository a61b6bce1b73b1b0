#pragma once
/// Markov chains, and the linear systems of the same shape that moments give.

#include "exact/general/run/context.hpp"

namespace surely::exact::general {

/// A weight over a denominator, not in lowest terms.
struct Mass {
  Weight numerator;
  Integer denominator = 1;

  Weight value() const { return numerator / denominator; }
  /// Adds `a * b / divisor`.
  void add(const Weight& a, const Weight& b, const Integer& divisor);
};

struct Chain {
  struct Edge {
    std::uint32_t target = 0;
    /// Over its source's denominator.
    Weight weight;
  };
  struct Node {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    Integer denominator = 1;
    /// Whether it holds a moment. If not, the weights of its edges to others like it are chances...
    bool is_moment = false;
    /// ...whose sum is 1, unless it leaks.
    bool leaks = false;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  /// Whether the series of a moment might not converge.
  bool may_diverge = false;
  /// Whether there is no use in exact arithmetic.
  bool rounds = false;

  std::span<const Edge> edges_of(std::uint32_t node) const {
    return std::span(edges).subspan(nodes[node].first, nodes[node].count);
  }
};

/// The weight that starts at some nodes.
using Inflow = std::vector<std::pair<std::uint32_t, Mass>>;

struct Visits {
  /// The expected number of visits; for a trapped node, only those from outside its class.
  std::vector<Mass> of_node;
  /// Whether the node is in a class that a run never leaves.
  std::vector<bool> is_trapped;
};

/// The sum over all paths, of any length, from the inflow to each node.
Visits count_visits(const Chain& chain, const Inflow& inflow, Context& context);

/// The share of the steps spent at each node in the long run. Leaks are ignored.
Visits long_run(const Chain& chain, const Inflow& inflow, Context& context);

}  // namespace surely::exact::general
