#include "driver/sweep.hpp"

#include <set>

#include "commands.hpp"
#include "report/plot.hpp"
#include "report/sweep.hpp"
#include "sources.hpp"
#include "usage_error.hpp"
#include "work.hpp"

namespace surely::app {
namespace {

/// Each place in the model is told once, with the first values at which it fails.
void tell_mistakes(const Request& request, const compare::SweepResult& sweep) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> told;
  for (const compare::RunResult& run : sweep.runs) {
    if (!run.error || !told.emplace(run.error->span.line, run.error->span.column).second) continue;
    compare::RunResult mistake = run;
    if (sweep.runs.size() > 1)
      mistake.error->message.insert(0, "at " + report::describe_point(sweep, run) + ", ");
    tell_mistake(request, mistake);
  }
}

}  // namespace

int sweep(Request& request) {
  const driver::Source source = take_model(request);
  if (request.arguments.empty() || request.arguments.size() > 2) {
    throw UsageError("'sweep' takes one or two ranges after the model, such as n=1..9");
  }
  std::vector<driver::Axis> axes;
  std::size_t points = 1;
  for (const std::string& range : request.arguments)
    points *= axes.emplace_back(driver::parse_axis(range)).values.size();
  const compare::SweepResult result = driver::sweep(source, Work(request).options, axes);
  tell_mistakes(request, result);
  if (request.plot && report::typical_run(result) != nullptr) request.plot->write(report::plot(result));
  print(report::of_sweep(result, request.style));
  const bool is_whole = result.runs.size() == points;
  return compare::worse_status(conclude(request, result.runs), is_whole ? 0 : 3);
}

}  // namespace surely::app
