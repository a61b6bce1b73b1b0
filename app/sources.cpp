#include "sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "diagnostic/limits.hpp"
#include "spelling.hpp"
#include "usage_error.hpp"

namespace surely::app {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_reading(const std::string& name, int error) {
  throw UsageError(fmt::format("cannot read '{}': {}", name, std::strerror(error)));
}

/// Stops once past the limit on size, where the parser refuses the text.
std::string read_text(std::FILE* file, const std::string& name) {
  std::string text;
  char buffer[1 << 14];
  while (text.size() <= limits::file_bytes && std::feof(file) == 0) {
    text.append(buffer, std::fread(buffer, 1, sizeof buffer, file));
    if (std::ferror(file) != 0) refuse_reading(name, errno);
  }
  return text;
}

std::string suggest_scenario(const std::string& name, const std::string& otherwise) {
  std::vector<std::string_view> names;
  for (const driver::Scenario& scenario : driver::scenarios()) names.push_back(scenario.name);
  return suggestion(name, names, otherwise);
}

[[noreturn]] void refuse_missing(const std::string& name) {
  std::error_code ignored;
  const bool is_source = name.find_first_of("([") != name.npos;
  const std::string advice = fs::exists(name + ".prob", ignored) ? "did you mean '" + name + ".prob'?"
                             : is_source ? "to give the model as text, put -e before it"
                                         : suggest_scenario(name, "'surely list' shows the scenarios");
  throw UsageError(fmt::format("there is no file or scenario '{}'; {}", name, advice));
}

}  // namespace

driver::Source load(const std::string& name) {
  if (name == "-") return {"<stdin>", read_text(stdin, name)};
  std::error_code ignored;
  const driver::Scenario* scenario = driver::find_scenario(name);
  if (scenario != nullptr && !fs::is_regular_file(name, ignored)) return {name, std::string(scenario->text)};
  if (fs::is_directory(name, ignored)) {
    throw UsageError(
        fmt::format("'{0}' is a folder; to run the models in it, write: surely check {0}", name));
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(name.c_str(), "rb"), std::fclose);
  if (!file && errno == ENOENT) refuse_missing(name);
  if (!file) refuse_reading(name, errno);
  return {name, read_text(file.get(), name)};
}

driver::Source take_model(Request& request) {
  if (request.source) return {"<text>", *request.source, true};
  if (request.arguments.empty()) {
    throw UsageError(
        fmt::format("'{}' needs a model: a file, a name from 'surely list', or -e TEXT", request.command));
  }
  driver::Source source = load(request.arguments[0]);
  request.arguments.erase(request.arguments.begin());
  return source;
}

driver::Source only_model(Request& request) {
  if (request.arguments.size() > (request.source ? 0 : 1)) {
    const std::string& extra = request.arguments.back();
    throw UsageError(
        extra.find('=') != extra.npos
            ? "to change a parameter, write --set " + extra
            : fmt::format("'{}' takes one model, but '{}' is a second; 'surely check' takes many",
                          request.command, extra));
  }
  return take_model(request);
}

std::vector<std::string> models_under(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::vector<std::string> paths;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->path().extension() == ".prob" && !entry->is_directory(ignored) &&
               !entry->is_other(ignored)) {
      paths.push_back(entry->path());
    }
  }
  if (error) refuse_reading(path, error.value());
  if (paths.empty()) throw UsageError(fmt::format("there is no .prob file in '{}'", path));
  std::sort(paths.begin(), paths.end());
  return paths;
}

const driver::Scenario& scenario_named(const std::string& name) {
  if (const driver::Scenario* scenario = driver::find_scenario(name)) return *scenario;
  throw UsageError(fmt::format("there is no scenario '{}'; {}", name,
                               suggest_scenario(name, "'surely list' shows them all")));
}

}  // namespace surely::app
