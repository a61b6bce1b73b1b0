#include "number/sequence.hpp"

#include <functional>
#include <random>

#include "support/catch.hpp"

namespace surely {
namespace {

std::string guess_of(std::int64_t last, const std::function<Rational(std::int64_t)>& value) {
  std::vector<Observation> observations;
  for (std::int64_t n = 1; n <= last; ++n) observations.push_back({{n}, value(n)});
  return guess_sequence({"n"}, observations).value_or(SequenceGuess{"nothing"}).formula;
}

Rational harmonic(std::int64_t n) { return n == 0 ? 0 : harmonic(n - 1) + Rational(1, n); }
Rational fibonacci(std::int64_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

TEST_CASE("sequences give away their formulas") {
  CHECK(guess_of(9, [](auto n) { return n + 1 - Rational(1, factorial(n)); }) == "n + 1 - 1/factorial(n)");
  CHECK(guess_of(6, [](auto n) { return Rational(n, n + 1); }) == "n / (n + 1)");
  CHECK(guess_of(9, [](auto n) { return 1 - pow(Rational(35, 36), n); }) == "1 - (35/36)^n");
  CHECK(guess_of(9, [](auto n) { return choose(n, 2) / pow(Rational(2), n); }) == "n*(n - 1) / (2*2^n)");
  CHECK(guess_of(9, [](auto n) { return n * harmonic(n); }) == "n*sum(1/k for k in range(1, n + 1))");
  CHECK(guess_of(9, [](auto n) { return choose(2 * n, n) / pow(Rational(4), n); }) == "comb(2*n, n) / 4^n");
  CHECK(guess_of(9, [](auto n) { return 1 / (pow(Rational(2), n) - 1); }) == "1 / (2^n - 1)");
  CHECK(guess_of(12, fibonacci) == "a(n) = a(n - 1) + a(n - 2)");
}

TEST_CASE("a formula may have two parameters") {
  std::vector<Observation> observations;
  for (std::int64_t a = 1; a <= 4; ++a) {
    for (std::int64_t b = 1; b <= 4; ++b) observations.push_back({{a, b}, Rational(a, a + b)});
  }
  CHECK(guess_sequence({"a", "b"}, observations).value().formula == "a / (a + b)");
}

TEST_CASE("no formula is found in noise, in too few values, or against the last value") {
  std::mt19937 random(3);
  for (int round = 0; round < 10; ++round) {
    CHECK(guess_of(6 + round, [&](auto) { return Rational(1 + random() % 30, 1 + random() % 30); }) ==
          "nothing");
  }
  CHECK(guess_of(3, [](auto n) { return Rational(n); }) == "nothing");
  CHECK(guess_of(12, [](auto n) { return Rational(n == 12 ? 0 : n); }) == "nothing");
}

}  // namespace
}  // namespace surely
