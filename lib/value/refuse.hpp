#pragma once
/// Messages for operations that Python would not carry out.

#include <fmt/core.h>

#include "diagnostic/error.hpp"
#include "value/value.hpp"

namespace surely {

template <class Error = ModelError, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<Arguments...> message,
                                                   Arguments&&... arguments) {
  throw Error(fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// repr(), cut short to fit in a message.
std::string brief(const Value& value);
/// "the list [1, 2]", "the number 1/2" or "None".
std::string describe(const Value& value);
/// "`subject` must be `wanted`, not the list [1, 2]".
[[noreturn]] void refuse_operand(const char* subject, const char* wanted, const Value& found);

}  // namespace surely
