/// Compiles the kernels for AVX-512, AVX2 and the build's own baseline, and picks among them.
///
/// Only Highway's headers are used. Its own dispatch is in its shared library, which times the processor's
/// clock as it loads: milliseconds that every run would pay, even one that does not sample.

#include "sample/kernels/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "sample/kernels/elementary.hpp"
#include "sample/random.hpp"

#define HWY_WANT_AVX3_DL
#if defined(__x86_64__) && !defined(__SSSE3__)
#define SURELY_DISPATCH 1
#define HWY_DISABLED_TARGETS (~(HWY_AVX3_DL | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define SURELY_DISPATCH 0
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

#ifdef __clang__
#define SURELY_VECTORISE _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#define SURELY_SCALAR _Pragma("clang loop vectorize(disable) unroll_count(4)")
#else
#define SURELY_VECTORISE _Pragma("GCC ivdep")
#define SURELY_SCALAR _Pragma("GCC unroll 4")
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sample/kernels/kernels.cpp"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace surely::sample::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "sample/kernels/arithmetic-inl.hpp"
#include "sample/kernels/collections-inl.hpp"
// These use what those above define.
#include "sample/kernels/cells-inl.hpp"
#include "sample/kernels/random-inl.hpp"
#include "sample/kernels/selection-inl.hpp"
#include "sample/kernels/sums-inl.hpp"

Kernels make_kernels(const char* name) {
  Kernels kernels{name};
  define_arithmetic(kernels);
  define_collections<std::int8_t>(kernels, Lane::I8);
  define_collections<std::int16_t>(kernels, Lane::I16);
  define_collections<std::int32_t>(kernels, Lane::I32);
  define_cells(kernels);
  define_random(kernels);
  define_selection(kernels);
  kernels.power_sums = power_sums;
  kernels.extremes = extremes;
  return kernels;
}

}  // namespace
}  // namespace surely::sample::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace surely::sample {
namespace {

std::vector<const Kernels*> find_supported() {
  std::vector<const Kernels*> found;
#if SURELY_DISPATCH
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                        __builtin_cpu_supports("fma") && __builtin_cpu_supports("aes") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("pclmul");
  // Ice Lake, Zen 4 and later. They can compress bytes, and do not slow their clocks for wide vectors.
  if (has_avx2 && __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("gfni") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bitalg")) {
    static const Kernels avx512 = N_AVX3_DL::make_kernels("avx512");
    found.push_back(&avx512);
  }
  if (has_avx2) {
    static const Kernels avx2 = N_AVX2::make_kernels("avx2");
    found.push_back(&avx2);
  }
#endif
  static const Kernels baseline = HWY_STATIC_DISPATCH(make_kernels)("baseline");
  found.push_back(&baseline);
  return found;
}

}  // namespace

std::span<const Kernels* const> supported_kernels() {
  static const std::vector<const Kernels*> supported = find_supported();
  return supported;
}

const Kernels& default_kernels() {
  const char* wanted = std::getenv("SURELY_SIMD");
  for (const Kernels* kernels : supported_kernels()) {
    if (wanted != nullptr && std::string_view(wanted) == kernels->name) return *kernels;
  }
  return *supported_kernels().front();
}

}  // namespace surely::sample
#endif
