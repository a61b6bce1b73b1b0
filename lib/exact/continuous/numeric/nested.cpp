/// Each axis is cut where a boundary crosses it, where the section across the inner axes changes its shape,
/// and where the weight may have a peak or a step. Between cuts the integrand is smooth.

#include "exact/continuous/numeric/nested.hpp"

#include <fmt/core.h>

#include "exact/continuous/numeric/boundary.hpp"
#include "exact/continuous/numeric/quadrature.hpp"

namespace surely::exact::continuous {
namespace {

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

/// The variables that the weight lacks go innermost, where their integral is a length.
std::vector<std::size_t> choose_axes(const Domain& domain, const Expression& weight) {
  std::vector<std::size_t> axes = members(domain.variables() | weight.variables());
  std::stable_partition(axes.begin(), axes.end(), [&](std::size_t variable) { return weight.has(variable); });
  return axes;
}

class NestedIntegral {
 public:
  NestedIntegral(const Domain& domain, const Expression& weight, const std::vector<std::size_t>& axes)
      : dimensions_(axes.size()), weight_(weight, axes), ends_in_length_(!weight.has(axes.back())) {
    const std::vector<Interval> ranges = domain.box(axes);
    std::copy(ranges.begin(), ranges.end(), whole_.begin());
    for (const Constraint& constraint : domain.constraints()) {
      if (!constraint.variable()) boundaries_.emplace_back(constraint, axes);
    }
    for (const Expression& landmark : landmarks_of(weight)) {
      landmarks_.emplace_back(Constraint{landmark, Formula(0)}, axes);
    }
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      is_rough_[axis] =
          any_factor(weight, [&](auto& one) { return one.atom->variables[axes[axis]] && is_rough(one); });
    }
    is_curved_ = !domain.is_affine();
  }

  Estimate run(double tolerance, bool may_diverge) {
    tolerance_ = tolerance;
    may_diverge_ = may_diverge;
    return along(0, 1e-15);
  }

 private:
  /// The integral over this axis and those inside it. `resolution` is how closely to locate turns.
  Estimate along(std::size_t axis, double resolution) {
    if (axis == dimensions_) return weight_(point_);
    const bool is_last = axis + 1 == dimensions_;
    const double inner_resolution = axis == 0 ? tolerance_ / 10 : resolution;
    double narrowest = 1;
    const std::function<Estimate(double)> section = [&](double x) {
      point_[axis] = {x, std::abs(x) * rounding / 2};
      return along(axis + 1, inner_resolution * narrowest);
    };
    std::vector<Cut> cuts;
    const bool is_complete = find_cuts(axis, resolution, cuts);
    std::vector<Interval> pieces;
    Estimate total;
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
      const Interval piece{cuts[i].place, cuts[i + 1].place};
      const double inside = piece.is_finite()       ? piece.cut()
                            : piece.low > -HUGE_VAL ? piece.low + 1 + std::abs(piece.low)
                                                    : piece.high - 1 - std::abs(piece.high);
      if (!is_inside(axis, inside)) continue;
      const Estimate height = section(inside);
      if (is_complete && !is_last && height.is_zero()) continue;
      if (piece.is_finite()) {
        total = total + height * Estimate{0, std::min(cuts[i].error + cuts[i + 1].error, piece.width())};
        narrowest = std::min(narrowest, std::max(piece.width(), 1e-6));
      }
      if (is_last && ends_in_length_) {
        total = total + height * Estimate{piece.width()};
      } else {
        pieces.push_back(piece);
      }
    }
    if (pieces.empty()) return total;
    const QuadratureRule rule{.tolerance = tolerance_,
                              .most_panels = std::size_t{dimensions_ == 1   ? 1500U
                                                         : dimensions_ == 2 ? 200U
                                                                            : 60U},
                              .has_rough_ends = is_rough_[axis] || (is_curved_ && !is_last),
                              .may_diverge = may_diverge_};
    return total + integrate_pieces(section, pieces, rule);
  }

  /// Fills in the cuts in order, with both ends of the axis. False if some turn was not located.
  bool find_cuts(std::size_t axis, double resolution, std::vector<Cut>& cuts) {
    const Interval range = whole_[axis];
    std::vector<Cut> found;
    for (auto* list : {&boundaries_, &landmarks_}) {
      for (Boundary& boundary : *list) {
        if (boundary.depth == axis) find_crossings(boundary, point_, range, found);
      }
    }
    bool is_complete = true;
    if (axis + 1 < dimensions_) {
      const std::size_t crossings = found.size();
      Box box = whole_;
      for (std::size_t outer = 0; outer < axis; ++outer)
        box[outer] = {point_[outer].value, point_[outer].value};
      is_complete = find_turns(boundaries_, box, axis, dimensions_, resolution, found);
      // The integrand is continuous across a turn, so one that is misplaced costs nothing at first order,
      // and one that cannot be told from an end or a crossing is that one.
      for (std::size_t i = found.size(); i-- > crossings;) {
        const Cut turn = std::exchange(found[i], {found[i].place});
        const auto is_same = [&](const Cut& cut) { return std::abs(cut.place - turn.place) <= turn.error; };
        if (is_same({range.low}) || is_same({range.high}) ||
            std::any_of(found.begin(), found.begin() + i, is_same)) {
          found.erase(found.begin() + i);
        }
      }
    }
    if (range.low == -HUGE_VAL && range.high == HUGE_VAL && found.empty()) found.push_back({0});
    std::sort(found.begin(), found.end(), [](auto& a, auto& b) { return a.place < b.place; });
    const auto end_at = [](double x) { return Cut{x, x == std::round(x) ? 0 : 3 * rounding * std::abs(x)}; };
    cuts.push_back(end_at(range.low));
    for (const Cut& cut : found) {
      if (cut.place > cuts.back().place && cut.place < range.high) cuts.push_back(cut);
    }
    cuts.push_back(end_at(range.high));
    return is_complete;
  }

  bool is_inside(std::size_t axis, double x) {
    point_[axis] = {x};
    return std::all_of(boundaries_.begin(), boundaries_.end(), [&](Boundary& boundary) {
      return boundary.depth != axis || boundary.allowed.has(boundary.function(point_).to_double());
    });
  }

  std::size_t dimensions_;
  Tape weight_;
  bool ends_in_length_;
  Box whole_;
  std::vector<Boundary> boundaries_;
  std::vector<Boundary> landmarks_;
  std::array<bool, most_dimensions> is_rough_{};
  bool is_curved_ = false;
  double tolerance_ = 0;
  bool may_diverge_ = false;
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
  const double tolerance = axes.size() <= 2 ? 5e-14 : axes.size() == 3 ? 3e-10 : 1e-9;
  const Estimate result = NestedIntegral(domain, weight, axes).run(tolerance, may_diverge);
  if (result.is_zero() && has_point(domain)) throw GaveUp{"the region is too thin to measure"};
  if (!result.is_finite()) {
    throw GaveUp{may_diverge ? "the integral does not settle, so the mean may not exist"
                             : "the integral does not settle"};
  }
  return result;
}

}  // namespace surely::exact::continuous
