#include "value/distribution.hpp"

#include <cmath>

#include "value/operations.hpp"

namespace surely {
namespace {

using Arguments = std::span<const Value>;

void require_finite(const Value& x, const char* subject) {
  if (!x.is_number()) refuse_operand(subject, "a number", x);
  if (x.is(Kind::Real) && !std::isfinite(x.to_double())) refuse_operand(subject, "finite", x);
}

void require_positive(const Value& x, const char* subject) {
  require_finite(x, subject);
  if (compare(x, Value::integer(0)) <= 0) refuse_operand(subject, "above 0", x);
}

void require_not_negative(const Value& x, const char* subject) {
  require_finite(x, subject);
  if (compare(x, Value::integer(0)) < 0) refuse_operand(subject, "at least 0", x);
}

void require_count(const Value& x, const char* subject) {
  require_whole(x, subject);
  require_not_negative(x, subject);
}

void require_probability(const Value& p) {
  if (!p.is_number() || compare(p, Value::integer(0)) < 0 || compare(p, Value::integer(1)) > 0) {
    refuse_operand("a probability", "between 0 and 1", p);
  }
}

void check_flip(Arguments arguments) { require_probability(arguments[0]); }

/// A die counts from 1, and a choice from 0.
void check_integer(Arguments arguments) {
  for (const Value& end : arguments) require_whole(end, "the number of sides");
  if (compare(arguments[0], arguments[1]) <= 0) return;
  if (equal(arguments[0], Value::integer(1)))
    refuse_operand("the number of sides", "at least 1", arguments[1]);
  refuse("there is nothing to choose from: the collection is empty");
}

void check_categorical(Arguments arguments) {
  if (!is_array(arguments[0])) refuse_operand("the weights", "a list of numbers", arguments[0]);
  if (!truth(arguments[0])) refuse("there is nothing to choose from: the collection is empty");
  bool any = false;
  for (const Value& weight : arguments[0].items()) {
    require_not_negative(weight, "a weight");
    any = any || truth(weight);
  }
  if (!any) refuse("the weights are all 0; at least one must be above 0");
}

void check_permutation(Arguments arguments) {
  for (const Value& count : arguments) require_count(count, "the size of a sample");
  if (compare(arguments[1], arguments[0]) > 0) {
    refuse("cannot draw {} without replacement from only {}", brief(arguments[1]), brief(arguments[0]));
  }
  require_room(arguments[1].to_double());
}

void check_binomial(Arguments arguments) {
  require_count(arguments[0], "the number of trials");
  require_probability(arguments[1]);
}

void check_geometric(Arguments arguments) {
  require_probability(arguments[0]);
  require_positive(arguments[0], "the chance of success of geometric");
}

void check_poisson(Arguments arguments) { require_not_negative(arguments[0], "the mean of poisson"); }

void check_uniform(Arguments arguments) {
  for (const Value& end : arguments) require_finite(end, "each end of uniform");
  const std::partial_ordering ends = compare(arguments[0], arguments[1]);
  // Ends that came of continuous draws can meet through rounding alone.
  const bool rounded = arguments[0].is(Kind::Real) || arguments[1].is(Kind::Real);
  if (ends > 0 || (ends == 0 && !rounded)) {
    refuse("uniform needs its low end below its high end, not {} and {}", brief(arguments[0]),
           brief(arguments[1]));
  }
}

void check_exponential(Arguments arguments) { require_positive(arguments[0], "the rate of exponential"); }

void check_normal(Arguments arguments) {
  require_finite(arguments[0], "the mean of normal");
  require_positive(arguments[1], "the standard deviation of normal");
}

void check_gamma(Arguments arguments) {
  require_positive(arguments[0], "the shape of gamma");
  require_positive(arguments[1], "the rate of gamma");
}

void check_beta(Arguments arguments) {
  for (const Value& shape : arguments) require_positive(shape, "each argument of beta");
}

struct Family {
  const char* name;
  void (*check)(Arguments);
};

/// In the order of Distribution.
constexpr Family families[] = {
    {"flip", check_flip},
    {"integer", check_integer},
    {"categorical", check_categorical},
    {"permutation", check_permutation},
    {"binomial", check_binomial},
    {"geometric", check_geometric},
    {"poisson", check_poisson},
    {"uniform", check_uniform},
    {"exponential", check_exponential},
    {"normal", check_normal},
    {"gamma", check_gamma},
    {"beta", check_beta},
};
static_assert(std::size(families) == static_cast<std::size_t>(Distribution::Beta) + 1);

}  // namespace

const char* name(Distribution distribution) { return families[static_cast<std::size_t>(distribution)].name; }

void check_arguments(Distribution distribution, std::span<const Value> arguments) {
  families[static_cast<std::size_t>(distribution)].check(arguments);
}

}  // namespace surely
