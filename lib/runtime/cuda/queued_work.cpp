#include "queued_work.hpp"

#include <algorithm>
#include <utility>

namespace weft::detail {
namespace {

bool has_passed(const mark& m) { return cudaEventQuery(m.get()) == cudaSuccess; }

}  // namespace

bool passed(const std::vector<mark>& marks) { return std::ranges::all_of(marks, has_passed); }

void wait_until_passed(const std::vector<mark>& marks, const char* call) {
  for (const mark& m : marks) check(cudaEventSynchronize(m.get()), call);
}

bool is_captured(cudaStream_t stream, const char* call) {
  if (stream == nullptr || stream == cudaStreamLegacy) return false;  // It never is, and asking fails beside a capture.
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(stream, &capture), call);
  return capture != cudaStreamCaptureStatusNone;
}

queued_work::queued_work(const char* call) {
  check(cudaStreamCreateWithFlags(&behind_default_, cudaStreamDefault), call);
}

mark queued_work::note(cudaStream_t stream, const char* call) {
  if (stream == nullptr || stream == cudaStreamLegacy) stream = behind_default_;
  unsigned long long id = 0;
  check(cudaStreamGetId(stream, &id), call);

  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(ends_, id, &stream_end::stream_id);
  if (found == ends_.end()) {
    forget_finished();
    found = ends_.insert(ends_.end(), {id, unused_event(call)});
  } else if (found->end.use_count() > 1) {
    found->end = unused_event(call);
  }
  check(cudaEventRecord(found->end.get(), stream), call);
  return found->end;
}

std::vector<mark> queued_work::pending(bool on_own_thread_too, const char* call) {
  if (on_own_thread_too && !is_captured(cudaStreamPerThread, call)) note(cudaStreamPerThread, call);
  note(nullptr, call);
  const std::scoped_lock lock(mutex_);
  forget_finished();
  std::vector<mark> marks;
  marks.reserve(ends_.size());
  for (const stream_end& e : ends_) marks.push_back(e.end);
  return marks;
}

mark queued_work::unused_event(const char* call) {
  if (!spare_.empty()) {
    mark spare = std::move(spare_.back());
    spare_.pop_back();
    return spare;
  }
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), call);
  return {event, [](cudaEvent_t unused) { static_cast<void>(cudaEventDestroy(unused)); }};
}

void queued_work::forget_finished() {
  std::erase_if(ends_, [&](const stream_end& e) {
    if (!has_passed(e.end)) return false;
    if (e.end.use_count() == 1) spare_.push_back(e.end);
    return true;
  });
}

}  // namespace weft::detail
