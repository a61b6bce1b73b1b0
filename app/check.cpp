#include "driver/check.hpp"

#include <set>

#include "commands.hpp"
#include "sources.hpp"
#include "usage_error.hpp"
#include "work.hpp"

namespace surely::app {
namespace {

struct Models {
  std::vector<driver::Source> sources;
  /// Those that could not be read. They are reported, and do not hide the others.
  std::vector<compare::RunResult> unread;
};

Models gather(const std::vector<std::string>& paths) {
  Models models;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    for (const std::string& name : models_under(path)) {
      try {
        if (seen.insert(name).second) models.sources.push_back(load(name));
      } catch (const UsageError& error) {
        models.unread.push_back({.model = name, .error = {{.message = error.what()}}});
      }
    }
  }
  if (models.sources.empty() && models.unread.size() == 1) throw UsageError(models.unread[0].error->message);
  if (!paths.empty()) return models;
  for (const driver::Scenario& scenario : driver::scenarios()) {
    models.sources.push_back({std::string(scenario.name), std::string(scenario.text)});
  }
  return models;
}

}  // namespace

int check(Request& request) {
  auto [sources, results] = gather(request.arguments);
  const report::Style& style = request.style;
  const bool is_text = style.format == report::Format::Text;
  {
    Work work(request);
    const auto announce = [&](const compare::RunResult& result) {
      if (is_text) work.progress.print_above(report::check_entry(result, style));
    };
    for (const compare::RunResult& result : results) announce(result);
    for (auto& result : driver::check(sources, work.options, announce)) results.push_back(std::move(result));
  }
  print(is_text ? report::check_summary(results, style) : report::of_check(results, style));
  return conclude(request, results);
}

}  // namespace surely::app
