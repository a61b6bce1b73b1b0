#pragma once

#include <string_view>

#include "syntax/tree.hpp"

namespace surely::syntax {

struct ParseOptions {
  /// For source given on the command line: a last line that is an expression is asked.
  bool ask_last_expression = false;
  /// The number of the first line, for text that is added to a model.
  std::uint32_t first_line = 1;
};

/// Throws ModelError. The tree is well formed: `break` is in a loop (and does not leave a `forever`),
/// `return` in a function, targets can be assigned to, and top-level statements stand at the top level.
Module parse(std::string_view source, const ParseOptions& options = {});

/// One expression, such as the value in `--set n=10`.
Expression parse_expression(std::string_view source);

}  // namespace surely::syntax
