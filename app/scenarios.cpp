/// The commands `list` and `show`.

#include "commands.hpp"
#include "report/layout.hpp"
#include "sources.hpp"
#include "syntax/parse.hpp"
#include "terminal.hpp"
#include "usage_error.hpp"

namespace surely::app {

int list(Request& request) {
  constexpr std::size_t name_width = 23;
  if (!request.arguments.empty())
    throw UsageError("'list' takes no arguments; for one scenario, write 'surely show'");
  const report::Style& style = request.style;
  std::string text;
  std::string_view topic;
  for (const driver::Scenario& scenario : driver::scenarios()) {
    if (std::exchange(topic, scenario.topic) != scenario.topic) {
      text += (text.empty() ? "" : "\n") + report::paint(topic, report::Colour::Bold, style.colour) + '\n';
    }
    const std::string description = syntax::parse(scenario.text).description;
    text += report::pad_right("  " + std::string(scenario.name) + " ", name_width) +
            report::wrap(syntax::line_of(description, 1), name_width, style.width) + '\n';
  }
  print(text);
  return 0;
}

int show(Request& request) {
  if (request.arguments.size() != 1)
    throw UsageError("'show' takes the name of one scenario; see 'surely list'");
  print(scenario_named(request.arguments[0]).text);
  return 0;
}

}  // namespace surely::app
