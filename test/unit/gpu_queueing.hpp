// Ways to hold up a stream or keep one captured, and work to queue meanwhile.
#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "gpu_support.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/algorithms/matmul.hpp"
#include "weft/views/transpose.hpp"

namespace support {

/// Holds up a stream, so that anything not ordered after it runs first.
inline void keep_busy(cudaStream_t stream) {
  check(cudaLaunchHostFunc(stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }, nullptr));
}

/// Holds up a stream until it is opened. It opens by itself in the end, so that a call that waits fails and does not
/// hang.
class gate {
 public:
  explicit gate(cudaStream_t stream) : stream_(stream) {
    check(cudaLaunchHostFunc(
        stream, [](void* self) { static_cast<gate*>(self)->opened_.wait_for(std::chrono::seconds(20)); }, this));
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() {
    open_.set_value();
    static_cast<void>(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_;
  std::promise<void> open_;
  std::future<void> opened_ = open_.get_future();
};

/// Calls `work()` while another thread captures one graph after another, and returns how many of those were spoiled.
inline int spoiled_captures_beside(unsigned stream_flags, const std::function<void()>& work) {
  const stream captured(stream_flags);
  weft::vector<int> target(100);
  std::atomic<bool> capturing = false;
  std::atomic<bool> done = false;
  auto spoiled = std::async(std::launch::async, [&] {
    int count = 0;
    while (!done) {
      check(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
      const cudaError_t queued = cudaMemsetAsync(target.data(), 0, 400, captured);
      capturing = true;
      std::this_thread::sleep_for(std::chrono::microseconds(500));
      cudaGraph_t made = nullptr;
      const cudaError_t ended = cudaStreamEndCapture(captured, &made);
      if (queued != cudaSuccess || ended != cudaSuccess) ++count;
      if (made != nullptr) check(cudaGraphDestroy(made));
    }
    return count;
  });
  while (!capturing) std::this_thread::yield();
  BOOST_CHECK_NO_THROW(work());
  done = true;
  return spoiled.get();
}

/// Calls that between them take cuBLAS, scratch memory, a temporary, and each kind of kernel.
struct mixed_calls {
  const int n = crawling() ? 64 : 512;
  const int k = crawling() ? 1000 : 20000;
  weft::matrix<float> square{n, n};
  weft::matrix<int> flat{8, k};
  weft::matrix<int> gram{8, 8};
  weft::matrix<float> seed{n, n};

  template <class Policy>
  void queue(Policy policy) {
    weft::copy(policy, seed, square);
    weft::matmul(policy, square, square, square);
    weft::fill(policy, flat, 2);
    weft::matmul(policy, flat, weft::views::transpose(flat), gram);
  }

  bool is_right_for(float value) const {
    return weft::to_host(square) == std::vector<float>(n * n, value * value * static_cast<float>(n)) &&
           weft::to_host(gram) == std::vector<int>(64, 4 * k);
  }
};

}  // namespace support
