#pragma once
/// Text made safe for each format.

#include <string>
#include <string_view>

namespace surely::report {

/// Valid UTF-8 on one line: control characters are spelled out, as in "\x1b". All the others start with this.
std::string printable(std::string_view text);

/// One field. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string escape_csv(std::string_view text);
std::string escape_markdown(std::string_view text);
/// For text mode, with no package beyond amsmath.
std::string escape_latex(std::string_view text);
std::string escape_xml(std::string_view text);

}  // namespace surely::report
