#include "driver/explain.hpp"

#include <sstream>

#include "commands.hpp"
#include "report/escape.hpp"
#include "sources.hpp"
#include "work.hpp"

namespace surely::app {

int explain(Request& request) {
  const driver::Source source = only_model(request);
  if (request.show_ir) {
    std::istringstream listing(driver::print_queries(source, request.options));
    for (std::string line; std::getline(listing, line);) print(report::printable(line) + '\n');
    return 0;
  }
  const report::Explanation explanation = driver::explain(source, Work(request).options);
  if (explanation.result.error) {
    tell_mistake(request, explanation.result);
    return 2;
  }
  print(report::of_explanation(explanation, request.style));
  return 0;
}

}  // namespace surely::app
