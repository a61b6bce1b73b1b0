#pragma once
/// One panel of a picture: two axes, and marks placed by their values.

#include <span>
#include <string>
#include <vector>

namespace surely::report {

inline constexpr const char* exact_colour = "#0072b2";
inline constexpr const char* sampled_colour = "#d55e00";

struct Axis {
  struct Tick {
    double value;
    std::string label;
  };

  std::string title;
  double low = 0, high = 1;
  bool is_logarithmic = false;
  std::vector<Tick> ticks;

  /// Covers the finite ones among `values`, with ticks at round numbers.
  static Axis linear(std::string title, std::span<const double> values);
  /// The same with ticks at powers of ten, for positive values.
  static Axis logarithmic(std::string title, std::span<const double> values);
  /// From 0 at `low` to 1 at `high`.
  double place(double value) const;
};

struct Point {
  double x, y;
};

/// Marks with a value that is not finite are left out, and those beyond an axis stop at its end.
class Chart {
 public:
  Chart(std::string title, Axis x, Axis y);

  void line(std::span<const Point> points, const char* colour);
  void area(std::span<const Point> outline, const char* colour);
  void bar(Point top, double width, const char* colour);
  /// With whiskers `reach` above and below it.
  void dot(Point centre, double reach, const char* colour);
  void legend(const std::string& label, const char* colour, double opacity = 1);

  /// The panel as SVG elements.
  std::string finish() const;

 private:
  Point to_pixels(Point point) const;
  std::string coordinates(std::span<const Point> points) const;

  std::string title_;
  Axis x_, y_;
  std::string marks_, legend_;
  double legend_width_ = 0;
};

/// A panel that has only words.
std::string notice(const std::string& title, const std::string& text);
/// A whole SVG file, with the panels one below another.
std::string picture(const std::string& title, std::vector<std::string> panels);
inline constexpr std::size_t most_panels = 6;

}  // namespace surely::report
