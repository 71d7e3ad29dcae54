// The two loops of the `cpu` back end's quick paths: one over threads, and one over the lanes of vector instructions.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// Borrows a function and hides its type, so that the loops around it are compiled once.
template <class Signature>
class callback;

template <class Result, class... Args>
class callback<Result(Args...)> {
 public:
  template <class F>
  callback(const F& f)
      : function_(&f), call_([](const void* g, Args... args) { return (*static_cast<const F*>(g))(args...); }) {}

  Result operator()(Args... args) const { return call_(function_, args...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

/// Fewer elements than this are not worth waking a thread for.
inline constexpr index task_elements = 1 << 15;

/// Calls `task(n)` for each n below `count`, on OpenMP's threads. Throws the first exception that any of them does.
void run_tasks(index count, callback<void(index)> task);

/// How many threads run_tasks() would use. No result may depend on it.
int task_threads();

/// Enough to fill several vector registers, and too many for g++ to unroll before it vectorises.
inline constexpr index host_lanes = 32;

/// Calls `step(j)` for each j below `count`. No step may read what another writes. At -O2, g++ vectorises only a loop
/// whose length it knows, and `omp simd` would not let an exception out.
template <class Step>
[[gnu::flatten]] inline void for_each_lane(index count, const Step step) {
  index first = 0;
  for (; first + host_lanes <= count; first += host_lanes) {
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 1
#endif
    for (index j = 0; j < host_lanes; ++j) step(first + j);
  }
#pragma GCC unroll 1
  for (index j = first; j < count; ++j) {
    step(j);
    asm("");  // Keeps these few steps from being vectorised too, which would double the time to compile.
  }
}

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__)
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(const Work& work) {
  return work();
}

template <class Work>
[[gnu::noinline]] auto with_sse2(const Work& work) {
  return work();
}

/// `work()`, by AVX2 if the processor has it: SSE2 cannot compare or select 64-bit lanes. It fuses no multiply with an
/// add, so the bits are the same.
template <class Work>
auto with_wide_lanes(const Work& work) {
  return __builtin_cpu_supports("avx2") ? with_avx2(work) : with_sse2(work);
}
#else
template <class Work>
auto with_wide_lanes(const Work& work) {
  return work();
}
#endif

}  // namespace weft::detail
