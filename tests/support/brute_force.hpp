#pragma once
/// Answers by going through every run of a small model whose draws each have finitely many outcomes.

#include <map>
#include <string_view>

#include "ir/model.hpp"

namespace surely::testing {

struct Enumeration {
  /// The probability of each tuple of outputs, together with the observations and the condition.
  struct Outcome {
    std::vector<Value> outputs;
    Rational weight;
  };
  /// Keyed by the repr() of the outputs.
  using Table = std::map<std::string, Outcome>;

  /// One for each query; none if some run fails.
  std::vector<Table> queries;
  /// The message of a run that fails, or "".
  std::string error;
};

/// Through lower::trace, with no IR involved. Gives nothing if there are more runs than `most_runs`.
std::optional<Enumeration> enumerate_source(std::string_view source, std::size_t most_runs = 2000);
/// By interpreting each query's program and the audit, with neither engine involved.
Enumeration enumerate_model(const ir::Model& model);
/// The tables, or just "error", as text that is the same for equal answers.
std::string to_string(const Enumeration& enumeration);

}  // namespace surely::testing
