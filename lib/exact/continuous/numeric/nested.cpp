/// Each axis is cut where a boundary crosses it, where the section across the inner axes changes its shape,
/// and where the weight may have a peak or a step. Between cuts the integrand is smooth.

#include "exact/continuous/numeric/nested.hpp"

#include <fmt/core.h>

#include "exact/continuous/numeric/boundary.hpp"
#include "exact/continuous/numeric/points.hpp"
#include "exact/continuous/numeric/quadrature.hpp"

namespace surely::exact::continuous {
namespace {

/// A result below 2 to this power is only known to be tiny.
constexpr double least_scale = -2e6;

bool is_rough(const Factor& factor) {
  const Atom& atom = *factor.atom;
  return !factor.is_natural() || atom.kind == Atom::Kind::LogGamma || atom.is(Function::Log) ||
         atom.is(Function::Asin) || atom.is(Function::Acos) || atom.is(Function::PhiInverse);
}

/// Expressions that are zero where the weight may change quickly.
std::vector<Expression> landmarks_of(const Expression& weight) {
  constexpr std::size_t most = 12;
  std::vector<Expression> found;
  const auto add = [&](const Expression& landmark) {
    const bool is_new = std::find(found.begin(), found.end(), landmark) == found.end();
    if (is_new && landmark.variables().any() && found.size() < most) found.push_back(landmark);
  };
  for_each_factor(weight, [&](const Factor& factor) {
    const Atom& atom = *factor.atom;
    if (atom.is(Function::Phi) || atom.is(Function::Erf) || atom.is(Function::Atan)) add(atom.argument);
    const bool may_peak = atom.is(Function::Exp) || (is_rough(factor) && atom.kind != Atom::Kind::LogGamma);
    if (!may_peak || !is_polynomial(atom.argument, atom.variables) || atom.argument.terms().size() > 40)
      return;
    for (const std::size_t variable : members(atom.argument.variables()))
      add(derivative(atom.argument, variable));
  });
  return found;
}

/// What the constraints and landmarks divide by or take roots of, inner ones first. A function is continuous,
/// and has a meaning, only between the zeros of these.
std::vector<Expression> poles_of(const std::vector<Expression>& functions) {
  std::vector<Expression> found;
  for (const Expression& function : functions) {
    for_each_factor(function, [&](const Factor& factor) {
      const bool is_log = factor.atom->is(Function::Log);
      if (factor.atom->variables.none() || (factor.is_natural() && !is_log)) return;
      const Expression pole = is_log ? factor.atom->argument : factor.atom->base();
      std::erase(found, pole);
      found.insert(found.begin(), pole);
    });
  }
  return found;
}

bool is_rough_in(const Expression& weight, std::size_t variable) {
  return any_factor(weight,
                    [&](auto& factor) { return factor.atom->variables[variable] && is_rough(factor); });
}

/// A pole costs least on the outside, where it is met once. The variables that the weight lacks go innermost,
/// where their integral is a length.
std::vector<std::size_t> choose_axes(const Domain& domain, const Expression& weight) {
  std::vector<std::size_t> axes = members(domain.variables() | weight.variables());
  std::stable_partition(axes.begin(), axes.end(), [&](std::size_t variable) { return weight.has(variable); });
  std::stable_partition(axes.begin(), axes.end(),
                        [&](std::size_t variable) { return is_rough_in(weight, variable); });
  return axes;
}

double point_in(const Interval& piece) {
  if (piece.is_finite()) return piece.cut();
  if (piece.low < 0 && piece.high > 0) return 0.5 * std::min(piece.high, 1.0);
  return piece.low > -HUGE_VAL ? piece.low + 1 + std::abs(piece.low) : piece.high - 1 - std::abs(piece.high);
}

void remove_around(const Cut& cut, std::vector<Interval>& ranges) {
  const double margin = 2 * cut.error + 4 * rounding * std::abs(cut.place) + 1e-150;
  for (const Interval& range : std::exchange(ranges, {})) {
    if (range.low < cut.place - margin)
      ranges.push_back({range.low, std::min(range.high, cut.place - margin)});
    if (range.high > cut.place + margin)
      ranges.push_back({std::max(range.low, cut.place + margin), range.high});
  }
}

void order_between_ends(const Interval& range, std::vector<Cut>& cuts) {
  const auto end_at = [](double x) { return Cut{x, x == std::round(x) ? 0 : 3 * rounding * std::abs(x)}; };
  std::erase_if(cuts, [&](const Cut& cut) { return !(cut.place > range.low && cut.place < range.high); });
  cuts.insert(cuts.end(), {end_at(range.low), end_at(range.high)});
  std::sort(cuts.begin(), cuts.end(), [](auto& a, auto& b) { return a.place < b.place; });
  cuts.erase(std::unique(cuts.begin(), cuts.end(), [](auto& a, auto& b) { return a.place == b.place; }),
             cuts.end());
}

class NestedIntegral {
 public:
  NestedIntegral(const Domain& domain, const Expression& weight, const std::vector<std::size_t>& axes)
      : dimensions_(axes.size()), weight_(weight, axes), ends_in_length_(!weight.has(axes.back())) {
    const std::vector<Interval> ranges = domain.box(axes);
    std::copy(ranges.begin(), ranges.end(), whole_.begin());
    std::vector<Expression> functions = landmarks_of(weight);
    for (const Expression& landmark : functions)
      landmarks_.emplace_back(Constraint{landmark, Formula(0)}, axes);
    for (const Constraint& constraint : domain.constraints()) {
      if (!constraint.variable()) boundaries_.emplace_back(constraint, axes);
      functions.push_back(constraint.form);
    }
    for (const Expression& pole : poles_of(functions))
      poles_.emplace_back(Constraint{pole, Formula(0)}, axes);
    for (std::size_t axis = 0; axis < dimensions_; ++axis) is_rough_[axis] = is_rough_in(weight, axes[axis]);
    is_curved_ = !domain.is_affine();
  }

  Estimate run(double tolerance, bool may_diverge) {
    tolerance_ = tolerance;
    return along(0, 1e-15, may_diverge);
  }

 private:
  /// The integral over this axis and those inside it. `resolution` is how closely to locate turns.
  Estimate along(std::size_t axis, double resolution, bool may_diverge) {
    if (axis == dimensions_) return weight_(point_);
    const bool is_last = axis + 1 == dimensions_;
    const double inner_resolution = axis == 0 ? tolerance_ / 10 : resolution;
    double narrowest = 1;
    const auto section = [&](double x, bool looks_for_poles = false) {
      point_[axis] = {x, std::abs(x) * rounding / 2};
      return along(axis + 1, inner_resolution * narrowest, looks_for_poles);
    };
    auto crossings = all_crossings(axis);
    if (!crossings) return {0, HUGE_VAL};
    std::vector<Cut>& cuts = *crossings;
    const bool is_complete = is_last || add_turns(axis, resolution, cuts);
    order_between_ends(whole_[axis], cuts);
    // Those that are inside, and those that rounding leaves in doubt.
    std::vector<Interval> pieces[2];
    Estimate total;
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
      const Interval piece{cuts[i].place, cuts[i + 1].place};
      const std::optional<bool> inside = is_inside(axis, point_in(piece));
      if (inside == false) continue;
      // An inner pole runs along the whole piece, so one look for it is enough.
      const Estimate height = section(point_in(piece), may_diverge && std::abs(point_in(piece)) < 1e4);
      if (!height.is_finite()) return height;
      const auto is_empty_at = [&](double share) {
        return section(piece.low + piece.width() * share).is_zero();
      };
      if (is_complete && axis > 0 && !is_last && height.is_zero() && piece.is_finite() && is_empty_at(1e-6) &&
          is_empty_at(1 - 1e-6))
        continue;
      if (piece.is_finite()) {
        total = total + height * Estimate{0, std::min(cuts[i].error + cuts[i + 1].error, piece.width())};
        narrowest = std::min(narrowest, std::max(piece.width(), 1e-6));
      }
      if (is_last && ends_in_length_) {
        total = total + height * (inside ? Estimate{piece.width()} : Estimate{0, piece.width()});
      } else {
        pieces[inside ? 0 : 1].push_back(piece);
      }
    }
    QuadratureRule rule{.tolerance = tolerance_,
                        .most_panels = std::size_t{dimensions_ == 1   ? 1500U
                                                   : dimensions_ == 2 ? 200U
                                                                      : 60U},
                        .has_rough_ends = is_rough_[axis] || (is_curved_ && !is_last),
                        .may_diverge = may_diverge};
    total = total + integrate_pieces(section, pieces[0], rule);
    rule.tolerance = 1e-3;
    return total + integrate_pieces(section, pieces[1], rule) * Estimate{0, 1};
  }

  /// False if some turn was not located.
  bool add_turns(std::size_t axis, double resolution, std::vector<Cut>& cuts) {
    Box box = whole_;
    for (std::size_t outer = 0; outer < axis; ++outer)
      box[outer] = {point_[outer].value, point_[outer].value};
    std::vector<Cut> turns;
    const bool is_complete = find_turns(boundaries_, box, axis, dimensions_, resolution, turns);
    // The integrand is continuous across a turn, so one that is misplaced costs nothing at first order, and
    // one that cannot be told from an end or another cut is that one.
    for (const Cut& turn : turns) {
      const auto is_same = [&](const Cut& cut) { return std::abs(cut.place - turn.place) <= turn.error; };
      if (!is_same({box[axis].low}) && !is_same({box[axis].high}) &&
          std::none_of(cuts.begin(), cuts.end(), is_same)) {
        cuts.push_back({turn.place});
      }
    }
    return is_complete;
  }

  /// Null if they could not all be found.
  std::optional<std::vector<Cut>> all_crossings(std::size_t axis) {
    std::vector<Cut> found;
    bool is_complete = true;
    std::vector<Interval> ranges{whole_[axis]};
    const auto search = [&](Boundary& boundary) {
      if (boundary.depth != axis) return;
      for (const Interval& range : ranges)
        is_complete = is_complete && find_crossings(boundary, point_, range, found);
    };
    for (Boundary& pole : poles_) {
      const std::size_t known = found.size();
      search(pole);
      for (const Cut& cut : std::span(found).subspan(known)) remove_around(cut, ranges);
    }
    std::for_each(boundaries_.begin(), boundaries_.end(), search);
    if (!is_complete) return std::nullopt;
    std::for_each(landmarks_.begin(), landmarks_.end(), search);
    return found;
  }

  /// Null if rounding leaves it in doubt.
  std::optional<bool> is_inside(std::size_t axis, double x) {
    point_[axis] = {x};
    std::optional<bool> inside = true;
    for (Boundary& boundary : boundaries_) {
      if (boundary.depth != axis) continue;
      const Interval range = Interval::around(boundary.function(point_));
      if (boundary.excludes(range)) return false;
      if (boundary.may_cross(range)) inside.reset();
    }
    return inside;
  }

  std::size_t dimensions_;
  Tape weight_;
  bool ends_in_length_;
  Box whole_;
  std::vector<Boundary> boundaries_;
  std::vector<Boundary> landmarks_;
  std::vector<Boundary> poles_;
  std::array<bool, most_dimensions> is_rough_{};
  bool is_curved_ = false;
  double tolerance_ = 0;
  Point point_;
};

}  // namespace

Estimate integrate_numerically(const Domain& domain, const Expression& weight, bool may_diverge) {
  const std::vector<std::size_t> axes = choose_axes(domain, weight);
  if (axes.size() > most_dimensions) {
    throw GaveUp{
        fmt::format("it is an integral in {} dimensions with no closed form, and quadrature stops at {}",
                    axes.size(), most_dimensions)};
  }
  if (domain.has_symbols() || has_symbols(weight)) throw CannotKeepSymbol{};
  const double tolerance = axes.size() <= 2 ? 5e-14 : 2e-9;
  const Estimate result = NestedIntegral(domain, weight, axes).run(tolerance, may_diverge);
  if (result.is_zero() && has_point(domain)) throw GaveUp{"the region is too thin to measure"};
  if (result.scale < least_scale && !result.is_zero()) return {0, 1, -10'000};
  if (!result.is_finite()) {
    throw GaveUp{may_diverge ? "the integral does not settle, so the mean may not exist"
                             : "the integral does not settle"};
  }
  return result;
}

}  // namespace surely::exact::continuous
