#include <cmath>
#include <thread>
#include <vector>

#include "diagnostic/error.hpp"
#include "number/decimal.hpp"
#include "support/catch.hpp"

namespace surely {
namespace {

TEST_CASE("integers divide as in Python") {
  CHECK(floor_divide(-7, 2) == -4);
  CHECK(modulo(-7, 2) == 1);
  CHECK(modulo(7, -2) == -1);
  CHECK_THROWS_WITH(modulo(1, 0), "division by zero");
}

TEST_CASE("integers pass 64 bits") {
  CHECK(pow(Integer(2), 100).to_string() == "1267650600228229401496703205376");
  CHECK(factorial(25) == *Integer::parse("15511210043330985984000000"));
  CHECK(choose(52, 5) == 2'598'960);
  CHECK(choose(-3, 2) == 6);
  const Integer large = pow(Integer(10), 30);
  CHECK(choose(large, 2) * 2 == large * (large - 1));
  CHECK(Integer(INT64_MIN).to_int64() == INT64_MIN);
  CHECK_FALSE((Integer(INT64_MAX) + 1).to_int64());
}

TEST_CASE("short integers give what long ones do") {
  // Scaled by this, every operand is long.
  const Integer scale = pow(Integer(3), 50);
  constexpr std::int64_t edge = std::int64_t{1} << 62;
  const std::initializer_list<std::int64_t> sizes{0, 1, 6, 1L << 31, 3L << 30, edge / 2, edge - 1, edge};
  std::vector<Integer> numbers;
  for (const std::int64_t size : sizes) numbers.insert(numbers.end(), {size, -size});
  for (const Integer& a : numbers) {
    for (const Integer& b : numbers) {
      INFO(a.to_string() << " and " << b.to_string());
      const Integer long_a = a * scale, long_b = b * scale;
      CHECK((a + b) * scale == long_a + long_b);
      CHECK((Integer(a) += b) == a + b);
      CHECK((a - b) * scale == long_a - long_b);
      CHECK((Integer(a) -= b) == a - b);
      CHECK(a * b * scale == long_a * b);
      CHECK(gcd(a, b) * scale == gcd(long_a, long_b));
      CHECK((a < b) == ((long_a - long_b).sign() < 0));
      if (b.is_zero()) continue;
      CHECK(floor_divide(a, b) == floor_divide(long_a, long_b));
      CHECK(Rational(a, b) == Rational(long_a, long_b));
    }
  }
}

TEST_CASE("a number outlives the thread that made it") {
  Integer made;
  std::thread([&] { made = factorial(30); }).join();
  CHECK(floor_divide(made, factorial(29)) == 30);
}

TEST_CASE("huge numbers are refused before any work") {
  const std::string message = "this number is too large: the limit is 16777216 bits";
  CHECK_THROWS_WITH(factorial(1'000'000'000), message);
  CHECK_THROWS_WITH(pow(Integer(9), 387'420'489), message);
  CHECK_THROWS_WITH(choose(1'000'000'000, 500'000'000), message);
  CHECK_THROWS_WITH(Rational::parse("1e99999999999999999999"), message);
  CHECK(pow(Integer(-1), UINT64_MAX) == -1);
}

TEST_CASE("decimals are read exactly") {
  CHECK(Rational::parse("-0.25") == Rational(-1, 4));
  CHECK(Rational::parse("1.5e3") == Rational(1500));
  CHECK(Rational::parse(".5E-1") == Rational(1, 20));
  for (const char* text : {"", ".", "1e", "1.2.3", "1 2", ".-5", "e5"}) CHECK_FALSE(Rational::parse(text));
}

TEST_CASE("fractions round to the nearest double") {
  CHECK(Rational::parse("1e-30")->to_double() == 1e-30);
  CHECK(Rational::parse("9007199254740993.0000000000000000000001")->to_double() == 9007199254740994.0);
  CHECK(Rational::parse("1e400")->to_double() == HUGE_VAL);
  CHECK(Rational::from_double(0.1).to_double() == 0.1);
  CHECK_THROWS_WITH(Rational::from_double(HUGE_VAL), "this needs a finite number");
}

TEST_CASE("decimals of any size are printed") {
  CHECK(to_decimal(Rational(2, 3), 4) == "0.6667");
  CHECK(to_decimal(Rational(-1000)) == "-1000");
  CHECK(to_decimal(Rational(1, 1000)) == "0.001");
  CHECK(to_decimal(Rational(99'999, 10'000), 3) == "10");
  CHECK(to_decimal(pow(Rational(2), -1100), 3) == "7.36e-332");
  CHECK(to_decimal(Rational(factorial(1000)), 5) == "4.0239e+2567");
  CHECK(to_decimal(pow(Rational(10), -9000) * 2 / 3, 3) == "6.67e-9001");
  CHECK(to_decimal(Rational(15, 100), 1) == "0.2");  // Ties go to the even digit.
  CHECK(to_decimal(Rational(-25, 100), 1) == "-0.2");
  for (const std::uint64_t digits : {1, 19, 20, 500}) {
    CHECK(count_digits(pow(Integer(10), digits) - 1) == digits);
    CHECK(count_digits(-pow(Integer(10), digits)) == digits + 1);
  }
  CHECK(to_decimal(Ball::pi(), 20) == "3.1415926535897932385");
}

TEST_CASE("balls hold what doubles approximate") {
  for (int i = 0; i <= static_cast<int>(Function::PhiInverse); ++i) {
    const auto function = static_cast<Function>(i);
    const Ball ball = evaluate(function, Ball(Rational(3, 10)));
    CHECK(ball.to_double() == Approx(evaluate(function, 0.3)).epsilon(1e-14));
    CHECK(ball.low() < ball.high());
  }
  CHECK_FALSE((Ball(1) / Ball(0)).is_finite());
  CHECK_FALSE(Ball::between(-1, 1).sign());
}

}  // namespace
}  // namespace surely
