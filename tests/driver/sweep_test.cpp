#include "driver/sweep.hpp"

#include "support/catch.hpp"

namespace surely::driver {
namespace {

using Texts = std::vector<std::string>;

compare::SweepResult sweep_text(const std::string& text, const Texts& ranges) {
  std::vector<Axis> axes;
  for (const std::string& range : ranges) axes.push_back(parse_axis(range));
  return sweep({"test", text}, {.use_sampler = false}, axes);
}

TEST_CASE("ranges are read") {
  CHECK(parse_axis("n=1..3").values == Texts{"1", "2", "3"});
  CHECK(parse_axis("n=3..1,9").values == Texts{"3", "2", "1", "9"});
  CHECK(parse_axis("p=0.1..0.35:0.1").values == Texts{"1/10", "1/5", "3/10"});
  CHECK(parse_axis("s='a,..',(1, 2)").values == Texts{"'a,..'", "(1, 2)"});
  CHECK_THROWS_WITH(parse_axis("n"), "a range is written as n=1..9, p=0.1..0.9:0.1 or n=1,2,5");
  CHECK_THROWS_WITH(parse_axis("p=0.1..0.9"), "this range needs a step, as in p=0.1..0.9:0.1");
  CHECK_THROWS_WITH(parse_axis("n=1..9:0"), "this step never reaches the end of the range");
  CHECK_THROWS_WITH(parse_axis("n=1..pi"), "a range needs whole numbers or fractions, as in p=0.1..0.9:0.1");
  CHECK_THROWS_WITH(parse_axis("n=1..10^12"), "a sweep has at most 10000 points");
  CHECK_THROWS_WITH(parse_axis("n=1/0"), "in the value '1/0': division by zero: 1 / 0");
  CHECK_THROWS_WITH(sweep_text("", {"n=1", "n=2"}), "a sweep goes over one parameter, or two different ones");
}

TEST_CASE("a sweep names the first counterexample and guesses the formula") {
  const auto result =
      sweep_text("param n = 1\nask six = P(any(die() == 6 for _ in range(n)))\nclaim six == n/6", {"n=1..8"});
  REQUIRE(result.runs.size() == 8);
  REQUIRE(result.counterexamples.size() == 1);
  CHECK(result.counterexamples[0].run == 1);
  CHECK(result.guesses.at(0).formula == "1 - (5/6)^n");
}

TEST_CASE("a sweep goes on past a value at which the model has a mistake") {
  const auto result = sweep_text("param n = 1\nparam m = 1\nask P(die(n) == m)", {"n=0..1", "m=1,2"});
  REQUIRE(result.runs.size() == 4);
  CHECK(result.runs[1].error);
  CHECK(result.runs[2].questions.at(0).comparison.exact.value == Value::integer(1));
  CHECK(sweep_text("param n = ", {"n=1..9"}).runs.size() == 1);
}

}  // namespace
}  // namespace surely::driver
