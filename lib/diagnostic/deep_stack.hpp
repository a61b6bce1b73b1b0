#pragma once

#include <functional>

namespace surely {

/// Runs `work` with a stack that holds the deepest recursion that the limits allow, waits for it, and
/// rethrows what it throws. Calls inside `work` run in place.
void on_deep_stack(const std::function<void()>& work);

/// Starts `work`, which must not throw, on the thread that later calls will run on, and does not wait for it.
void prepare_deep_stack(std::function<void()> work);

}  // namespace surely
