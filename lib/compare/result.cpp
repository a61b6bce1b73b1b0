#include "compare/result.hpp"

#include <algorithm>

namespace surely::compare {

bool is_answered(const QuestionResult& question) {
  const auto is_known = [](const Comparison& comparison) {
    return comparison.exact.kind != exact::Answer::Kind::None || comparison.sampled;
  };
  return is_known(question.comparison) ||
         std::any_of(question.rows.begin(), question.rows.end(),
                     [&](const auto& row) { return is_known(row.comparison); });
}

int exit_status(const QuestionResult& question) {
  return question.agreement == Agreement::Disagree ? 1 : is_answered(question) ? 0 : 3;
}

int exit_status(const ClaimResult& claim) {
  if (claim.verdict == Verdict::False || claim.engines_disagree) return 1;
  return claim.verdict == Verdict::Undecided ? 3 : 0;
}

int exit_status(const RunResult& result) {
  if (result.error) return 2;
  int status = result.stopped && result.questions.empty() && result.claims.empty() ? 3 : 0;
  for (const QuestionResult& question : result.questions)
    status = worse_status(status, exit_status(question));
  for (const ClaimResult& claim : result.claims) status = worse_status(status, exit_status(claim));
  return status;
}

int worse_status(int a, int b) {
  for (const int status : {2, 1, 3}) {
    if (a == status || b == status) return status;
  }
  return 0;
}

}  // namespace surely::compare
