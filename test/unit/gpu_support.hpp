// Streams and graphs for the tests that need a GPU.
#pragma once

#include <cuda_runtime.h>

#include <functional>

#include "support.hpp"
#include "weft/detail/runtime/cuda_check.hpp"

namespace support {

inline void check(cudaError_t status) { weft::detail::check(status, "test"); }

class stream {
 public:
  explicit stream(unsigned flags = cudaStreamNonBlocking) { check(cudaStreamCreateWithFlags(&handle_, flags)); }
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream() { static_cast<void>(cudaStreamDestroy(handle_)); }

  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

/// What `queue` puts on a stream, captured once.
class graph {
 public:
  graph(cudaStream_t on, const std::function<void()>& queue) : stream_(on) {
    check(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    queue();
    check(cudaStreamEndCapture(on, &graph_));
    check(cudaGraphInstantiate(&ready_, graph_));
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() {
    static_cast<void>(cudaGraphExecDestroy(ready_));
    static_cast<void>(cudaGraphDestroy(graph_));
  }

  void replay() const {
    check(cudaGraphLaunch(ready_, stream_));
    check(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t ready_ = nullptr;
};

}  // namespace support
