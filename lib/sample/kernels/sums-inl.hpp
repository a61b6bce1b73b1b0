// Sums for tallies. Lane i always goes to partial sum i % 8, so the rounding is the same at any vector width.
// Included once for each target by kernels.cpp.

constexpr std::size_t partial_sums = 8;

template <std::size_t y_powers, bool is_weighted>
void sum_powers(PowerSums& sums, const double* x, const double* y, const double* weights,
                const std::array<double, 2>& centre, std::size_t lanes) {
  const hn::CappedTag<double, partial_sums> tag;
  const std::size_t whole = lanes - lanes % partial_sums;
  alignas(64) double partial[4][y_powers][partial_sums];
  for (std::size_t first = 0; first < partial_sums; first += hn::Lanes(tag)) {
    hn::Vec<decltype(tag)> totals[4][y_powers];
    for (auto& row : totals) {
      for (auto& total : row) total = hn::Zero(tag);
    }
    for (std::size_t lane = first; lane < whole; lane += partial_sums) {
      const auto dx = hn::Sub(hn::LoadU(tag, x + lane), hn::Set(tag, centre[0]));
      const auto dy = y_powers > 1 ? hn::Sub(hn::LoadU(tag, y + lane), hn::Set(tag, centre[1])) : dx;
      auto x_power = is_weighted ? hn::LoadU(tag, weights + lane) : hn::Set(tag, 1.0);
      for (std::size_t i = 0; i < 4; ++i, x_power = hn::Mul(x_power, dx)) {
        auto term = x_power;
        for (std::size_t j = 0; j < y_powers; ++j, term = hn::Mul(term, dy))
          totals[i][j] = hn::Add(totals[i][j], term);
      }
    }
    for (std::size_t i = 0; i < 4; ++i) {
      for (std::size_t j = 0; j < y_powers; ++j) hn::Store(totals[i][j], tag, partial[i][j] + first);
    }
  }
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < y_powers; ++j)
      sums[i][j] = std::accumulate(partial[i][j], partial[i][j] + partial_sums, sums[i][j]);
  }
  for (std::size_t lane = whole; lane < lanes; ++lane) {
    add_powers<y_powers>(sums, x[lane] - centre[0], y_powers > 1 ? y[lane] - centre[1] : 0,
                         is_weighted ? weights[lane] : 1);
  }
}

void power_sums(PowerSums& sums, const double* x, const double* y, const double* weights,
                const std::array<double, 2>& centre, std::size_t lanes) {
  const auto of_one = weights == nullptr ? sum_powers<1, false> : sum_powers<1, true>;
  const auto of_two = weights == nullptr ? sum_powers<4, false> : sum_powers<4, true>;
  (y == nullptr ? of_one : of_two)(sums, x, y, weights, centre, lanes);
}

void extremes(double& least, double& most, const double* x, std::size_t lanes) {
  const hn::ScalableTag<double> tag;
  auto low = hn::Set(tag, least), high = hn::Set(tag, most);
  std::size_t lane = 0;
  for (; lane + hn::Lanes(tag) <= lanes; lane += hn::Lanes(tag)) {
    low = hn::Min(low, hn::LoadU(tag, x + lane));
    high = hn::Max(high, hn::LoadU(tag, x + lane));
  }
  least = hn::GetLane(hn::MinOfLanes(tag, low));
  most = hn::GetLane(hn::MaxOfLanes(tag, high));
  for (; lane < lanes; ++lane) {
    least = std::min(least, x[lane]);
    most = std::max(most, x[lane]);
  }
}
