#pragma once
/// The cells that a branch, loop or recursion changes, which the IR passes in and out of it.

#include "lower/machine/shape.hpp"

namespace surely::lower {

class Carried {
 public:
  Carried(Machine& machine, const Horizon& horizon) : machine_(machine), horizon_(horizon) {}

  /// Adds cells, and widens all shapes to cover the store as it is now. Says whether anything changed.
  bool absorb(const std::vector<Cell>& more = {});
  std::vector<ir::Facts> facts() const;
  /// The values of the holes, from the store as it is now.
  ir::Ids extract() const;
  /// Sets the cells, with these variables for the holes.
  void install(std::span<const ir::Id> ids) const;
  /// Makes a variable for each hole, and installs them.
  ir::Ids install_fresh() const;
  std::vector<Cell> cells() const;

 private:
  struct Shapes {
    Shape value, valid;
  };

  Machine& machine_;
  Horizon horizon_;
  std::map<Cell, Shapes> shapes_;
};

}  // namespace surely::lower
