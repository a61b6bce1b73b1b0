/// A mistake in a model, shown as compilers show them.

#include <fmt/core.h>

#include <algorithm>

#include "report/escape.hpp"
#include "report/layout.hpp"
#include "report/report.hpp"
#include "syntax/characters.hpp"

namespace surely::report {
namespace {

/// The line and a caret under the span. A long line is cut down to the part around the caret.
std::string quote_line(std::string line, Span span, const Style& style) {
  constexpr std::size_t indent = 4;
  std::replace(line.begin(), line.end(), '\t', ' ');
  std::string_view rest = line;
  const std::size_t room = style.width - indent, before = span.column == 0 ? 0 : span.column - 1;
  const std::size_t hidden = before + 10 > room ? before - room / 2 : 0;
  syntax::take_characters(rest, hidden);
  const std::string lead =
      (hidden > 0 ? "…" : "") + printable(syntax::take_characters(rest, before - hidden));
  const std::string marked =
      printable(syntax::take_characters(rest, std::min<std::size_t>(span.length, room)));
  const std::string shown = shorten(lead + marked + printable(syntax::take_characters(rest, room)), room);
  const std::size_t offset = std::min(width_of(lead), room - 1);
  const std::size_t length = std::clamp<std::size_t>(width_of(marked), 1, room - offset);
  return fmt::format("{0:{1}}{2}\n{0:{3}}{4}\n", "", indent, shown, indent + offset,
                     paint("^" + std::string(length - 1, '~'), Colour::Red, style.colour));
}

}  // namespace

std::string error_message(const compare::RunResult& result, const Style& style) {
  if (!result.error) return "";
  const auto& [message, span, line] = *result.error;
  std::string place = printable(result.model);
  if (span) place += fmt::format(":{}:{}", span.line, span.column);
  const std::string text =
      fmt::format("{} {} {}\n", paint(place + ":", Colour::Bold, style.colour),
                  paint("error:", Colour::Red, style.colour), shorten(printable(message), 1000));
  return line.empty() || span.column == 0 ? text : text + quote_line(line, span, style);
}

}  // namespace surely::report
