#pragma once
/// Whether the two engines agree. A gap is a disagreement only if the sample rules the exact value out; one
/// that missed values or cut-off trials could explain is unchecked.

#include "compare/quantity.hpp"
#include "compare/study.hpp"

namespace surely::compare {

struct Finding {
  Agreement agreement = Agreement::Unchecked;
  std::string reason;
};

/// The verdict on one query, which covers all its rows.
Finding check_query(const Quantity& quantity, const Findings& findings, double sigmas);

/// The verdict on a term, from those on all the model's queries.
Finding check_term(const Quantity& quantity, std::span<const Finding> queries, double sigmas);

}  // namespace surely::compare
