// Runs a block functor on the host: one block after another, each on as many real threads as it would have on a GPU,
// so that the sanitizers see the kernel's own races and stray accesses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "weft/block/context.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail {

class cpu_block;

class cpu_thread {
 public:
  cpu_thread(cpu_block& block, int thread) : block_(&block), thread_(thread) {}

  int thread() const { return thread_; }
  void sync() const { any(false); }
  bool any(bool condition) const;
  unsigned ballot(bool condition) const;
  void sync_warp() const { ballot(false); }
  static void atomic_max(unsigned* at, unsigned value);
  static unsigned atomic_increment(unsigned* at) { return __atomic_fetch_add(at, 1, __ATOMIC_RELAXED); }
  static std::uint64_t atomic_load(std::uint64_t* at);
  static void atomic_store(std::uint64_t* at, std::uint64_t value);
  static std::uint64_t atomic_add(std::uint64_t* at, std::uint64_t value);

  template <class T>
  T shuffle(const T& value, int from_lane) const {
    T result = value;
    exchange(&result, &value, sizeof(T), from_lane);
    return result;
  }

  /// The copy is made by wait_for_copies(), so a kernel that forgets to wait reads stale values here too.
  template <int Bytes>
  void copy_async(void* to, const void* from) const {
    defer_copy(to, from, Bytes);
  }
  void stream_16_async(void* to, const void* from) const { defer_copy(to, from, 16); }
  void wait_for_copies() const;
  static void prefetch(const void* at) { __builtin_prefetch(at); }

 private:
  void exchange(void* result, const void* value, std::size_t bytes, int from_lane) const;
  void defer_copy(void* to, const void* from, std::size_t bytes) const;

  cpu_block* block_;
  int thread_;
};

struct cpu_launch {
  index blocks;
  int threads;
  std::size_t shared_bytes;
  std::function<void(cpu_thread thread, index block, void* shared)> body;
};

/// Rethrows the first exception of any thread, once its block has ended.
void run_blocks(const call& caller, const cpu_launch& work);

template <class Grid, class Body>
void launch(const call& caller, Grid grid, const Body& body) {
  const auto run = [&](cpu_thread thread, index number, void* shared) {
    block_context<Grid, cpu_thread> block(thread, number, grid.cols);
    run_body(body, block, *static_cast<shared_t<Body>*>(shared));
  };
  run_blocks(caller, {grid.rows * grid.cols, Grid::threads, sizeof(shared_t<Body>), run});
}

}  // namespace weft::detail
