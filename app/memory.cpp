#include "memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "number/integer.hpp"

namespace surely::app {
namespace {

constexpr int heap_step = 30 << 20;

}  // namespace

void keep_freed_memory() {
  mallopt(M_TOP_PAD, heap_step);
  mallopt(M_MMAP_THRESHOLD, heap_step);
  mallopt(M_TRIM_THRESHOLD, 2 * heap_step);
}

void set_up_heap() {
  // The advice stays with the pages when the block is freed, and what is allocated next comes from them.
  constexpr std::size_t huge_page = 2 << 20, bytes = heap_step - 2 * huge_page;
  void* block = std::aligned_alloc(huge_page, bytes);
  if (block != nullptr) madvise(block, bytes, MADV_HUGEPAGE);
  std::free(block);
  // The heap starts with small pages, which this passes over without touching them.
  static const std::unique_ptr<char[]> skipped = std::make_unique_for_overwrite<char[]>(huge_page);
  const Integer first_long_integer = INT64_MAX;
}

void fit_address_space(unsigned& threads) {
  constexpr rlim_t bytes_per_thread = rlim_t{768} << 20;
  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY) return;
  threads = std::clamp<rlim_t>(space.rlim_cur / bytes_per_thread, 1, threads);
  mallopt(M_ARENA_MAX, static_cast<int>(threads) + 1);
}

}  // namespace surely::app
