/// A random model without draws is plain Python, and must give what CPython gives.

#include <unistd.h>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/random_model.hpp"
#include "support/scale.hpp"

namespace surely {
namespace {

std::string result_here(const std::string& source) {
  try {
    return repr(
        lower::trace(syntax::parse(source + "ask dist(result)\n"), {}, {}).outputs.at(0).value().at(0));
  } catch (const ModelError&) {
    return "error";
  }
}

nlohmann::json results_in_python(const std::vector<std::string>& sources) {
  const auto path = std::filesystem::temp_directory_path() / ("surely-agreement-" + std::to_string(getpid()));
  std::ofstream(path) << nlohmann::json(sources);
  const std::string command =
      "python3 '" SURELY_SOURCE_DIR "/tests/agreement/results.py' < '" + path.string() + "'";
  std::FILE* output = popen(command.c_str(), "r");
  REQUIRE(output != nullptr);
  nlohmann::json results = nlohmann::json::parse(output, nullptr, false);
  pclose(output);
  std::filesystem::remove(path);
  return results;
}

}  // namespace

TEST_CASE("models without draws give what CPython gives") {
  std::vector<std::string> sources;
  for (std::uint32_t seed = 0; seed < testing::scaled(1500); ++seed)
    sources.push_back(testing::random_model(seed, false));
  const nlohmann::json expected = results_in_python(sources);
  REQUIRE(expected.size() == sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    INFO(sources[i]);
    CHECK(result_here(sources[i]) == expected[i].get<std::string>());
  }
}

}  // namespace surely
