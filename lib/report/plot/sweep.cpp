#include "report/sweep.hpp"

#include <algorithm>

#include "report/plot.hpp"
#include "report/plot/chart.hpp"
#include "report/rows.hpp"
#include "report/wording.hpp"

namespace surely::report {
namespace {

constexpr const char* curve_colours[] = {exact_colour, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"};

/// The answers along the first parameter, for one value of the second parameter or one outcome of a table.
struct Curve {
  std::string label;
  std::vector<std::pair<double, const compare::Comparison*>> points;
};

/// Values that are not numbers stand at 0, 1, 2..., under their own labels.
class Places {
 public:
  double of(const compare::RunResult& run, const std::string& name) {
    const auto parameter = std::find_if(run.parameters.begin(), run.parameters.end(),
                                        [&](const ir::Parameter& other) { return other.name == name; });
    if (parameter->value.is_number()) return places_.emplace_back(parameter->value.to_double());
    const std::string label = to_string(parameter->value);
    for (const Axis::Tick& tick : labels_) {
      if (tick.label == label) return tick.value;
    }
    labels_.push_back({static_cast<double>(labels_.size()), label});
    return places_.emplace_back(labels_.back().value);
  }

  Axis axis(const std::string& title) const {
    Axis axis = Axis::linear(title, places_);
    if (!labels_.empty()) axis.ticks = labels_;
    return axis;
  }

 private:
  std::vector<double> places_;
  std::vector<Axis::Tick> labels_;
};

std::vector<Curve> curves_of(const compare::SweepResult& sweep, std::size_t index, Places& places) {
  std::vector<Curve> curves;
  for (const compare::RunResult& run : sweep.runs) {
    if (index >= run.questions.size()) continue;
    const double place = places.of(run, sweep.names[0]);
    const std::string second =
        sweep.names.size() > 1 ? sweep.names[1] + " = " + parameter_text(run, sweep.names[1]) : "";
    const auto add = [&](const std::string& label, const compare::Comparison& comparison) {
      const auto curve = std::find_if(curves.begin(), curves.end(),
                                      [&](const Curve& other) { return other.label == label; });
      if (curve != curves.end()) return void(curve->points.emplace_back(place, &comparison));
      if (curves.size() < std::size(curve_colours)) curves.push_back({label, {{place, &comparison}}});
    };
    const compare::QuestionResult& question = run.questions[index];
    if (!question.is_table) add(second, question.comparison);
    for (const auto& row : question.rows)
      add(second.empty() ? row.outcome : second + ": " + row.outcome, row.comparison);
  }
  return curves;
}

std::string sweep_panel(const compare::SweepResult& sweep, std::size_t index) {
  Places places;
  std::vector<Curve> curves = curves_of(sweep, index, places);
  std::vector<double> heights;
  for (Curve& curve : curves) {
    std::stable_sort(curve.points.begin(), curve.points.end(),
                     [](auto a, auto b) { return a.first < b.first; });
    for (const auto& point : curve.points) {
      if (const auto value = best_value(*point.second)) heights.push_back(*value);
    }
  }
  Chart chart(title_of(typical_run(sweep)->questions[index]), places.axis(sweep.names[0]),
              Axis::linear("", heights));
  bool has_samples = false;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    std::vector<Point> line;
    for (const auto& [place, comparison] : curves[i].points) {
      if (const auto exact = central_value(comparison->exact)) line.push_back({place, exact->to_double()});
    }
    chart.line(line, curve_colours[i]);
    if (!line.empty() || curves.size() > 1)
      chart.legend(curves[i].label.empty() ? "exact" : curves[i].label, curve_colours[i]);
    for (const auto& [place, comparison] : curves[i].points) {
      const auto& sampled = comparison->sampled;
      has_samples = has_samples || sampled;
      if (const auto value = sampled ? sampled->value : best_value(*comparison)) {
        chart.dot({place, *value}, sampled ? 2 * sampled->standard_error : 0,
                  sampled && curves.size() == 1 ? sampled_colour : curve_colours[i]);
      }
    }
  }
  if (has_samples && curves.size() == 1) chart.legend("sampled, ±2σ", sampled_colour);
  return chart.finish();
}

}  // namespace

std::string plot(const compare::SweepResult& sweep) {
  const compare::RunResult& typical = *typical_run(sweep);
  std::vector<std::string> panels;
  for (std::size_t i = 0; i < std::min(typical.questions.size(), most_panels); ++i)
    panels.push_back(sweep_panel(sweep, i));
  return picture(typical.model, panels);
}

}  // namespace surely::report
