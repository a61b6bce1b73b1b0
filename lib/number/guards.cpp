/// Also routes FLINT's and GMP's allocations through here, so that any thread that has used FLINT frees its
/// caches when it ends, and a failed one gives a message and a status instead of an abort.

#include "number/guards.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "diagnostic/error.hpp"
#include "diagnostic/limits.hpp"
#include "number/flint.hpp"

namespace surely {
namespace {

struct ThreadCaches {
  ~ThreadCaches() { flint_cleanup(); }
};

void* allocated(void* memory) {
  thread_local const ThreadCaches caches;
  if (memory != nullptr) return memory;
  // GMP's manual forbids throwing here: a number may be left pointing at limbs that were freed.
  std::fputs("surely: error: there is not enough memory; try a smaller model or a lower --memory\n", stderr);
  std::_Exit(2);
}

void* allocate(std::size_t bytes) { return allocated(std::malloc(bytes)); }
void* allocate_zeroed(std::size_t count, std::size_t bytes) { return allocated(std::calloc(count, bytes)); }
void* reallocate(void* memory, std::size_t bytes) { return allocated(std::realloc(memory, bytes)); }
void* reallocate_limbs(void* memory, std::size_t, std::size_t bytes) { return reallocate(memory, bytes); }

[[maybe_unused]] const bool allocations_are_routed = [] {
  __flint_set_memory_functions(allocate, allocate_zeroed, reallocate, std::free);
  mp_set_memory_functions(allocate, reallocate_limbs, nullptr);
  return true;
}();

}  // namespace

void fail_division_by_zero() { throw ModelError("division by zero"); }

void require_bits(double bits) {
  if (bits <= static_cast<double>(limits::number_bits)) return;
  throw LimitError(fmt::format("this number is too large: the limit is {} bits", limits::number_bits));
}

}  // namespace surely
