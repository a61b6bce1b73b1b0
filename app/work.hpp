#pragma once
/// What every command that runs models does before and after.

#include "request.hpp"
#include "terminal.hpp"

namespace surely::app {

/// While it lives, Ctrl-C and --timeout stop the engines instead of the program, and progress is shown.
class Work {
 public:
  explicit Work(const Request& request);
  ~Work();

  /// The request's options, tied to the stop flag and the progress bar.
  driver::Options options;
  ProgressBar progress;
};

/// Shows the mistake in a run, if it has one, on standard error.
void tell_mistake(const Request& request, const compare::RunResult& result);

/// Writes the JUnit report if one was asked for, and returns the exit status.
int conclude(const Request& request, std::span<const compare::RunResult> results);

}  // namespace surely::app
