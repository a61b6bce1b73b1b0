#pragma once

#include <stdexcept>

namespace surely::app {

/// A mistake in the command. The message states the problem, then the fix.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace surely::app
