// One GPU's memory. What is given up waits in a list on the host until its work is done, so no stream waits for it.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <vector>

#include "queued_work.hpp"

namespace weft::detail {

class pool {
 public:
  /// `before_reset` is the pool that the device had before cudaDeviceReset, or null. Its memory outlives its context.
  pool(int ordinal, queued_work& work, pool* before_reset, const char* call);

  std::size_t capacity() const { return capacity_; }

  /// False on a card with no memory pools, whose memory comes from cudaMalloc and goes with its context.
  bool is_stream_ordered() const { return handle_ != nullptr; }

  /// Memory that any stream may use at once.
  void* take(std::size_t bytes, const char* call);

  /// Frees memory once `marks` have passed. Waits for them if much of the card would be held up, because the user's own
  /// cudaMalloc could not get at it.
  void retire(void* memory, std::size_t bytes, const std::vector<mark>& marks, const char* call);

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

  bool cuda_orders(cudaStream_t stream, const char* call) const;
  void* allocate(std::size_t bytes, cudaStream_t stream, const char* call);
  cudaError_t try_allocate(void** memory, std::size_t bytes, cudaStream_t stream) const;
  void give_to_graph(void* memory, std::size_t bytes, cudaStream_t stream, const char* call);
  std::size_t add_retired(block given_up);

  queued_work& work_;
  std::size_t capacity_ = 0;
  cudaMemPool_t handle_ = nullptr;
  cudaStream_t idle_stream_ = nullptr;  ///< It only ever allocates and frees.

  std::mutex mutex_;  ///< Never held over a CUDA call that may wait, since CUDA's own threads take it.
  std::deque<block> retired_;
  std::size_t retired_bytes_ = 0;
  std::vector<block> scratch_;  ///< Given up too, and kept apart for its stream to take again.
};

}  // namespace weft::detail
