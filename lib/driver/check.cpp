#include "driver/check.hpp"

#include <algorithm>
#include <future>
#include <mutex>

namespace surely::driver {

std::vector<compare::RunResult> check(std::span<const Source> sources, const Options& options,
                                      const std::function<void(const compare::RunResult&)>& finished) {
  const std::size_t workers =
      std::max<std::size_t>(std::min<std::size_t>(sources.size(), options.sampling.threads), 1);
  Options each = options;
  each.sampling.threads = options.sampling.threads / workers;
  each.sampling.progress = {};

  std::vector<compare::RunResult> results(sources.size());
  std::vector<bool> is_done(sources.size());
  std::atomic<std::size_t> started = 0;
  std::size_t told = 0;
  std::mutex telling;
  const auto work = [&] {
    for (std::size_t i = started++; i < sources.size(); i = started++) {
      results[i] = run(sources[i], each);
      const std::lock_guard lock(telling);
      for (is_done[i] = true; told < sources.size() && is_done[told]; ++told) {
        if (finished) finished(results[told]);
      }
      if (options.sampling.progress) options.sampling.progress(static_cast<double>(told) / sources.size());
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < workers; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
  return results;
}

}  // namespace surely::driver
