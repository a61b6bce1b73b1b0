#include "terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "usage_error.hpp"

namespace surely::app {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb"; }

}  // namespace

report::Style style_for(std::FILE* stream) {
  report::Style style;
  style.colour = is_terminal(stream) && environment("NO_COLOR").empty();
  winsize size{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
    style.width = std::clamp<std::size_t>(size.ws_col, 80, 100);
  return style;
}

void print(std::string_view text) {
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!is_written && errno != EPIPE)
    throw UsageError(fmt::format("cannot write the report: {}", std::strerror(errno)));
}

void tell(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

ProgressBar::ProgressBar() {
  if (is_terminal(stderr)) drawer_ = std::thread([this] { draw_until_done(); });
}

ProgressBar::~ProgressBar() {
  if (!drawer_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_done_ = true;
    erase();
  }
  wake_.notify_one();
  drawer_.join();
}

void ProgressBar::print_above(std::string_view text) {
  const std::lock_guard lock(mutex_);
  erase();
  print(text);
}

void ProgressBar::draw_until_done() {
  constexpr int cells = 30, ticks_per_second = 5;
  std::unique_lock lock(mutex_);
  for (int tick = 1;
       !wake_.wait_for(lock, std::chrono::milliseconds(1000 / ticks_per_second), [&] { return is_done_; });
       ++tick) {
    if (tick < ticks_per_second) continue;
    const double share = share_;
    std::string bar;
    for (int cell = 0; cell < cells; ++cell) {
      // With no share to show, as while the solver works alone, one cell wanders.
      const bool is_full = share > 0 && share < 1 ? cell < share * cells : cell == tick % cells;
      bar += is_full ? "█" : "░";
    }
    tell(fmt::format("\r{} {} s  Ctrl-C stops and reports", bar, tick / ticks_per_second));
    is_drawn_ = true;
  }
}

void ProgressBar::erase() {
  if (std::exchange(is_drawn_, false)) tell("\r\x1b[K");
}

}  // namespace surely::app
