#include "number/sequence/ingredients.hpp"

#include <algorithm>
#include <functional>

#include "diagnostic/error.hpp"
#include "number/sequence/relation.hpp"

namespace surely::sequence {
namespace {

using Observations = std::vector<Observation>;

Formula named(const std::string& text) { return Formula::symbol(text, 2); }

bool is_count(const Observations& observations, std::size_t axis) {
  return std::all_of(observations.begin(), observations.end(), [axis](const Observation& each) {
    return each.point[axis].is_integer() && each.point[axis] >= 0 && each.point[axis] <= 1000;
  });
}

Rational sum_to(std::int64_t first, std::int64_t last, const std::function<Rational(std::int64_t)>& term) {
  Rational sum;
  for (std::int64_t k = first; k <= last; ++k) sum += term(k);
  return sum;
}

/// Makes sequences of one coordinate that is a count.
class Maker {
 public:
  Maker(std::string name, const Observations& observations, std::size_t axis, std::vector<Ingredient>& made)
      : name_(std::move(name)), observations_(observations), axis_(axis), made_(made) {}

  void add_power(const Rational& base) {
    const bool is_unit_fraction = base.numerator() == 1;
    const Rational written = is_unit_fraction ? 1 / base : base;
    const bool is_bare = written.is_integer() && written > 0;
    const Formula power =
        named((is_bare ? written.to_string() : "(" + written.to_string() + ")") + "^" + name_);
    add(is_unit_fraction ? 1 / power : power, [&](std::int64_t n, const auto&) { return pow(base, n); });
  }

  void add_classics() {
    const std::string& n = name_;
    const std::string k = n == "k" ? "j" : "k";
    const auto sum = [&](const std::string& term, const char* from) {
      return named("sum(" + term + " for " + k + " in range(" + from + n + " + 1))");
    };
    const Formula orders = named("factorial(" + n + ")");
    const Formula central = named("comb(2*" + n + ", " + n + ")");
    add(1 / orders, [](auto x, const auto&) { return Rational(1, factorial(x)); });
    add(orders, [](auto x, const auto&) { return Rational(factorial(x)); });
    add(sum("1/" + k, "1, "),
        [](auto x, const auto&) { return sum_to(1, x, [](auto i) { return Rational(1, i); }); });
    add(sum("1/" + k + "^2", "1, "),
        [](auto x, const auto&) { return sum_to(1, x, [](auto i) { return Rational(1, i * i); }); });
    add(central, [](auto x, const auto&) { return Rational(choose(2 * x, x)); });
    add(1 / central, [](auto x, const auto&) { return Rational(1, choose(2 * x, x)); });
    add(central / named("4^" + n),
        [](auto x, const auto&) { return choose(2 * x, x) / pow(Rational(4), x); });
    add(orders / named(n + "^" + n), [](auto x, const auto&) { return factorial(x) / pow(Rational(x), x); });
    add(named("(1 - 1/" + n + ")^" + n), [](auto x, const auto&) { return pow(1 - Rational(1, x), x); });
    add(named("(1 + 1/" + n + ")^" + n), [](auto x, const auto&) { return pow(1 + Rational(1, x), x); });
    for (const int sign : {-1, 1}) {
      add(sum((sign < 0 ? "(-1)^" + k : "1") + "/factorial(" + k + ")", ""), [sign](auto x, const auto&) {
        return sum_to(0, x, [sign](auto i) { return pow(Rational(sign), i) / factorial(i); });
      });
    }
  }

  /// Those that also depend on the other coordinate.
  void add_mixed(const std::string& other, bool other_is_count) {
    const std::string power = "^" + name_;
    add(named(other + power), [](auto x, const Rational& y) { return pow(y, x); });
    add(1 / named(other + power), [](auto x, const Rational& y) { return pow(y, -x); });
    add(named("(1 - " + other + ")" + power), [](auto x, const Rational& y) { return pow(1 - y, x); });
    add(named("(1 - 1/" + other + ")" + power), [](auto x, const Rational& y) { return pow(1 - 1 / y, x); });
    if (!other_is_count) return;
    const Formula ways = named("comb(" + other + ", " + name_ + ")");
    const auto count = [](auto x, const Rational& y) { return Rational(choose(y.numerator(), x)); };
    add(ways, count);
    add(1 / ways, [&](auto x, const Rational& y) { return 1 / count(x, y); });
    add(ways / named("2^" + other),
        [&](auto x, const Rational& y) { return count(x, y) / pow(Rational(2), *y.numerator().to_int64()); });
    add(named("perm(" + other + ", " + name_ + ")") / named(other + power),
        [&](auto x, const Rational& y) { return count(x, y) * factorial(x) / pow(y, x); });
  }

 private:
  /// `value` is given the count and the other coordinate. A sequence that is not defined everywhere is left
  /// out.
  void add(const Formula& formula, const std::function<Rational(std::int64_t, const Rational&)>& value) {
    Ingredient ingredient{formula};
    try {
      for (const auto& [point, ignored] : observations_) {
        ingredient.values.push_back(
            value(*point[axis_].numerator().to_int64(), point[point.size() - 1 - axis_]));
      }
    } catch (const ModelError&) {
      return;
    }
    made_.push_back(std::move(ingredient));
  }

  std::string name_;
  const Observations& observations_;
  std::size_t axis_;
  std::vector<Ingredient>& made_;
};

}  // namespace

std::vector<Ingredient> special_sequences(const std::vector<std::string>& names,
                                          const Observations& observations) {
  std::vector<Ingredient> made;
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    if (!is_count(observations, axis)) continue;
    Maker maker(names[axis], observations, axis, made);
    maker.add_classics();
    if (names.size() == 2) maker.add_mixed(names[1 - axis], is_count(observations, 1 - axis));
    for (std::int64_t above = -1; above <= 6; ++above) {
      for (std::int64_t below = 1; below <= 6; ++below) {
        if (above != 0 && above != below && gcd(above, below) == 1) maker.add_power({above, below});
      }
    }
  }
  return made;
}

std::vector<Ingredient> earlier_values(const std::vector<std::string>& names,
                                       const Observations& observations) {
  constexpr std::size_t longest_lag = 6;
  const auto is_gap = [](const Observation& a, const Observation& b) { return b.point[0] != a.point[0] + 1; };
  if (names.size() != 1 || !is_count(observations, 0)) return {};
  if (std::adjacent_find(observations.begin(), observations.end(), is_gap) != observations.end()) return {};
  std::vector<Ingredient> made;
  for (std::size_t lag = 1; lag <= longest_lag && lag < observations.size(); ++lag) {
    made.push_back(
        {named("a(" + names[0] + " - " + std::to_string(lag) + ")"), std::vector<Rational>(lag), lag});
    for (std::size_t i = lag; i < observations.size(); ++i)
      made.back().values.push_back(observations[i - lag].value);
  }
  return made;
}

std::vector<Ingredient> characteristic_powers(const std::vector<std::string>& names,
                                              const Observations& observations) {
  std::vector<Rational> values;
  for (const Observation& each : observations) values.push_back(each.value);
  std::vector<Column> columns = {Column(values)};
  std::vector<Ingredient> made;
  for (const Ingredient& earlier : earlier_values(names, observations)) {
    if (2 * earlier.lag + 2 > observations.size()) break;
    columns.emplace(columns.begin(), earlier.values);
    std::vector<const Column*> pointers;
    for (const Column& column : columns) pointers.push_back(&column);
    const auto relation = only_relation(pointers, earlier.lag);
    if (!relation) continue;
    for (const Rational& root : rational_roots(*relation)) {
      if (!root.is_zero() && root != 1) Maker(names[0], observations, 0, made).add_power(root);
    }
    break;
  }
  return made;
}

}  // namespace surely::sequence
