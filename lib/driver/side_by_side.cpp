#include "driver/side_by_side.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "diagnostic/deep_stack.hpp"

namespace surely::driver {

std::vector<compare::RunResult> run_side_by_side(std::size_t count, const Options& options, const Job& job,
                                                 const Listener& listener) {
  const std::size_t workers =
      std::max<std::size_t>(std::min<std::size_t>(count, options.sampling.threads), 1);
  Options each = options;
  each.sampling.threads = options.sampling.threads / workers;
  each.sampling.progress = {};

  std::vector<compare::RunResult> results(count);
  std::vector<bool> is_done(count);
  std::atomic<std::size_t> started = 0, wanted = count;
  std::size_t told = 0;
  std::mutex telling;
  const auto work = [&] {
    for (std::size_t i = started++; i < wanted; i = started++) {
      results[i] = job(i, each);
      const std::lock_guard lock(telling);
      for (is_done[i] = true; told < wanted && is_done[told]; ++told) {
        if (!listener(results[told])) wanted = told + 1;
      }
      if (options.sampling.progress) options.sampling.progress(static_cast<double>(told) / count);
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < workers; ++i)
    helpers.push_back(std::async(std::launch::async, [&] { on_deep_stack(work); }));
  on_deep_stack(work);
  for (auto& helper : helpers) helper.get();
  results.resize(wanted);
  return results;
}

}  // namespace surely::driver
