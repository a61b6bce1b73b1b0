#pragma once
/// The words of a command, sorted but not yet understood.

#include <map>
#include <string>
#include <vector>

namespace surely::app {

struct CommandLine {
  /// "run", "check"...; empty if only help or the version was asked for, which is then `reply`.
  std::string command;
  std::string reply;
  std::vector<std::string> arguments;
  /// The values of each option that was given, by its long name: "--seed".
  std::map<std::string, std::vector<std::string>> options;
};

/// Throws UsageError.
CommandLine read_command_line(int count, char** words);

}  // namespace surely::app
