/// Each piece is the image of 0..1 under a map that is flat at rough ends, which makes square roots there
/// smooth. The panel with the largest error is halved until the errors are small. The nodes stop short of a
/// panel's edges, so the integrand is also read at each edge: a spike or a step there counts as error.

#include "exact/continuous/numeric/quadrature.hpp"

#include <array>
#include <boost/math/quadrature/gauss_kronrod.hpp>

namespace surely::exact::continuous {
namespace {

constexpr std::size_t node_count = 21;

struct Node {
  double place, kronrod, gauss;
};

/// On 0..1, from left to right.
const std::array<Node, node_count>& nodes() {
  static const auto table = [] {
    using Kronrod = boost::math::quadrature::gauss_kronrod<double, node_count>;
    using Gauss = boost::math::quadrature::gauss<double, node_count / 2>;
    std::array<Node, node_count> all{};
    for (std::size_t i = 0; i <= node_count / 2; ++i) {
      const double gauss = i % 2 == 1 ? Gauss::weights()[i / 2] / 2 : 0;
      all[node_count / 2 + i] = {(1 + Kronrod::abscissa()[i]) / 2, Kronrod::weights()[i] / 2, gauss};
      all[node_count / 2 - i] = {(1 - Kronrod::abscissa()[i]) / 2, Kronrod::weights()[i] / 2, gauss};
    }
    return all;
  }();
  return table;
}

/// A map from 0..1 onto a piece. It starts at the end nearer zero, where doubles are densest.
class Path {
 public:
  Path(const Interval& piece, bool is_flat) : is_flat_(is_flat) {
    const bool rises = std::abs(piece.low) <= std::abs(piece.high);
    start_ = rises ? piece.low : piece.high;
    end_ = rises ? piece.high : piece.low;
  }

  bool is_endless() const { return std::isinf(end_); }

  double at(double t) const {
    if (is_endless()) return start_ + reach() * t * t / ((1 - t) * (1 - t));
    const double near = std::min(t, 1 - t);
    const double step = (end_ - start_) * (is_flat_ ? near * near * (3 - 2 * near) : near);
    return t < 0.5 ? start_ + step : end_ - step;
  }

  double speed(double t) const {
    if (is_endless()) return std::abs(reach()) * 2 * t / ((1 - t) * (1 - t) * (1 - t));
    return std::abs(end_ - start_) * (is_flat_ ? 6 * t * (1 - t) : 1);
  }

  /// A point just inside the start or the end: `share` of the way along, if doubles can tell it from there.
  double beside(bool at_end, double share) const {
    if (at_end && is_endless()) return start_ + std::copysign((1 + std::abs(start_)) / share, end_);
    const double from = at_end ? end_ : start_;
    const double across = is_endless() ? reach() : at_end ? start_ - end_ : end_ - start_;
    const double least = std::min(64 * rounding * std::abs(from), std::abs(across) / 1024);
    return from +
           std::copysign(std::max(share * std::min(std::abs(across), 1 + std::abs(from)), least), across);
  }

  /// How far a point is from that end; for an end at infinity, from the start.
  double distance(bool at_end, double x) const {
    return std::abs(x - (at_end && !is_endless() ? end_ : start_));
  }

 private:
  /// How far an endless path has gone when it is half done.
  double reach() const { return std::copysign(1 + std::abs(start_) / 64, end_); }

  double start_, end_;
  bool is_flat_;
};

struct Panel {
  Path path;
  Interval part;
  std::array<std::optional<Estimate>, 2> edges;
  Estimate middle;
  /// Its error is the rounding in the integrand.
  Estimate sum;
  /// At the scale of `sum`: the error of the rule, and the integral of the absolute value.
  double gap = 0, size = 0;
  /// How many times `gap` the true error may be.
  double caution = 1;

  /// Whether halving it would put nodes too near zero for doubles. A pole may hide any mass there.
  bool is_at_underflow() const { return std::abs(path.at(part.high)) + std::abs(path.at(part.low)) < 1e-280; }
};

class Quadrature {
 public:
  Quadrature(const std::function<Estimate(double)>& integrand, const QuadratureRule& rule)
      : integrand_(integrand), rule_(rule) {}

  void add(const Interval& piece) {
    const Path path(piece, rule_.has_rough_ends);
    if (rule_.may_diverge && !(fades(path, false) && fades(path, true))) diverges_ = true;
    Panel panel{path, {0, 1}, {integrand_(path.beside(false, 1e-14))}};
    if (!path.is_endless()) panel.edges[1] = integrand_(path.beside(true, 1e-14));
    panels_.push_back(measured(panel));
  }

  Estimate finish() {
    for (const std::size_t most = panels_.size() + rule_.most_panels; !diverges_;) {
      Estimate total, size, gap, open;
      Panel* worst = nullptr;
      for (Panel& panel : panels_) {
        const Estimate own{panel.gap * panel.caution, 0, panel.sum.scale};
        total = total + panel.sum;
        size = size + Estimate{panel.size, 0, own.scale};
        gap = gap + own;
        if (panel.gap <= panel.sum.error || panel.part.width() < 4 * rounding * panel.part.high) continue;
        open = open + own;
        if (panel.is_at_underflow()) continue;
        if (worst == nullptr || own.at_scale(worst->sum.scale).value > worst->gap * worst->caution)
          worst = &panel;
      }
      if (!total.is_finite() || !gap.is_finite()) break;
      const auto is_small = [&](const Estimate& error) {
        return error.at_scale(size.scale).value <= rule_.tolerance * size.value;
      };
      if (worst == nullptr || is_small(open) || panels_.size() >= most) {
        // Where the rule has not settled, its own estimate of the error is less to be trusted.
        const double caution = is_small(gap) ? 1 : is_small(open) ? 4 : 30;
        const Estimate error{0, gap.value * caution, gap.scale};
        if (!is_small(open) && error.at_scale(size.scale).error > 1e-4 * size.value) break;
        return total + error;
      }
      halve(*worst);
    }
    return {0, HUGE_VAL};
  }

 private:
  /// Whether distance times integrand shrinks toward that end, as it must if the integral is finite.
  bool fades(const Path& path, bool at_end) const {
    const auto mass_at = [&](double share) {
      const double x = path.beside(at_end, share);
      return integrand_(x) * Estimate{path.distance(at_end, x)};
    };
    const auto shrinks = [&](double from, double to, bool if_unknown) {
      const Estimate far = mass_at(from);
      const Estimate near = mass_at(to).at_scale(far.scale);
      if (!far.is_finite() || std::isnan(near.value)) return if_unknown;
      return std::abs(near.value) - near.error <= 0.8 * (std::abs(far.value) + far.error);
    };
    // Doubles cannot resolve the ends of a sliver.
    const double room =
        path.distance(at_end, path.beside(at_end, 1e-6)) / path.distance(at_end, path.beside(at_end, 1e-12));
    if (room > 0.01 && room < 100) return true;
    // What looks like a pole may be a narrow peak, so look closer still where doubles allow it.
    return shrinks(1e-6, 1e-12, true) || shrinks(1e-50, 1e-60, false);
  }

  Panel measured(Panel panel) const {
    std::array<double, node_count> places{};
    std::array<Estimate, node_count> values;
    Estimate largest;
    const auto notice = [&](const Estimate& value) { largest = {1, 0, shared_scale(largest, value)}; };
    for (std::size_t i = 0; i < node_count; ++i) {
      places[i] = panel.part.low + panel.part.width() * nodes()[i].place;
      values[i] = integrand_(panel.path.at(places[i]));
      if (!values[i].is_finite()) {
        panel.sum = values[i];
        return panel;
      }
      if (!values[i].is_zero()) notice(values[i]);
    }
    panel.middle = values[node_count / 2];
    for (auto& edge : panel.edges) {
      if (edge && (!edge->is_finite() || edge->error > std::abs(edge->value))) edge.reset();
      if (edge && !edge->is_zero()) notice(*edge);
    }
    double kronrod = 0, gauss = 0, noise = 0;
    panel.size = 0;
    for (std::size_t i = 0; i < node_count; ++i) {
      values[i] = values[i].at_scale(largest.scale);
      const double width = panel.path.speed(places[i]) * panel.part.width();
      kronrod += nodes()[i].kronrod * width * values[i].value;
      gauss += nodes()[i].gauss * width * values[i].value;
      noise += nodes()[i].kronrod * width * values[i].error;
      panel.size += nodes()[i].kronrod * width * std::abs(values[i].value);
    }
    panel.sum = {kronrod, noise + 6 * rounding * panel.size, largest.scale};
    panel.gap = std::abs(kronrod - gauss);
    for (const bool right : {false, true}) {
      if (!panel.edges[right]) continue;
      const std::size_t last = right ? node_count - 1 : 0;
      const Estimate edge = panel.edges[right]->at_scale(largest.scale);
      const double jump = std::abs(edge.value - values[last].value) - edge.error - values[last].error;
      if (jump <= 20 * std::abs(values[last].value - values[right ? last - 1 : 1].value)) continue;
      const double unseen =
          panel.path.at(places[last]) - panel.path.at(right ? panel.part.high : panel.part.low);
      panel.gap += jump * std::abs(unseen);
    }
    // A tall, narrow panel must not set a scale at which the others underflow.
    const double scale = Estimate{panel.size, panel.gap + panel.sum.error, largest.scale}.balanced().scale;
    const Estimate rescaled = Estimate{panel.size, panel.gap, largest.scale}.at_scale(scale);
    panel.sum = panel.sum.at_scale(scale);
    panel.size = rescaled.value;
    panel.gap = rescaled.error;
    return panel;
  }

  void halve(Panel& panel) {
    const double middle = panel.part.low + panel.part.width() / 2;
    Panel halves[] = {measured({panel.path, {panel.part.low, middle}, {panel.edges[0], panel.middle}}),
                      measured({panel.path, {middle, panel.part.high}, {panel.middle, panel.edges[1]}})};
    // Beside a pole the errors shrink slowly, and what is left is the sum of a geometric series.
    for (Panel& half : halves) {
      const double ratio = Estimate{half.gap, 0, half.sum.scale}.at_scale(panel.sum.scale).value / panel.gap;
      const bool is_at_end = half.part.low == 0 || half.part.high == 1;
      half.caution = is_at_end && ratio > 0.3 ? 2 / (1 - std::min(ratio, 0.9999)) : 1;
    }
    panel = halves[0];
    panels_.push_back(halves[1]);
  }

  const std::function<Estimate(double)>& integrand_;
  const QuadratureRule& rule_;
  std::vector<Panel> panels_;
  bool diverges_ = false;
};

/// A piece that spans many orders of magnitude is added in parts, or its nodes would all be far out.
void add_by_magnitude(Quadrature& quadrature, const Interval& piece) {
  const double nearest = piece.has(0) ? 0 : std::min(std::abs(piece.low), std::abs(piece.high));
  const bool is_wide =
      piece.is_finite() ? piece.width() > 1e4 * (1 + nearest) : piece.low < -100 && piece.high > 100;
  if (!is_wide) return quadrature.add(piece);
  const double outward = std::min((1 + nearest) * (100 + nearest), piece.width() / 2);
  const double cut = piece.low < 0 && piece.high > 0 ? 0 : piece.high > 0 ? outward : -outward;
  add_by_magnitude(quadrature, {piece.low, cut});
  add_by_magnitude(quadrature, {cut, piece.high});
}

}  // namespace

Estimate integrate_pieces(const std::function<Estimate(double)>& integrand,
                          const std::vector<Interval>& pieces, const QuadratureRule& rule) {
  if (pieces.empty()) return {};
  Quadrature quadrature(integrand, rule);
  for (const Interval& piece : pieces) add_by_magnitude(quadrature, piece);
  return quadrature.finish().balanced();
}

}  // namespace surely::exact::continuous
