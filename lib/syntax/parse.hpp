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

/// One more claim about `model`, as `--claim` takes it, placed at `line`. A value alone gets a Name with no
/// text as its left side, and `~=` if it is a decimal with two or more significant digits, else `==`.
Statement parse_claim(std::string_view source, const Module& model, std::uint32_t line);

/// The text of a line, counted as spans count them, without its ending. Empty if there is no such line.
std::string_view line_of(std::string_view source, std::uint32_t line);

}  // namespace surely::syntax
