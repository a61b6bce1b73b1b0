#pragma once
/// Taking a table through one step, given what follows from each value of the step's inputs.

#include <functional>

#include "exact/general/plan/plan.hpp"
#include "exact/general/run/context.hpp"

namespace surely::exact::general {

/// Fills an empty table, whose columns are a step's outputs, with what follows from the words of its inputs.
using Expand = std::function<void(const Word* inputs, Table& rows, Leaks& leaks)>;

/// What has been found to follow from each value of a step's inputs.
struct Transitions {
  struct Entry {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    Integer denominator;
    /// The greatest length of its weights.
    std::size_t length = 0;
    Leaks leaks;
  };

  Keys inputs;
  std::vector<Entry> entries;
  std::vector<Word> words;
  std::vector<Weight> weights;
};

/// Which of a table's columns are moments.
Places moments_among(const Ids& columns, const Story& story);

/// The sum of the powers at `moments` in a row.
inline int degree_of(const Word* row, const Places& moments) {
  Word sum = 0;
  for (const std::uint32_t place : moments) sum += row[place];
  return static_cast<int>(number_in(sum));
}

/// The table after the step. `known` is used and added to if rows may share inputs, or if `is_shared`.
Table push(const Table& table, const Step& step, const Expand& expand, Transitions& known, bool is_shared,
           const Story& story, Context& context, Leaks& leaks);

/// The joint table of two independent ones.
Table product(const Table& a, const Table& b, const Story& story, Context& context);

/// The chance of all its rows together.
Weight total_of(const Table& table, const Story& story);

}  // namespace surely::exact::general
