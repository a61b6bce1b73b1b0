#include "exact/continuous/numeric/points.hpp"

#include <queue>

#include "exact/continuous/numeric/tape.hpp"

namespace surely::exact::continuous {
namespace {

constexpr double farthest_point = 1e12;

/// Whether `test` holds at one of the points, spread ever more finely, that are surely in the domain.
bool any_point(const Domain& domain, const std::vector<std::size_t>& variables, int most_steps,
               const std::function<bool(const std::vector<Interval>&)>& test) {
  std::vector<Tape> sides;
  for (const Expression& side : domain.sides()) sides.emplace_back(side, variables);
  std::vector<Interval> whole = domain.box(variables);
  for (Interval& range : whole) range = range.within(farthest_point);
  std::queue<std::pair<std::vector<Interval>, std::size_t>> boxes;
  boxes.emplace(whole, 0);
  for (int step = 0; step < most_steps && !boxes.empty(); ++step, boxes.pop()) {
    auto [box, depth] = boxes.front();
    if (std::any_of(sides.begin(), sides.end(), [&box = box](Tape& side) { return side(box).high <= 0; }))
      continue;
    std::vector<Interval> point;
    for (const Interval& range : box) {
      const double inside = Interval{range.low, range.cut()}.cut();
      point.push_back({inside, inside});
    }
    const auto is_positive = [&](Tape& side) { return side(point).low > 0; };
    if (std::all_of(sides.begin(), sides.end(), is_positive) && test(point)) return true;
    Interval& range = box[depth % box.size()];
    for (const Interval& half : {Interval{range.low, range.cut()}, Interval{range.cut(), range.high}}) {
      range = half;
      boxes.emplace(box, depth + 1);
    }
  }
  return false;
}

}  // namespace

bool has_point(const Domain& domain) {
  return domain.is_affine() || any_point(domain, members(domain.variables()), 5000,
                                         [](const std::vector<Interval>&) { return true; });
}

bool may_vanish_in_part(const Expression& function, const Domain& domain) {
  const std::vector<std::size_t> variables = members(domain.variables() | function.variables());
  Tape tape(function, variables);
  int zeros = 0;  // One may be a root that the search met by chance.
  return any_point(domain, variables, 1000,
                   [&](const std::vector<Interval>& point) { return tape(point).has(0) && ++zeros > 3; });
}

}  // namespace surely::exact::continuous
