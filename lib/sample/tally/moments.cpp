#include "sample/tally/moments.hpp"

#include <algorithm>
#include <cmath>

namespace surely::sample {
namespace {

constexpr const char* heavy_tails = "a few extreme trials carry the estimate, so its error is not known";

/// Sums about a new origin, `shift` below the old, by the binomial theorem.
void shift_powers(PowerSums& sums, const std::array<double, 2>& shift) {
  for (std::size_t lowest = 1; lowest < 4; ++lowest) {
    for (std::size_t i = 3; i >= lowest; --i) {
      for (std::size_t j = 0; j < 4; ++j) sums[i][j] += shift[0] * sums[i - 1][j];
    }
  }
  for (std::size_t lowest = 1; lowest < 4 && shift[1] != 0; ++lowest) {
    for (std::size_t j = 3; j >= lowest; --j) {
      for (auto& row : sums) row[j] += shift[1] * row[j - 1];
    }
  }
}

void add_sums(PowerSums& sums, const PowerSums& more, double factor) {
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < 4; ++j) sums[i][j] = sums[i][j] * factor + more[i][j];
  }
}

/// Moves the centre to the means, and gives how far beyond it they lie, which is less than its last place.
std::array<double, 2> centre_on_means(Moments& moments) {
  const auto offsets = [&] {
    return std::array{moments.weighted[1][0] / moments.weighted[0][0],
                      moments.weighted[0][1] / moments.weighted[0][0]};
  };
  moments.move_centre({moments.centre[0] + offsets()[0], moments.centre[1] + offsets()[1]});
  const std::array<double, 2> rest = offsets();
  shift_powers(moments.weighted, {-rest[0], -rest[1]});
  shift_powers(moments.squared, {-rest[0], -rest[1]});
  return rest;
}

/// Corrects a squared standard error for the mean having been estimated too.
double bessel(double effective) { return effective > 1.5 ? effective / (effective - 1) : 1; }

/// Skewness over the root of the count says how far the average is from normal (Berry and Esseen).
bool is_too_skewed(const Figure& figure) {
  return !(std::abs(figure.skewness) <= 0.2 * std::sqrt(figure.effective));
}

}  // namespace

void Mass::merge(const Mass& other) {
  count += other.count;
  weight += other.weight;
  square += other.square;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
}

void Mass::scale(double factor) {
  weight *= factor;
  square *= factor * factor;
}

void Moments::move_centre(const std::array<double, 2>& to) {
  const std::array shift{centre[0] - to[0], centre[1] - to[1]};
  shift_powers(weighted, shift);
  shift_powers(squared, shift);
  centre = to;
}

void Moments::merge(Moments other) {
  // The heavier of the two has the better centre.
  if (other.weighted[0][0] > weighted[0][0]) std::swap(*this, other);
  if (other.weighted[0][0] == 0) return;
  other.move_centre(centre);
  add_sums(weighted, other.weighted, 1);
  add_sums(squared, other.squared, 1);
}

void Moments::scale(double factor) {
  add_sums(weighted, {}, factor);
  add_sums(squared, {}, factor * factor);
}

Figure share_figure(const Mass& part, const Mass& whole, bool is_weighted) {
  Figure figure{.effective = is_weighted ? whole.effective() : static_cast<double>(whole.count)};
  const double share = is_weighted ? std::min(part.weight / whole.weight, 1.0)
                                   : static_cast<double>(part.count) / figure.effective;
  figure.value = part.count == whole.count ? 1 : share;
  figure.least = part.count == whole.count ? 1 : 0;
  figure.most = part.count == 0 ? 0 : 1;
  const double rest = 1 - figure.value;
  if (share > 0 && rest > 0) figure.skewness = (rest - share) / std::sqrt(share * rest);
  if (!is_weighted) {
    figure.hits = part.count;
    figure.standard_error = std::sqrt(share * rest / figure.effective);
    return figure;
  }
  const Mass others{whole.count - part.count, whole.weight - part.weight,
                    std::max(whole.square - part.square, 0.0)};
  figure.standard_error = std::sqrt(part.square * rest * rest + others.square * share * share) / whole.weight;
  const Mass& rarer = share < 0.5 ? part : others;
  if (rarer.count > 0 && rarer.effective() < 10 && (share < 0.5 || rest > 1e-7))
    figure.doubt = "too few weighted trials had this outcome";
  return figure;
}

Figure mean_figure(const Mass& mass, Moments moments) {
  // Adding 0 drops the sign of a zero, which depends on the width of the vectors.
  Figure figure{
      .value = mass.least + 0.0, .effective = mass.effective(), .least = mass.least, .most = mass.most};
  if (mass.least == mass.most) return figure;
  centre_on_means(moments);
  const double weight = moments.weighted[0][0], spread = std::max(moments.weighted[2][0] / weight, 0.0);
  figure.value = moments.centre[0];
  figure.standard_error = std::sqrt(std::max(moments.squared[2][0], 0.0) * bessel(figure.effective)) / weight;
  figure.standard_error = std::max(figure.standard_error, std::abs(figure.value) * 0x1p-52);
  if (spread > 0) figure.skewness = moments.weighted[3][0] / weight / spread / std::sqrt(spread);
  const double farthest = std::max(mass.most - figure.value, figure.value - mass.least);
  const bool has_outlier = figure.effective > 0.999 * static_cast<double>(mass.count) && mass.count >= 1000 &&
                           farthest * farthest > 0.05 * spread * figure.effective;
  if (has_outlier || is_too_skewed(figure)) figure.doubt = heavy_tails;
  return figure;
}

Figure covariance_figure(const Mass& mass, Moments moments, bool is_weighted) {
  Figure figure{.effective = mass.effective()};
  if (mass.least == mass.most) return figure;
  centre_on_means(moments);
  const PowerSums &sums = moments.weighted, &squared = is_weighted ? moments.squared : sums;
  const double weight = sums[0][0], product = sums[1][1] / weight, n = figure.effective;
  figure.value = product * bessel(n);
  const double first_order =
      (squared[2][2] - 2 * product * squared[1][1] + product * product * squared[0][0]) / weight / weight;
  // All that is left for Var(flip()). It is chi-squared, so it is taken larger to keep the normal's tail.
  const double second_order = 16 * (sums[2][0] / weight * sums[0][2] / weight + product * product) / n / n;
  figure.standard_error = std::sqrt(std::max(first_order, 0.0) + second_order);
  const double spread = sums[2][2] / weight - product * product;
  if (spread > 1e-3 * product * product) {
    const double third = sums[3][3] / weight - 3 * product * spread - product * product * product;
    figure.skewness = third / spread / std::sqrt(spread);
  }
  // These are exact for a variance, and a guide to the size of the products otherwise.
  const double farthest = std::max(mass.most - moments.centre[0], moments.centre[0] - mass.least);
  figure.most = farthest * farthest * (sums[2][0] > 0 ? std::sqrt(sums[0][2] / sums[2][0]) : 0);
  figure.least = sums[1][1] == sums[2][0] ? 0 : -figure.most;
  if (is_too_skewed(figure)) figure.doubt = heavy_tails;
  return figure;
}

}  // namespace surely::sample
