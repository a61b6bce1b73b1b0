#pragma once
/// The outcomes of a part of a program, counted by whichever method fits, as a table to draw from.

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/graph/graph.hpp"
#include "exact/reduce/part.hpp"
#include "exact/solve.hpp"

namespace surely::exact::reduce {

struct Table {
  std::vector<Value> weights;
  /// One for each output. For Detail::Variance there is one more, whose covariance with the first is the
  /// variance asked for.
  std::vector<std::vector<Value>> columns;
  /// The chance that the part's observations hold, and the last of them that drops any run.
  Rational kept = 1;
  Span observation;
  /// How it was counted.
  std::string sentence;
};

/// If the part's draws are a pool, are mere names or wait for a value, and no run of it fails. It does not
/// observe.
std::optional<Table> count_pool(const ir::Program& program, const Part& part, Detail detail,
                                const Options& options, Budget& budget);

struct Deal {
  std::optional<Table> table;
  /// One that some run of the part reaches.
  std::optional<Fault> mistake;
  bool is_too_large = false;
};

/// For a part with dice and one deck of this many cards, or with dice alone.
Deal deal_part(const ir::Program& program, const Part& part, std::size_t cards, Detail detail,
               const Options& options, Budget& budget);

}  // namespace surely::exact::reduce
