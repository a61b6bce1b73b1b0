/// A section changes its shape only where boundaries that meet, on some face of the box, have gradients that
/// are dependent along the inner axes: a tip, a corner, an edge leaving the box (Thom's isotopy lemma).
/// Bisection discards every box in which interval arithmetic rules that out.

#include "exact/continuous/numeric/boundary.hpp"

namespace surely::exact::continuous {
namespace {

/// How far out crossings are looked for, how far out turns, and where the face at infinity is taken to be.
constexpr double far_horizon = 1e150;
constexpr double farthest_turn = 1e12;
constexpr double horizon = 1e30;

bool is_finer_than(const Interval& range, double resolution) {
  return range.width() <= std::max(resolution, 4 * rounding * std::max(-range.low, range.high));
}

class CrossingSearch {
 public:
  CrossingSearch(Boundary& boundary, const Point& point, std::vector<Cut>& cuts)
      : boundary_(boundary), point_(point), cuts_(cuts) {
    for (std::size_t i = 0; i < boundary.depth; ++i) box_[i] = {point[i].value, point[i].value};
  }

  void search(const Interval& range, int depth) {
    if (++steps_ > most_steps()) return;
    box_[boundary_.depth] = range;
    if (!boundary_.may_cross(boundary_.function(box_))) return;
    point_[boundary_.depth] = {range.low + range.width() / 2};
    const Interval slope = slope_over(range, depth);
    if (slope.low >= 0 || slope.high <= 0) {
      for (const Estimate& level : boundary_.levels) solve(range, level);
      return;
    }
    // The mean value theorem gives a far tighter range than intervals do, where terms nearly cancel.
    const Estimate middle = boundary_.function(point_).at_scale(0);
    const double change = std::max(-slope.low, slope.high) * range.width() / 2;
    if (!boundary_.may_cross(Interval::around({middle.value, middle.error + change}))) return;
    if ((middle.is_finite() && change <= 4 * middle.error) || depth > 90 || is_finer_than(range, 0)) {
      // The function is at the level throughout, as far as rounding can tell.
      if (std::exchange(flat_until_, range.high) != range.low) cuts_.insert(cuts_.end(), 2, {range.low});
      cuts_.back() = {range.high};
    } else {
      search({range.low, range.cut()}, depth + 1);
      search({range.cut(), range.high}, depth + 1);
    }
  }

  bool is_complete() const { return steps_ <= most_steps(); }

 private:
  std::size_t most_steps() const { return boundary_.depth == 0 ? 200'000 : 10'000; }

  /// The point is in the middle of the range.
  Interval slope_over(const Interval& range, int depth) {
    Tape& tape = *boundary_.slopes[boundary_.depth];
    const Interval plain = tape(box_);
    if (depth < 3 || plain.low >= 0 || plain.high <= 0) return plain;
    const Interval centred = Interval::around(tape(point_)) +
                             (*boundary_.bend)(box_)*Interval{-range.width() / 2, range.width() / 2};
    return {std::max(plain.low, centred.low), std::min(plain.high, centred.high)};
  }

  Estimate excess(double x, const Estimate& level) {
    point_[boundary_.depth] = {x};
    const Estimate off = boundary_.function(point_) + Estimate{-level.value, level.error, level.scale};
    // Beyond the range of doubles, only the sign is kept.
    return Estimate{off.value, off.error, std::clamp(off.scale, -600.0, 600.0)}.at_scale(0);
  }

  /// Newton's method inside a bracket, for a function that is monotone there.
  void solve(Interval range, const Estimate& level) {
    const auto beside = [&](double end, double other) {
      const double value = excess(end, level).value;
      return std::isnan(value) ? excess(end + (other - end) * 1e-15, level).value : value;
    };
    const double first = beside(range.low, range.high);
    const double last = beside(range.high, range.low);
    flat_until_ = -HUGE_VAL;
    if (first == 0 || last == 0) cuts_.push_back({first == 0 ? range.low : range.high});
    if (first == 0 || last == 0 || (first < 0) == (last < 0)) return;
    double x = range.cut();
    double stride = range.width();
    for (int step = 0;; ++step) {
      const Estimate off = excess(x, level);
      const double slope = (*boundary_.slopes[boundary_.depth])(point_).to_double();
      ((off.value < 0) == (first < 0) ? range.low : range.high) = x;
      if (std::abs(off.value) <= off.error || is_finer_than(range, 0) || step > 1200) {
        const double doubt = (std::abs(off.value) + off.error) / std::abs(slope);
        return cuts_.push_back({x, doubt < HUGE_VAL ? doubt : range.width()});
      }
      double next = x - off.value / slope;
      if (!(next > range.low && next < range.high && std::abs(next - x) < stride / 2)) next = range.cut();
      stride = std::abs(next - std::exchange(x, next));
    }
  }

  Boundary& boundary_;
  Point point_;
  Box box_;
  std::vector<Cut>& cuts_;
  std::size_t steps_ = 0;
  double flat_until_ = -HUGE_VAL;
};

/// Interval Gaussian elimination on `count` rows.
bool surely_independent(std::array<Box, most_dimensions>& rows, std::size_t count) {
  const auto least_size = [](const Interval& x) { return std::max(x.low, -x.high); };
  for (std::size_t done = 0; done < count; ++done) {
    std::size_t best = done, column = 0;
    for (std::size_t i = done; i < count; ++i) {
      for (std::size_t j = 0; j < most_dimensions; ++j) {
        if (least_size(rows[i][j]) > least_size(rows[best][column])) best = i, column = j;
      }
    }
    if (least_size(rows[best][column]) <= 0) return false;
    std::swap(rows[done], rows[best]);
    for (std::size_t i = done + 1; i < count; ++i) {
      const Interval times = -rows[i][column] * power(rows[done][column], -1);
      for (std::size_t j = 0; j < most_dimensions; ++j) rows[i][j] = rows[i][j] + times * rows[done][j];
      rows[i][column] = {0, 0};
    }
  }
  return true;
}

class TurnSearch {
 public:
  TurnSearch(std::vector<Boundary>& boundaries, std::size_t axis, double resolution, std::vector<Cut>& cuts)
      : boundaries_(boundaries), axis_(axis), resolution_(resolution), cuts_(cuts) {}

  /// Searches each face: every inner axis from `next` on is either free or at one of its ends.
  void visit_faces(Box box, std::size_t next, std::size_t dimensions) {
    if (next == dimensions) return visit_subsets(box, 0);
    const Interval range = box[next].within(horizon);
    for (const double end : {range.low, range.high}) {
      box[next] = {end, end};
      visit_faces(box, next + 1, dimensions);
    }
    box[next] = range;
    free_.push_back(next);
    visit_faces(box, next + 1, dimensions);
    free_.pop_back();
  }

  bool is_complete = true;

 private:
  void visit_subsets(const Box& face, std::size_t first) {
    for (std::size_t i = first; i < boundaries_.size() && meeting_.size() <= free_.size(); ++i) {
      Boundary& boundary = boundaries_[i];
      if (boundary.depth <= axis_ || !boundary.may_cross(boundary.function(face))) continue;
      meeting_.push_back(&boundary);
      if (matters(axis_)) bisect(face);
      visit_subsets(face, i + 1);
      meeting_.pop_back();
    }
  }

  bool matters(std::size_t axis) const {
    return std::any_of(meeting_.begin(), meeting_.end(),
                       [&](auto* one) { return one->slopes[axis].has_value(); });
  }

  bool may_turn(const Box& box) {
    for (Boundary* one : meeting_) {
      if (!one->may_cross(one->function(box))) return false;
    }
    for (Boundary& other : boundaries_) {
      const bool meets = std::find(meeting_.begin(), meeting_.end(), &other) != meeting_.end();
      if (!meets && other.excludes(other.function(box))) return false;
    }
    if (meeting_.size() > free_.size()) return true;
    std::array<Box, most_dimensions> gradients;
    for (std::size_t i = 0; i < meeting_.size(); ++i) {
      gradients[i].fill({0, 0});
      for (const std::size_t axis : free_) {
        if (auto& slope = meeting_[i]->slopes[axis]) gradients[i][axis] = (*slope)(box);
      }
    }
    return !surely_independent(gradients, meeting_.size());
  }

  void bisect(const Box& face) {
    if (!may_turn(face)) return;
    const std::size_t most_boxes = axis_ == 0 ? 2000 : 100;
    const double resolution = resolution_ * std::min(face[axis_].width(), 1.0);
    const auto is_located = [&](const Box& box) { return is_finer_than(box[axis_], resolution); };
    std::vector<std::size_t> axes{axis_};
    std::copy_if(free_.begin(), free_.end(), std::back_inserter(axes),
                 [&](auto axis) { return matters(axis); });
    std::vector<Box> boxes{face}, next;
    for (std::size_t round = 0; !std::all_of(boxes.begin(), boxes.end(), is_located); ++round) {
      if (boxes.size() > most_boxes * (axes.size() > 2 ? 4 : 1)) {
        is_complete = false;
        break;
      }
      const std::size_t axis = axes[round % axes.size()];
      next.clear();
      for (Box box : boxes) {
        const Interval whole = box[axis];
        for (const Interval& half : {Interval{whole.low, whole.cut()}, Interval{whole.cut(), whole.high}}) {
          box[axis] = half;
          if (may_turn(box)) next.push_back(box);
        }
      }
      boxes.swap(next);
    }
    report(boxes, resolution);
  }

  /// A cut in the middle of each narrow cluster of boxes, and at both ends of each wide one.
  void report(std::vector<Box>& boxes, double resolution) {
    std::sort(boxes.begin(), boxes.end(), [&](auto& a, auto& b) { return a[axis_].low < b[axis_].low; });
    for (std::size_t i = 0; i < boxes.size();) {
      Interval cluster = boxes[i][axis_];
      for (; i < boxes.size() && boxes[i][axis_].low <= cluster.high; ++i) {
        cluster.high = std::max(cluster.high, boxes[i][axis_].high);
      }
      if (cluster.width() < 64 * std::max(resolution, 4 * rounding * std::abs(cluster.low))) {
        cuts_.push_back({cluster.cut(), cluster.width()});
      } else {
        for (const double end : {cluster.low, cluster.high}) {
          if (std::abs(end) < farthest_turn) cuts_.push_back({end});
        }
        is_complete = false;
      }
    }
  }

  std::vector<Boundary>& boundaries_;
  std::size_t axis_;
  double resolution_;
  std::vector<Cut>& cuts_;
  std::vector<std::size_t> free_;
  std::vector<Boundary*> meeting_;
};

}  // namespace

Boundary::Boundary(const Constraint& constraint, const std::vector<std::size_t>& axes)
    : function(constraint.form, axes) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (constraint.form.has(axes[axis]))
      slopes[depth = axis].emplace(derivative(constraint.form, axes[axis]), axes);
  }
  bend.emplace(derivative(derivative(constraint.form, axes[depth]), axes[depth]), axes);
  if (constraint.low) allowed.low = levels.emplace_back(estimate_of(*constraint.low)).to_double();
  if (constraint.high) allowed.high = levels.emplace_back(estimate_of(*constraint.high)).to_double();
}

bool Boundary::may_cross(const Interval& range) const {
  return std::any_of(levels.begin(), levels.end(), [&](auto& level) { return range.has(level.to_double()); });
}

bool find_crossings(Boundary& boundary, Point point, const Interval& range, std::vector<Cut>& cuts) {
  CrossingSearch search(boundary, point, cuts);
  search.search(range.within(far_horizon), 0);
  return search.is_complete();
}

bool find_turns(std::vector<Boundary>& boundaries, const Box& box, std::size_t axis, std::size_t dimensions,
                double resolution, std::vector<Cut>& cuts) {
  Box near = box;
  near[axis] = box[axis].within(farthest_turn);
  TurnSearch search(boundaries, axis, resolution, cuts);
  search.visit_faces(near, axis + 1, dimensions);
  return search.is_complete;
}

}  // namespace surely::exact::continuous
