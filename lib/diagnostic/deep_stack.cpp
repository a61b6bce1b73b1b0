#include "diagnostic/deep_stack.hpp"

#include <pthread.h>

#include <exception>
#include <new>

namespace surely {
namespace {

constexpr std::size_t stack_bytes = std::size_t{192} << 20;
thread_local bool stack_is_deep = false;

struct Job {
  const std::function<void()>& work;
  std::exception_ptr thrown;
};

void* run_job(void* argument) {
  auto& job = *static_cast<Job*>(argument);
  stack_is_deep = true;
  try {
    job.work();
  } catch (...) {
    job.thrown = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void on_deep_stack(const std::function<void()>& work) {
  if (stack_is_deep) return work();
  Job job{work, nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread;
  const int failed = pthread_create(&thread, &attributes, run_job, &job);
  pthread_attr_destroy(&attributes);
  if (failed != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  if (job.thrown) std::rethrow_exception(job.thrown);
}

}  // namespace surely
