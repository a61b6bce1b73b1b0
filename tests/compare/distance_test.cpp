#include "compare/distance.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace surely::compare {
namespace {

TEST_CASE("a count's distance has the tail of the binomial distribution") {
  const auto tail = [](double sigmas) { return evaluate(Function::Phi, -std::abs(sigmas)); };
  // Ten heads in ten flips, with half of that count's own chance.
  CHECK(tail(binomial_sigmas(10, 10, 0.5)) == Approx(0.5 / 1024));
  CHECK(tail(binomial_sigmas(1, 10, 0.5)) == Approx((1 + 10 / 2.0) / 1024));
  CHECK(binomial_sigmas(1, 10, 0.5) < 0);
  CHECK(binomial_sigmas(501'000, 1e6, 0.5) == Approx(2).epsilon(1e-4));
  CHECK(binomial_sigmas(0, 1e8, 1e-30) == Approx(0).margin(1e-6));
  CHECK(std::isinf(binomial_sigmas(1, 100, 0)));
}

TEST_CASE("one lucky win is no disagreement") {
  // The normal approximation would call this 31 standard deviations.
  CHECK(binomial_sigmas(1, 1e6, 1e-9) == Approx(3.29).epsilon(0.01));
}

TEST_CASE("the worst of many rows is allowed to be further out") {
  for (const std::size_t rows : {2, 100, 1'000'000}) {
    CHECK(rows * evaluate(Function::Phi, -sigmas_for_rows(6, rows)) <= evaluate(Function::Phi, -6.0));
  }
}

TEST_CASE("a missable share is missed no more often than the threshold is passed") {
  for (const double sigmas : {1.0, 3.0, 6.0, 10.0}) {
    CHECK(std::pow(1 - missable_share(1000, sigmas), 1000) <= evaluate(Function::Phi, -sigmas));
  }
}

}  // namespace
}  // namespace surely::compare
