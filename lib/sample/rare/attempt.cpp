#include "sample/rare/attempt.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/dead_code.hpp"
#include "sample/kernels/elementary.hpp"

namespace surely::sample::rare {

Attempt with_caution(const std::function<Attempt(const Caution&)>& method) {
  constexpr int most_surprises = 8;
  Caution caution;
  for (int surprises = 0; surprises < most_surprises; ++surprises) {
    try {
      return method(caution);
    } catch (const Surprise& surprise) {
      caution.learn(surprise);
    }
  }
  throw GaveUp{"the sampler could not hold the model's numbers"};
}

Attempt tried(const std::function<Attempt()>& method) {
  try {
    return method();
  } catch (const GaveUp&) {
    return {};
  } catch (const ModelError&) {
    return {};
  } catch (const Stopped&) {
    return {};
  }
}

Probe::Probe(ir::Program program, const ir::Ids& ids, const Caution& caution) {
  program.body.yields = ids;
  ir::slice(program, [](const ir::Instruction&) { return false; });
  program.body.yields = {program.add_constant(Value::boolean(true))};
  const Controls controls{.pauses = {{program.body.instructions.size(), ids}}};
  plan_ = compile({.program = std::move(program)}, caution, controls);
}

void Probe::run(Machine& machine, std::size_t lanes) {
  machine.start(lanes);
  machine.advance();
  if (machine.lanes() < lanes) throw GaveUp{"some trials were cut off at the step limit"};
}

Weights::Weights(std::span<const double> log_weights) : log_largest(-elementary::infinity) {
  for (const double log_weight : log_weights) log_largest = std::max(log_largest, log_weight);
  if (log_largest == elementary::infinity) throw GaveUp{"a density is infinite at an observed value"};
  shares.resize(log_weights.size());
  if (log_largest == -elementary::infinity) return;
  // Discrete evidence gives few different weights, so the latest are kept by a hash of their bits.
  std::array<std::pair<double, double>, 256> known;
  known.fill({log_largest, 1});
  for (std::size_t i = 0; i < shares.size(); ++i) {
    auto& [last, share] = known[std::bit_cast<std::uint64_t>(log_weights[i]) * 0x9e3779b97f4a7c15 >> 56];
    if (log_weights[i] != last) share = elementary::exp((last = log_weights[i]) - log_largest);
    shares[i] = share;
    total += share;
    squares += share * share;
  }
}

double Weights::log_total() const { return log_largest + elementary::log(total); }

std::vector<Position> Weights::resample(std::size_t count, Random& random) const {
  std::vector<Position> sources(count);
  const double spacing = total / static_cast<double>(count), offset = random.uniform();
  std::size_t place = 0;
  double reached = shares[0];
  for (std::size_t i = 0; i < count; ++i) {
    const double point = std::min((static_cast<double>(i) + offset) * spacing, total);
    while (reached < point && place + 1 < shares.size()) reached += shares[++place];
    sources[i] = static_cast<Position>(place);
  }
  return sources;
}

}  // namespace surely::sample::rare
