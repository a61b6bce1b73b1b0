#pragma once

#include <vector>

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// What must be kept of a part's first output, for each value of the others.
enum class Detail : std::uint8_t { Distribution, Mean, Variance };

/// Some runs: their weight, and weighted sums of what they have gained and of its square.
struct Mass {
  Integer weight;
  Integer gain;
  Integer square;

  bool is_zero() const { return weight.is_zero() && gain.is_zero() && square.is_zero(); }
  /// Adds `times` the other runs, once each has gained `more`. `square` stays zero unless the variance is
  /// kept.
  void add(const Mass& other, const Integer& times, std::int64_t more = 0, Detail detail = Detail::Mean);
  /// The division must be exact.
  Mass divided(const Integer& parts) const;
};

/// How a part of a program can turn out. Each value is a tuple of its outputs or a fault, and has the chance
/// weight / total. What its runs have gained is still to be added to the first output.
struct Outcomes {
  struct Row {
    Value value;
    Mass mass;
  };

  std::vector<Row> rows;
  Integer total;
};

/// The weight of all the ways for the sources of `root` to fall. It has a factor for each, so that a share of
/// it can be divided exactly among the faces of one that has not been read.
Integer count_runs(const Graph& graph, Node root);

}  // namespace surely::exact::reduce
