#include <algorithm>
#include <cmath>

#include "report/decimal.hpp"
#include "report/plot.hpp"
#include "report/plot/chart.hpp"
#include "report/rows.hpp"
#include "report/wording.hpp"

namespace surely::report {
namespace {

using Rows = std::vector<compare::QuestionResult::Row>;

std::vector<Point> estimates_by_trials(const compare::QuestionResult& question) {
  std::vector<Point> path;
  for (const auto& checkpoint : question.history) {
    const bool is_usable = checkpoint.trials > 0 && checkpoint.trials < question.trials;
    if (is_usable) path.push_back({static_cast<double>(checkpoint.trials), checkpoint.value});
  }
  path.push_back({std::max<double>(question.trials, 1), question.comparison.sampled->value});
  return path;
}

std::string convergence_panel(const compare::QuestionResult& question) {
  const std::vector<Point> path = estimates_by_trials(question);
  const sample::Figure& last = *question.comparison.sampled;
  const auto exact = central_value(question.comparison.exact);
  const double centre = exact ? exact->to_double() : last.value;
  const auto reach = [&](double trials) {
    return 2 * last.standard_error * std::sqrt(path.back().x / trials);
  };

  const Axis x = Axis::logarithmic("trials", std::vector{path.front().x, path.back().x});
  std::vector<double> heights{centre - reach(x.low), centre + reach(x.low)};
  for (const Point point : path) heights.push_back(point.y);
  Chart chart(title_of(question), x, Axis::linear("", heights));

  std::vector<Point> funnel;
  for (int step = -40; step <= 40; ++step) {
    const double trials = x.high * std::pow(x.low / x.high, std::abs(step) / 40.0);
    if (step == 0) funnel.push_back({trials, centre - reach(trials)});
    funnel.push_back({trials, centre + (step < 0 ? -1 : 1) * reach(trials)});
  }
  chart.area(funnel, exact_colour);
  if (exact) {
    chart.line(std::vector<Point>{{x.low, centre}, {x.high, centre}}, exact_colour);
    chart.legend("exact " + decimal(*exact, 9), exact_colour);
  }
  chart.line(path, sampled_colour);
  chart.dot(path.back(), 0, sampled_colour);
  chart.legend("±2σ", exact_colour, 0.2);
  chart.legend("sampled " + with_error(last), sampled_colour);
  return chart.finish();
}

/// Without the ends of a long distribution that are too low to see.
Rows rows_to_draw(const compare::QuestionResult& question) {
  Rows rows = shown_rows(question, 400);
  rows.resize(std::min<std::size_t>(question.rows.size(), 400));
  if (!question.is_distribution || rows.size() <= 20) return rows;
  double tallest = 0;
  for (const auto& row : rows) tallest = std::max(tallest, best_value(row.comparison).value_or(0));
  const auto is_seen = [&](const auto& row) {
    return best_value(row.comparison).value_or(0) >= tallest / 1000;
  };
  rows.erase(std::find_if(rows.rbegin(), rows.rend(), is_seen).base(), rows.end());
  rows.erase(rows.begin(), std::find_if(rows.begin(), rows.end(), is_seen));
  return rows;
}

Axis axis_of_outcomes(const Rows& rows) {
  Axis axis{"outcome", -0.6, static_cast<double>(rows.size()) - 0.4};
  std::size_t longest = 1;
  for (const auto& row : rows) longest = std::max(longest, width_of(row.outcome));
  const std::size_t most_labels = std::max<std::size_t>(84 / (longest + 2), 4);
  for (std::size_t i = 0; i < rows.size(); i += 1 + (rows.size() - 1) / most_labels) {
    axis.ticks.push_back({static_cast<double>(i), rows[i].outcome});
  }
  return axis;
}

std::string table_panel(const compare::QuestionResult& question) {
  const Rows rows = rows_to_draw(question);
  std::vector<double> heights{0};
  for (const auto& [outcome, comparison] : rows) {
    heights.push_back(best_value(comparison).value_or(0));
    if (comparison.sampled) heights.push_back(comparison.sampled->value);
  }
  Chart chart(title_of(question), axis_of_outcomes(rows),
              Axis::linear(question.is_distribution ? "probability" : "", heights));
  double place = 0;
  for (const auto& [outcome, comparison] : rows) {
    const auto& sampled = comparison.sampled;
    if (const auto exact = central_value(comparison.exact))
      chart.bar({place, exact->to_double()}, 0.8, exact_colour);
    if (sampled) chart.dot({place, sampled->value}, 2 * sampled->standard_error, sampled_colour);
    ++place;
  }
  if (has_exact_rows(question)) chart.legend("exact", exact_colour, 0.45);
  if (has_sampled_rows(question)) chart.legend("sampled, ±2σ", sampled_colour);
  return chart.finish();
}

std::string question_panel(const compare::QuestionResult& question) {
  if (!question.rows.empty()) return table_panel(question);
  if (question.comparison.sampled) return convergence_panel(question);
  return notice(title_of(question),
                "exact: " + read(question.comparison.exact, {}).both + "; no sample to draw");
}

}  // namespace

std::string plot(const compare::RunResult& result) {
  std::vector<std::string> panels;
  for (const auto& question : result.questions) {
    if (panels.size() < most_panels) panels.push_back(question_panel(question));
  }
  return picture(result.model, panels);
}

}  // namespace surely::report
