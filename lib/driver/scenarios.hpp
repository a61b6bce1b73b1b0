#pragma once
/// The built-in models. They are the files in scenarios/, and nothing treats them differently from a user's.

#include <span>
#include <string_view>

namespace surely::driver {

struct Scenario {
  std::string_view topic;
  std::string_view name;
  std::string_view text;
};

/// In order of topic, then name.
std::span<const Scenario> scenarios();
/// Null if there is none of that name.
const Scenario* find_scenario(std::string_view name);

}  // namespace surely::driver
