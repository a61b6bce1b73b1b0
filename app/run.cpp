#include "commands.hpp"
#include "report/plot.hpp"
#include "sources.hpp"
#include "work.hpp"

namespace surely::app {

int run(Request& request) {
  const driver::Source source = only_model(request);
  const compare::RunResult result = driver::run(source, Work(request).options);
  tell_mistake(request, result);
  if (request.plot && !result.error) request.plot->write(report::plot(result));
  print(report::of_run(result, request.style));
  return conclude(request, {&result, 1});
}

}  // namespace surely::app
