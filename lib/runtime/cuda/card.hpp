// What Weft keeps for each GPU: its pool, its two housekeeping streams, and the work it has queued there.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "weft/core/cuda_check.hpp"

namespace weft::detail {

/// Lets this thread make housekeeping calls while a stream is being captured, which CUDA otherwise forbids.
class outside_capture {
 public:
  outside_capture() noexcept { swap_mode(); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { swap_mode(); }

 private:
  // This fails only when there is no driver, which the next checked call reports.
  void swap_mode() noexcept { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }

  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

class card {
 public:
  /// That of the current context. It is never destroyed, since containers with static storage outlive everything else.
  static card& current(const char* call);

  int ordinal() const { return ordinal_; }
  int multiprocessors() const { return multiprocessors_; }
  std::size_t capacity() const { return capacity_; }

  /// Where containers are allocated and filled. It never waits for users' streams.
  cudaStream_t setup_stream() const { return setup_; }

  /// Pool memory that is ready in the order of `stream`.
  void* take(const char* call, std::size_t bytes, cudaStream_t stream) const;

  /// Returns memory to the pool once the default stream and all noted work have passed this point.
  void release(void* memory) noexcept;

  /// Marks the end of the work now on `stream`. A stream may be destroyed before anyone waits, so this cannot be lazy.
  void note(cudaStream_t stream);

  void wait_for_noted_work(const char* call);

 private:
  struct mark {
    unsigned long long stream_id;
    cudaEvent_t event;
  };

  card(unsigned long long context, const char* call);
  void forget_finished_work();
  void release_in_order();

  unsigned long long context_;
  int ordinal_ = 0;
  int multiprocessors_ = 0;
  std::size_t capacity_ = 0;
  cudaMemPool_t pool_ = nullptr;
  cudaStream_t setup_ = nullptr;
  cudaStream_t releases_ = nullptr;
  cudaEvent_t default_stream_mark_ = nullptr;

  std::mutex mutex_;
  std::vector<mark> marks_;
  std::vector<cudaEvent_t> spare_events_;
  std::vector<void*> unreleased_;
};

}  // namespace weft::detail
