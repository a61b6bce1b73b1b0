/// Each calling thread keeps one helper thread for its whole life. Starting and ending a helper for each call
/// would take longer than a small model does, since FLINT's caches go with it.

#include "diagnostic/deep_stack.hpp"

#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

namespace surely {
namespace {

constexpr std::size_t stack_bytes = std::size_t{192} << 20;
thread_local bool stack_is_deep = false;

class DeepThread {
 public:
  explicit DeepThread(std::function<void()> preparation = {}) : preparation_(std::move(preparation)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const int failed = pthread_create(&thread_, &attributes, serve, this);
    pthread_attr_destroy(&attributes);
    if (failed != 0) throw std::bad_alloc();
  }
  DeepThread(const DeepThread&) = delete;
  DeepThread& operator=(const DeepThread&) = delete;
  ~DeepThread() {
    run([this] { is_over_ = true; });
    pthread_join(thread_, nullptr);
  }

  void run(const std::function<void()>& work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    changed_.notify_one();
    changed_.wait(lock, [&] { return work_ == nullptr; });
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  }

  /// After a fork, the thread is in the parent only.
  bool is_in_this_process() const { return process_ == getpid(); }

 private:
  static void* serve(void* argument) {
    auto& self = *static_cast<DeepThread*>(argument);
    stack_is_deep = true;
    if (self.preparation_) self.preparation_();
    for (std::unique_lock lock(self.mutex_); !self.is_over_; self.changed_.notify_one()) {
      self.changed_.wait(lock, [&] { return self.work_ != nullptr; });
      try {
        (*self.work_)();
      } catch (...) {
        self.thrown_ = std::current_exception();
      }
      self.work_ = nullptr;
    }
    return nullptr;
  }

  const std::function<void()> preparation_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr thrown_;
  bool is_over_ = false;
  pid_t process_ = getpid();
  pthread_t thread_{};
};

struct EndThread {
  void operator()(DeepThread* thread) const {
    if (thread->is_in_this_process()) delete thread;
  }
};

thread_local std::unique_ptr<DeepThread, EndThread> helper;

}  // namespace

void prepare_deep_stack(std::function<void()> work) { helper.reset(new DeepThread(std::move(work))); }

void on_deep_stack(const std::function<void()>& work) {
  if (stack_is_deep) return work();
  if (!helper || !helper->is_in_this_process()) helper.reset(new DeepThread);
  helper->run(work);
}

}  // namespace surely
