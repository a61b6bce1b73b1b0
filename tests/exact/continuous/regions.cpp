/// Random integrals whose values are known from geometry, down to widths of 1e-6.

#include <fmt/core.h>

#include <random>

#include "exact/continuous/answers.hpp"
#include "support/catch.hpp"

namespace surely::testing::continuous {
namespace {

/// Gives a condition or a quantity in uniform draws x, y and z, and its mean.
class RandomShapes {
 public:
  using Shape = std::pair<std::string, std::string>;

  Shape box() {
    const std::string a = place(), b = place(), w = width(), h = width();
    return {fmt::format("{0} < x < {0} + {2} and {1}^2 < y^2 < ({1} + {3})^2", a, b, w, h), w + " * " + h};
  }
  Shape simplex() {
    const std::string a = place(), b = place(), c = place(), w = width();
    return {fmt::format("x > {0} and y > {1} and z > {2} and x + y + z < {0} + {1} + {2} + {3}", a, b, c, w),
            w + "^3 / 6"};
  }
  Shape disc() {
    const std::string r = width();
    return {fmt::format("{} < {}^2", squared_distance(), r), fmt::format("pi * {}^2", r)};
  }
  Shape ring() {
    const std::string w = width();
    return {fmt::format("0.1 < sqrt({}) < 0.1 + {} / 2", squared_distance(), w),
            fmt::format("pi * ((0.1 + {} / 2)^2 - 0.01)", w)};
  }
  Shape tilted_ellipse() {
    const std::string a = place(), b = place(), tilt = place(), r = width();
    return {fmt::format("(x - {0} + {2} * (y - {1}))^2 + 4 * (y - {1})^2 < {3}^2", a, b, tilt, r),
            fmt::format("pi * {}^2 / 2", r)};
  }
  Shape half_disc() {
    const std::string a = place(), b = place(), slope = place(), r = width();
    return {fmt::format("(x - {0})^2 + (y - {1})^2 < {3}^2 and y - {1} > {2} * (x - {0})", a, b, slope, r),
            fmt::format("pi * {}^2 / 2", r)};
  }
  Shape ball() {
    const std::string distance = squared_distance(), c = place(), r = width();
    return {fmt::format("{} + (z - {})^2 < {}^2", distance, c, r), fmt::format("4/3 * pi * {}^3", r)};
  }
  Shape moment_of_disc() {
    const std::string a = place(), b = place(), r = width();
    return {fmt::format("x^2 * y * ((x - {})^2 + (y - {})^2 < {}^2)", a, b, r),
            fmt::format("pi * {2}^2 * {1} * ({0}^2 + {2}^2 / 4)", a, b, r)};
  }
  Shape band() {
    const std::string a = place(), w = width();
    return {fmt::format("abs(exp(y) - 1.5 - {} * sin(2 * pi * x) / 4) < {}", a, w) + " and flip(exp(y - 1))",
            fmt::format("2 * {} / e", w)};
  }

 private:
  /// From 0.3 to 0.7.
  std::string place() { return fmt::format("0.{}", 30'000 + random_() % 40'000); }
  /// From 1e-6 to 0.19.
  std::string width() {
    const auto digits = 100 + random_() % 90;
    return fmt::format("{}e-{}", digits, 3 + random_() % 6);
  }
  std::string squared_distance() {
    const std::string a = place();
    return fmt::format("(x - {})^2 + (y - {})^2", a, place());
  }

  std::mt19937 random_{4};
};

}  // namespace

TEST_CASE("Random integrals lie within their bounds") {
  RandomShapes shapes;
  for (const auto make : {&RandomShapes::box, &RandomShapes::simplex, &RandomShapes::disc,
                          &RandomShapes::ring, &RandomShapes::tilted_ellipse, &RandomShapes::half_disc,
                          &RandomShapes::ball, &RandomShapes::moment_of_disc, &RandomShapes::band}) {
    for (int round = 0; round < 12; ++round) {
      const auto [quantity, truth] = (shapes.*make)();
      const exact::Answer answer =
          solve_last("x, y, z = uniform(), uniform(), uniform()\nE[" + quantity + "]").answer;
      INFO(quantity << "\n" << answer.reason);
      CHECK(encloses(answer, value_of(truth), 2e-8));
    }
  }
}

}  // namespace surely::testing::continuous
