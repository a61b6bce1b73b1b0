#include <csignal>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "commands.hpp"
#include "diagnostic/deep_stack.hpp"
#include "processes.hpp"
#include "report/escape.hpp"
#include "report/layout.hpp"
#include "terminal.hpp"
#include "usage_error.hpp"

namespace surely::app {
namespace {

constexpr std::pair<std::string_view, int (*)(Request&)> commands[] = {
    {"run", run}, {"check", check}, {"sweep", sweep}, {"explain", explain}, {"list", list}, {"show", show}};

int obey(const CommandLine& line) {
  for (const auto& [name, command] : commands) {
    if (name != line.command) continue;
    Request request = make_request(line);
    const Processes processes(request);
    int status = 0;
    on_deep_stack([&, function = command] { status = function(request); });
    return processes.is_first() ? status : 0;
  }
  print(line.reply);
  return 0;
}

/// Most runs take milliseconds, and would spend a good part of them asking the system for the same pages
/// again.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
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
    return obey(read_command_line(count, words));
  } catch (const std::bad_alloc&) {
    return fail("there is not enough memory; try a smaller model or a lower --memory");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}
