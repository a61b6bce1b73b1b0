#include "sample/chunks.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "diagnostic/deep_stack.hpp"

namespace surely::sample {
namespace {

Merge rethrower() {
  return [thrown = std::current_exception()]() -> bool { std::rethrow_exception(thrown); };
}

class ChunkQueue {
 public:
  ChunkQueue(std::uint64_t count, unsigned threads) : end_(count), lead_(std::uint64_t{8} * threads) {}

  /// Does chunks until none is left.
  void serve(const std::function<Worker()>& make_worker) {
    Worker worker;
    std::unique_lock lock(mutex_);
    while (true) {
      room_.wait(lock, [&] { return next_ < merged_ + lead_ || next_ >= end_; });
      if (next_ >= end_) return;
      const std::uint64_t chunk = next_++;
      lock.unlock();
      Merge merge;
      try {
        if (!worker) worker = make_worker();
        merge = worker(chunk);
      } catch (...) {
        merge = rethrower();
      }
      lock.lock();
      waiting_.emplace(chunk, std::move(merge));
      merge_in_order();
      room_.notify_all();
    }
  }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void merge_in_order() {
    while (merged_ < end_ && waiting_.contains(merged_)) {
      try {
        if (!waiting_.extract(merged_++).mapped()()) end_ = merged_;
      } catch (...) {
        thrown_ = std::current_exception();
        end_ = merged_;
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable room_;
  std::map<std::uint64_t, Merge> waiting_;
  std::uint64_t next_ = 0, merged_ = 0, end_, lead_;
  std::exception_ptr thrown_;
};

}  // namespace

void run_chunks(std::uint64_t count, unsigned threads, const std::function<Worker()>& make_worker) {
  threads = std::clamp<std::uint64_t>(count, 1, std::max(threads, 1U));
  ChunkQueue queue(count, threads);
  const auto serve = [&] { on_deep_stack([&] { queue.serve(make_worker); }); };
  // A thread that the system refuses only makes the run slower.
  const auto help = [&] {
    try {
      serve();
    } catch (const std::bad_alloc&) {
      return;
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < threads) helpers.emplace_back(help);
    } catch (const std::system_error&) {
      helpers.shrink_to_fit();
    }
    serve();
  }
  queue.rethrow();
}

}  // namespace surely::sample
