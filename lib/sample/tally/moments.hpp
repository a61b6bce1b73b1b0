#pragma once
/// Running sums from which an estimate and its standard error follow. All are plain data.

#include <limits>

#include "sample/estimate.hpp"
#include "sample/kernels/kernels.hpp"

namespace surely::sample {

/// The trials that fell in one place.
struct Mass {
  std::uint64_t count = 0;
  /// The sums of their weights and of the squares of those.
  double weight = 0, square = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  /// Adds 0 or 1 trials.
  void add(int trials, double each) {
    count += trials;
    weight += trials * each;
    square += trials * each * each;
  }
  void merge(const Mass& other);
  /// Multiplies every weight.
  void scale(double factor);
  /// How many plain trials would tell as much (Kish).
  double effective() const { return square > 0 ? weight / square * weight : 0; }
};

/// Powers of one or two numbers, taken about a point near their means so that nothing cancels.
struct Moments {
  std::array<double, 2> centre{};
  /// Times the weights, and times their squares.
  PowerSums weighted{}, squared{};

  void move_centre(const std::array<double, 2>& to);
  void merge(Moments other);
  void scale(double factor);
};

/// The share of `whole` that `part` has.
Figure share_figure(const Mass& part, const Mass& whole, bool is_weighted);
Figure mean_figure(const Mass& mass, Moments moments);
Figure covariance_figure(const Mass& mass, Moments moments, bool is_weighted);

}  // namespace surely::sample
