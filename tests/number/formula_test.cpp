#include <cmath>
#include <random>

#include "diagnostic/error.hpp"
#include "number/closed_form.hpp"
#include "number/symbols.hpp"
#include "support/catch.hpp"

namespace surely {
namespace {

Formula over(std::int64_t a, std::int64_t b) { return Rational(a, b); }
Formula sqrt(const Formula& x) { return evaluate(Function::Sqrt, x); }
Formula exp(const Formula& x) { return evaluate(Function::Exp, x); }
Formula log(const Formula& x) { return evaluate(Function::Log, x); }
Formula sin(const Formula& x) { return evaluate(Function::Sin, x); }
Formula cos(const Formula& x) { return evaluate(Function::Cos, x); }
Formula phi(const Formula& x) { return evaluate(Function::Phi, x); }

struct Letters {
  Formula p = Formula::symbol("p", Rational(1, 3));
  Formula q = Formula::symbol("q", Rational(1, 5));
  Formula n = Formula::symbol("n", 4);
  Formula pi = Formula::pi();
};

TEST_CASE("only what is zero is taken for zero") {
  const Formula tiny = exp(-10'000), huge = pow(Rational(10), 1'000'000);
  CHECK((sin(1) * sin(1) + cos(1) * cos(1) - 1).sign() == 0);
  CHECK(evaluate(Function::Acos, sin(1) * sin(1) + cos(1) * cos(1)).is_zero());
  CHECK((1 - cos(tiny)).sign() == 1);
  CHECK((log(1 + tiny) / tiny).to_double() == 1);
  CHECK(phi(-huge).to_double() == 0);
  for (const Formula& x : {sin(huge), exp(huge), phi(-huge), sin(exp(huge))})
    CHECK_THROWS_WITH(x.sign(), "this number is too large or too small to compute");
  CHECK_THROWS_AS(sin(huge).to_double(), LimitError);
}

TEST_CASE_METHOD(Letters, "equal values meet in one form") {
  const std::vector<std::pair<Formula, Formula>> pairs = {
      {1 / p + 1 / (p * p), (1 + p) / (p * p)},
      {(1 - p * p) / (1 - p), 1 + p},
      {p + q - p, q},
      {p / 2 + p / 2, p},
      {sqrt(8), 2 * sqrt(2)},
      {sqrt(2) * sqrt(3), sqrt(6)},
      {1 / sqrt(2), sqrt(2) / 2},
      {1 / (1 + sqrt(2)), sqrt(2) - 1},
      {1 / (sqrt(2) + sqrt(3)), sqrt(3) - sqrt(2)},
      {pow(sqrt(p * (1 - p)), 2), p - p * p},
      {sqrt(p * p), p},
      {sqrt(pow(p - 1, 2)), 1 - p},
      {sqrt(n * p * (1 - p)) / n, sqrt(p * (1 - p) / n)},
      {sqrt(2 * pi) / sqrt(pi), sqrt(2)},
      {pow(2, over(1, 3)) * pow(2, over(1, 6)), sqrt(2)},
      {pow(8, over(2, 3)), 4},
      {pow(exp(over(-1, 2)), 2), exp(-1)},
      {exp(over(1, 2)) * exp(over(1, 3)), exp(over(5, 6))},
      {exp(p) * exp(q - p), exp(q)},
      {pow(exp(1), -p * n), 1 / exp(n * p)},
      {exp(-n / 10) * exp(n / 10), 1},
      {log(4), 2 * log(2)},
      {log(over(3, 2)) + log(2), log(3)},
      {log(exp(p + 1)), p + 1},
      {exp(2 * log(1 - p)), (1 - p) * (1 - p)},
      {log(sqrt(2)), log(2) / 2},
      {pow(1 - p, n + 1), (1 - p) * pow(1 - p, n)},
      {pow(4, n), pow(pow(2, n), 2)},
      {sin(pi / 6), over(1, 2)},
      {cos(5 * pi / 4), -sqrt(2) / 2},
      {evaluate(Function::Tan, pi / 3), sqrt(3)},
      {sin(pi - 1), sin(1)},
      {cos(-p), cos(p)},
      {sin(3 * pi / 7), cos(pi / 14)},
      {evaluate(Function::Acos, over(1, 2)), pi / 3},
      {evaluate(Function::Atan, Formula(-1)), -pi / 4},
      {evaluate(Function::Atan, Formula(2)) + evaluate(Function::Atan, over(1, 2)), pi / 2},
      {cos(evaluate(Function::Asin, over(3, 5))), over(4, 5)},
      {phi(1) + phi(-1), 1},
      {phi(9) + phi(-9), 1},
      {phi(p) + phi(-p), 1},
      {evaluate(Function::Erf, 1 / sqrt(2)), phi(1) - phi(-1)},
      {phi(evaluate(Function::PhiInverse, over(1, 40))), over(1, 40)},
      {evaluate(Function::PhiInverse, phi(-2)), -2},
      {substitute(exp(-n * p) * sqrt(n), "n", 9), 3 * exp(-9 * p)},
      {(pow(1 - p, n) + log(n)).at_check_values(), over(16, 81) + 2 * log(2)},
  };
  for (const auto& [left, right] : pairs) {
    INFO(left.to_string() << " against " << right.to_string());
    CHECK(left == right);
    CHECK(left.hash() == right.hash());
  }
}

TEST_CASE_METHOD(Letters, "formulas print short and factored") {
  const std::vector<std::pair<Formula, std::string>> cases = {
      {p * p / (1 - (1 - p) * (1 - p)), "p / (2 - p)"},
      {p * pow(1 - p, 10), "p*(1 - p)^10"},
      {1 / (p - p * p), "1 / (p*(1 - p))"},
      {1 - p, "1 - p"},
      {p - 1, "p - 1"},
      {1 - pow(p, 8), "1 - p^8"},
      {1 - pow(1 - p, 10), "1 - (1 - p)^10"},
      {3 / (2 * n), "3/(2*n)"},
      {pi / 4, "pi/4"},
      {1 - exp(-2), "1 - exp(-2)"},
      {exp(1) - 1, "e - 1"},
      {sqrt(24) / 3, "2*sqrt(6)/3"},
      {sqrt(p * (1 - p)), "sqrt(p*(1 - p))"},
      {1 / sqrt(1 - p), "1 / sqrt(1 - p)"},
      {1 - exp(-n * p), "1 - exp(-n*p)"},
      {pow(1 - p, n), "(1 - p)^n"},
      {pow(over(1, 2), n), "1/2^n"},
      {pow(2, over(1, 3)), "2^(1/3)"},
      {phi(1) - phi(-1), "2*Phi(1) - 1"},
      {phi(-9), "Phi(-9)"},
  };
  for (const auto& [formula, text] : cases) CHECK(formula.to_string() == text);
}

TEST_CASE_METHOD(Letters, "a polynomial is a sum over paths") {
  CHECK(to_paths(3 * pow(p, 4) - 8 * pow(p, 3) + 6 * p * p) == "p^4 + 4*p^3*(1 - p) + 6*p^2*(1 - p)^2");
  CHECK(to_paths(p / (2 - p)) == "p / (p + 2*(1 - p))");
  CHECK(to_paths(p + q - p * q) == "p*q + p*(1 - q) + (1 - p)*q");
  CHECK(to_paths(n * p) == "n*p");
}

TEST_CASE_METHOD(Letters, "signs are found, and recorded when they depend on a symbol") {
  CHECK((pi - over(355, 113)).sign() == -1);
  CHECK((1 - phi(100)).sign() == 1);
  CHECK((exp(pow(over(1, 10), 2000)) - 1).sign() == 1);
  CHECK((sin(1) * sin(1) + cos(1) * cos(1) - 1).sign() == 0);
  CHECK_THROWS_AS((3 * p - 1).sign(), CannotKeepSymbol);
  const Region region;
  CHECK((p - 1).sign() == -1);
  CHECK((1 - p).sign() == 1);
  CHECK(region.positive() == std::vector{1 - p});
}

TEST_CASE("random formulas have the values that doubles give") {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    std::vector<std::pair<Formula, double>> made = {
        {Formula::symbol("p", Rational(2, 7)), 2.0 / 7}, {Formula::pi(), M_PI}, {over(3, 2), 1.5}, {5, 5}};
    for (int step = 0; step < 7; ++step) {
      const auto [a, x] = made[random() % made.size()];
      const auto [b, y] = made[random() % made.size()];
      const auto function = static_cast<Function>(random() % 12);
      switch (random() % 7) {
        case 0: made.emplace_back(a + b, x + y); break;
        case 1: made.emplace_back(a - b, x - y); break;
        case 2: made.emplace_back(a * b, x * y); break;
        case 3: made.emplace_back(a / b, x / y); break;
        case 4: made.emplace_back(pow(a * a, b), std::pow(x * x, y)); break;
        default:
          if (!(std::abs(evaluate(function, x)) < 100) || std::abs(std::abs(x) - 1) < 1e-6) continue;
          made.emplace_back(evaluate(function, a), evaluate(function, x));
      }
      const auto [formula, value] = made.back();
      INFO(formula.to_string());
      CHECK(formula.to_double() == Approx(value).epsilon(1e-7).margin(1e-9));
      if (std::abs(value) < 1e-2 || std::abs(value) > 30) made.pop_back();
    }
  }
}

TEST_CASE("long sums of constants and far-apart powers stay workable") {
  Formula sum;
  double expected = 0;
  for (int k = 2; k < 300; ++k) {
    sum += 1 / (1 + log(k)) + sin(k);
    expected += 1 / (1 + std::log(k)) + std::sin(k);
  }
  CHECK(sum.to_double() == Approx(expected));
  const Formula tiny = over(1, 1'000'000'007);
  CHECK(((1 - exp(-tiny)) / (1 - exp(-1))).to_double() ==
        Approx(std::expm1(-tiny.to_double()) / std::expm1(-1)));
}

TEST_CASE_METHOD(Letters, "formulas refuse what is undefined or too large") {
  CHECK_THROWS_WITH(p / (p - p), "division by zero");
  CHECK_THROWS_WITH(1 / (sin(1) * sin(1) + cos(1) * cos(1) - 1), "division by zero");
  CHECK_THROWS_WITH(sqrt(-2), "sqrt needs a number that is not negative");
  CHECK_THROWS_WITH(log(0), "log needs a positive number");
  CHECK_THROWS_WITH(pow(-8, over(1, 3)), "a negative number has no real power that is not whole");
  CHECK_THROWS_WITH(evaluate(Function::Asin, pi), "asin and acos need a number from -1 to 1");
  CHECK_THROWS_WITH(evaluate(Function::PhiInverse, Formula(1)), "Phi_inv needs a number between 0 and 1");
  CHECK_THROWS_WITH(pow(1 + p + q + n, 1'000'000), "this formula has too many terms");
  CHECK_THROWS_WITH(exp(exp(exp(100))).sign(), "this number is too large or too small to compute");
  const auto nest = [] {
    Formula x = 1;
    while (true) x = sin(x);
  };
  CHECK_THROWS_WITH(nest(), "this formula is nested too deeply");
}

std::optional<Formula> guess_from(double value, double relative_error) {
  const double error = std::abs(value) * relative_error;
  return guess_closed_form(Rational::from_double(value - error), Rational::from_double(value + error));
}

TEST_CASE_METHOD(Letters, "twelve digits give away a simple closed form") {
  for (const Formula& form :
       {pi / 4, 2 / pi, over(5, 36) + log(2) / 6, 1 - exp(-2), over(7, 16), sqrt(35) / 6, 1 / (exp(1) - 1),
        exp(over(-3, 4)), 1 / sqrt(pi), -log(over(5, 3))}) {
    INFO(form.to_string());
    CHECK(guess_from(form.to_double(), 5e-13) == form);
  }
  CHECK(guess_from(M_PI / 6, 5e-9) == pi / 6);
}

TEST_CASE("random digits have no closed form") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 150; ++round) {
    const double value = std::ldexp(static_cast<double>(random()), -62 - round % 6);
    CHECK_FALSE(guess_from(value, round % 2 == 0 ? 1e-12 : 1e-8).has_value());
  }
}

}  // namespace
}  // namespace surely
