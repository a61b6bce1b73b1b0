/// Looks for a small integer relation (LLL) between the number, or a function of it, and a few constants. A
/// relation counts only if one as simple would match a random number about once in a million tries.

#include "number/closed_form.hpp"

#include <algorithm>
#include <cmath>

#include "diagnostic/error.hpp"

// clang-format off
#include "number/flint.hpp"
#include <flint/fmpz_mat.h>
#include <flint/fmpz_lll.h>
// clang-format on

namespace surely {
namespace {

/// What of the number is matched: itself, 1/x, x^2, log(x), log(1 - x) or exp(x).
enum class View : std::uint8_t { Plain, Reciprocal, Square, Logarithm, LogarithmOfRest, Exponential };

Ball viewed(View view, const Ball& x) {
  switch (view) {
    case View::Plain: return x;
    case View::Reciprocal: return 1 / x;
    case View::Square: return x * x;
    case View::Logarithm: return evaluate(Function::Log, x);
    case View::LogarithmOfRest: return evaluate(Function::Log, 1 - x);
    case View::Exponential: return evaluate(Function::Exp, x);
  }
  return x;
}

Formula restored(View view, const Formula& y, int sign) {
  switch (view) {
    case View::Plain: return y;
    case View::Reciprocal: return 1 / y;
    case View::Square: return sign * evaluate(Function::Sqrt, y);
    case View::Logarithm: return evaluate(Function::Exp, y);
    case View::LogarithmOfRest: return 1 - evaluate(Function::Exp, y);
    case View::Exponential: return evaluate(Function::Log, y);
  }
  return y;
}

/// The numbers whose view is a rational combination of the constants.
struct Family {
  View view;
  std::vector<Formula> constants;
};

/// The likeliest come first.
std::vector<Family> make_families() {
  const auto root = [](const Formula& x) { return evaluate(Function::Sqrt, x); };
  const auto exp = [](const Formula& x) { return evaluate(Function::Exp, x); };
  const auto log = [](const Formula& x) { return evaluate(Function::Log, x); };
  const Formula pi = Formula::pi();
  std::vector<Family> families = {{View::Plain, {1}}};
  const auto add_singles = [&](View view, std::initializer_list<Formula> constants) {
    for (const Formula& constant : constants) families.push_back({view, {1, constant}});
  };
  add_singles(View::Plain, {pi, 1 / pi, log(2), exp(-1), exp(1), root(2), root(3)});
  for (const View view : {View::Square, View::Logarithm, View::LogarithmOfRest, View::Exponential}) {
    families.push_back({view, {1}});
  }
  for (const Formula& constant : {pi, 1 / pi}) families.push_back({View::Square, {constant}});
  add_singles(View::Plain, {pi * pi,      1 / (pi * pi),
                            root(5),      log(3),
                            exp(-2),      exp(Rational(-1, 2)),
                            exp(2),       exp(-3),
                            root(3) / pi, root(3) * pi,
                            root(2) / pi, root(2) * pi,
                            1 / root(pi), root(2 / pi),
                            log(5),       log(Rational(3, 2)),
                            log(10),      root(6),
                            root(7),      1 / log(2)});
  add_singles(View::Reciprocal, {pi, exp(1), exp(-1), log(2)});
  const std::initializer_list<std::pair<Formula, Formula>> pairs = {{pi, root(3)},
                                                                    {pi, log(2)},
                                                                    {root(2), log(1 + root(2))},
                                                                    {log(2), log(3)},
                                                                    {exp(-1), exp(-2)},
                                                                    {exp(1), exp(2)},
                                                                    {pi, root(2)},
                                                                    {1 / pi, root(3) / pi},
                                                                    {pi, pi * pi},
                                                                    {log(2), log(2) * log(2)}};
  for (const auto& [first, second] : pairs) families.push_back({View::Plain, {1, first, second}});
  return families;
}

/// Small whole coefficients under which the values sum to about `width` or less.
std::vector<Integer> small_relation(const std::vector<Ball>& values, const Rational& width) {
  const auto count = static_cast<long>(values.size());
  fmpz_mat_t lattice;
  fmpz_mat_init(lattice, count, count + 1);
  for (long i = 0; i < count; ++i) {
    fmpz_one(fmpz_mat_entry(lattice, i, i));
    arf_get_fmpz(fmpz_mat_entry(lattice, i, count), arb_midref(raw(values[i] / Ball(width))), ARF_RND_NEAR);
  }
  fmpz_lll_t settings;
  fmpz_lll_context_init_default(settings);
  fmpz_lll(lattice, nullptr, settings);
  std::vector<Integer> relation(count);
  for (long i = 0; i < count; ++i) fmpz_set(relation[i].raw(), fmpz_mat_entry(lattice, 0, i));
  fmpz_mat_clear(lattice);
  return relation;
}

/// About how many relations as small as this one a random interval of this width would satisfy.
double chance_of(const std::vector<Integer>& relation, const std::vector<Ball>& values,
                 const Rational& width) {
  double count = 1;
  double largest = 0;
  for (std::size_t i = 0; i < relation.size(); ++i) {
    const double size = abs(relation[i]).to_double();
    count *= 2 * size + 1;
    largest = std::max(largest, size * std::abs(values[i].to_double()));
  }
  return count * abs(relation.front()).to_double() * width.to_double() / largest;
}

std::optional<Formula> match(const Family& family, const Ball& number, double allowed_chance) {
  std::vector<Ball> values = {viewed(family.view, number)};
  const double size = std::abs(values.front().to_double());
  if (!values.front().is_finite() || !(size > 1e-9 && size < 1e9)) return std::nullopt;
  const Rational width = values.front().high() - values.front().low() + Rational::from_double(size * 1e-30);
  for (const Formula& constant : family.constants) values.push_back(constant.to_ball());
  const std::vector<Integer> relation = small_relation(values, width);
  if (relation.front().is_zero() || !(chance_of(relation, values, width) <= allowed_chance))
    return std::nullopt;
  Formula sum;
  for (std::size_t i = 1; i < relation.size(); ++i) {
    sum -= Rational(relation[i], relation.front()) * family.constants[i - 1];
  }
  try {
    return restored(family.view, sum, *number.sign());
  } catch (const ModelError&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Formula> guess_closed_form(const Rational& low, const Rational& high) {
  if (low.sign() < 0 && high.sign() > 0 && (high - low).to_double() < 1e-11) return Formula();
  const Ball number = Ball::between(low, high);
  if (!number.sign()) return std::nullopt;
  static const std::vector<Family> families = make_families();
  double rank = 0;
  for (const Family& family : families) {
    auto found = match(family, number, 2e-6 / ++rank);
    if (found && (*found - low).sign() >= 0 && (high - *found).sign() >= 0) return found;
  }
  return std::nullopt;
}

}  // namespace surely
