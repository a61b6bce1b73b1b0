#pragma once
/// All that is known after one run of a model: what reports are made from.

#include "exact/answer.hpp"
#include "ir/model.hpp"
#include "sample/estimate.hpp"

namespace surely::compare {

enum class Agreement : std::uint8_t { Agree, Disagree, Unchecked };
enum class Verdict : std::uint8_t { Holds, False, Consistent, Undecided };

/// One number, as each engine sees it.
struct Comparison {
  exact::Answer exact;
  /// A closed form that matches every digit of a Digits answer: a match, not a proof.
  std::string guess;
  std::optional<sample::Figure> sampled;
  /// (sampled - exact) in standard deviations.
  std::optional<double> sigmas;
};

struct QuestionResult {
  struct Row {
    std::string outcome;
    Comparison comparison;
  };

  std::string name;
  std::string text;
  Span span;
  Comparison comparison;
  bool is_table = false;
  /// Whether the rows are the probabilities of outcomes, and not statistics given each outcome.
  bool is_distribution = false;
  std::vector<Row> rows;
  /// All the outcomes that have no row.
  std::optional<Comparison> rest;
  Agreement agreement = Agreement::Unchecked;
  std::string reason;

  std::optional<Comparison> evidence;
  std::optional<exact::Answer> never_ends;
  std::vector<std::string> plan;
  std::uint64_t trials = 0, unfinished = 0;
  double effective = 0;
  std::string method;
  std::vector<sample::Estimate::Checkpoint> history;
  double exact_seconds = 0, sample_seconds = 0;
};

struct ClaimResult {
  std::string text;
  Span span;
  Verdict verdict = Verdict::Undecided;
  /// The distance of the claim from the sample.
  std::optional<double> sigmas;
  /// Why: "50.49 is too high by 0.224158", the value at which it fails, or the region where it holds.
  std::string detail;
  /// How a wrong answer is wrong, when that is plain: "that is the complement".
  std::string hint;
  /// The engines disagree on something that the claim reads, which leaves it undecided.
  bool engines_disagree = false;
};

struct RunResult {
  struct Error {
    std::string message;
    Span span;
    /// The line that `span` is on.
    std::string source_line;
  };

  /// The scenario's name or the file's path.
  std::string model;
  std::string description;
  std::vector<ir::Parameter> parameters;
  std::uint64_t seed = 1;
  std::vector<QuestionResult> questions;
  std::vector<ClaimResult> claims;
  std::optional<Error> error;
  /// A timeout or Ctrl-C cut the work short.
  bool stopped = false;
};

/// Whether either engine has anything to say.
bool is_answered(const QuestionResult& question);

/// 0 to 3, as docs/commands.md lists them.
int exit_status(const QuestionResult& question);
int exit_status(const ClaimResult& claim);
int exit_status(const RunResult& result);
/// The status of several runs together: 2 wins, then 1, then 3.
int worse_status(int a, int b);

}  // namespace surely::compare
