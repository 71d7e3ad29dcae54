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
      : call(name, P::choice, policy.stream(), policy.resource(), shapes) {}
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call();

  const char* name() const { return name_; }
  choice chosen() const { return choice_; }
  stream_t stream() const { return stream_; }
  memory_resource& resource() const { return resource_; }

  /// Adds a step to the path in the trace line, unless it is there.
  void took(const char* step) const;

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
  static constexpr int most_steps = 8;
  call(const char* name, choice chosen, stream_t stream, memory_resource& resource,
       std::initializer_list<extent> shapes);

  void print_trace() const noexcept;

  const char* name_;
  choice choice_;
  stream_t stream_;
  memory_resource& resource_;
  extent shapes_[3];
  int shape_count_ = 0;
  mutable const char* steps_[most_steps] = {};
  mutable int step_count_ = 0;
  named_range range_;
  outside_capture unhindered_;
};

template <class T>
T fetched_value(const call& caller, const T* device) {
  T value{};
  caller.fetch(&value, device, sizeof(T));
  return value;
}

/// Unset device memory, taken and given back in the order of a call's stream.
class scratch_bytes {
 public:
  scratch_bytes(const call& caller, index count, std::size_t size);
  scratch_bytes(const scratch_bytes&) = delete;
  scratch_bytes& operator=(const scratch_bytes&) = delete;
  ~scratch_bytes();

  void* data() const { return data_; }

 private:
  const call& caller_;
  std::size_t bytes_;
  void* data_;
};

/// The same for `count` values.
template <class T>
class scratch {
 public:
  scratch(const call& caller, index count) : memory_(caller, count, sizeof(T)) {}

  T* data() const { return static_cast<T*>(memory_.data()); }

 private:
  scratch_bytes memory_;
};

}  // namespace weft::detail
