#include "driver/check.hpp"

#include "driver/side_by_side.hpp"

namespace surely::driver {

std::vector<compare::RunResult> check(std::span<const Source> sources, const Options& options,
                                      const std::function<void(const compare::RunResult&)>& finished) {
  return run_side_by_side(
      sources.size(), options,
      [&](std::size_t index, const Options& each) { return run(sources[index], each); },
      [&](const compare::RunResult& result) {
        if (finished) finished(result);
        return true;
      });
}

}  // namespace surely::driver
