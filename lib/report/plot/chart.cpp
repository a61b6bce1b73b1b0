#include "report/plot/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/layout.hpp"

namespace surely::report {
namespace {

constexpr double panel_width = 720, panel_height = 380;
constexpr double left_edge = 96, right_edge = 690, top_edge = 66, bottom_edge = 322;
constexpr double letter_width = 7;

std::string label_at(Point at, const char* anchor, std::string_view text, std::size_t room,
                     const char* extra = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", at.x, at.y, anchor,
                     extra, escape_xml(shorten(printable(text), room)));
}

std::string panel_title(const std::string& title) {
  return label_at({20, 26}, "start", title, 72, R"( font-size="15" font-weight="bold")");
}

std::string stroke(Point from, Point to, const char* colour) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\"/>\n", from.x, from.y, to.x, to.y,
                     colour);
}

/// 1, 2 or 5 times a power of ten, for about five steps across `range`.
double round_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 6)));
  const double multiple = range / 6 / power;
  return power * (multiple <= 1 ? 1 : multiple <= 2 ? 2 : multiple <= 5 ? 5 : 10);
}

/// The least and the greatest of the values that can be drawn.
std::pair<double, double> extent(std::span<const double> values, double fallback) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const double value : values) {
    if (!(std::abs(value) < 1e300)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return low <= high ? std::pair(low, high) : std::pair(fallback, fallback);
}

}  // namespace

Axis Axis::linear(std::string title, std::span<const double> values) {
  auto [low, high] = extent(values, 0);
  const double size = std::max(std::abs(low), std::abs(high));
  const double margin = size < 1e-290 ? 1 : high - low <= size * 1e-11 ? size / 10 : (high - low) / 25;
  Axis axis{std::move(title), low == 0 && high > 0 ? 0 : low - margin, high + margin};
  const double step = round_step(axis.high - axis.low);
  for (auto i = std::llround(std::ceil(axis.low / step)); i * step <= axis.high; ++i) {
    axis.ticks.push_back({i * step, decimal(Value::real(i * step), size < 1e7 ? 13 : 6)});
  }
  return axis;
}

Axis Axis::logarithmic(std::string title, std::span<const double> values) {
  const auto [low, high] = extent(values, 1);
  Axis axis{std::move(title), std::min(low, high / 10), high, true};
  const int first = static_cast<int>(std::ceil(std::log10(axis.low))),
            last = static_cast<int>(std::floor(std::log10(high)));
  for (int power = first; power <= last; power += 1 + (last - first) / 8) {
    const double value = std::pow(10, power);
    axis.ticks.push_back({value, power >= 0 && power <= 7 ? with_commas(value) : fmt::format("1e{}", power)});
  }
  return axis;
}

double Axis::place(double value) const {
  const double share = is_logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                                      : (value - low) / (high - low);
  return std::clamp(share, 0.0, 1.0);
}

Chart::Chart(std::string title, Axis x, Axis y)
    : title_(std::move(title)), x_(std::move(x)), y_(std::move(y)) {}

Point Chart::to_pixels(Point point) const {
  return {std::lerp(left_edge, right_edge, x_.place(point.x)),
          std::lerp(bottom_edge, top_edge, y_.place(point.y))};
}

std::string Chart::coordinates(std::span<const Point> points) const {
  std::string text;
  for (const Point point : points) {
    if (!std::isfinite(point.x + point.y)) continue;
    const auto [x, y] = to_pixels(point);
    text += fmt::format("{}{:.1f},{:.1f}", text.empty() ? "" : " ", x, y);
  }
  return text;
}

void Chart::line(std::span<const Point> points, const char* colour) {
  marks_ += fmt::format(
                R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round"/>)",
                coordinates(points), colour) +
            '\n';
}

void Chart::area(std::span<const Point> outline, const char* colour) {
  marks_ +=
      fmt::format("<polygon points=\"{}\" fill=\"{}\" opacity=\"0.2\"/>\n", coordinates(outline), colour);
}

void Chart::bar(Point top, double width, const char* colour) {
  if (!std::isfinite(top.y)) return;
  const double left = top.x - width / 2, right = top.x + width / 2;
  const Point corners[] = {{left, 0}, {left, top.y}, {right, top.y}, {right, 0}};
  marks_ +=
      fmt::format("<polygon points=\"{}\" fill=\"{}\" opacity=\"0.45\"/>\n", coordinates(corners), colour);
}

void Chart::dot(Point centre, double reach, const char* colour) {
  if (!std::isfinite(centre.x + centre.y + reach)) return;
  if (reach > 0) {
    marks_ +=
        stroke(to_pixels({centre.x, centre.y - reach}), to_pixels({centre.x, centre.y + reach}), colour);
  }
  const auto [x, y] = to_pixels(centre);
  marks_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"2.5\" fill=\"{}\"/>\n", x, y, colour);
}

void Chart::legend(const std::string& label, const char* colour, double opacity) {
  constexpr std::size_t room = 36;
  const double x = left_edge + legend_width_;
  legend_ +=
      fmt::format("<rect x=\"{:.1f}\" y=\"42\" width=\"11\" height=\"11\" fill=\"{}\" opacity=\"{}\"/>\n", x,
                  colour, opacity) +
      label_at({x + 16, 52}, "start", label, room);
  legend_width_ += 30 + letter_width * std::min(width_of(label), room);
}

std::string Chart::finish() const {
  std::string text = panel_title(title_) + legend_;
  for (const auto& [value, label] : y_.ticks) {
    const double y = to_pixels({x_.low, value}).y;
    text += stroke({left_edge, y}, {right_edge, y}, "#e5e5e5") +
            label_at({left_edge - 8, y + 4}, "end", label, 12);
  }
  const std::size_t room =
      (right_edge - left_edge) / letter_width / std::max<std::size_t>(x_.ticks.size(), 3);
  for (const auto& [value, label] : x_.ticks) {
    const double x = to_pixels({value, y_.low}).x;
    text += stroke({x, bottom_edge}, {x, bottom_edge + 5}, "#555") +
            label_at({x, bottom_edge + 19}, "middle", label, room);
  }
  return text + stroke({left_edge, bottom_edge}, {right_edge, bottom_edge}, "#555") +
         label_at({(left_edge + right_edge) / 2, bottom_edge + 42}, "middle", x_.title, 60) +
         label_at({-(top_edge + bottom_edge) / 2, 20}, "middle", y_.title, 36, " transform=\"rotate(-90)\"") +
         marks_;
}

std::string notice(const std::string& title, const std::string& text) {
  return panel_title(title) +
         label_at({panel_width / 2, panel_height / 2}, "middle", text, 80, R"( font-size="15")");
}

std::string picture(const std::string& title, std::vector<std::string> panels) {
  if (panels.empty()) panels.push_back(notice(title, "There is no 'ask' to draw."));
  std::string text =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                  "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n<title>{2}</title>\n"
                  "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
                  panel_width, panel_height * panels.size(), escape_xml(title));
  for (std::size_t i = 0; i < panels.size(); ++i) {
    text += fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", panel_height * i, panels[i]);
  }
  return text + "</svg>\n";
}

}  // namespace surely::report
