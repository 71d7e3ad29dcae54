// The one GPU kernel behind every block functor.
#pragma once

#include "weft/block/context.hpp"
#include "weft/block/grid.hpp"

namespace weft::detail {

struct gpu_thread {
  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static bool any(bool condition) { return __syncthreads_or(condition ? 1 : 0) != 0; }
  __device__ static unsigned ballot(bool condition) { return __ballot_sync(~0U, condition ? 1 : 0); }
  __device__ static void sync_warp() { __syncwarp(); }
  __device__ static void atomic_max(unsigned* at, unsigned value) { atomicMax(at, value); }
  __device__ static unsigned atomic_increment(unsigned* at) { return atomicAdd(at, 1); }

  __device__ static std::uint64_t atomic_load(const std::uint64_t* at) {
    std::uint64_t value = 0;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(at) : "memory");
    return value;
  }
  __device__ static void atomic_store(std::uint64_t* at, std::uint64_t value) {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(at), "l"(value) : "memory");
  }
  __device__ static std::uint64_t atomic_add(std::uint64_t* at, std::uint64_t value) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(at), value);
  }

  template <class T>
  __device__ static T shuffle(T value, int from_lane) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    WEFT_UNROLL
    for (unsigned& word : words) word = __shfl_sync(~0U, word, from_lane);
    memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  template <int Bytes>
  __device__ WEFT_INLINE static void copy_async(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(Bytes) : "memory");
#else
    memcpy(to, from, Bytes);
#endif
  }

  __device__ WEFT_INLINE static void stream_16_async(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
    memcpy(to, from, 16);
#endif
  }

  __device__ WEFT_INLINE static void prefetch(const void* at) { asm volatile("prefetch.L2 [%0];" ::"l"(at)); }

  __device__ WEFT_INLINE static void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }
};

/// A functor may ask for registers to be rationed so that `resident_blocks` of its blocks fit on one multiprocessor.
template <class Body>
inline constexpr int resident_blocks_of = 1;
template <class Body>
  requires requires { Body::resident_blocks; }
inline constexpr int resident_blocks_of<Body> = Body::resident_blocks;

// Asking for more threads than a multiprocessor holds draws a warning.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
inline constexpr int most_resident_threads = 1024;
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && (__CUDA_ARCH__ < 900 || __CUDA_ARCH__ >= 1100)
inline constexpr int most_resident_threads = 1536;
#else
inline constexpr int most_resident_threads = 2048;
#endif

template <class Grid, class Body>
__global__ void __launch_bounds__(Grid::threads,
                                  min_of(resident_blocks_of<Body>, most_resident_threads / Grid::threads))
    block_kernel(const __grid_constant__ Body body, index first_block, index grid_cols) {
  alignas(128) extern __shared__ unsigned char shared_bytes[];
  block_context<Grid, gpu_thread> block({}, first_block + blockIdx.x, grid_cols);
  run_body(body, block, *reinterpret_cast<shared_t<Body>*>(shared_bytes));
}

}  // namespace weft::detail
