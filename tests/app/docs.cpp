/// Runs the examples in the manual. In a `console` block, each `$` line is run and must print the lines below
/// it, where "..." stands for any lines. A `python` block is a model, saved under the name in the
/// `<!-- NAME.prob -->` line above it.

#include <algorithm>
#include <sstream>
#include <vector>

#include "app/shell.hpp"
#include "support/catch.hpp"

namespace surely::testing {
namespace {

using Lines = std::vector<std::string>;

Lines split_lines(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// A line without its spacing, times and sampled numbers, which any tuning of the sampler changes.
std::string steady_part(const std::string& line) {
  Lines words;
  std::istringstream stream(line);
  for (std::string word; stream >> word;) words.push_back(word);
  if (words.size() > 1 && (words.back() == "ms" || words.back() == "s")) words.resize(words.size() - 2);
  if (const auto error = std::find(words.begin(), words.end(), "±"); error != words.end()) {
    words.erase(error - 1, words.end());
  }
  if (!words.empty() && (words[0] == "sampled" || words[0] == "\"seconds\":")) words.resize(1);
  std::string text;
  for (const std::string& word : words) text += (word.ends_with("σ") ? "σ" : word) + ' ';
  return text;
}

void check_output(const Lines& expected, const Lines& printed) {
  auto next = printed.begin();
  bool may_skip = false;
  for (const std::string& line : expected) {
    if (std::exchange(may_skip, line == "...") && line != "...") {
      next = std::find_if(next, printed.end(),
                          [&](const auto& other) { return steady_part(other) == steady_part(line); });
    }
    if (may_skip) continue;
    INFO("expected: " << line);
    REQUIRE(next != printed.end());
    REQUIRE(steady_part(*next++) == steady_part(line));
  }
  CHECK((may_skip || next == printed.end()));
}

/// The sampled numbers are not compared, so a small sample will do. An example's own --samples comes later,
/// and counts.
const std::string with_small_samples = R"(surely() {
  case $1 in
    run | check) verb=$1; shift; command surely "$verb" --samples 2e6 "$@" ;;
    *) command surely "$@" ;;
  esac
}
)";

void run_console_block(const Shell& shell, const Lines& block) {
  const auto is_command = [](const std::string& line) { return line.starts_with("$ "); };
  for (auto command = block.begin(); command != block.end();) {
    const auto end = std::find_if(command + 1, block.end(), is_command);
    std::string text = command->substr(2);
    if (text.starts_with("./dev ")) text.replace(0, 5, "surely");
    const std::string printed = shell.run(with_small_samples + "exec 2>&1; " + text).out;
    INFO(*command << '\n' << printed);
    check_output({command + 1, end}, split_lines(printed));
    command = end;
  }
}

void run_page(const Lines& page) {
  const Shell shell;
  for (auto fence = page.begin(); fence != page.end(); ++fence) {
    if (!fence->starts_with("```")) continue;
    const auto end = std::find(fence + 1, page.end(), "```");
    REQUIRE(end != page.end());
    if (*fence == "```console") run_console_block(shell, {fence + 1, end});
    if (const std::string& above = *(fence - 1); above.starts_with("<!-- ")) {
      std::string model;
      for (auto line = fence + 1; line != end; ++line) model += *line + '\n';
      shell.write(above.substr(5, above.size() - 9), model);
    }
    fence = end;
  }
}

TEST_CASE("the manual's examples print what it says", "[slow]") {
  const char* page =
      GENERATE("README.md", "docs/tutorial.md", "docs/language.md", "docs/commands.md", "docs/ci.md");
  INFO(page);
  const Lines lines = split_lines(read_file(std::filesystem::path(SURELY_SOURCE_DIR) / page));
  REQUIRE(std::count(lines.begin(), lines.end(), "```console") > 0);
  run_page(lines);
}

TEST_CASE("the library's page shows the example that is built") {
  const std::string example = read_file(SURELY_SOURCE_DIR "/examples/library/main.cpp");
  CHECK(read_file(SURELY_SOURCE_DIR "/docs/library.md").find("```cpp\n" + example + "```") !=
        std::string::npos);
}

}  // namespace
}  // namespace surely::testing
