#include "driver/scenarios.hpp"

namespace surely::driver {

std::span<const Scenario> scenarios() {
  static constexpr Scenario all[] = {
#include "scenario_entries.inc"
  };
  return all;
}

const Scenario* find_scenario(std::string_view name) {
  for (const Scenario& scenario : scenarios()) {
    if (scenario.name == name) return &scenario;
  }
  return nullptr;
}

}  // namespace surely::driver
