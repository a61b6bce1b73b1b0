/// The draws that a model can write, in terms of the primitive ones. A choice or a shuffle draws positions,
/// and the elements are looked up.

#include <fmt/core.h>

#include <algorithm>

#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

/// A hand of more cards than this stays one list.
constexpr std::int64_t most_separate_cards = 5'000;

Value one() { return Value::integer(1); }

Native primitive(std::string_view signature, Distribution distribution, std::vector<Value> defaults = {}) {
  return {signature, [distribution, defaults = std::move(defaults)](Interpreter& self, Bound arguments) {
            std::vector<Value> given(arguments.begin(), arguments.end());
            for (std::size_t i = 0; i < defaults.size(); ++i) given[i] = given_or(given[i], defaults[i]);
            return draw(self, distribution, std::move(given));
          }};
}

Value die(Interpreter& self, Bound arguments) {
  return draw(self, Distribution::Integer, {one(), given_or(arguments[0], Value::integer(6))});
}

/// The iterable as something that can be indexed.
Value population(Interpreter& self, const Value& iterable) {
  const Value data = as_data(self, iterable);
  return kinds_of(self, data).within({Kind::List, Kind::Tuple, Kind::Range}) ? data : list_of(self, data);
}

Value weighted_choice(Interpreter& self, const Value& options, const Value& weights) {
  const Value count = length_of(self, options), given = length_of(self, weights);
  fail_unless(self, equals(self, count, given),
              count.is_small() && given.is_small()
                  ? fmt::format("choice needs a weight for each of its {} values, and has {}", count.small(),
                                given.small())
                  : "choice needs as many weights as values");
  return element_at(self, options, draw(self, Distribution::Categorical, {weights}));
}

Value choice(Interpreter& self, Bound arguments) {
  const Value data = as_data(self, arguments[0]);
  if (kinds_of(self, data).meets({Kind::Dict, Kind::Counter})) {
    if (!is_absent(arguments[1]))
      throw Refusal("a dict gives its own weights; write choice(d) or choice(list(d), weights)");
    return weighted_choice(self, operate(self, Builtin::Keys, {data}),
                           operate(self, Builtin::Values, {data}));
  }
  const Value options = population(self, data);
  if (!is_absent(arguments[1])) {
    if (kinds_of(self, data).has(Kind::Set)) {
      throw Refusal("a set has no order to match the weights with; write a list, or {value: weight}");
    }
    return weighted_choice(self, options, list_of(self, arguments[1]));
  }
  const Value count = length_of(self, options);
  fail_if(self, equals(self, count, Value::integer(0)),
          "there is nothing to choose from: the collection is empty");
  if (options.is(Kind::Range) && options.as_range().step == 1) {
    const Range range = options.as_range();
    return draw(self, Distribution::Integer,
                {Value::integer(range.start), Value::integer(range.start + range.size - 1)});
  }
  const Value last = operate(self, Builtin::Subtract, {count, one()});
  return element_at(self, options, draw(self, Distribution::Integer, {Value::integer(0), last}));
}

Value deal(Interpreter& self, const Value& iterable, const Value& wanted) {
  const Value deck = population(self, iterable), size = length_of(self, deck), count = given_or(wanted, size);
  const Value order = draw(self, Distribution::Permutation, {size, count});
  if (!count.is_small() || count.small() > most_separate_cards)
    return operate(self, Builtin::Gather, {deck, order});
  std::vector<Value> cards;
  for (std::int64_t i = 0; i < count.small(); ++i)
    cards.push_back(element_at(self, deck, item_of(self, order, Value::integer(i))));
  return new_object(self, Value::list(std::move(cards)));
}

/// Requires exactly one of two keywords, and says whether it is the first. `bare` is what stood in their
/// place.
bool is_first_keyword(const Value& bare, const Value& first, const Value& second,
                      std::string_view spellings) {
  if (!is_absent(bare) || is_absent(first) == is_absent(second)) {
    throw Refusal(fmt::format("books differ on what this number means, so name it: write {}", spellings));
  }
  return !is_absent(first);
}

/// `1 / scale`, for a scale that must be positive.
Value rate_of(Interpreter& self, const Value& scale, const std::string& name) {
  fail_unless(self, operate(self, Builtin::Less, {Value::integer(0), scale}),
              fmt::format("the {} must be above 0", name));
  return operate(self, Builtin::Divide, {one(), scale});
}

Value exponential(Interpreter& self, Bound arguments) {
  const bool is_rate = is_first_keyword(arguments[0], arguments[1], arguments[2],
                                        "exponential(rate=r) or exponential(mean=m)");
  return draw(self, Distribution::Exponential,
              {is_rate ? arguments[1] : rate_of(self, arguments[2], "mean")});
}

Value gamma(Interpreter& self, Bound arguments) {
  const bool is_rate = is_first_keyword(arguments[1], arguments[2], arguments[3],
                                        "gamma(shape, rate=r) or gamma(shape, scale=s)");
  return draw(self, Distribution::Gamma,
              {arguments[0], is_rate ? arguments[2] : rate_of(self, arguments[3], "scale")});
}

Value normal(Interpreter& self, Bound arguments) {
  if (std::all_of(arguments.begin(), arguments.end(), is_absent))
    return draw(self, Distribution::Normal, {Value::integer(0), one()});
  Value sd = arguments[2];
  if (!is_first_keyword(arguments[1], sd, arguments[3], "normal(mean, sd=s) or normal(mean, var=v)")) {
    fail_if(self, operate(self, Builtin::Less, {arguments[3], Value::integer(0)}),
            "the variance cannot be negative");
    sd = operate(self, Builtin::Sqrt, {arguments[3]});
  }
  return draw(self, Distribution::Normal, {given_or(arguments[0], Value::integer(0)), sd});
}

}  // namespace

std::vector<Native> draw_functions() {
  return {
      primitive("flip(p=)", Distribution::Flip, {Value::number(Rational(1, 2))}),
      {"die(sides=)", die},
      {"choice(xs, weights=)", choice},
      {"shuffled(xs)", [](Interpreter& self, Bound arguments) { return deal(self, arguments[0], absent()); }},
      {"sample(xs, k)",
       [](Interpreter& self, Bound arguments) { return deal(self, arguments[0], arguments[1]); }},
      primitive("binomial(n, p)", Distribution::Binomial),
      primitive("geometric(p)", Distribution::Geometric),
      primitive("poisson(mean)", Distribution::Poisson),
      primitive("uniform(low=, high=)", Distribution::Uniform, {Value::integer(0), one()}),
      primitive("beta(a, b)", Distribution::Beta),
      {"exponential(_=, *, rate=, mean=)", exponential},
      {"normal(mean=, _=, *, sd=, var=)", normal},
      {"gamma(shape, _=, *, rate=, scale=)", gamma},
  };
}

}  // namespace surely::lower
