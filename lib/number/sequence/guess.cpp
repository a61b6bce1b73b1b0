/// Every guess has the shape  value * (sum below) = sum above,  where each sum is of ingredients times
/// unknown polynomials. That is linear in the unknown coefficients, so a shape fits when its columns have a
/// relation. Shapes are tried in order of their number of unknowns, and recurrences last.

#include <algorithm>
#include <map>
#include <set>

#include "number/sequence/ingredients.hpp"
#include "number/sequence/relation.hpp"

namespace surely {
namespace sequence {
namespace {

constexpr int highest_degree = 12;

/// An ingredient times a polynomial of at most this degree.
struct Part {
  const Ingredient* ingredient;
  int degree;
  bool is_below = false;
};
using Shape = std::vector<Part>;

class Guesser {
 public:
  Guesser(const std::vector<std::string>& names, const std::vector<Observation>& observations)
      : names_(names),
        observations_(observations),
        one_{1, std::vector<Rational>(observations.size(), 1)},
        specials_(special_sequences(names, observations)),
        powers_(characteristic_powers(names, observations)),
        earlier_(earlier_values(names, observations)) {
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      std::set<Rational> distinct;
      for (const Observation& each : observations) distinct.insert(each.point[axis]);
      coordinates_.push_back(Formula::symbol(names[axis], *distinct.rbegin()));
      // On a grid, many points may share the few values of one coordinate.
      if (names.size() > 1) degree_limit_ = std::min(degree_limit_, static_cast<int>(distinct.size()) - 2);
    }
  }

  std::optional<SequenceGuess> guess() {
    for (std::vector<Shape> shapes : {closed_shapes(), recurrence_shapes()}) {
      std::stable_sort(shapes.begin(), shapes.end(),
                       [&](const Shape& a, const Shape& b) { return unknowns(a) < unknowns(b); });
      for (std::size_t skipped = 0; skipped <= (names_.size() == 1 ? 2 : 0); ++skipped) {
        for (const Shape& shape : shapes) {
          if (auto found = fit(shape, skipped)) return found;
        }
      }
    }
    return std::nullopt;
  }

 private:
  using Exponents = std::pair<int, int>;

  std::vector<Shape> closed_shapes() const {
    std::vector<Shape> shapes;
    for (int below = 0; below <= highest_degree; ++below) {
      for (int above = 0; above <= highest_degree; ++above)
        shapes.push_back({{&one_, below, true}, {&one_, above}});
    }
    for (const std::vector<Ingredient>* kind : {&powers_, &specials_}) {
      for (const Ingredient& special : *kind) {
        for (int degree = 0; degree <= 3; ++degree) {
          for (int below = 0; below <= 3; ++below)
            add_with_polynomials({{&one_, below, true}, {&special, degree}}, shapes);
        }
        add_with_polynomials({{&one_, 0, true}, {&special, 0, true}}, shapes);
        add_with_polynomials({{&one_, 0, true}, {&special, 0, true}, {&special, 0}}, shapes);
      }
    }
    for (int degree = 0; degree <= 1 && powers_.size() > 1; ++degree) {
      Shape shape = {{&one_, 0, true}};
      for (const Ingredient& power : powers_) shape.push_back({&power, degree});
      add_with_polynomials(shape, shapes);
    }
    return shapes;
  }

  std::vector<Shape> recurrence_shapes() const {
    std::vector<Shape> shapes;
    for (const auto& [below, above] : {Exponents{0, 0}, {0, 1}, {1, 0}, {1, 1}, {2, 2}}) {
      Shape shape = {{&one_, below, true}};
      for (const Ingredient& earlier : earlier_) {
        shape.push_back({&earlier, above});
        add_with_polynomials(shape, shapes);
      }
    }
    return shapes;
  }

  /// Adds the shape, and the shape plus a polynomial of each low degree.
  void add_with_polynomials(Shape shape, std::vector<Shape>& shapes) const {
    shapes.push_back(shape);
    shape.insert(shape.begin() + 1, {&one_, 0});
    for (; shape[1].degree <= 3; ++shape[1].degree) shapes.push_back(shape);
  }

  std::vector<Exponents> monomials(int degree) const {
    std::vector<Exponents> result;
    for (int first = 0; first <= degree; ++first) {
      for (int second = 0; second <= (names_.size() == 2 ? degree - first : 0); ++second)
        result.emplace_back(first, second);
    }
    return result;
  }

  std::size_t unknowns(const Shape& shape) const {
    std::size_t count = 0;
    for (const Part& part : shape)
      count += (part.degree + 1) * (names_.size() == 2 ? part.degree + 2 : 2) / 2;
    return count - 1;
  }

  const Column& column(const Part& part, Exponents exponents) {
    const std::tuple key(part.ingredient, exponents, part.is_below);
    if (const auto known = columns_.find(key); known != columns_.end()) return known->second;
    std::vector<Rational> values;
    for (const auto& [point, value] : observations_) {
      values.push_back(part.ingredient->values[values.size()] * pow(point.front(), exponents.first) *
                       pow(point.back(), exponents.second) * (part.is_below ? -value : 1));
    }
    return columns_.emplace(key, Column(std::move(values))).first->second;
  }

  std::optional<SequenceGuess> fit(const Shape& shape, std::size_t skipped) {
    const std::size_t lag = shape.back().ingredient->lag;
    const std::size_t first_row = skipped + lag;
    // The more shapes of a kind there are to try, the more values it takes to trust one.
    const bool is_plain = shape.back().ingredient == &one_ && skipped == 0;
    const std::size_t needed = first_row + unknowns(shape) + (is_plain ? 2 : 3) + (skipped > 0 ? 1 : 0);
    if (observations_.size() < needed) return std::nullopt;
    std::vector<const Column*> columns;
    for (const Part& part : shape) {
      if (part.degree > degree_limit_) return std::nullopt;
      for (const Exponents& exponents : monomials(part.degree)) columns.push_back(&column(part, exponents));
    }
    const auto relation = only_relation(columns, first_row);
    if (!relation || !fixes_every_value(shape, *relation, first_row)) return std::nullopt;
    return SequenceGuess{(lag > 0 ? "a(" + names_[0] + ") = " : "") + text_of(shape, *relation),
                         observations_.size() - first_row - unknowns(shape), skipped};
  }

  /// Whether the sum below is nowhere zero.
  bool fixes_every_value(const Shape& shape, const std::vector<Integer>& relation, std::size_t first_row) {
    for (std::size_t row = first_row; row < observations_.size(); ++row) {
      Rational below;
      auto coefficient = relation.begin();
      for (const Part& part : shape) {
        for (const Exponents& exponents : monomials(part.degree)) {
          if (part.is_below) below += column({part.ingredient, 0}, exponents).values()[row] * *coefficient;
          ++coefficient;
        }
      }
      if (below.is_zero()) return false;
    }
    return true;
  }

  std::string text_of(const Shape& shape, const std::vector<Integer>& relation) const {
    Formula below;
    Formula total;
    std::vector<Formula> above;
    auto coefficient = relation.begin();
    for (const Part& part : shape) {
      Formula polynomial;
      for (const auto& [first, second] : monomials(part.degree)) {
        polynomial +=
            Rational(*coefficient++) * pow(coordinates_.front(), first) * pow(coordinates_.back(), second);
      }
      (part.is_below ? below : total) += polynomial * part.ingredient->formula;
      if (!part.is_below && !polynomial.is_zero()) above.push_back(polynomial * part.ingredient->formula);
    }
    const auto divides = [&](const Part& part) { return part.is_below && part.ingredient != &one_; };
    if (above.size() < 2 || std::any_of(shape.begin(), shape.end(), divides))
      return (total / below).to_string();
    std::string text;
    for (const Formula& term : above) {
      const std::string written = (term / below).to_string();
      text += text.empty() ? written : written.starts_with('-') ? " - " + written.substr(1) : " + " + written;
    }
    return text;
  }

  const std::vector<std::string>& names_;
  const std::vector<Observation>& observations_;
  const Ingredient one_;
  const std::vector<Ingredient> specials_, powers_, earlier_;
  std::vector<Formula> coordinates_;
  int degree_limit_ = highest_degree;
  std::map<std::tuple<const Ingredient*, Exponents, bool>, Column> columns_;
};

}  // namespace
}  // namespace sequence

std::optional<SequenceGuess> guess_sequence(const std::vector<std::string>& names,
                                            const std::vector<Observation>& observations) {
  if (observations.size() < 3) return std::nullopt;
  // Most sequences fit no formula, and their first values show that in a small part of the time.
  constexpr std::size_t first_values = 60;
  if (names.size() == 1 && observations.size() > first_values &&
      !guess_sequence(names, {observations.begin(), observations.begin() + first_values}))
    return std::nullopt;
  return sequence::Guesser(names, observations).guess();
}

}  // namespace surely
