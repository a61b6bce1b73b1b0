#pragma once
/// Operations on whole tables, each paid for from the budget.

#include <map>

#include "exact/general/plan/story.hpp"
#include "exact/general/run/context.hpp"

namespace surely::exact::general {

/// Which of a table's columns are moments.
Places moments_among(const Ids& columns, const Story& story);

/// The sum of the powers at `moments` in a row.
inline int degree_of(const Word* row, const Places& moments) {
  Word sum = 0;
  for (const std::uint32_t place : moments) sum += row[place];
  return static_cast<int>(number_in(sum));
}

/// The joint table of two independent ones.
Table product(const Table& a, const Table& b, const Story& story, Context& context);

/// The chance of all its rows together.
Weight total_of(const Table& table, const Story& story);

/// Roughly the memory of so many rows like those of `table`.
std::uint64_t bytes_of(double rows, const Table& table);

/// Adds rows to a table, which takes their columns if it has no rows yet.
void merge_into(Table& target, Table rows, Context& context);

/// The rows by their word in one column, which they keep only if `keep`.
std::map<Word, Table> split(const Table& table, ir::Id column, bool keep, Context& context);

}  // namespace surely::exact::general
