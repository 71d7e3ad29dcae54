// One public call while it runs: its stream, its scratch memory, its trace line and its NVTX range.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <utility>

#include "weft/core/policy.hpp"
#include "weft/detail/device/extent.hpp"
#include "weft/detail/runtime/faults.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail {

/// Whether WEFT_TRACE asks for a line from each call.
bool tracing();

/// How many multiprocessors the current device has.
int multiprocessors();

/// Its compute capability, such as 90. The `cpu` back end has 0.
int capability();

/// Remembers the work on `stream`, for synchronize() and for memory that is given up.
void note_queued_work(stream_t stream) noexcept;

/// Waits for the default stream and all noted work, as synchronize() does, but leaves their faults to be delivered.
void finish_queued_work(const char* call);

/// The same wait, for the device that is current now, to be made later by any thread.
class queued_work_of_device {
 public:
  queued_work_of_device() noexcept;
  void finish() const noexcept;

 private:
  [[maybe_unused]] void* home_ = nullptr;
};

/// Waits for `stream`. Throws device_error if its work failed, and value_error if it is being captured.
void finish_stream(stream_t stream, const char* call);

/// Makes "the default stream" include each thread's own, for a program that is compiled to use those.
bool include_per_thread_streams() noexcept;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
inline const bool includes_per_thread_streams = include_per_thread_streams();
#endif

/// Lets this thread allocate, query and wait while a stream is being captured. CUDA would otherwise refuse, and spoil
/// that capture, even if it is another thread's.
class outside_capture {
 public:
  outside_capture() noexcept;
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture();

 private:
  [[maybe_unused]] int mode_before_ = 0;
};

/// A stream of Weft's own that no other thread is using, for work that is waited for at once. It is ordered with no
/// other stream.
class side_stream {
 public:
  explicit side_stream(const char* call);
  side_stream(const side_stream&) = delete;
  side_stream& operator=(const side_stream&) = delete;
  ~side_stream();

  stream_t get() const { return stream_; }

 private:
  [[maybe_unused]] void* home_ = nullptr;
  stream_t stream_ = nullptr;
};

/// An NVTX range in the domain "weft", which profilers show.
class named_range {
 public:
  explicit named_range(const char* name) noexcept;
  named_range(const named_range&) = delete;
  named_range& operator=(const named_range&) = delete;
  ~named_range();
};

class call {
 public:
  template <policy P>
  call(const char* name, const P& policy, std::initializer_list<extent> shapes)
      : name_(name), choice_(P::choice), stream_(policy.stream()), resource_(policy.resource()), range_(name) {
    for (const extent& shape : shapes) shapes_[shape_count_++] = shape;
  }
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call() {
    if (stream_ != nullptr) note_queued_work(stream_);
    if (tracing()) print_trace();
  }

  const char* name() const { return name_; }
  choice chosen() const { return choice_; }
  stream_t stream() const { return stream_; }
  memory_resource& resource() const { return resource_; }

  /// Adds a step to the path in the trace line, unless it is there.
  void took(const char* step) {
    for (int i = 0; i < step_count_; ++i) {
      if (steps_[i] == step) return;
    }
    if (step_count_ < most_steps) steps_[step_count_++] = step;
  }

  /// Waits for `stream`, and throws for any fault that this thread's kernels have found.
  static void wait_for(stream_t stream, const char* name) {
    finish_stream(stream, name);
    deliver_own_fault();
  }

  /// Queues the zeroing of device memory.
  void clear(void* device, std::size_t bytes) const;

  /// Copies device memory to the host once the call's stream reaches this point, and waits for it.
  void fetch(void* host, const void* device, std::size_t bytes) const;

 private:
  static constexpr int most_steps = 6;
  void print_trace() const noexcept;

  const char* name_;
  choice choice_;
  stream_t stream_;
  memory_resource& resource_;
  extent shapes_[3];
  int shape_count_ = 0;
  const char* steps_[most_steps] = {};
  int step_count_ = 0;
  named_range range_;
  outside_capture unhindered_;
};

/// Unset device memory for `count` values, taken and given back in the order of a call's stream.
template <class T>
class scratch {
 public:
  scratch(const call& caller, index count)
      : caller_(caller),
        bytes_(static_cast<std::size_t>(require_possible(caller.name(), vector_extent(count), sizeof(T)).cols) *
               sizeof(T)),
        data_(count > 0 ? static_cast<T*>(caller.resource().allocate(bytes_, caller.stream())) : nullptr) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() {
    if (data_ != nullptr) caller_.resource().deallocate(data_, bytes_, caller_.stream());
  }

  T* data() const { return data_; }

 private:
  const call& caller_;
  std::size_t bytes_;
  T* data_;
};

}  // namespace weft::detail
