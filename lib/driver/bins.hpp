#pragma once
/// A table over a continuous value is a table of bins. The query itself is rewritten to give the number of
/// the bin, so that both engines see the same bins.

#include "driver/engines.hpp"

namespace surely::driver {

/// Round edges that span a small pilot sample of the query's last output. None unless it is continuous.
std::vector<Rational> choose_edges(const ir::Query& query, const Options& options, const Engines& engines);

/// Makes the last output the number of edges at or below it.
void put_in_bins(ir::Query& query, std::span<const Rational> edges);

/// Replaces the number of each row's bin by its two ends.
void name_bins(compare::Findings& findings, std::span<const Rational> edges);

/// Gives the same edges to queries whose tables meet in a claim or in arithmetic, so that their rows match.
/// `edges` has those of each query, or none.
void share_edges(const ir::Model& model, std::vector<std::vector<Rational>>& edges);

}  // namespace surely::driver
