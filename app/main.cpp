#include <unistd.h>

#include <csignal>

#include "commands.hpp"
#include "diagnostic/deep_stack.hpp"
#include "memory.hpp"
#include "processes.hpp"
#include "report/escape.hpp"
#include "report/layout.hpp"
#include "terminal.hpp"
#include "usage_error.hpp"

namespace surely::app {
namespace {

constexpr std::pair<std::string_view, int (*)(Request&)> commands[] = {
    {"run", run}, {"check", check}, {"sweep", sweep}, {"explain", explain}, {"list", list}, {"show", show}};

int obey(const CommandLine& line, int (*command)(Request&)) {
  Request request = make_request(line);
  const Processes processes(request);
  const int status = command(request);
  return processes.is_first() ? status : 0;
}

void obey(const CommandLine& line) {
  for (const auto& [name, command] : commands) {
    if (name != line.command) continue;
    // All output has been flushed, and freeing every cache would add a tenth to a short run.
    on_deep_stack([&, function = command] { _exit(obey(line, function)); });
  }
  print(line.reply);
}

int fail(std::string_view message) {
  const std::string label = report::paint("error:", report::Colour::Red, style_for(stderr).colour);
  tell("surely: " + label + " " + report::printable(message) + '\n');
  return 2;
}

}  // namespace
}  // namespace surely::app

int main(int count, char** words) {
  using namespace surely::app;
  std::signal(SIGPIPE, SIG_IGN);  // After `| head`, files are still written and the status is still right.
  keep_freed_memory();
  try {
    surely::prepare_deep_stack(set_up_heap);
    obey(read_command_line(count, words));
    return 0;
  } catch (const std::bad_alloc&) {
    return fail("there is not enough memory; try a smaller model or a lower --memory");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}
