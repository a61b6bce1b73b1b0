/// The order of integration can hide an infinite mean: a ratio of normals cancels to zero. So unless a
/// quantity is known to be integrable, its positive and negative parts are integrated apart (Tonelli's
/// theorem).

#include "exact/continuous/statistics.hpp"

#include <fmt/core.h>

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/walk/counts.hpp"

namespace surely::exact::continuous {
namespace {

/// Whether it has no pole, and grows no faster than a power.
bool is_tame(const Expression& quantity) {
  return !any_factor(quantity, [](const Factor& factor) {
    const Atom& atom = *factor.atom;
    return atom.variables.any() &&
           (factor.power.sign() < 0 || atom.kind == Atom::Kind::LogGamma || atom.is(Function::Exp) ||
            atom.is(Function::Log) || atom.is(Function::PhiInverse));
  });
}

Interval range_on(const Row& row, const Expression& quantity) {
  Domain domain = row.domain;
  for (const Count& count : row.counts) {
    if (count.law < Count::Law::Placeholder) domain.require_positive(Expression::variable(count.variable));
  }
  if (const auto sign = quantity.terms().size() == 1 ? domain.sign_throughout(quantity) : std::nullopt) {
    const Interval range = domain.range(quantity);
    return *sign > 0 ? Interval{0, range.high} : Interval{range.low, 0};
  }
  return domain.range(quantity);
}

}  // namespace

Answer answer_of(const Expression& constant) {
  if (const auto formula = to_formula(constant)) return Answer::exact(Value::number(*formula));
  if (has_symbols(constant)) throw CannotKeepSymbol{};
  const Ball ball = to_ball(constant);
  const auto is_useless = [&] {
    const Rational width = ball.high() - ball.low();
    return width * 100 > abs(ball.high()) && width * 1'000'000 > 1;
  };
  if (!ball.is_finite() || is_useless()) throw GaveUp{"the integrals could not be found to enough digits"};
  return Answer::between(ball.low(), ball.high(), is_proven(constant));
}

Expression number_at(const Row& row, std::size_t place) {
  const Value& value = row.values[place];
  if (value.is(Kind::Real)) throw GaveUp{"a value is infinite in some runs"};
  if (!is_expression(value))
    throw ModelError(fmt::format("this question needs a number, not a {}", name(value.kind())));
  return to_expression(value);
}

Answer Population::Moment::answer() const {
  if (is_finite()) return answer_of(value);
  if (is_infinite[0] && is_infinite[1])
    return Answer::undefined("its positive and negative parts both have infinite means");
  return {.kind = Answer::Kind::Infinite, .value = Value::real(is_infinite[0] ? HUGE_VAL : -HUGE_VAL)};
}

Population::Moment Population::moment(const std::function<Expression(const Row&)>& quantity) {
  // Those that can only be too high, only too low, and neither.
  std::vector<Piece> pieces[3];
  for (const Row& row : rows_) {
    Case::for_each(row, truncation_, [&](Case& now) {
      const Expression value = quantity(now.row);
      std::size_t kind = 2;
      if (value.variables().any() && !(now.row.has_light_tails && is_tame(value))) {
        const Interval range = range_on(now.row, value);
        kind = range.is_finite()       ? 2
               : range.low > -HUGE_VAL ? 0
               : range.high < HUGE_VAL ? 1
                                       : now.sign(value) < 0;
      }
      const Variables draws = now.row.variables() & ~now.row.count_variables();
      now.row.weight = now.row.weight * value;
      Piece& piece = pieces[kind].emplace_back(without_counts(std::move(now.row)));
      if (const Variables gone = draws & ~piece.variables(); gone.any())
        piece.bring_back(members(gone).front());
    });
  }
  Moment result;
  for (std::size_t kind = 0; kind < 2; ++kind) {
    try {
      result.value = result.value + integrator_.total(std::move(pieces[kind]), true);
    } catch (const Diverges&) {
      result.is_infinite[kind] = true;
    }
  }
  if (result.is_finite()) result.value = (result.value + integrator_.total(std::move(pieces[2]))) / total_;
  return result;
}

Answer Population::mean() {
  return moment([](const Row& row) { return number_at(row, 0); }).answer();
}

Answer Population::covariance() {
  const bool is_variance =
      std::all_of(rows_.begin(), rows_.end(), [](auto& row) { return row.values[0] == row.values[1]; });
  Expression means[2];
  for (std::size_t i = 0; i < 2; ++i) {
    const Moment mean =
        i == 1 && is_variance ? Moment{means[0]} : moment([&](auto& row) { return number_at(row, i); });
    if (!mean.is_finite()) return Answer::undefined("the mean that it is measured from is not finite");
    means[i] = mean.value;
  }
  const auto about = [&](const Expression& x, const Expression& y) {
    Moment product =
        moment([&](const Row& row) { return (number_at(row, 0) - x) * (number_at(row, 1) - y); });
    product.value = product.value - (means[0] - x) * (means[1] - y);
    return product;
  };
  const Moment plain = about(0, 0);
  if (!plain.is_finite() || relative_error(plain.value) < 1e-12) return plain.answer();
  // E[xy] - E[x] E[y] loses digits when the spread is small beside the means.
  const auto near = [](const Expression& mean) {
    return Formula(Rational::from_double(std::clamp(to_ball(mean).to_double(), -1e300, 1e300)));
  };
  try {
    const Workspace::Ration ration(0.7);
    return about(near(means[0]), near(means[1])).answer();
  } catch (const GaveUp&) {
    return plain.answer();
  }
}

}  // namespace surely::exact::continuous
