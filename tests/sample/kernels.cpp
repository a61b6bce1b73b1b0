#include "sample/kernels/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <pcg_random.hpp>
#include <set>

#include "sample/kernels/elementary.hpp"
#include "sample/random.hpp"
#include "support/catch.hpp"

namespace surely::sample {

TEST_CASE("each interleaved stream is pcg64_once_insecure, bit for bit, on every target") {
  for (const Kernels* kernels : supported_kernels()) {
    INFO(kernels->name);
    Generators generators;
    std::vector<pcg64_once_insecure> references;
    for (std::uint64_t lane = 0; lane < Generators::count; ++lane) {
      const std::uint64_t seed = 0x9e3779b97f4a7c15U * (lane + 1), stream = 54 + 1'000'003 * lane;
      references.emplace_back(seed, stream);
      generators.increment[lane] = stream << 1 | 1;
      generators.state[lane] =
          (seed + generators.increment[lane]) * Random::multiplier + generators.increment[lane];
    }
    alignas(64) std::array<std::uint64_t, 320> words;
    std::size_t mismatches = 0;
    for (int call = 0; call < 3; ++call) {
      kernels->random_words(generators, words.data(), words.size());
      for (std::size_t i = 0; i < words.size(); ++i)
        mismatches += words[i] != references[i % Generators::count]();
    }
    CHECK(mismatches == 0);
  }
}

TEST_CASE("keys that differ in one field give different streams") {
  std::set<std::uint64_t> firsts;
  for (std::uint64_t key = 0; key < 512; ++key) firsts.insert(Random({key % 8, key / 8 % 8, key / 64})());
  CHECK(firsts.size() == 512);
}

TEST_CASE("16 random bits give each value below a bound equally often, once the doubtful are left out") {
  constexpr std::size_t half = 32768;
  struct alignas(64) Columns {
    std::array<std::uint16_t, half> bits, out, doubtful;
    std::array<std::uint16_t, block_lanes> bound, threshold;
  };
  const auto columns = std::make_unique<Columns>();
  for (const Kernels* kernels : supported_kernels()) {
    for (const std::uint16_t bound : {3, 171, 365, 20000}) {
      columns->bound.fill(bound);
      columns->threshold.fill(65536 % bound);
      std::vector<int> counts(bound);
      for (const std::size_t first : {std::size_t{0}, half}) {
        std::iota(columns->bits.begin(), columns->bits.end(), first);
        const std::size_t doubtful =
            kernels->bounded[1](columns->out.data(), columns->bits.data(), {columns->bound.data(), 0},
                                {columns->threshold.data(), 0}, 0, half, columns->doubtful.data());
        for (const std::uint16_t drawn : columns->out) ++counts[drawn];
        for (std::size_t i = 0; i < doubtful; ++i) --counts[columns->out[columns->doubtful[i]]];
      }
      CHECK(std::count(counts.begin(), counts.end(), 65536 / bound) == bound);
    }
  }
}

TEMPLATE_TEST_CASE("the lanes that a branch takes are packed in order, and go back where they were", "",
                   std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t) {
  constexpr std::size_t room = 5 * block_lanes, index = std::countr_zero(sizeof(TestType));
  alignas(64) std::array<TestType, room> column, packed, expanded, merged;
  alignas(64) std::array<std::int8_t, room> taken;
  std::array<std::uint64_t, room / block_lanes> bits;
  std::array<Position, room> positions;
  Random random;
  std::size_t mismatches = 0;
  for (const Kernels* kernels : supported_kernels()) {
    for (std::size_t lanes = 1; lanes < 200; ++lanes) {
      const double share = random.uniform();
      std::ranges::generate(column, std::ref(random));
      std::ranges::generate(taken, [&] { return random.flip(share); });
      merged.fill(7);
      const Selection selection{bits.data(), positions.data(),
                                kernels->pack(bits.data(), taken.data(), lanes), lanes};
      kernels->positions(positions.data(), bits.data(), lanes, true);
      kernels->compress[index](packed.data(), column.data(), selection);
      kernels->expand[index](expanded.data(), packed.data(), selection);
      kernels->merge[index](merged.data(), packed.data(), selection);
      for (std::size_t lane = 0, next = 0; lane < lanes; ++lane) {
        if (taken[lane] != 0) mismatches += packed[next++] != column[lane];
        mismatches += expanded[lane] != (taken[lane] != 0 ? column[lane] : 0);
        mismatches += merged[lane] != (taken[lane] != 0 ? column[lane] : 7);
      }
    }
  }
  CHECK(mismatches == 0);
}

TEST_CASE("the kernels along a list agree with the standard library, at every length") {
  Random random;
  std::size_t mismatches = 0;
  for (const Kernels* kernels : supported_kernels()) {
    for (std::size_t size = 1; size < 130; ++size) {
      std::vector<Cell> room(size + block_cells), sorted(room.size());
      for (Cell& cell : room) cell = (static_cast<Cell>(random.below(21)) - 10) * 50'000'001;
      const std::span cells(room.data(), size);
      const Cell item = room[random.below(room.size())];
      mismatches += kernels->count_cells(cells, item) != std::ranges::count(cells, item);
      mismatches += kernels->find_cell(cells, item) != std::ranges::find(cells, item) - cells.begin();
      mismatches += kernels->sum_cells(cells) != std::accumulate(cells.begin(), cells.end(), std::int64_t{0});
      mismatches += kernels->extreme_cell(cells, true) != std::ranges::min(cells);
      mismatches += kernels->extreme_cell(cells, false) != std::ranges::max(cells);
      kernels->sort_cells(sorted.data(), cells);
      std::ranges::sort(cells);
      mismatches += !std::equal(cells.begin(), cells.end(), sorted.begin());
    }
  }
  CHECK(mismatches == 0);
}

TEST_CASE("the elementary functions agree with the C library's, out to the ends of the doubles") {
  Random random;
  double worst = 0;
  const auto note = [&](double mine, double reference, double scale) {
    worst = std::max(worst, std::abs(mine - reference) / scale);
  };
  for (int i = 0; i < 20'000; ++i) {
    const double power = (2 * random.uniform() - 1) * (i % 2 == 0 ? 700 : 1), x = std::exp(power),
                 angle = power * 1000;
    note(elementary::exp(power), x, x);
    note(elementary::log(x), std::log(x), std::abs(std::log(x)));
    note(elementary::direction(angle).sine, std::sin(angle), 1);
    note(elementary::direction(angle).cosine, std::cos(angle), 1);
  }
  CHECK(worst < 2e-15);
  CHECK(elementary::log(5e-324) == Approx(std::log(5e-324)).epsilon(1e-14));
  CHECK(elementary::log(0) == -HUGE_VAL);
  CHECK(elementary::log(HUGE_VAL) == HUGE_VAL);
  CHECK(elementary::exp(-HUGE_VAL) == 0);
  CHECK(elementary::exp(710) == HUGE_VAL);
}

}  // namespace surely::sample
