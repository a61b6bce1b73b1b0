#pragma once

#include <cstddef>
#include <functional>

namespace surely::exact::general {

/// Calls `work` with each number below `count`, on up to `threads` threads. If any throw, the exception of
/// the lowest number is thrown again here, so that the outcome does not depend on the threads.
void for_each_lane(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace surely::exact::general
