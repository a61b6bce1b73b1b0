#include "compare/identity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/study.hpp"
#include "number/symbols.hpp"

namespace surely::compare {
namespace {

using Point = std::vector<ir::Parameter>;

Formula value_at(Formula formula, const Point& point) {
  for (const ir::Parameter& symbol : point)
    formula = substitute(formula, symbol.name, symbol.value.to_formula());
  return formula;
}

/// Points at which to look for a failure: ever nearer to the check values, moving one symbol or all.
std::vector<Point> points_near(std::span<const ir::Parameter> parameters) {
  Point centre;
  std::copy_if(parameters.begin(), parameters.end(), std::back_inserter(centre),
               [](const ir::Parameter& parameter) { return parameter.is_symbol; });
  std::vector<Point> points;
  for (const std::int64_t parts : {2, -2, 10, -10, 1000, -1000, 1'000'000'000}) {
    Point all = centre;
    for (std::size_t i = 0; i < centre.size(); ++i) {
      const Rational value = centre[i].value.to_rational();
      const Rational step = (value.is_zero() ? Rational(1) : value) / parts;
      points.push_back(centre);
      points.back()[i].value = Value::number(value + step);
      all[i].value = Value::number(value + step / static_cast<std::int64_t>(i + 1));
    }
    if (centre.size() > 1) points.push_back(all);
  }
  return points;
}

std::optional<std::string> find_failure(const Formula& left, const Formula& right,
                                        std::span<const ir::Parameter> parameters,
                                        std::span<const Formula> region) {
  for (const Point& point : points_near(parameters)) {
    try {
      const auto is_met = [&](const Formula& positive) { return value_at(positive, point).sign() > 0; };
      if (!std::all_of(region.begin(), region.end(), is_met)) continue;
      const Formula a = value_at(left, point);
      const Formula b = value_at(right, point);
      if ((a - b).sign() == 0) continue;
      const auto text = [](const Formula& x) { return describe(exact::Answer::exact(Value::number(x)), 9); };
      return fmt::format("at {} the two sides are {} and {}", describe_symbols(point), text(a), text(b));
    } catch (const ModelError&) {
      continue;  // One side is not defined there.
    }
  }
  return std::nullopt;
}

/// The bounds on one symbol that come from conditions of the form a*symbol + b > 0.
struct Limits {
  std::optional<Rational> low, high;

  /// Takes the condition in, if it has that form.
  bool absorb(const Formula& positive, const ir::Parameter& symbol) {
    if (symbols_of(positive) != std::vector{symbol.name}) return false;
    const Rational centre = symbol.value.to_rational();
    const auto height = positive.at_check_values().to_rational();
    if (!height) return false;
    const auto slope = ((positive - *height) / (Formula::symbol(symbol.name, centre) - centre)).to_rational();
    if (!slope || slope->is_zero()) return false;
    const Rational root = centre - *height / *slope;
    if (slope->sign() > 0 && (!low || root > *low)) low = root;
    if (slope->sign() < 0 && (!high || root < *high)) high = root;
    return true;
  }

  /// Whether a condition on the symbol alone seems to follow from the bounds, by its signs across them.
  bool seems_to_imply(const Formula& positive, const std::string& name) const {
    if (!low || !high || symbols_of(positive) != std::vector{name}) return false;
    try {
      for (const std::int64_t place : {1, 100, 200, 300, 400, 500, 600, 700, 800, 900, 999}) {
        if (substitute(positive, name, *low + (*high - *low) * Rational(place, 1000)).sign() <= 0)
          return false;
      }
    } catch (const ModelError&) {
      return false;
    }
    return true;
  }

  std::string text(const std::string& name) const {
    if (!high) return name + " > " + low->to_string();
    return (low ? low->to_string() + " < " : "") + name + " < " + high->to_string();
  }
};

}  // namespace

std::string describe_symbols(std::span<const ir::Parameter> parameters) {
  std::string text;
  for (const ir::Parameter& parameter : parameters) {
    if (parameter.is_symbol)
      text += (text.empty() ? "" : ", ") + parameter.name + " = " + to_string(parameter.value);
  }
  return text;
}

std::string describe_region(std::span<const Formula> region, std::span<const ir::Parameter> parameters) {
  constexpr std::size_t most_listed = 4;
  std::vector<Formula> others;
  for (const Formula& positive : region) {
    if (std::find(others.begin(), others.end(), positive) == others.end()) others.push_back(positive);
  }
  std::vector<std::string> conditions;
  for (const ir::Parameter& symbol : parameters) {
    if (!symbol.is_symbol) continue;
    Limits limits;
    std::erase_if(others, [&](const Formula& positive) { return limits.absorb(positive, symbol); });
    std::erase_if(others,
                  [&](const Formula& positive) { return limits.seems_to_imply(positive, symbol.name); });
    if (limits.low || limits.high) conditions.push_back(limits.text(symbol.name));
  }
  for (std::size_t i = 0; i < std::min(others.size(), most_listed); ++i)
    conditions.push_back(others[i].to_string() + " > 0");
  if (others.size() > most_listed)
    conditions.push_back(fmt::format("{} more such conditions", others.size() - most_listed));
  std::string text;
  for (const std::string& condition : conditions) text += (text.empty() ? "" : " and ") + condition;
  return text;
}

std::optional<Ruling> decide_identity(const Quantity& left, const Quantity& right,
                                      std::span<const ir::Parameter> parameters,
                                      std::span<const Formula> region) {
  const std::vector<Sides> pairs = pair_up(left, right);
  if (pairs.empty()) return std::nullopt;
  bool is_proven = true;
  for (const auto& [outcome, first, second] : pairs) {
    if (first.exact.kind != exact::Answer::Kind::Exact || second.exact.kind != exact::Answer::Kind::Exact)
      return std::nullopt;
    if (first.exact.value == second.exact.value) continue;
    if (!first.exact.value.is_number() || !second.exact.value.is_number()) return std::nullopt;
    const Formula a = first.exact.value.to_formula();
    const Formula b = second.exact.value.to_formula();
    if (!(a - b).has_symbols()) continue;
    if (const auto failure = find_failure(a, b, parameters, region)) {
      return Ruling{Verdict::False, (outcome ? "in the row " + to_string(*outcome) + ", " : "") + *failure};
    }
    is_proven = false;
  }
  if (!is_proven)
    return Ruling{Verdict::Consistent, "the formulas differ in form, but match at every value tried"};
  const std::string conditions = describe_region(region, parameters);
  return Ruling{Verdict::Holds,
                conditions.empty() ? "for all values of the symbols" : "wherever " + conditions};
}

}  // namespace surely::compare
