#include "compare/result.hpp"

#include <algorithm>

namespace surely::compare {
namespace {

bool has_answer(const QuestionResult& question) {
  const auto is_known = [](const Comparison& comparison) {
    return comparison.exact.kind != exact::Answer::Kind::None || comparison.sampled;
  };
  return is_known(question.comparison) ||
         std::any_of(question.rows.begin(), question.rows.end(),
                     [&](const auto& row) { return is_known(row.comparison); });
}

}  // namespace

int exit_status(const RunResult& result) {
  if (result.error) return 2;
  int status = result.stopped && result.questions.empty() && result.claims.empty() ? 3 : 0;
  for (const QuestionResult& question : result.questions) {
    if (question.agreement == Agreement::Disagree) return 1;
    if (!has_answer(question)) status = 3;
  }
  for (const ClaimResult& claim : result.claims) {
    if (claim.verdict == Verdict::False || claim.engines_disagree) return 1;
    if (claim.verdict == Verdict::Undecided) status = 3;
  }
  return status;
}

int worse_status(int a, int b) {
  for (const int status : {2, 1, 3}) {
    if (a == status || b == status) return status;
  }
  return 0;
}

}  // namespace surely::compare
