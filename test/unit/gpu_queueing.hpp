// Ways to hold up a stream, and work to queue behind them.
#pragma once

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
