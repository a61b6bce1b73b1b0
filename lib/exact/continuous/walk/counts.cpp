#include "exact/continuous/walk/counts.hpp"

#include "exact/continuous/algebra/functions.hpp"

namespace surely::exact::continuous {
namespace {

using Law = Count::Law;

Integer trials(const Count& count) { return as_rational(count.arguments[0])->numerator(); }

/// The mean of n * (n - 1) * ... with `order` factors.
Expression factorial_moment(const Count& count, std::int64_t order) {
  if (order == 0) return 1;
  const Formula arrangements = Rational(factorial(order));
  switch (count.law) {
    case Law::Poisson: return power(count.arguments[0], order);
    case Law::Binomial:
      return power(count.arguments[1], order) * (arrangements * Rational(choose(trials(count), order)));
    case Law::Geometric:
      return power(1 - count.arguments[0], order - 1) * power(count.arguments[0], -order) * arrangements;
    default:
      if (count.law == Law::Noise && order <= 2) return order == 1 ? 0 : count.arguments[0];
      throw ValueNeeded{};
  }
}

/// The sum of n^degree times the mass of n, over the values that are not excluded.
Expression partial_moment(const Count& count, std::int64_t degree) {
  const auto passed = std::ssize(count.excluded);
  if (count.law == Law::Geometric && passed > 0 && count.excluded.back() == passed) {
    // It has no memory, and this form does not cancel.
    const Count afresh{count.variable, count.law, count.arguments};
    Expression shifted;
    for (std::int64_t k = 0; k <= degree; ++k) {
      shifted = shifted +
                partial_moment(afresh, k) * Formula(pow(Rational(passed), degree - k) * choose(degree, k));
    }
    return shifted * power(1 - count.arguments[0], passed);
  }
  std::vector<Integer> stirling{1};
  for (std::int64_t n = 1; n <= degree; ++n) {
    Workspace::budget().spend(50 * n);
    stirling.emplace_back(0);
    for (std::int64_t k = n; k >= 0; --k) stirling[k] = stirling[k] * k + (k > 0 ? stirling[k - 1] : 0);
  }
  std::vector<Expression> parts;
  for (std::int64_t k = 0; k <= degree; ++k)
    parts.push_back(factorial_moment(count, k) * Formula(stirling[k]));
  for (const std::int64_t value : count.excluded) {
    parts.push_back(mass_at(count, value) * Formula(-pow(Rational(value), degree)));
  }
  return sum_of(parts);
}

}  // namespace

Expression mass_at(const Count& count, std::int64_t value) {
  const std::vector<Expression>& arguments = count.arguments;
  switch (count.law) {
    case Law::Poisson:
      return power(arguments[0], value) * call(Function::Exp, -arguments[0]) / Formula(factorial(value));
    case Law::Binomial:
      return power(arguments[1], value) * power(1 - arguments[1], trials(count) - value) *
             Formula(choose(trials(count), value));
    case Law::Geometric: return power(1 - arguments[0], value - 1) * arguments[0];
    default: throw ValueNeeded{};
  }
}

bool may_be(const Count& count, std::int64_t value) {
  if (count.law >= Law::Placeholder) throw ValueNeeded{};
  if (value < (count.law == Law::Geometric ? 1 : 0) ||
      (count.law == Law::Binomial && value > trials(count))) {
    return false;
  }
  return !std::binary_search(count.excluded.begin(), count.excluded.end(), value);
}

std::optional<std::int64_t> least_value(const Count& count) {
  std::int64_t value = count.law == Law::Geometric ? 1 : 0;
  for (const std::int64_t taken : count.excluded) value += taken == value;
  if (!may_be(count, value)) return std::nullopt;
  return value;
}

void sum_out(Row& row, const Variables& variables) {
  Variables noises;
  for (const Count& count : row.counts) noises.set(count.variable, count.law == Law::Noise);
  // The variance of Noise depends on other counts, so it goes first.
  std::vector<Count> in_order = row.counts;
  std::stable_partition(in_order.begin(), in_order.end(),
                        [](const Count& count) { return count.law == Law::Noise; });
  for (const Count& count : in_order) {
    if (!variables[count.variable]) continue;
    const auto polynomial = row.weight.has(count.variable) ? coefficients(row.weight, count.variable)
                                                           : Coefficients{{0, row.weight}};
    if (!polynomial) throw GaveUp{"a power of a count is too high"};
    std::vector<Expression> parts;
    for (const auto& [degree, coefficient] : *polynomial) {
      if (degree > 0 && noises[count.variable] && (coefficient.variables() & noises).any())
        throw ValueNeeded{};
      parts.push_back(coefficient * partial_moment(count, degree));
    }
    row.weight = sum_of(parts);
  }
  std::erase_if(row.counts, [&](const Count& count) { return variables[count.variable]; });
}

Piece without_counts(Row row) {
  sum_out(row, row.count_variables());
  return {std::move(row.domain), row.weight};
}

}  // namespace surely::exact::continuous
