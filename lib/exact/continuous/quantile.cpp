/// A quantile is a point mass, or else a root of the distribution function. The root is found in doubles, and
/// then bracketed by points at which the sign is sure.

#include <boost/math/tools/toms748_solve.hpp>

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/integral/signs.hpp"
#include "exact/continuous/statistics.hpp"
#include "exact/continuous/walk/counts.hpp"

namespace surely::exact::continuous {
namespace {

/// The fraction with the least denominator in low..high.
Rational simplest_between(const Rational& low, const Rational& high) {
  if (low.sign() <= 0 && high.sign() >= 0) return 0;
  if (Rational(low.ceil()) <= high) return low.ceil();
  const Rational whole = low.floor();
  return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole));
}

class QuantileSearch {
 public:
  /// Each piece comes with the value on it.
  QuantileSearch(std::vector<std::pair<Piece, Expression>> parts, Expression total, Rational level)
      : parts_(std::move(parts)), total_(std::move(total)), level_(std::move(level)) {}

  Answer run() {
    Interval hull{HUGE_VAL, -HUGE_VAL};
    std::vector<Formula> points;
    for (const auto& [piece, value] : parts_) {
      const Interval range = piece.domain.range(value);
      hull = {std::min(hull.low, range.low), std::max(hull.high, range.high)};
      if (const auto point = value.plain()) points.push_back(*point);
      const bool may_be_endless = std::isinf(range.high) && piece.domain.is_affine() && value.is_affine();
      if (level_ == 1 && may_be_endless &&
          piece.domain.may_be_positive(value - Formula(pow(Rational(10), 300)))) {
        return {.kind = Answer::Kind::Infinite, .value = Value::real(HUGE_VAL)};
      }
    }
    std::sort(points.begin(), points.end(), [](auto& a, auto& b) { return (a - b).sign() < 0; });
    const auto point =
        std::partition_point(points.begin(), points.end(), [&](auto& at) { return sure_sign(at) == -1; });
    if (point != points.end() && sure_sign(*point) >= 0 && sure_sign(*point, true) == -1) {
      return Answer::exact(Value::number(*point));
    }
    return around(approximate(hull));
  }

 private:
  /// The chance of being at most `at`, or with `strictly` below it, less the level.
  Expression excess(const Formula& at, bool strictly = false) {
    const bool from_above = level_ * 2 > 1;
    std::vector<Piece> pieces;
    for (const auto& [piece, value] : parts_) {
      const Expression gap = from_above ? value - at : at - value;
      for (Domain& part : where_positive(gap, {piece.domain}, strictly == from_above))
        pieces.push_back({std::move(part), piece.weight});
    }
    const Expression share = integrator_.total(std::move(pieces)) / total_;
    is_proven_ = is_proven_ && is_proven(share);
    return from_above ? Formula(1 - level_) - share : share - Formula(level_);
  }

  std::optional<int> sure_sign(const Formula& at, bool strictly = false) {
    const Expression value = excess(at, strictly);
    if (const auto sign = to_ball(value).sign()) return sign;
    const auto formula = to_formula(value);
    return formula && formula->is_zero() ? std::optional(0) : std::nullopt;
  }

  double approximate(const Interval& hull) {
    // Never zero, so that on a flat stretch the search goes on to its left end.
    const auto height = [&](double at) {
      const Ball value = to_ball(excess(Rational::from_double(at)));
      // Boost's solver throws if the ends of its bracket have no sign.
      if (!value.is_finite()) throw GaveUp{"the quantile could not be located"};
      return value.sign() == -1 || value.to_double() < 0 ? std::min(value.to_double(), -1e-150)
                                                         : std::max(value.to_double(), 1e-150);
    };
    double ends[2], heights[2];
    for (const int side : {0, 1}) {
      const double direction = side == 0 ? -1 : 1;
      const double edge = side == 0 ? hull.low : hull.high;
      double at = std::isfinite(edge) ? edge + direction * (std::abs(edge) + 1e-9) / 64 : direction;
      for (; (heights[side] = height(at)) * direction < 0; at += direction * 3 * std::abs(at)) {
        if (std::abs(at) > 1e30) throw GaveUp{"the quantile is too far out to find"};
      }
      ends[side] = at;
    }
    size_ = ends[1] - ends[0];
    const auto is_close = [&](double a, double b) {
      return std::abs(a - b) <= 4 * rounding * std::abs(a) + size_ * 1e-30;
    };
    std::uintmax_t steps = 150;
    return boost::math::tools::toms748_solve(height, ends[0], ends[1], heights[0], heights[1], is_close,
                                             steps)
        .second;
  }

  Answer around(double root) {
    const auto sure_end = [&](int side) {
      for (double step = 8 * rounding * std::abs(root) + size_ * 1e-29; step < 16 * size_; step *= 16) {
        Rational end = Rational::from_double(root + side * step);
        const auto sign = sure_sign(end);
        if (sign && (*sign < 0) == (side < 0)) return end;
      }
      throw GaveUp{"the quantile could not be located"};
    };
    const Rational low = sure_end(-1);
    const Rational high = sure_end(1);
    const Rational simple = simplest_between(low, high);
    const bool is_tight = (high - low).to_double() < 1e-12 * size_;
    if (is_tight && simple.denominator() < 1'000'000 && sure_sign(simple) == 0)
      return Answer::exact(Value::number(simple));
    return Answer::between(low, high, is_proven_);
  }

  std::vector<std::pair<Piece, Expression>> parts_;
  Expression total_;
  Rational level_;
  Integrator integrator_{true};
  double size_ = 0;
  bool is_proven_ = true;
};

}  // namespace

Answer Population::quantile(const Rational& level) {
  std::vector<std::pair<Piece, Expression>> parts;
  for (const Row& row : rows_) {
    Case::for_each(row, truncation_, [&](Case& now) {
      now.settle_counts(now.row.values[0]);
      const Expression value = number_at(now.row, 0);
      if (has_symbols(value) || has_symbols(now.row.weight) || now.row.domain.has_symbols())
        throw CannotKeepSymbol{};
      parts.emplace_back(without_counts(std::move(now.row)), value);
    });
  }
  if (level == 1 && truncation_.lost())
    throw GaveUp{"the largest value cannot be found when rare runs are left out"};
  return QuantileSearch(std::move(parts), total_, level).run();
}

}  // namespace surely::exact::continuous
