#pragma once
/// The library's whole public interface. It is the only header that is installed. See docs/library.md.

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace surely {

/// Each is the command-line option of the same name.
struct RunOptions {
  /// Names and values, the values as source text: {"n", "10"}.
  std::vector<std::pair<std::string, std::string>> set = {};
  std::vector<std::string> claims = {};
  bool use_solver = true;
  bool use_sampler = true;
  bool require_exact = false;
  std::optional<std::uint64_t> samples = {};
  std::uint64_t seed = 1;
  unsigned threads = 1;
  double effort = 1;
  /// Raise it from another thread to get what is known so far.
  const std::atomic<bool>* stop = nullptr;
};

/// The words and meanings are those of the JSON report.
struct Report {
  struct Number {
    /// For a row of a table, its outcome.
    std::string outcome;
    /// "fraction", "formula", "digits", "bounds", "infinite", "undefined" or "none".
    std::string kind;
    /// The whole fraction or formula.
    std::string text;
    std::optional<double> exact, sampled, standard_error;
  };
  struct Question {
    std::string name;
    /// "agree", "disagree" or "unchecked".
    std::string verdict;
    /// Unless the answer is a table, which has `rows`.
    Number answer;
    std::vector<Number> rows;
  };
  struct Claim {
    std::string text;
    /// "holds", "false", "consistent" or "undecided".
    std::string verdict;
  };

  /// The program's exit status: 0 if all is well.
  int status = 0;
  std::vector<Question> questions;
  std::vector<Claim> claims;
  /// The report as the program prints it, or the message about a mistake in the model.
  std::string text;
  std::string json;
};

/// Answers the questions in a model's source text. A mistake in the model gives status 2, and no exception.
/// Several threads may call it at once.
Report run_model(const std::string& source, const RunOptions& options = {});

}  // namespace surely
