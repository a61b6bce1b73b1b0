#pragma once
/// Finds the text of models. Everything here throws UsageError.

#include "driver/scenarios.hpp"
#include "request.hpp"

namespace surely::app {

/// A file, a scenario's name, or "-" for standard input. A file wins over a scenario of the same name.
driver::Source load(const std::string& name);
/// The model given with -e, or else by the first argument, which is then removed.
driver::Source take_model(Request& request);
/// The same, for a command that has no other arguments.
driver::Source only_model(Request& request);

/// The .prob files in a folder and those below it, in order; any other path stands for itself.
std::vector<std::string> models_under(const std::string& path);

const driver::Scenario& scenario_named(const std::string& name);

}  // namespace surely::app
