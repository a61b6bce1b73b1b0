#pragma once
/// A graph rebuilt on how many dice or cards of each block show each kind of face.

#include "exact/reduce/count/readings.hpp"

namespace surely::exact::reduce {

struct Recount {
  /// A block of dice, or all the blocks of cards, which share one deck.
  struct Supply {
    Source die;
    std::vector<std::size_t> blocks;
  };
  /// Faces of one supply that nothing tells apart. Each is a source of the new graph.
  struct FaceKind {
    std::size_t supply = 0;
    std::uint32_t sample = 0;
    Integer weight;
    /// By face of that source: how many go to each block of the supply.
    std::vector<std::vector<std::int64_t>> shares;
  };

  Node root = 0;
  std::vector<Supply> supplies;
  std::vector<FaceKind> kinds;
  /// The source of the first kind.
  std::uint32_t first_source = 0;
};

/// Nothing if a kind of card can be shared out in too many ways.
std::optional<Recount> recount(Graph& graph, Node root, const Blocks& blocks);

}  // namespace surely::exact::reduce
