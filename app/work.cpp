#include "work.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace surely::app {
namespace {

StopFlag stop_flag = false;

void raise_stop_flag(int /*signal*/) { stop_flag = true; }

/// The alarm rings a second time only if one long operation, such as a call of FLINT, has not seen the flag.
void answer_alarm(int /*signal*/) {
  static std::atomic<bool> has_rung = false;
  stop_flag = true;
  if (!has_rung.exchange(true)) return;
  constexpr std::string_view message = "surely: --timeout cut off a long step, so there is no report\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(3);
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

void set_alarm(double seconds) {
  const auto microseconds = static_cast<long>(std::clamp(seconds * 1e6, 1.0, 1e14));
  const long whole_seconds = microseconds / 1'000'000;
  const itimerval timer{.it_interval = {3 + whole_seconds / 10, 0},
                        .it_value = {whole_seconds, microseconds % 1'000'000}};
  handle(SIGALRM, answer_alarm, 0);
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

Work::Work(const Request& request) : options(request.options) {
  options.sampling.stop = &stop_flag;
  options.sampling.progress = [this](double share) { progress.set(share); };
  if (request.seed_is_random) tell("seed " + std::to_string(options.sampling.seed) + '\n');
  handle(SIGINT, raise_stop_flag, SA_RESETHAND);  // A second Ctrl-C ends the program.
  if (request.timeout) set_alarm(*request.timeout);
}

Work::~Work() {
  std::signal(SIGINT, SIG_DFL);
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
}

void tell_mistake(const Request& request, const compare::RunResult& result) {
  if (!result.error) return;
  compare::RunResult mistake = result;
  const std::vector<std::string>& claims = request.options.claims;
  if (result.error->span &&
      std::find(claims.begin(), claims.end(), result.error->source_line) != claims.end()) {
    mistake.model = "--claim";
    mistake.error->span.line = 1;
  }
  tell(report::error_message(mistake, style_for(stderr)));
}

int conclude(const Request& request, std::span<const compare::RunResult> results) {
  if (request.junit) request.junit->write(report::junit(results));
  int status = 0;
  for (const compare::RunResult& result : results)
    status = compare::worse_status(status, compare::exit_status(result));
  return status;
}

}  // namespace surely::app
