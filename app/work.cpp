#include "work.hpp"

#include <sys/time.h>

#include <algorithm>
#include <csignal>

namespace surely::app {
namespace {

StopFlag stop_flag = false;

void raise_stop_flag(int /*signal*/) { stop_flag = true; }

/// Once only, so that a second Ctrl-C ends the program.
void stop_on(int signal) {
  struct sigaction action {};
  action.sa_handler = raise_stop_flag;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

void set_alarm(double seconds) {
  const auto microseconds = static_cast<long>(std::clamp(seconds * 1e6, 1.0, 1e14));
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  stop_on(SIGALRM);
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

Work::Work(const Request& request) : options(request.options) {
  options.sampling.stop = &stop_flag;
  options.sampling.progress = [this](double share) { progress.set(share); };
  if (request.seed_is_random) tell("seed " + std::to_string(options.sampling.seed) + '\n');
  stop_on(SIGINT);
  if (request.timeout) set_alarm(*request.timeout);
}

Work::~Work() { std::signal(SIGINT, SIG_DFL); }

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
