#pragma once
/// Matching the arguments of a call with a function's parameters, for built-in functions and the model's own.

#include <string_view>

#include "lower/machine/handle.hpp"

namespace surely::lower {

struct Signature {
  struct Parameter {
    std::string name;
    bool is_optional = false;
  };

  std::string name;
  std::vector<Parameter> parameters;
  /// How many of them can be given by position.
  std::size_t positional = 0;
  /// Whether the first takes all the positional arguments, as a tuple.
  bool is_variadic = false;

  /// Reads "max(*xs, key=, default=)" or "sorted(xs, *, key=)".
  static Signature parse(std::string_view text);
};

struct Arguments {
  std::vector<Value> positional;
  std::vector<std::pair<std::string_view, Value>> keywords;
};

/// One value for each parameter, absent() for an optional one that was left out.
std::vector<Value> bind(const Signature& signature, Arguments arguments);

}  // namespace surely::lower
