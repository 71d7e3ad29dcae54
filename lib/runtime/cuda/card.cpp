#include "card.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <string>

#include "driver.hpp"
#include "weft/core/shortage.hpp"

namespace weft::detail {
namespace {

/// Makes a device current for a scope.
class on_device {
 public:
  explicit on_device(int ordinal) : ordinal_(ordinal) {
    check(cudaGetDevice(&before_), "release");
    if (before_ != ordinal_) check(cudaSetDevice(ordinal_), "release");
  }
  on_device(const on_device&) = delete;
  on_device& operator=(const on_device&) = delete;
  ~on_device() {
    if (before_ != ordinal_) static_cast<void>(cudaSetDevice(before_));
  }

 private:
  int ordinal_;
  int before_ = 0;
};

/// Throws while a blocking stream is being captured, when any use of the default stream would break the capture.
void require_default_stream(const char* call) {
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(cudaStreamLegacy, &capture), call);
}

/// A number that no other context of this process has had, or 0 if this thread has no live context.
unsigned long long context_id(const char* call) {
  static const auto get_id = driver_function<decltype(cuCtxGetId)>("cuCtxGetId", call);
  unsigned long long id = 0;
  return get_id(nullptr, &id) == CUDA_SUCCESS ? id + 1 : 0;
}

/// context_id(), after giving this thread its device's context if it has none.
unsigned long long live_context_id(const char* call) {
  if (const unsigned long long id = context_id(call); id != 0) return id;
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), call);
  check(cudaSetDevice(ordinal), call);
  return context_id(call);
}

}  // namespace

card& card::current(const char* call) {
  thread_local card* last = nullptr;
  const unsigned long long context = live_context_id(call);
  if (last != nullptr && last->context_ == context) return *last;
  static auto* const mutex = new std::mutex;
  static auto* const cards = new std::map<unsigned long long, card*>;
  const std::scoped_lock lock(*mutex);
  card*& known = (*cards)[context];
  if (known == nullptr) known = new card(context, call);
  last = known;
  return *known;
}

card::card(unsigned long long context, const char* call) : context_(context) {
  const outside_capture scope;
  check(cudaGetDevice(&ordinal_), call);
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, ordinal_), call);
  std::size_t free_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &capacity_), call);

  // CUDA's default pool gives its memory back at every synchronisation. This one keeps up to an eighth of the card.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal_};
  check(cudaMemPoolCreate(&pool_, &properties), call);
  std::uint64_t kept = capacity_ / 8;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept), call);
  // Otherwise an allocation could make its stream wait for an unrelated one.
  int allowed = 0;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &allowed), call);

  check(cudaStreamCreateWithFlags(&setup_, cudaStreamNonBlocking), call);
  check(cudaStreamCreateWithFlags(&releases_, cudaStreamNonBlocking), call);
  check(cudaEventCreateWithFlags(&default_stream_mark_, cudaEventDisableTiming), call);
}

void* card::take(const char* call, std::size_t bytes, cudaStream_t stream) const {
  const outside_capture scope;
  void* memory = nullptr;
  cudaError_t status =
      bytes > capacity_ ? cudaErrorMemoryAllocation : cudaMallocFromPoolAsync(&memory, bytes, pool_, stream);
  if (status == cudaErrorMemoryAllocation && bytes <= capacity_) {
    // Memory that was given up may be waiting for work that is still running.
    static_cast<void>(cudaGetLastError());
    check(cudaStreamSynchronize(releases_), call);
    status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream);
  }
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    throw out_of_memory(std::string(call) + ": out of GPU memory for " + std::to_string(bytes) +
                        " bytes; the card has " + std::to_string(capacity_));
  }
  check(status, call);
  return memory;
}

void card::release(void* memory) noexcept {
  try {
    const outside_capture scope;
    const on_device device(ordinal_);
    if (live_context_id("release") != context_) return;  // cudaDeviceReset has taken the streams.
    const std::scoped_lock lock(mutex_);
    unreleased_.push_back(memory);
    release_in_order();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // CUDA is shutting down, has failed for good, or is capturing. In the last case the next release frees this too.
  }
}

void card::release_in_order() {
  require_default_stream("release");
  check(cudaEventRecord(default_stream_mark_, cudaStreamLegacy), "release");
  check(cudaStreamWaitEvent(releases_, default_stream_mark_), "release");
  forget_finished_work();
  for (const mark& m : marks_) check(cudaStreamWaitEvent(releases_, m.event), "release");
  for (; !unreleased_.empty(); unreleased_.pop_back()) check(cudaFreeAsync(unreleased_.back(), releases_), "release");
}

void card::note(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(stream, &capture), "stream");
  if (capture != cudaStreamCaptureStatusNone) return;  // Whoever launches the graph queues that work.
  const outside_capture scope;
  unsigned long long id = 0;
  check(cudaStreamGetId(stream, &id), "stream");

  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(marks_, id, &mark::stream_id);
  if (found == marks_.end()) {
    forget_finished_work();
    cudaEvent_t event = nullptr;
    if (spare_events_.empty()) {
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "stream");
    } else {
      event = spare_events_.back();
      spare_events_.pop_back();
    }
    found = marks_.insert(marks_.end(), {id, event});
  }
  check(cudaEventRecord(found->event, stream), "stream");
}

void card::forget_finished_work() {
  std::erase_if(marks_, [&](const mark& m) {
    if (cudaEventQuery(m.event) != cudaSuccess) return false;
    spare_events_.push_back(m.event);
    return true;
  });
}

void card::wait_for_noted_work(const char* call) {
  const outside_capture scope;
  require_default_stream(call);
  check(cudaStreamSynchronize(cudaStreamLegacy), call);
  std::vector<mark> pending;
  {
    const std::scoped_lock lock(mutex_);
    forget_finished_work();
    pending = marks_;
  }
  // Events are reused and never destroyed, so one that finishes meanwhile only makes this wait for later work.
  for (const mark& m : pending) check(cudaEventSynchronize(m.event), call);
}

}  // namespace weft::detail
