#pragma once
/// Columns and colours on a terminal. Text given here is already printable.

#include <string>
#include <string_view>
#include <vector>

namespace surely::report {

/// The values are those of the terminal's escape sequences.
enum class Colour : unsigned char { Plain = 0, Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33 };

std::string paint(std::string_view text, Colour colour, bool enabled);

/// How many columns the text takes.
std::size_t width_of(std::string_view text);
std::string pad_right(std::string_view text, std::size_t width);
std::string pad_left(std::string_view text, std::size_t width);
/// At most `width` columns, with an ellipsis if anything was cut.
std::string shorten(std::string_view text, std::size_t width);
/// Breaks text that starts at column `indent` into lines at its spaces, and indents those after the first.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width);
/// The parts between blank lines, each joined into one line.
std::vector<std::string> paragraphs_of(std::string_view text);

}  // namespace surely::report
