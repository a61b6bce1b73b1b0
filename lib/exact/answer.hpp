#pragma once

#include <optional>
#include <string>

#include "value/value.hpp"

namespace surely::exact {

/// What the solver knows of one number.
struct Answer {
  enum class Kind : std::uint8_t {
    Exact,      ///< `value`: a fraction or a formula
    Digits,     ///< the truth lies in low..high, which agree to many digits
    Bounds,     ///< only low..high is known; a missing side is open
    Infinite,   ///< the mean diverges; `value` is the Real inf or -inf
    Undefined,  ///< there is no such value; see `reason`
    None,       ///< no answer; see `reason`
  };

  Kind kind = Kind::None;
  Value value;
  std::optional<Rational> low;
  std::optional<Rational> high;
  /// Whether low..high is a proof, or a cautious estimate of the error.
  bool proven = true;
  std::string reason;

  static Answer exact(Value value) { return {.kind = Kind::Exact, .value = std::move(value)}; }
  static Answer none(std::string reason) { return {.reason = std::move(reason)}; }
  static Answer undefined(std::string reason) {
    return {.kind = Kind::Undefined, .reason = std::move(reason)};
  }
  /// Digits if the ends agree to about seven digits or more, else Bounds.
  static Answer between(std::optional<Rational> low, std::optional<Rational> high, bool proven = true);
};

}  // namespace surely::exact
