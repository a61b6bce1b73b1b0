#include "exact/continuous/walk/draws.hpp"

#include <fmt/core.h>

#include "exact/continuous/algebra/functions.hpp"
#include "exact/continuous/walk/counts.hpp"
#include "exact/continuous/walk/operations.hpp"

namespace surely::exact::continuous {
namespace {

using Arguments = std::vector<Expression>;
using Outcomes = std::vector<std::pair<Value, Expression>>;

constexpr std::size_t most_outcomes = 100'000;
constexpr std::size_t most_knots = 520;

void check_random_arguments(Case& now, Distribution distribution, const Arguments& arguments) {
  const auto require = [&](const Expression& positive, bool strictly, const char* subject,
                           const char* wanted) {
    now.require_positive(positive, strictly,
                         fmt::format("{} must be {}, and here it sometimes is not", subject, wanted));
  };
  const auto positive = [&](std::size_t i, const char* subject) {
    require(arguments[i], true, subject, "above 0");
  };
  switch (distribution) {
    case Distribution::Flip:
    case Distribution::Binomial:
    case Distribution::Geometric:
      for (const Expression& side : {arguments.back(), 1 - arguments.back()}) {
        require(side, false, "a probability", "between 0 and 1");
      }
      return;
    case Distribution::Categorical:
      for (const Expression& weight : arguments) require(weight, false, "a weight", "at least 0");
      return;
    case Distribution::Poisson: return require(arguments[0], false, "the mean of poisson", "at least 0");
    case Distribution::Uniform:
      return require(arguments[1] - arguments[0], true, "the high end of uniform", "above the low end");
    case Distribution::Exponential: return positive(0, "the rate of exponential");
    case Distribution::Normal: return positive(1, "the standard deviation of normal");
    case Distribution::Gamma: return positive(0, "the shape of gamma"), positive(1, "the rate of gamma");
    case Distribution::Beta:
      return positive(0, "each argument of beta"), positive(1, "each argument of beta");
    default: return;
  }
}

/// Checks the arguments, and gives them as expressions. A Categorical's are its weights.
Arguments checked(Case& now, Distribution distribution, std::span<const Value> values) {
  for (std::size_t i = distribution == Distribution::Normal ? 1 : 0; i < values.size(); ++i)
    now.settle_counts(values[i]);
  const auto is_random = [](const Value& value) { return value.has_handles(); };
  const bool any_random = std::any_of(values.begin(), values.end(), is_random);
  // Stand-ins that are valid wherever a continuous value is let the other arguments be checked as usual.
  std::vector<Value> stand_ins;
  for (const Value& value : values) {
    const double stand_in = distribution != Distribution::Uniform ? 0.5 : stand_ins.empty() ? -1e300 : 1e300;
    stand_ins.push_back(map_handles(value, [&](const Expression&) { return Value::real(stand_in); }));
  }
  check_arguments(distribution, stand_ins);
  if (distribution == Distribution::Categorical) values = values[0].items();
  Arguments arguments;
  std::transform(values.begin(), values.end(), std::back_inserter(arguments), to_expression);
  if (any_random) check_random_arguments(now, distribution, arguments);
  return arguments;
}

std::vector<Expression> support_of(Distribution distribution, const Arguments& arguments,
                                   const Expression& x) {
  switch (distribution) {
    case Distribution::Uniform: return {x - arguments[0], arguments[1] - x};
    case Distribution::Normal: return {};
    case Distribution::Beta: return {x, 1 - x};
    default: return {x};
  }
}

/// Within the support.
Expression density(Distribution distribution, const Arguments& arguments, const Expression& x) {
  const Expression& a = arguments.front();
  const Expression& b = arguments.back();
  switch (distribution) {
    case Distribution::Uniform: return power(b - a, -1);
    case Distribution::Exponential: return a * call(Function::Exp, -multiply_out(a, x));
    case Distribution::Normal: {
      const Expression square = expand_if_short(power(x - a, 2));
      return call(Function::Exp, multiply_out(square, power(b, -2) / -2)) / (b * root_two_pi());
    }
    case Distribution::Gamma:
      return real_power(b, a) * real_power(x, a - 1) * call(Function::Exp, -multiply_out(b, x)) /
             gamma_function(a);
    default: return real_power(x, a - 1) * real_power(1 - x, b - 1) / beta_function(a, b);
  }
}

std::int64_t whole(const Expression& number) {
  const auto value = as_rational(number)->numerator().to_int64();
  if (!value || std::abs(*value) > std::int64_t{1} << 60) throw GaveUp{"a draw has too many outcomes"};
  return *value;
}

void add_permutations(std::vector<Value>& taken, std::int64_t size, std::size_t wanted, Outcomes& outcomes) {
  if (outcomes.size() > most_outcomes)
    throw GaveUp{"a shuffle has too many outcomes to mix with continuous draws"};
  if (taken.size() == wanted) return outcomes.push_back({Value::list(taken), 1});
  for (std::int64_t i = 0; i < size; ++i) {
    Workspace::budget().spend(20 + 2 * wanted);
    if (std::find(taken.begin(), taken.end(), Value::integer(i)) != taken.end()) continue;
    taken.push_back(Value::integer(i));
    add_permutations(taken, size, wanted, outcomes);
    taken.pop_back();
  }
}

/// Of a Flip, Integer, Categorical or Permutation.
Outcomes outcomes_of(Distribution distribution, const Arguments& arguments) {
  if (distribution == Distribution::Flip) {
    return {{Value::boolean(false), 1 - arguments[0]}, {Value::boolean(true), arguments[0]}};
  }
  Outcomes outcomes;
  if (distribution == Distribution::Categorical) {
    for (const Expression& weight : arguments) outcomes.emplace_back(Value::integer(outcomes.size()), weight);
  } else if (distribution == Distribution::Permutation) {
    std::vector<Value> taken;
    if (whole(arguments[1]) > 12)
      throw GaveUp{"a shuffle has too many outcomes to mix with continuous draws"};
    add_permutations(taken, whole(arguments[0]), whole(arguments[1]), outcomes);
  } else {
    if (whole(arguments[1]) - whole(arguments[0]) > std::int64_t{most_outcomes})
      throw GaveUp{"a draw has too many outcomes"};
    for (auto i = whole(arguments[0]); i <= whole(arguments[1]); ++i)
      outcomes.emplace_back(Value::integer(i), 1);
  }
  const Expression total =
      distribution == Distribution::Categorical ? sum_of(arguments) : Expression(outcomes.size());
  const Expression share = power(total, -1);
  for (auto& outcome : outcomes) outcome.second = outcome.second * share;
  return outcomes;
}

std::optional<Count::Law> law_of(Distribution distribution) {
  switch (distribution) {
    case Distribution::Poisson: return Count::Law::Poisson;
    case Distribution::Binomial: return Count::Law::Binomial;
    case Distribution::Geometric: return Count::Law::Geometric;
    default: return std::nullopt;
  }
}

void note_tails(Row& row, Distribution distribution, std::span<const Expression> arguments) {
  if (distribution == Distribution::Binomial || distribution == Distribution::Beta) return;
  if (distribution == Distribution::Geometric || distribution == Distribution::Exponential ||
      distribution == Distribution::Gamma) {
    row.note_rate(arguments.back());
    arguments = arguments.first(arguments.size() - 1);
  }
  for (const Expression& argument : arguments) row.has_light_tails &= is_polynomial(argument, ~Variables());
}

/// A count that can only be one value must not stay a variable: its other values would seem possible.
Expression draw_count(Row& row, Count::Law law, const Arguments& arguments) {
  if (arguments.back().is_zero()) return 0;
  if (law != Count::Law::Poisson && arguments.back() == 1) return arguments.front();
  return row.add_count(law, arguments);
}

Expression draw_continuous(Row& row, Distribution distribution, const Arguments& arguments) {
  Expression x = row.add_variable();
  // A normal draw is its mean plus a multiple of a standard one, so that no density is narrow or far away.
  if (distribution == Distribution::Normal) {
    row.weight = row.weight * density(distribution, {0, 1}, x);
    return arguments[0] + arguments[1] * x;
  }
  row.weight = row.weight * density(distribution, arguments, x);
  for (const Expression& side : support_of(distribution, arguments, x)) row.domain.require_positive(side);
  return x;
}

/// The density of a sum of n uniform draws is a sum of powers (x - knot)^(n - 1), one for each knot below x.
/// The knots are the sums of an end of each draw, and a knot's sign is the parity of the high ends among
/// those.
void draw_sum_of_uniforms(Row row, const Arguments& ends, std::vector<Row>& rows) {
  const auto degree = static_cast<std::int64_t>(ends.size() / 2 - 1);
  std::map<Rational, Rational> knots{{0, Rational(1, factorial(degree))}};
  for (std::size_t i = 0; i < ends.size(); i += 2) {
    const Rational low = *as_rational(ends[i]);
    const Rational high = *as_rational(ends[i + 1]);
    for (const auto& [knot, scale] : std::exchange(knots, {})) {
      knots[knot + low] += scale / (high - low);
      knots[knot + high] -= scale / (high - low);
    }
    if (knots.size() > most_knots) throw GaveUp{"the density of a sum of uniform draws has too many pieces"};
  }
  const Expression x = row.add_variable();
  row.values.push_back(to_value(x));
  std::vector<Expression> powers;
  for (const auto& [knot, scale] : knots) powers.push_back(power(x - Formula(knot), degree) * Formula(scale));
  auto knot = knots.begin();
  for (std::size_t below = 1; below < powers.size(); ++below) {
    // All the powers add up to zero, so those from the nearer end will do.
    const auto cut = powers.begin() + below;
    Row& piece = rows.emplace_back(row);
    piece.weight = row.weight * (2 * below <= powers.size() ? sum_of({powers.begin(), cut})
                                                            : -sum_of({cut, powers.end()}));
    piece.domain.require_positive(x - Formula(knot->first));
    piece.domain.require_positive(Formula((++knot)->first) - x);
  }
}

}  // namespace

void draw(Case& now, Distribution distribution, std::span<const Value> arguments, std::vector<Row>& rows) {
  const Arguments given = checked(now, distribution, arguments);
  if (distribution == Distribution::Uniform && given.size() > 2)
    return draw_sum_of_uniforms(now.row, given, rows);
  const auto law = law_of(distribution);
  if (law || is_continuous(distribution)) {
    Row& row = rows.emplace_back(std::move(now.row));
    note_tails(row, distribution, given);
    row.values.push_back(
        to_value(law ? draw_count(row, *law, given) : draw_continuous(row, distribution, given)));
    return;
  }
  for (auto& [value, chance] : outcomes_of(distribution, given)) {
    if (chance.is_zero()) continue;
    Workspace::budget().spend(300);
    Row& row = rows.emplace_back(now.row);
    row.weight = row.weight * chance;
    row.values.push_back(std::move(value));
  }
}

Expression likelihood(Case& now, Distribution distribution, std::span<const Value> arguments,
                      const Value& at) {
  for (const Value& argument : arguments) now.settle_counts(argument);
  now.settle_counts(at);
  const Arguments given = checked(now, distribution, arguments);
  if (is_continuous(distribution)) {
    if (!is_expression(at)) return 0;
    for (const Expression& side : support_of(distribution, given, to_expression(at))) {
      if (now.sign(side) < 0) return 0;
    }
    return density(distribution, given, to_expression(at));
  }
  if (const auto law = law_of(distribution)) {
    const Count count{.law = *law, .arguments = given};
    return at.is_small() && may_be(count, at.small()) ? mass_at(count, at.small()) : 0;
  }
  for (const auto& [value, chance] : outcomes_of(distribution, given)) {
    if (are_equal(now, value, at)) return chance;
  }
  return 0;
}

}  // namespace surely::exact::continuous
