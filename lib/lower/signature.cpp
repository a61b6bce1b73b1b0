#include "lower/signature.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace surely::lower {
namespace {

/// "sample(xs, k)"
std::string usage(const Signature& signature) {
  std::string list;
  for (const auto& parameter : signature.parameters) {
    if (parameter.name == "_" || parameter.name == "self") continue;
    list +=
        fmt::format("{}{}{}", list.empty() ? "" : ", ", parameter.name, parameter.is_optional ? "=..." : "");
  }
  return fmt::format("{}({})", signature.name, list);
}

}  // namespace

Signature Signature::parse(std::string_view text) {
  Signature signature{.name = std::string(text.substr(0, text.find('(')))};
  bool by_position = true;
  for (std::size_t start = signature.name.size() + 1; start + 1 < text.size();) {
    const std::size_t end = text.find_first_of(",)", start);
    std::string_view word = text.substr(start, end - start);
    start = end + 2;
    if (word.starts_with('*')) {
      by_position = false;
      word.remove_prefix(1);
      if (word.empty()) continue;
      signature.is_variadic = true;
    }
    const bool is_optional = word.ends_with('=');
    signature.parameters.push_back(
        {std::string(word.substr(0, word.size() - (is_optional ? 1 : 0))), is_optional});
    if (by_position) ++signature.positional;
  }
  return signature;
}

std::vector<Value> bind(const Signature& signature, Arguments arguments) {
  std::vector<Value> bound = std::move(arguments.positional);
  if (signature.is_variadic) {
    bound = {Value::tuple(std::move(bound))};
  } else if (bound.size() > signature.positional) {
    throw Refusal(fmt::format("too many arguments: the call is {}", usage(signature)));
  }
  const auto& parameters = signature.parameters;
  bound.resize(parameters.size(), absent());
  for (auto& keyword : arguments.keywords) {
    const auto found = std::find_if(parameters.begin(), parameters.end(),
                                    [&](const auto& parameter) { return parameter.name == keyword.first; });
    if (found == parameters.end()) {
      throw Refusal(
          fmt::format("there is no argument '{}': the call is {}", keyword.first, usage(signature)));
    }
    Value& place = bound[found - parameters.begin()];
    if (!is_absent(place)) throw Refusal(fmt::format("the argument '{}' is given twice", keyword.first));
    place = std::move(keyword.second);
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (is_absent(bound[i]) && !parameters[i].is_optional) {
      throw Refusal(
          fmt::format("the argument '{}' is missing: the call is {}", parameters[i].name, usage(signature)));
    }
  }
  return bound;
}

}  // namespace surely::lower
