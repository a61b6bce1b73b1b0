#include "report/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/characters.hpp"

namespace surely::report {
namespace {

std::size_t columns_of(char32_t code) {
  if (code < 0x300) return 1;
  if (code < 0x370 || (code >= 0x200B && code <= 0x200D) || (code >= 0xFE00 && code <= 0xFE0F)) return 0;
  const bool is_wide =
      (code >= 0x2E80 && code < 0xD7A4) || (code >= 0xFF00 && code <= 0xFF60) || code >= 0x1F300;
  return is_wide ? 2 : 1;
}

/// Takes one character off the front, and gives its width.
std::size_t take_columns(std::string_view& text) {
  const auto [code, bytes] = syntax::first_character(text);
  text.remove_prefix(std::max<std::size_t>(bytes, 1));
  return columns_of(code);
}

std::string filling(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, width_of(text)), ' ');
}

}  // namespace

std::string paint(std::string_view text, Colour colour, bool enabled) {
  if (!enabled || colour == Colour::Plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::size_t width_of(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; }))
    return text.size();
  std::size_t width = 0;
  while (!text.empty()) width += take_columns(text);
  return width;
}

std::string pad_right(std::string_view text, std::size_t width) {
  return std::string(text) + filling(text, width);
}

std::string pad_left(std::string_view text, std::size_t width) { return filling(text, width).append(text); }

std::string shorten(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  std::size_t kept = 0, used = 0;
  for (std::string_view rest = text; (used += take_columns(rest)) < width;) kept = text.size() - rest.size();
  return std::string(text.substr(0, kept)) + "…";
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  std::string lines;
  std::size_t column = indent;
  while (!text.empty()) {
    std::string_view word = text.substr(0, text.find(' ', text.find_first_not_of(' ')));
    text.remove_prefix(word.size());
    if (column > indent && column + width_of(word) > width) {
      word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
      lines.append("\n").append(indent, ' ');
      column = indent;
    }
    lines += word;
    column += width_of(word);
  }
  return lines;
}

std::vector<std::string> paragraphs_of(std::string_view text) {
  std::vector<std::string> paragraphs;
  while (!text.empty()) {
    std::string& paragraph = paragraphs.emplace_back(text.substr(0, text.find("\n\n")));
    text.remove_prefix(std::min(text.find_first_not_of('\n', paragraph.size()), text.size()));
    std::replace(paragraph.begin(), paragraph.end(), '\n', ' ');
  }
  return paragraphs;
}

}  // namespace surely::report
