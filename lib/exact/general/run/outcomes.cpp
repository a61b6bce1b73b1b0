#include "exact/general/run/outcomes.hpp"

#include <cmath>
#include <numeric>

namespace surely::exact::general {
namespace {

using Arguments = std::span<const Value>;

/// The work of keeping one outcome.
constexpr double outcome_work = 150;

void make_room(double count, Context& context) {
  context.spend(count * outcome_work);
  context.budget.require_memory(static_cast<std::uint64_t>(count) * 64);
}

void list(Outcomes& outcomes, Value value, Weight weight) {
  if (!weight.is_zero()) outcomes.listed.emplace_back(std::move(value), std::move(weight));
}

/// A probability and its complement, over a denominator.
struct Odds {
  Weight yes;
  Weight no;
  Integer denominator = 1;

  explicit Odds(const Weight& chance) : yes(chance) {
    if (const Rational* const fraction = chance.fraction()) {
      yes = fraction->numerator();
      denominator = fraction->denominator();
    }
    no = Weight(denominator) - yes;
  }
  /// Roughly the bits that each factor of `yes` or `no` adds to a product.
  double bits() const { return static_cast<double>(yes.is_formula() ? 64 : denominator.bits()); }
  void round() {
    yes = yes / Enclosure(denominator);
    no = no / Enclosure(denominator);
    denominator = 1;
  }
};

Outcomes flip_outcomes(const Weight& chance) {
  Odds odds(chance);
  Outcomes outcomes{.denominator = std::move(odds.denominator)};
  outcomes.listed.reserve(2);
  list(outcomes, Value::boolean(false), std::move(odds.no));
  list(outcomes, Value::boolean(true), std::move(odds.yes));
  return outcomes;
}

/// Lists the `count` ints that start at `edge` and go in `direction`, by their remainders.
void list_tail(Outcomes& outcomes, const Integer& edge, int direction, const Integer& count,
               std::int64_t period) {
  const std::int64_t classes = std::max<std::int64_t>(period, 1);
  for (std::int64_t i = 0; i < classes && i < count; ++i) {
    list(outcomes, Value::number(edge + i * direction), floor_divide(count - i - 1, classes) + 1);
  }
}

Outcomes integer_outcomes(Arguments arguments, const Classes& classes, Context& context) {
  Integer low = arguments[0].to_integer();
  Integer high = arguments[1].to_integer();
  Outcomes outcomes{.denominator = high - low + 1};
  if (classes.low != -Classes::open && low < classes.low) {
    const Integer edge = std::min(high, Integer(classes.low));
    list_tail(outcomes, edge, -1, edge - low + 1, classes.period);
    low = edge + 1;
  }
  if (classes.high != Classes::open && high > classes.high && low <= high) {
    const Integer edge = std::max(low, Integer(classes.high));
    list_tail(outcomes, edge, 1, high - edge + 1, classes.period);
    high = edge - 1;
  }
  if (low.bits() < 62 && high.bits() < 62) {
    outcomes.first = *low.to_int64();
    outcomes.run = *(high - low + 1).to_int64();
    return outcomes;
  }
  const auto words = static_cast<double>(std::max(low.bits(), high.bits())) / 64;
  make_room((high - low + 1).to_double() * (1 + words / 8), context);
  for (; low <= high; low += 1) list(outcomes, Value::number(low), 1);
  return outcomes;
}

Outcomes categorical_outcomes(std::span<const Value> weights, Context& context) {
  make_room(static_cast<double>(weights.size()), context);
  Integer multiple = 1;
  for (const Value& weight : weights) {
    if (weight.is(Kind::Fraction)) multiple = lcm(multiple, weight.to_rational().denominator());
  }
  const Weight scale = std::move(multiple);
  Outcomes outcomes;
  Weight total;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    Weight weight = Weight::of(weights[i]) * scale;
    context.budget.spend(weight.length());
    total += weight;
    list(outcomes, Value::integer(static_cast<std::int64_t>(i)), std::move(weight));
  }
  if (total.whole() != nullptr) {
    outcomes.denominator = *total.whole();
  } else {
    for (auto& [value, weight] : outcomes.listed) weight = weight / total;
  }
  return outcomes;
}

Outcomes permutation_outcomes(Arguments arguments, Context& context) {
  const double deck = arguments[0].to_double();
  const double hand = arguments[1].to_double();
  int sign = 0;  // std::lgamma would write this to a global.
  const double hands = std::exp(lgamma_r(deck + 1, &sign) - lgamma_r(deck - hand + 1, &sign));
  context.spend(std::max(hands, deck) * (40 + 10 * hand));
  Outcomes outcomes{.hand = arguments[1].small(), .deck = arguments[0].small()};
  for (std::int64_t i = 0; i < *outcomes.hand; ++i) outcomes.denominator *= outcomes.deck - i;
  return outcomes;
}

/// `term * factor / divisor`, which is known to be whole if they are.
Weight next_term(const Weight& term, const Weight& factor, const Weight& divisor) {
  if (term.whole() == nullptr || factor.whole() == nullptr || divisor.whole() == nullptr) {
    return term * factor / divisor;
  }
  return floor_divide(*term.whole() * *factor.whole(), *divisor.whole());
}

/// An enclosure of `base^exponent` that keeps its digits however large the exponent.
Weight rounded_power(const Value& base, const Integer& exponent) {
  static_cast<void>(Weight::of(base).rounded());
  return Enclosure(pow(base.to_formula().to_ball(), Ball(Rational(exponent))));
}

Value complement(const Value& chance) { return Value::number(Formula(1) - chance.to_formula()); }

Outcomes binomial_outcomes(Arguments arguments, const Classes& classes, Context& context) {
  Odds odds(Weight::of(arguments[1]));
  if (odds.no.is_zero() || odds.yes.is_zero()) {
    return {
        .listed = {{odds.no.is_zero() ? Value::number(arguments[0].to_integer()) : Value::integer(0), 1}}};
  }
  const double trials = arguments[0].to_double();
  // Of very many trials, the outcomes that are alike are not listed: they have what the others leave.
  const bool is_lumped = trials > 1e6 && trials < 1e18 && classes.period == 0 && classes.high < 1'000'000;
  make_room(is_lumped ? 1 + std::max(0.0, static_cast<double>(classes.high)) : trials, context);
  const double bits = trials * odds.bits();
  const bool is_exact = context.affords(trials * bits / 8, bits);
  if (!is_exact) odds.round();
  const std::int64_t n = arguments[0].small();
  Outcomes outcomes{.denominator = is_exact ? pow(odds.denominator, static_cast<std::uint64_t>(n)) : 1};
  Weight term = is_exact ? power(odds.no, n) : rounded_power(complement(arguments[1]), n);
  Weight rest = outcomes.denominator;
  for (std::int64_t k = 0; k <= n; ++k) {
    if (is_lumped && k >= classes.high) {
      list(outcomes, Value::integer(k), rest);
      break;
    }
    context.spend_on_digits(8 * term.length());
    list(outcomes, Value::integer(k), term);
    if (is_lumped) rest += -term;
    term = next_term(term, odds.yes * (n - k), odds.no * (k + 1));
  }
  return outcomes;
}

/// `base^exponent`: exact if that is affordable.
Weight affordable_power(const Value& base, const Integer& exponent, Context& context) {
  const Weight exact = Weight::of(base);
  if (exact.is_zero() || exact.is_one() || exponent.is_zero()) return exponent.is_zero() ? Weight(1) : exact;
  const double bits = exponent.to_double() * Odds(exact).bits();
  if (!context.affords(bits, bits)) return rounded_power(base, exponent);
  context.spend_on_digits(static_cast<std::uint64_t>(8 * bits));
  return power(exact, *exponent.to_int64());
}

Outcomes geometric_outcomes(const Value& chance, const Classes& classes, Context& context) {
  const Value failure = complement(chance);
  Weight yes = Weight::of(chance);
  Weight no = Weight::of(failure);
  if (no.is_zero()) return {.listed = {{Value::integer(1), 1}}};
  const bool is_cut = classes.high == Classes::open;
  if (is_cut && !context.horizon) throw Endless{};
  std::int64_t k = classes.period == 0 ? std::max<std::int64_t>(classes.low + 1, 1) : 1;
  const double end =
      is_cut ? static_cast<double>(k) + std::min(context.horizon->depth / chance.to_double(),
                                                 10.0 * static_cast<double>(context.horizon->states))
             : static_cast<double>(classes.high);
  const double count = std::max(0.0, end - static_cast<double>(k));
  make_room(count, context);
  Outcomes outcomes;
  Weight beyond = affordable_power(failure, k - 1, context);
  if (k > 1) list(outcomes, Value::integer(k - 1), Weight(1) - beyond);
  if (is_cut || !context.affords(count * end * Odds(no).bits())) beyond = beyond.rounded();
  for (; static_cast<double>(k) < end; ++k) {
    context.spend_on_digits(beyond.length());
    list(outcomes, Value::integer(k), beyond * yes);
    beyond *= no;
  }
  if (is_cut) {
    outcomes.lost = beyond;
    return outcomes;
  }
  const std::int64_t period = std::max<std::int64_t>(classes.period, 1);
  beyond = beyond * yes / (Weight(1) - affordable_power(failure, period, context));
  for (std::int64_t i = 0; i < period; ++i, beyond *= no) {
    context.spend_on_digits(beyond.length());
    list(outcomes, Value::integer(k + i), beyond);
  }
  return outcomes;
}

Formula chance_of_none(const Value& mean) { return evaluate(Function::Exp, -mean.to_formula()); }

/// All the outcomes from `high` up as one.
Outcomes lumped_poisson_outcomes(const Value& mean, std::int64_t high, Context& context) {
  Outcomes outcomes;
  const Weight rate = Weight::of(mean);
  const Weight none = chance_of_none(mean);
  Weight term = 1;
  Weight below;
  for (std::int64_t k = 0; k < high; ++k) {
    context.spend_on_digits(2000 + 2 * term.length());
    list(outcomes, Value::integer(k), term * none);
    below += term;
    term = term * rate / (k + 1);
  }
  list(outcomes, Value::integer(std::max<std::int64_t>(high, 0)), Weight(1) - below * none);
  return outcomes;
}

Outcomes poisson_outcomes(const Value& mean, const Classes& classes, Context& context) {
  constexpr std::int64_t most_exact_terms = 2500;
  if (!truth(mean)) return {.listed = {{Value::integer(0), 1}}};
  if (classes.high <= most_exact_terms && classes.period == 0) {
    return lumped_poisson_outcomes(mean, classes.high, context);
  }
  if (!context.horizon) throw Endless{};
  make_room(mean.to_double(), context);
  Outcomes outcomes;
  const Enclosure rate = Weight::of(mean).rounded();
  Enclosure term(evaluate(Function::Exp, -mean.to_formula().to_ball()));
  for (std::int64_t k = 0;; ++k) {
    const auto next = static_cast<double>(k + 1);
    if (term.log2() > -context.horizon->depth) {
      list(outcomes, Value::integer(k), term);
    } else if (next > 2 * rate.middle() + 1) {
      // From here on, each term is less than half of the one before.
      outcomes.lost += term * Enclosure(2);
      return outcomes;
    } else {
      outcomes.lost += term;
    }
    term = term * rate / Enclosure(next);
  }
}

Weight binomial_mass(Arguments arguments, const Integer& k, Context& context) {
  const Integer n = arguments[0].to_integer();
  if (k > n) return {};
  const Integer fewer = std::min(k, n - k);
  context.spend(fewer.to_double() * 20);
  const Weight ways = choose(n, *fewer.to_int64());
  return ways * affordable_power(arguments[1], k, context) *
         affordable_power(complement(arguments[1]), n - k, context);
}

}  // namespace

double Outcomes::count() const {
  return hand ? denominator.to_double() : static_cast<double>(listed.size()) + static_cast<double>(run);
}

std::vector<std::int64_t> Outcomes::first_deal() const {
  std::vector<std::int64_t> cards(deck);
  std::iota(cards.begin(), cards.end(), 0);
  return cards;
}

bool Outcomes::next_deal(std::vector<std::int64_t>& cards) const {
  std::reverse(cards.begin() + *hand, cards.end());
  return std::next_permutation(cards.begin(), cards.end());
}

Value Outcomes::dealt(const std::vector<std::int64_t>& cards) const {
  std::vector<Value> items(*hand);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = Value::integer(cards[i]);
  return Value::list(std::move(items));
}

Outcomes outcomes_of(Distribution distribution, Arguments arguments, const Classes& classes,
                     Context& context) {
  switch (distribution) {
    case Distribution::Flip: return flip_outcomes(Weight::of(arguments[0]));
    case Distribution::Integer: return integer_outcomes(arguments, classes, context);
    case Distribution::Categorical: return categorical_outcomes(arguments[0].items(), context);
    case Distribution::Permutation: return permutation_outcomes(arguments, context);
    case Distribution::Binomial: return binomial_outcomes(arguments, classes, context);
    case Distribution::Geometric: return geometric_outcomes(arguments[0], classes, context);
    case Distribution::Poisson: return poisson_outcomes(arguments[0], classes, context);
    default: throw GaveUp{"a table cannot list the outcomes of a continuous draw"};
  }
}

Outcomes matches_of(Distribution distribution, Arguments arguments, const Comparison& comparison,
                    Context& context) {
  const Builtin builtin = comparison.builtin;
  const bool is_order = builtin == Builtin::Less || builtin == Builtin::LessEqual;
  Outcomes outcomes;
  if (is_order) {
    const Integer low = arguments[0].to_integer();
    const Integer count = arguments[1].to_integer() - low + 1;
    const int with_value = (builtin == Builtin::LessEqual) != comparison.is_reversed ? 1 : 0;
    const Integer below = std::clamp(comparison.value.to_integer() - low + with_value, Integer(0), count);
    list(outcomes, Value::boolean(false), count - below);
    list(outcomes, Value::boolean(true), below);
    outcomes.denominator = count;
  } else {
    outcomes = flip_outcomes(mass_of(distribution, arguments, comparison.value, context));
  }
  if (is_order ? comparison.is_reversed : builtin == Builtin::NotEqual) {
    for (auto& [value, weight] : outcomes.listed) value = Value::boolean(!truth(value));
  }
  return outcomes;
}

Weight mass_of(Distribution distribution, Arguments arguments, const Value& value, Context& context) {
  const Integer k = value.to_integer();
  if (distribution == Distribution::Integer) {
    const Integer low = arguments[0].to_integer();
    const Integer high = arguments[1].to_integer();
    return k < low || k > high ? Weight() : Rational(1, high - low + 1);
  }
  if (k.sign() < 0) return {};
  switch (distribution) {
    case Distribution::Binomial: return binomial_mass(arguments, k, context);
    case Distribution::Geometric:
      if (k.is_zero()) return {};
      return Weight::of(arguments[0]) * affordable_power(complement(arguments[0]), k - 1, context);
    case Distribution::Poisson:
      context.spend(3000 + k.to_double() * 100);
      return affordable_power(arguments[0], k, context) / factorial(*k.to_int64()) *
             chance_of_none(arguments[0]);
    default: {
      const Outcomes outcomes = outcomes_of(distribution, arguments, {}, context);
      for (const auto& [outcome, weight] : outcomes.listed) {
        if (equal(outcome, value)) return weight / outcomes.denominator;
      }
      return {};
    }
  }
}

std::vector<Weight> moments_of(Distribution distribution, Arguments arguments, int degree) {
  // The draw is `shift` plus a count whose falling factorial moments are known.
  const bool is_integer = distribution == Distribution::Integer;
  const Weight shift = is_integer ? Weight::of(arguments[0]) : Weight();
  const Weight size = Weight::of(arguments[is_integer ? 1 : 0]) - shift;
  std::vector<Weight> falling{1};
  for (int k = 0; k < degree; ++k) {
    const Weight ratio = is_integer                              ? (size - k) * (k + 1) / (k + 2)
                         : distribution == Distribution::Poisson ? size
                                                                 : (size - k) * Weight::of(arguments[1]);
    falling.push_back(falling.back() * ratio);
  }
  // Multiplying the falling factorial of order k by the draw gives that of order k + 1, and shift + k of
  // itself.
  std::vector<Weight> moments{1};
  for (int order = degree; order > 0; --order) {
    for (int k = 0; k < order; ++k) falling[k] = falling[k + 1] + falling[k] * (shift + k);
    moments.push_back(falling[0]);
  }
  return moments;
}

}  // namespace surely::exact::general
