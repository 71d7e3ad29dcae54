// The work that Weft has queued on one GPU, known by events. Nothing here makes one stream wait for another.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "weft/detail/runtime/cuda_check.hpp"

namespace weft::detail {

/// An event at the end of some work. It is not recorded again while it is shared.
using mark = std::shared_ptr<CUevent_st>;

/// Whether all that work is done.
bool passed(const std::vector<mark>& marks);
void wait_until_passed(const std::vector<mark>& marks, const char* call);

bool is_captured(cudaStream_t stream, const char* call);

class queued_work {
 public:
  explicit queued_work(const char* call);

  /// Marks the end of the work now on `stream`. A stream may be destroyed before anyone waits, so this cannot be lazy.
  mark note(cudaStream_t stream, const char* call);

  /// What is unfinished of the noted work, and of all that is on the default stream.
  std::vector<mark> pending(bool on_own_thread_too, const char* call);

 private:
  struct stream_end {
    unsigned long long stream_id;
    mark end;
  };

  mark unused_event(const char* call);
  void forget_finished();

  /// An empty blocking stream, whose events therefore follow the default stream's work. An event on the default stream
  /// itself would order all the user's blocking streams, and spoil a capture on any of them.
  cudaStream_t behind_default_ = nullptr;

  std::mutex mutex_;
  std::vector<stream_end> ends_;
  std::vector<mark> spare_;
};

}  // namespace weft::detail
