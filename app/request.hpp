#pragma once

#include "command_line.hpp"
#include "driver/run.hpp"
#include "output_file.hpp"
#include "report/report.hpp"

namespace surely::app {

/// A command whose options have been checked.
struct Request {
  std::string command;
  std::vector<std::string> arguments;
  /// The model given with -e.
  std::optional<std::string> source;
  driver::Options options;
  report::Style style;
  std::optional<double> timeout;
  std::optional<OutputFile> plot, junit;
  bool seed_is_random = false;
  bool show_ir = false;
};

/// Throws UsageError. Of an option that is given twice, the last counts.
Request make_request(const CommandLine& line);

}  // namespace surely::app
