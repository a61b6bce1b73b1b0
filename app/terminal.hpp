#pragma once
/// Habits of a program on a terminal: colour, width, and a bar for work that takes a while.

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "report/report.hpp"

namespace surely::app {

/// Colour only on a terminal and not under NO_COLOR; 80 columns unless the terminal has more.
report::Style style_for(std::FILE* stream);

/// Writes to standard output. Throws UsageError if that fails for any reason but a closed pipe.
void print(std::string_view text);
/// Writes to standard error.
void tell(std::string_view text);

/// While it lives, and after its first second, shows a bar on standard error if that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();

  /// May be called from any thread.
  void set(double share) { share_ = share; }
  /// Prints without running into the bar.
  void print_above(std::string_view text);

 private:
  void draw_until_done();
  void erase();

  std::atomic<double> share_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_done_ = false, is_drawn_ = false;
  std::thread drawer_;
};

}  // namespace surely::app
