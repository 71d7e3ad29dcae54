// One GPU's memory. What is given up waits in a list on the host until its work is done, so no stream waits for it.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <vector>

#include "block_cache.hpp"
#include "queued_work.hpp"

namespace weft::detail {

class pool {
 public:
  /// `before_reset` is the pool that the device had before cudaDeviceReset, or null. Its memory outlives its context.
  pool(int ordinal, queued_work& work, pool* before_reset, const char* call);

  std::size_t capacity() const { return capacity_; }

  /// What no program has taken, and what this pool keeps for reuse.
  std::size_t free_bytes(const char* call) const;

  /// False on a card with no memory pools, whose memory comes from cudaMalloc and goes with its context.
  bool is_stream_ordered() const { return handle_ != nullptr; }

  /// A container's memory, which any stream may use at once.
  void* take(std::size_t bytes, const char* call);

  /// Frees that once the work now queued is done. Waits for it if much of the card would be held up, because the
  /// user's own cudaMalloc could not get at it.
  void retire(memory_block given_up, bool on_own_thread_too, const char* call);

  /// Waits for the queued work, and frees what that held up.
  void finish_work(bool on_own_thread_too, const char* call);

  /// Memory that is ready in the order of `stream`, and its return.
  void* take_scratch(std::size_t bytes, cudaStream_t stream, const char* call);
  void give_back_scratch(void* memory, std::size_t bytes, cudaStream_t stream, const char* call);

  /// Frees what no work can still be using.
  void collect(const char* call);

 private:
  struct block {
    void* memory;
    std::size_t bytes;
    std::vector<mark> marks;
    unsigned long long stream_id = 0;  ///< Of the only stream that can still be using a block of scratch.
  };

  void* take_for_any_stream(std::size_t bytes, const char* call);
  void count_containers(std::size_t taken, std::size_t given_up, const char* call);
  bool cuda_orders(cudaStream_t stream, const char* call) const;
  void* allocate(std::size_t bytes, cudaStream_t stream, const char* call);
  cudaError_t try_allocate(void** memory, std::size_t bytes, cudaStream_t stream) const;
  void give_to_graph(void* memory, std::size_t bytes, cudaStream_t stream, const char* call);
  std::size_t add_retired(block given_up);
  std::size_t retire_all(const std::vector<memory_block>& given_up, const std::vector<mark>& marks);
  void free_now(const std::vector<memory_block>& unused, const char* call);

  queued_work& work_;
  std::size_t capacity_;
  cudaMemPool_t handle_ = nullptr;
  cudaStream_t idle_stream_ = nullptr;  ///< It only ever allocates and frees.

  // A trip to CUDA's pool costs about as much as a launch, and so does a mark. These three spare small blocks both.
  block_cache unused_;
  block_cache unmarked_;  ///< Given up, and waiting to share the next marks, which cover all that earlier ones would.
  block_cache default_scratch_;  ///< In use by the default stream at most.

  std::mutex count_mutex_;
  std::size_t container_bytes_ = 0;

  std::mutex mutex_;  ///< Never held over a CUDA call that may wait, since CUDA's own threads take it.
  std::deque<block> retired_;
  std::size_t retired_bytes_ = 0;
  std::vector<block> scratch_;  ///< Given up too, and kept apart for its stream to take again.
};

}  // namespace weft::detail
