#include "request.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>

#include "memory.hpp"
#include "terminal.hpp"
#include "usage_error.hpp"

namespace surely::app {
namespace {

/// One value of one option.
struct Given {
  const std::string& option;
  const std::string& text;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option, wanted, text));
  }
};

/// Reads a number from the front of `text`, which keeps what follows it.
template <typename Number>
std::optional<Number> take_number(std::string& text) {
  std::erase(text, '_');
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.erase(0, end - text.data());
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

template <typename Number>
std::optional<Number> read_number(std::string text) {
  const auto number = take_number<Number>(text);
  return text.empty() ? number : std::nullopt;
}

double positive_number(Given given) {
  const double number = read_number<double>(given.text).value_or(0);
  if (!std::isnormal(number) || number < 0) given.refuse("a number above 0, such as 0.5 or 1e-4");
  return number;
}

std::uint64_t whole_number(Given given, const char* most) {
  const double number = read_number<double>(given.text).value_or(0);
  if (number < 1 || number > read_number<double>(most) || number != std::floor(number)) {
    given.refuse(fmt::format("a whole number from 1 to {}", most));
  }
  return static_cast<std::uint64_t>(number);
}

std::uint64_t memory_size(Given given) {
  std::string unit = given.text;
  double bytes = take_number<double>(unit).value_or(0);
  std::erase(unit, ' ');
  for (char& letter : unit) letter |= 0x20;
  if (const std::size_t power = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]);
      power != unit.npos) {
    bytes *= std::pow(1024, power + 1);
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if ((!unit.empty() && unit != "b") || !std::isfinite(bytes) || bytes < 1024 || bytes > 0x1p62) {
    given.refuse("a size such as 500MB or 4GiB");
  }
  return static_cast<std::uint64_t>(bytes);
}

/// The place of the value among `words`.
std::size_t one_of(Given given, std::initializer_list<std::string_view> words) {
  std::string all;
  for (const std::string_view& word : words) {
    if (word == given.text) return &word - words.begin();
    all.append(all.empty() ? "" : &word + 1 == words.end() ? " or " : ", ").append(word);
  }
  given.refuse(all);
}

std::uint64_t seed_number(Given given) {
  if (given.text == "random") return std::random_device()();
  const auto number = read_number<std::uint64_t>(given.text);
  if (!number) given.refuse("a whole number from 0, or 'random'");
  return *number;
}

std::pair<std::string, std::string> setting(Given given) {
  const std::size_t sign = given.text.find('=');
  std::string name = given.text.substr(0, sign);
  std::erase(name, ' ');
  if (name.empty() || sign >= given.text.size() - 1) given.refuse("NAME=VALUE, such as n=10");
  return {name, given.text.substr(sign + 1)};
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void apply_to_engines(driver::Options& options, Given given) {
  const std::string& name = given.option;
  sample::Options& sampling = options.sampling;
  if (name == "--set") options.settings.push_back(setting(given));
  if (name == "--claim") options.claims.push_back(given.text);
  if (name == "--require-exact") options.require_exact = true;
  if (name == "--samples") sampling.trials = whole_number(given, "1e18");
  if (name == "--precision") sampling.precision = positive_number(given);
  if (name == "--seed") sampling.seed = seed_number(given);
  if (name == "--threads") sampling.threads = whole_number(given, "1024");
  if (name == "--method")
    sampling.method = static_cast<sample::Method>(one_of(given, {"auto", "mcmc", "vi"}));
  if (name == "--sigmas") options.sigmas = positive_number(given);
  if (name == "--effort") options.effort = std::min(positive_number(given), 1e9);
  if (name == "--memory") options.memory = memory_size(given);
  if (name == "--rows") options.rows = whole_number(given, "1e9");
  if (name == "--only") {
    options.use_solver = one_of(given, {"exact", "sample"}) == 0;
    options.use_sampler = !options.use_solver;
  }
}

void apply_to_output(Request& request, Given given) {
  const std::string& name = given.option;
  if (name == "--source") request.source = request.source ? *request.source + '\n' + given.text : given.text;
  if (name == "--seed") request.seed_is_random = given.text == "random";
  if (name == "--timeout") request.timeout = positive_number(given);
  if (name == "--paths") request.style.paths = true;
  if (name == "--all-digits") request.style.all_digits = true;
  if (name == "--ir") request.show_ir = true;
  if (name == "--format") {
    request.style.format =
        static_cast<report::Format>(one_of(given, {"text", "json", "csv", "markdown", "latex"}));
  }
  if (name == "--plot") {
    if (!given.text.ends_with(".svg")) given.refuse("a file name that ends in .svg");
    request.plot.emplace(given.text);
  }
  if (name == "--junit") {
    if (given.text.empty() || given.text.ends_with(".prob"))
      given.refuse("the name of the XML file to write");
    request.junit.emplace(given.text);
  }
}

}  // namespace

Request make_request(const CommandLine& line) {
  Request request{.command = line.command, .arguments = line.arguments, .style = style_for(stdout)};
  request.options.sampling.threads = usable_cores();
  for (const auto& [option, values] : line.options) {
    for (const std::string& text : values) {
      apply_to_engines(request.options, {option, text});
      apply_to_output(request, {option, text});
    }
  }
  fit_address_space(request.options.sampling.threads);
  request.style.rows = request.options.rows;
  return request;
}

}  // namespace surely::app
