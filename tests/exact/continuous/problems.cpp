/// Problems whose answers are known from textbooks or by hand.

#include "exact/continuous/answers.hpp"
#include "support/catch.hpp"

namespace surely::testing::continuous {
namespace {

struct Problem {
  const char* model;
  const char* answer;
};

void check_exact(std::initializer_list<Problem> problems) {
  for (const auto& [model, truth] : problems) {
    const exact::Answer answer = solve_last(model).answer;
    INFO(model << "\n" << to_string(answer.value) << answer.reason);
    CHECK(answer.kind == exact::Answer::Kind::Exact);
    CHECK(encloses(answer, value_of(truth), 0));
  }
}

void check_digits(double width, std::initializer_list<Problem> problems) {
  for (const auto& [model, truth] : problems) {
    const exact::Answer answer = solve_last(model).answer;
    INFO(model << "\n" << answer.reason);
    CHECK(encloses(answer, value_of(truth), width));
  }
}

}  // namespace

TEST_CASE("Uniform draws under linear constraints give fractions", "[slow]") {
  check_exact({
      {"a, b = sorted([uniform(), uniform()])\nP(max([a, b - a, 1 - b]) < 1/2)", "1/4"},
      {"a, b = sorted([uniform(), uniform()])\nE[min([a, b - a, 1 - b])]", "1/9"},
      {"u = uniform()\nVar(u + uniform())", "1/6"},
      {"P(abs(uniform(0, 60) - uniform(0, 60)) <= 15)", "7/16"},
      {"P(sum(uniform() for _ in range(12)) > 7)",
       "1 - sum((-1)^k * comb(12, k) * (7 - k)^12 for k in range(8)) / factorial(12)"},
      {"x = uniform()\ny = uniform(x, 1)\nz = uniform(0, y)\nE[z]", "3/8"},
      {"x = 1\nfor _ in range(10): x = uniform(0, x)\nE[x]", "1/1024"},
      {"P(uniform()/uniform() < 2)", "3/4"},
      {"xs = [uniform() for _ in range(5)]\nP(all(abs(a - b) > 0.1 for a, b in combinations(xs, 2)))",
       "0.6^5"},
      {"P(uniform() - uniform(1, 3) - (uniform() - uniform()) < -1.5)", "1/2"},
      {"x = uniform(0, 30)\nw = 15 - x if x < 15 else 30 - x\nP(w < 5)", "1/3"},
      {"x = uniform(0, 60)\nE[15 - x % 15]", "15/2"},
      {"a, b, c = sorted(uniform(0, 2*pi) for _ in range(3))\n"
       "P(max(b - a, c - b, 2*pi - c + a) < pi)",
       "1/4"},
      {"P(abs(sum(uniform(-0.5, 0.5) for _ in range(50))) > 3)",
       "2*sum((-1)^k*comb(50,k)*(22-k)^50 for k in range(23))/factorial(50)"},
      {"xs = [uniform() for _ in range(12)]\n"
       "E[sum(xs[i-1] < xs[i] > xs[i+1] for i in range(1, 11))]",
       "10/3"},
      {"l = uniform(0, 5)\nobserve poisson(l) == 0\nE[l]", "(1 - 6*exp(-5))/(1 - exp(-5))"},
      {"x = 0\nfor i in range(3):\n x = uniform()\n if x > [5/8, 1/2, 0][i]: break\nE[x]", "89/128"},
  });
}

TEST_CASE("Exponential and gamma draws give formulas") {
  check_exact({
      {"x = exponential(rate=2)\ny = exponential(mean=1/3)\nE[max(x, y)]", "1/2 + 1/3 - 1/5"},
      {"x = exponential(rate=2)\nE[x | x > 3]", "7/2"},
      {"l = exponential(mean=1000) if flip(0.2) else 0\n"
       "p = min(max(l - 500, 0), 2000)\n"
       "P(p == 0)",
       "1 - 0.2*exp(-0.5)"},
      {"l = exponential(mean=1000) if flip(0.2) else 0\np = min(max(l - 500, 0), 2000)\nE[p]",
       "200 * (exp(-0.5) - exp(-2.5))"},
      {"E[max(exponential(rate=1) for _ in range(20))]", "sum(1/k for k in range(1, 21))"},
      {"E[max(exponential(rate=k) for k in range(1, 4))]", "1 + 1/2 + 1/3 - 1/3 - 1/4 - 1/5 + 1/6"},
      {"P(sum(exponential(rate=1) for _ in range(50)) > 40)",
       "exp(-40)*sum(40^k/factorial(k) for k in range(50))"},
      {"P(gamma(2.5, rate=1) + gamma(1.5, rate=1) > 1)", "exp(-1)*(1 + 1 + 1/2 + 1/6)"},
      {"l = uniform(1, 2)\nE[exponential(rate=l)]", "log(2)"},
      {"l = gamma(3, rate=2)\nP(exponential(rate=l) > 1)", "8/27"},
      {"xs = [exponential(rate=1) for _ in range(5)]\nP(max(xs) > sum(xs)/2)", "5/16"},
      {"a, b, c, d, f = [exponential(rate=1) for _ in range(5)]\n"
       "E[max(min(a, d), min(b, f), min(a, c, f), min(b, c, d))]",
       "49/60"},
  });
}

TEST_CASE("Normal draws give formulas") {
  check_exact({
      {"w = flip()\nx = normal(0, sd=2 if w else 1)\nobserve x == 1\nP(w)",
       "exp(-1/8) / 2 / (exp(-1/8) / 2 + exp(-1/2))"},
      {"m = normal(0, var=4)\nfor y in [1.5, 0.7, 2.3]: observe normal(m, sd=1) == y\nVar(m)", "4/13"},
      {"P(mean([normal(170, sd=10) for _ in range(25)]) > 173)", "1 - Phi(1.5)"},
      {"E[max(normal(), normal(0, var=1))]", "1/sqrt(pi)"},
      {"P(normal() + normal() > 10)", "Phi(-10/sqrt(2))"},
      {"P(max(normal() for _ in range(20)) < 2)", "Phi(2)^20"},
      {"x = normal()\ny = normal()\nE[x | x + y > 0]", "1/sqrt(pi)"},
      {"x = normal()\nCov(x, x + normal())", "1"},
      {"E[exp(normal(1, sd=2))]", "exp(3)"},
      {"E[variance([normal() for _ in range(6)])]", "1"},
      {"P(normal(70, sd=3) - normal(65, sd=2.5) < 0)", "Phi(-5/sqrt(15.25))"},
      {"xs = [normal() for _ in range(6)]\nP(all(xs[i] < xs[i+1] for i in range(5)))", "1/720"},
      {"xs = [exp(normal()) for _ in range(10)]\nP(prod(xs) > 2)", "Phi(-log(2)/sqrt(10))"},
      {"x, y = normal(), normal()\nE[abs(x - y)]", "2/sqrt(pi)"},
      {"s = 100*exp(normal(0, sd=0.2))\nE[max(s - 100, 0)]", "100*exp(0.02)*Phi(0.2) - 50"},
      {"xs = [normal(5, sd=2) for _ in range(16)]\nm = mean(xs)\nP(m - 1 < 5 < m + 1)", "2*Phi(2) - 1"},
  });
}

TEST_CASE("Sorted draws use the order statistics") {
  check_exact({
      {"xs = [uniform() for _ in range(10)]\nE[max(xs) - min(xs)]", "9/11"},
      {"xs = [uniform() for _ in range(10)]\nE[sorted(xs)[2]]", "3/11"},
      {"Var(median([uniform() for _ in range(21)]))", "1/(4*23)"},
      {"xs = [uniform() for _ in range(9)]\nE[max(xs) - median(xs)]", "4/10"},
      {"xs = [0] + sorted([uniform() for _ in range(6)]) + [1]\n"
       "E[max(xs[i+1] - xs[i] for i in range(7))]",
       "sum(1/k for k in range(1, 8))/7"},
      {"xs = [uniform() for _ in range(5)]\nP(xs.index(max(xs)) == 2)", "1/5"},
      {"xs = [uniform() for _ in range(20)]\nCov(min(xs), max(xs))", "1/(21^2*22)"},
      {"xs = [exponential(rate=1) for _ in range(20)]\nE[sorted(xs)[9]]", "sum(1/k for k in range(11, 21))"},
      {"xs = [normal() for _ in range(9)]\nP(median(xs) < 1/2)",
       "sum(comb(9,k)*Phi(1/2)^k*Phi(-1/2)^(9-k) for k in range(5, 10))"},
      {"xs = [uniform()^2 for _ in range(10)]\nE[max(xs)]", "10/12"},
      {"xs = [sqrt(uniform()) for _ in range(9)]\nE[sorted(xs)[8]]", "18/19"},
      {"xs = [uniform() + uniform() for _ in range(7)]\nE[median(xs)]", "1"},
  });
}

TEST_CASE("Changes of variable give closed forms") {
  check_exact({
      {"x = -log(1 - uniform()) / 2\nE[x]", "1/2"},
      {"x = -log(1 - uniform()) / 2\nP(x > 1)", "exp(-2)"},
      {"P(normal()^2 + normal()^2 < 2)", "1 - exp(-1)"},
      {"P(sum(normal()^2 for _ in range(10)) > 4)", "7*exp(-2)"},
      {"x = uniform()\ny = uniform(0, x)\nP(y < 1/4)", "1/4 + log(4)/4"},
      {"P(uniform()*uniform() < 1/2)", "1/2 + log(2)/2"},
      {"P(prod(uniform() for _ in range(6)) < exp(-1))", "exp(-1)*sum(1/factorial(k) for k in range(6))"},
      {"P(sum(-log(uniform()) for _ in range(10)) > 1)", "exp(-1)*sum(1/factorial(k) for k in range(10))"},
      {"x = uniform()\ns = max(x, 1 - x)\ny = uniform(0, s)\nP(max(1 - s, y, s - y) < 1/2)", "2*log(2) - 1"},
      {"x = uniform()\nE[min(x, 1 - x)/max(x, 1 - x)]", "2*log(2) - 1"},
      {"x, y = exponential(rate=1), exponential(rate=1)\nE[x/(x + y)]", "1/2"},
      {"x = (1 - uniform())^(-1/3)\nVar(x)", "3/4"},
      {"P(Phi(normal()) < 0.3)", "0.3"},
  });
}

TEST_CASE("Posteriors and counts with a random rate are exact") {
  check_exact({
      {"t = beta(2, 3)\nobserve binomial(20, t) == 14\nE[t]", "16/25"},
      {"t = beta(2, 3)\nobserve binomial(20, t) == 14\nP(flip(t) and flip(t))", "16*17/(25*26)"},
      {"t = uniform()\nfor c in \"TTHHHTHTHT\": observe flip(t) == (c == \"H\")\nVar(t)", "1/52"},
      {"t = uniform()\n"
       "for c in \"TTHHHTHTHT\": observe flip(t) == (c == \"H\")\n"
       "P(0.4 <= t <= 0.6)",
       "sum(comb(11, k) * (0.6^k * 0.4^(11 - k) - 0.4^k * 0.6^(11 - k)) for k in range(6, 12))"},
      {"t = uniform()\nobserve binomial(100000, t) == 31416\nE[t]", "31417/100002"},
      {"l = gamma(2, rate=1)\nobserve poisson(l) == 3\nobserve poisson(l) == 5\nE[l]", "10/3"},
      {"l = gamma(2.3, rate=1)\nobserve poisson(l) == 3\nVar(l)", "5.3/4"},
      {"l = gamma(2, rate=1)\nVar(poisson(l))", "4"},
      {"l = exponential(rate=1)\nP(poisson(l) >= 3)", "1/8"},
      {"n = poisson(exponential(rate=9))\nE[n | n >= 40]", "40 + 1/9"},
      {"t = beta(1/2, 1/2)\nobserve binomial(10, t) == 3\nE[t]", "3.5/11"},
      {"t = uniform(0, 10)\nfor v in [1, 3.5, 2]: observe uniform(0, t) == v\nE[t]",
       "(1/3.5 - 1/10)/((1/3.5^2 - 1/100)/2)"},
      {"l = gamma(2, rate=1)\nfor t in [0.5, 1.2, 0.3]: observe exponential(rate=l) == t\nE[l]", "5/3"},
      {"a, b = beta(1,1), beta(1,1)\n"
       "observe binomial(100, a) == 12\n"
       "observe binomial(100, b) == 12\n"
       "P(a > b)",
       "1/2"},
      {"p = beta(3, 2)\nE[geometric(p)]", "2"},
  });
}

TEST_CASE("Loops of independent tries have closed forms") {
  check_exact({
      {"n, p = 0, 0\nwhile p < 15000:\n p = exponential(mean=10000)\n n += 1\nE[n]", "exp(1.5)"},
      {"n, p = 0, 0\nwhile p < 15000:\n p = exponential(mean=10000)\n n += 1\nE[p]", "25000"},
      {"n, t = 0, exponential(rate=3)\n"
       "while t < 2:\n"
       " n += 1\n"
       " t += exponential(rate=3)\n"
       "P(n == 4)",
       "exp(-6)*6^4/24"},
      {"x = uniform()\nn = 1\nwhile uniform() < x: n += 1\nP(n == 3)", "1/12"},
      {"w = 0\ng = exponential(rate=1)\nwhile g < 2:\n w += g\n g = exponential(rate=1)\nE[w]", "exp(2) - 3"},
      {"w = 0\nwhile True:\n g = exponential(rate=1)\n if g > 2: break\n w += g\nE[w]", "exp(2) - 3"},
      {"t = 0\nwhile t < 10: t += exponential(rate=1/2)\nE[t]", "12"},
      {"t = 0\nn = 0\nwhile True:\n t += exponential(rate=10)\n if t > 10: break\n n += 1\nVar(n)", "100"},
      {"t = 0\n"
       "n = 0\n"
       "while True:\n"
       " t += exponential(rate=3)\n"
       " if t > 2: break\n"
       " if flip(1/3): n += 1\n"
       "P(n == 0)",
       "exp(-2)"},
      {"x = normal()\nwhile x < 0: x = normal()\nE[x]", "sqrt(2/pi)"},
  });
}

TEST_CASE("Sums over the steps of a loop have exact variances") {
  check_exact({
      {"w = 0\nwhile True:\n  g = exponential(rate=1)\n  if g > 2: break\n  w += g\nVar(w)",
       "exp(4) - 4*exp(2) - 1"},
      {"t = s = 0\nwhile True:\n  t += exponential(rate=2)\n  if t > 5: break\n  s += uniform(0, 10)\nVar(s)",
       "1000/3"},
      {"x, n, t = exponential(rate=1), 0, exponential(rate=2)\nwhile t < x:\n  n += 1\n  t += "
       "exponential(rate=2)\nVar(n)",
       "6"},
  });
}

TEST_CASE("The mean of a sum of continuous terms is found term by term") {
  check_exact({
      {"xs = [uniform() for _ in range(12)]\nE[sum(abs(a - b) < 0.1 for a, b in combinations(xs, 2))]",
       "66 * 0.19"},
      {"E[sum(uniform()^2 for _ in range(300))]", "100"},
      {"E[(normal() + uniform(-1, 1))^4]", "3 + 2 + 1/5"},
  });
}

TEST_CASE("Continuous draws in large discrete models go to the discrete methods") {
  check_exact({

      {"Var(sum(uniform() for _ in range(200)))", "200/12"},
      {"t = 0\nwhile True:\n  door = die(3)\n  t += exponential(mean=door)\n  if door == 1: break\nE[t]",
       "6"},
      {"x = 3\nwhile 0 < x < 10: x += 1 if exponential(rate=1) < exponential(rate=2) else -1\nP(x == 10)",
       "7/1023"},
      {"x = 1\nforever: x = 1 - x if uniform() < [0.1, 0.3][x] else x\nE[x]", "1/4"},
  });
}

TEST_CASE("Quadrature gives twelve digits in one or two dimensions") {
  check_digits(
      1e-12, {
                 {"t = gamma(2, rate=2)\n"
                  "m = normal(0, sd=1/sqrt(t))\n"
                  "for y in [1, 2, 3]: observe normal(m, sd=1/sqrt(t)) == y\n"
                  "E[m]",
                  "3/2"},
                 {"a, b, c = uniform(), uniform(), uniform()\nP(b^2 >= 4*a*c)", "5/36 + log(2)/6"},
                 {"P(uniform()^2 + uniform()^2 <= 1)", "pi/4"},
                 {"P(uniform(-1,1)^2 + 4*uniform(-1,1)^2 <= 1)", "pi/8"},
                 {"E[sqrt((uniform()-uniform())^2 + (uniform()-uniform())^2)]",
                  "(2 + sqrt(2) + 5*log(1 + sqrt(2)))/15"},
                 {"P((uniform()-uniform())^2 + (uniform()-uniform())^2 < 1/4)", "pi/4 - 1/3 + 1/32"},
                 {"P(beta(1/2, 1/2) > 3/4)", "1/3"},
                 {"P(beta(0.1, 0.1) > 1/2)", "1/2"},
                 {"P(gamma(1/2, rate=1) < 1)", "erf(1)"},
                 {"E[max(normal() for _ in range(3))]", "3/(2*sqrt(pi))"},
                 {"E[sorted([normal() for _ in range(5)])[4]]", "5/(4*sqrt(pi))*(1 + 6/pi*asin(1/3))"},
                 {"while True:\n"
                  " x, y = uniform(-1,1), uniform(-1,1)\n"
                  " if x^2 + y^2 <= 1: break\n"
                  "E[sqrt(x^2 + y^2)]",
                  "2/3"},
                 {"n = 0\nwhile True:\n n += 1\n if uniform()^2 + uniform()^2 <= 1: break\nE[n]", "4/pi"},
                 {"x = normal()\ny = x/2 + sqrt(3)/2*normal()\nP(x > 0, y > 0)", "1/3"},
                 {"x, y = uniform(), uniform()\nP(exp(x*y) + sin(x*y) < 1 + exp(0.5) - 1 + sin(0.5))",
                  "1/2 + log(2)/2"},
                 {"x, y = uniform(), uniform()\nP(x^2 + y^2 < 1 and (x-1)^2 + y^2 < 1)", "pi/3 - sqrt(3)/4"},
                 {"E[uniform()^uniform()]", "log(2)"},
                 {"E[sum(sin(uniform()) for _ in range(10))]", "10*(1 - cos(1))"},
                 {"x = gamma(2.5, rate=1)\ny = gamma(2.5, rate=1)\nP(x < y)", "1/2"},
                 {"P(normal()/normal() < 1)", "3/4"},
                 {"a, b = uniform(0, 2*pi), uniform(0, 2*pi)\nP(2*abs(sin((a - b)/2)) > sqrt(3))", "1/3"},
                 {"a, b = uniform(0, 2*pi), uniform(0, 2*pi)\n"
                  "E[sqrt((cos(a) - cos(b))^2 + (sin(a) - sin(b))^2)]",
                  "4/pi"},
                 {"r = sqrt(uniform())\nt = uniform(0, 2*pi)\nP(r*cos(t) > 1/2)", "1/3 - sqrt(3)/(4*pi)"},
                 {"z = sqrt(-2*log(uniform()))*cos(2*pi*uniform())\nP(z < 1)", "Phi(1)"},
                 {"z = sqrt(-2*log(uniform()))*cos(2*pi*uniform())\nVar(z)", "1"},
                 {"xs = [sqrt(uniform(-1,1)^2 + uniform(-1,1)^2) for _ in range(5)]\nP(min(xs) < 1/2)",
                  "1 - (1 - pi/16)^5"},
                 {"xs = [gamma(2.5, rate=1) for _ in range(6)]\nP(max(xs) < 3)",
                  "(erf(sqrt(3)) - 2*sqrt(3/pi)*exp(-3)*(1 + 2))^6"},
                 {"a, b = sorted([uniform(), uniform()])\n"
                  "x, y, z = a, b - a, 1 - b\n"
                  "P(x^2 + y^2 > z^2, x^2 + z^2 > y^2, y^2 + z^2 > x^2)",
                  "3*log(2) - 2"},
                 {"x, y = uniform(), uniform()\nP(sqrt((x-1/2)^2 + (y-1/2)^2) < min(x, y, 1-x, 1-y))",
                  "(4*sqrt(2) - 5)/3"},
                 {"E[Phi_inv(uniform())^2]", "1"},
             });
}

TEST_CASE("Quadrature gives eight digits for thin regions, sharp peaks and three dimensions") {
  check_digits(1e-8,
               {
                   {"x, y = uniform(), uniform()\nP((x - 0.3137)^2 + (y - 0.7211)^2 < 1e-6)", "pi/10^6"},
                   {"t = uniform()\nobserve binomial(100000, t) == 50000\nP(t < 1/2)", "1/2"},
                   {"P(sum(uniform()^2 for _ in range(3)) < 1)", "pi/6"},
                   {"P(sum(uniform(-1,1)^2 for _ in range(4)) < 1)", "pi^2/32"},
                   {"x, y = uniform(-1,1), uniform(-1,1)\nP(0.5 < sqrt(x^2 + y^2) < 0.500001)",
                    "pi*(0.500001^2 - 0.25)/4"},
                   {"x, y = uniform(), uniform()\nP((x - 0.3137)^2 + (y - 0.7211)^2 < 1e-12)", "pi/10^12"},
                   {"x, y, z = uniform(), uniform(), uniform()\n"
                    "P((x - 0.3137)^2 + (y - 0.7211)^2 + (z-0.1)^2 < 1e-12)",
                    "4/3*pi/10^18"},
                   {"x = normal()\nE[sin(x)^2 + cos(x)^2 + x^2 | x > 50]",
                    "1 + 1 + 50*exp(-1250)/sqrt(2*pi)/Phi(-50)"},
                   {"a, b = beta(1,1), beta(1,1)\n"
                    "observe binomial(1000, a) == 120\n"
                    "observe binomial(1000, b) == 120\n"
                    "P(a > b)",
                    "1/2"},
                   {"a, b, c = [uniform(-1, 1) for _ in range(3)]\nP(b^2 >= 4*a*c)", "41/72 + log(2)/12"},
               });
}

TEST_CASE("Quadrature is not misled by poles, asymptotes, ties or cancellation") {
  check_digits(
      1e-10,
      {
          {"x, y, z = normal(), uniform(), beta(3, 3)\nP(sorted([y, z / (z + y), x - 1.5])[1] < 1.013)", "1"},
          {"E[abs(atan(normal(0, sd=0.3) / exponential(rate=2.5)) - 3)]", "3"},
          {"x, y, z = exponential(rate=1), exponential(rate=1), uniform()\nP(atan(sorted([x, x, z])[1] / y) "
           "< pi/2 * z)",
           "1/2"},
          {"x = normal()\nP(x^2 * (1 + abs(x)) < 2)", "2 * Phi(1) - 1"},
          {"x, y = uniform(0, 2), normal()\nP(x * exp(atan(y^3 + y)^2) > x * exp(atan(2)^2))", "2 * Phi(-1)"},
          {"x = normal(0, sd=1.5) + uniform(-2, 2)\nE[atan(x) + 1]", "1"},
          {"x = gamma(0.3, rate=1)\ny = uniform(0, x)\nE[exp(-y)]", "(2^0.7 - 1) / 0.7"},
      });
}

TEST_CASE("Endless loops and counts are cut short, with bounds") {
  check_digits(
      1e-10,
      {
          {"t, n = 0, 0\nwhile t <= 1:\n t += uniform()\n n += 1\nE[n]", "e"},
          {"E[floor(exponential(rate=1))]", "1/(e - 1)"},
          {"n = 1\np = uniform()\nwhile True:\n x = uniform()\n if x > p: break\n p = x\n n += 1\nE[n]",
           "e - 1"},
          {"t, n = 0, 0\nwhile t <= 2:\n t += uniform()\n n += 1\nE[n]", "e^2 - e"},
          {"p, n = uniform(), 0\nwhile p > exp(-2):\n p *= uniform()\n n += 1\nP(n == 1)", "2*exp(-2)"},
      });
}

TEST_CASE("A rounding that is only compared needs only a few of its values") {
  check_exact({
      {"P(floor(uniform() / uniform()) == 1)", "1/4"},
      {"P(uniform() // uniform() >= 3)", "1/6"},
      {"P(2 < ceil(1 / uniform()) <= 5)", "3/10"},
      {"P(int(1 / uniform(-1, 1)) != -2)", "11/12"},
      {"P(round(exponential(rate=1)) < 2.5)", "1 - exp(-5/2)"},
  });
}

TEST_CASE("Quantiles of continuous values are bracketed") {
  check_digits(1e-13, {
                          {"x = -log(1 - uniform()) / 2\nquantile(x, 0.5)", "log(2)/2"},
                          {"quantile(normal(100, sd=15), 0.975)", "100 + 15*Phi_inv(0.975)"},
                      });
}

TEST_CASE("Quantiles at point masses, gaps and simple fractions are exact") {
  check_exact({
      {"quantile(uniform() + uniform(), 1/2)", "1"},
      {"quantile(uniform(0,1) if flip() else uniform(2,3), 1/2)", "1"},
      {"quantile(max(normal(), 1), 1/4)", "1"},
      {"quantile(uniform(2, 5), 1)", "5"},
  });
}

}  // namespace surely::testing::continuous
