/// Each reduction against the general method, on models put together at random.

#include "exact/general.hpp"
#include "exact/reduce/grammar.hpp"
#include "exact/reduce/solve.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/scale.hpp"

namespace surely::exact::reduce {
namespace {

std::string describe(const Answer& answer) {
  return answer.kind == Answer::Kind::Exact ? repr(answer.value)
                                            : "kind " + std::to_string(static_cast<int>(answer.kind));
}

/// All that a solver says but its plan, which is added to `plan`. Empty unless it is exact.
template <class Solve>
std::string outcome(const Solve& solve, const ir::Query& query, std::string& plan) {
  try {
    Budget budget(200'000'000);
    const Solution solution = solve(query, {}, budget);
    for (const std::string& sentence : solution.plan) plan += sentence;
    if (solution.rest || (solution.rows.empty() && solution.answer.kind != Answer::Kind::Exact)) return "";
    std::string text = solution.rows.empty() ? describe(solution.answer) : "";
    for (const Solution::Row& row : solution.rows)
      text += repr(row.outcome) + ": " + describe(row.answer) + ", ";
    return text + " given " + (solution.evidence ? describe(*solution.evidence) : "1");
  } catch (const ModelError&) {
    return "a mistake";
  }
}

/// The share of the models that were solved in a way whose sentence has these words.
double compare_with_general(const std::string& kind, unsigned models, const std::string& words) {
  models = testing::scaled(models);
  unsigned reduced = 0;
  for (unsigned seed = 0; seed < models; ++seed) {
    const std::string text = random_model(kind, seed);
    INFO("seed " << seed << ":\n" << text.substr(text.starts_with("def") ? text.rfind("    return") : 0));
    ir::Model model;
    try {
      model = testing::lower_source(text);
    } catch (const ModelError&) {
      continue;
    }
    std::string plan;
    for (const ir::Query& query : model.queries) {
      std::string ignored;
      const std::string expected = outcome(solve_general, query, ignored);
      if (!expected.empty()) CHECK(outcome(reduce::solve, query, plan) == expected);
    }
    if (plan.find(words) != std::string::npos) ++reduced;
  }
  return static_cast<double>(reduced) / models;
}

TEST_CASE("lazy decks agree with the general method", "[reduce]") {
  CHECK(compare_with_general("decks", 150, "only when it was read") > 0.27);
}

TEST_CASE("tests of where a search stopped agree with the general method", "[reduce]") {
  CHECK(compare_with_general("ladders", 40, "only when it was read") > 0.2);
}

TEST_CASE("matches agree with the general method", "[reduce]") {
  CHECK(compare_with_general("rooks", 60, "inclusion and exclusion") > 0.13);
}

TEST_CASE("repeated faces agree with the general method", "[reduce]") {
  CHECK(compare_with_general("repeats", 60, "repeats an earlier one") > 0.2);
}

TEST_CASE("rerolled loops agree with the general method", "[reduce]") {
  CHECK(compare_with_general("rounds", 40, "as one loop") > 0.2);
}

TEST_CASE("matched patterns agree with the general method", "[reduce]") {
  CHECK(compare_with_general("patterns", 100, "searched for patterns") > 0.3);
}

TEST_CASE("clashing pairs agree with the general method", "[reduce]") {
  CHECK(compare_with_general("clashes", 80, "two draws clash") > 0.1);
}

TEST_CASE("pools agree with the general method", "[reduce]") {
  CHECK(compare_with_general("pools", 150, "so I counted") > 0.32);
}

TEST_CASE("renamed cards and dice agree with the general method", "[reduce]") {
  CHECK(compare_with_general("renaming", 80, "first appearance") > 0.1);
}

TEST_CASE("pools in blocks agree with the general method", "[reduce]") {
  CHECK(compare_with_general("blocks", 60, "how often each face") > 0.2);
}

TEST_CASE("guessed values agree with the general method", "[reduce]") {
  CHECK(compare_with_general("guessing", 60, "that it may have in turn") > 0.11);
}

TEST_CASE("sorted urns agree with the general method", "[reduce]") {
  CHECK(compare_with_general("urns", 60, "kept it sorted") > 0.13);
}

TEST_CASE("linearity agrees with the general method", "[reduce]") {
  CHECK(compare_with_general("linearity", 100, "split the sum") > 0.16);
}

TEST_CASE("convolution agrees with the general method", "[reduce]") {
  CHECK(compare_with_general("convolution", 100, "polynomials") > 0.16);
}

TEST_CASE("symmetry agrees with the general method", "[reduce]") {
  CHECK(compare_with_general("symmetry", 200, "not which") > 0.08);
}

}  // namespace
}  // namespace surely::exact::reduce
