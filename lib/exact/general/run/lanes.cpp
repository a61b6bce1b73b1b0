#include "exact/general/run/lanes.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include "number/flint.hpp"

namespace surely::exact::general {

void for_each_lane(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> thrown(count);
  const auto take_lanes = [&] {
    for (std::size_t lane = next++; lane < count; lane = next++) {
      try {
        work(lane);
      } catch (...) {
        thrown[lane] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < std::min<std::size_t>(threads, count)) {
      helpers.emplace_back([&] {
        take_lanes();
        flint_cleanup();
      });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
  take_lanes();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& exception : thrown) {
    if (exception) std::rethrow_exception(exception);
  }
}

}  // namespace surely::exact::general
