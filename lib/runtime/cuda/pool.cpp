#include "pool.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail {
namespace {

constexpr std::size_t kept_share = 8;   // The pool keeps 1 / this of the card for reuse, which cudaMalloc can claim.
constexpr std::size_t held_share = 16;  // And this much may wait for unfinished work, which it cannot.
constexpr std::size_t cached_share = 1024;  // Nor what is in each block_cache.
constexpr std::size_t most_scratch_blocks = 64;

bool has_memory_pools(int ordinal, const char* call) {
  const char* const setting = std::getenv("WEFT_MEMORY_POOL");
  int supported = 0;
  check(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, ordinal), call);
  return supported != 0 && (setting == nullptr || std::string_view(setting) != "0");
}

cudaMemPool_t make_pool(int ordinal, std::uint64_t kept_bytes, const char* call) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal};
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), call);
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &kept_bytes), call);
  // Otherwise an allocation could make its stream wait for an unrelated one.
  int allowed = 0;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolReuseAllowInternalDependencies, &allowed), call);
  return handle;
}

std::size_t capacity_of_card(const char* call) {
  std::size_t free_bytes = 0;
  std::size_t capacity = 0;
  check(cudaMemGetInfo(&free_bytes, &capacity), call);
  return capacity;
}

bool is_default(cudaStream_t stream) { return or_legacy(stream) == cudaStreamLegacy; }

unsigned long long id_of(cudaStream_t stream, const char* call) {
  unsigned long long id = 0;
  if (!is_default(stream)) check(cudaStreamGetId(stream, &id), call);
  return id;
}

}  // namespace

pool::pool(int ordinal, queued_work& work, pool* before_reset, const char* call)
    : work_(work),
      capacity_(capacity_of_card(call)),
      unused_(capacity_ / cached_share),
      unmarked_(capacity_ / cached_share),
      default_scratch_(capacity_ / cached_share) {
  check(cudaStreamCreateWithFlags(&idle_stream_, cudaStreamNonBlocking), call);
  if (before_reset != nullptr && before_reset->is_stream_ordered()) {
    // The marks stay behind, since their events went with the context and cannot even be destroyed.
    handle_ = before_reset->handle_;
    container_bytes_ = before_reset->container_bytes_;
    for (const block& b : before_reset->retired_) retired_.push_back({b.memory, b.bytes, {}});
    for (const block& b : before_reset->scratch_) retired_.push_back({b.memory, b.bytes, {}});
    for (const block& b : retired_) retired_bytes_ += b.bytes;
    for (block_cache* cache : {&before_reset->unused_, &before_reset->unmarked_, &before_reset->default_scratch_}) {
      retire_all(cache->take_all(), {});
    }
  } else if (has_memory_pools(ordinal, call)) {
    handle_ = make_pool(ordinal, capacity_ / kept_share, call);
  }
}

std::size_t pool::free_bytes(const char* call) const {
  std::size_t untaken = 0;
  std::size_t capacity = 0;
  check(cudaMemGetInfo(&untaken, &capacity), call);
  if (!is_stream_ordered()) return untaken;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemPoolGetAttribute(handle_, cudaMemPoolAttrReservedMemCurrent, &reserved), call);
  check(cudaMemPoolGetAttribute(handle_, cudaMemPoolAttrUsedMemCurrent, &used), call);
  return untaken + reserved - std::min(used, reserved);  // Another thread may allocate between the two.
}

// CUDA's release threshold counts the memory that is in use too. If it did not rise with the containers, a program
// with large ones would have its scratch and temporaries unmapped at every wait.
void pool::count_containers(std::size_t taken, std::size_t given_up, const char* call) {
  if (!is_stream_ordered()) return;
  const std::size_t step = capacity_ / cached_share;  // So that small containers seldom call CUDA.
  const std::scoped_lock lock(count_mutex_);
  const std::size_t steps_before = container_bytes_ / step;
  container_bytes_ = container_bytes_ + taken - given_up;
  if (container_bytes_ / step == steps_before) return;
  std::uint64_t threshold = container_bytes_ / step * step + capacity_ / kept_share;
  check(cudaMemPoolSetAttribute(handle_, cudaMemPoolAttrReleaseThreshold, &threshold), call);
}

void* pool::take(std::size_t bytes, const char* call) {
  void* const memory = take_for_any_stream(bytes, call);
  count_containers(bytes, 0, call);
  return memory;
}

void* pool::take_for_any_stream(std::size_t bytes, const char* call) {
  collect(call);
  if (void* const cached = unused_.take(bytes)) return cached;
  void* const memory = allocate(bytes, idle_stream_, call);
  check(cudaStreamSynchronize(idle_stream_), call);
  return memory;
}

void pool::retire(memory_block given_up, bool on_own_thread_too, const char* call) {
  count_containers(0, given_up.bytes, call);
  // Only this thread can mark its own default stream.
  std::vector<memory_block> due = on_own_thread_too ? std::vector{given_up} : unmarked_.put(given_up);
  if (due.empty()) return;
  std::ranges::copy(unmarked_.take_all(), std::back_inserter(due));
  const std::vector<mark> marks = work_.pending(on_own_thread_too, call);
  if (retire_all(due, marks) > capacity_ / held_share) wait_until_passed(marks, call);
  collect(call);
}

void pool::finish_work(bool on_own_thread_too, const char* call) {
  const std::vector<memory_block> due = unmarked_.take_all();
  wait_until_passed(work_.pending(on_own_thread_too, call), call);
  retire_all(due, {});
  collect(call);
}

std::size_t pool::retire_all(const std::vector<memory_block>& given_up, const std::vector<mark>& marks) {
  std::size_t held = 0;
  for (const memory_block& b : given_up) held = add_retired({b.memory, b.bytes, marks});
  return held;
}

std::size_t pool::add_retired(block given_up) {
  const std::scoped_lock lock(mutex_);
  retired_.push_back(std::move(given_up));
  return retired_bytes_ += retired_.back().bytes;
}

// A thread that ends with cudaFreeAsync queued on its own default stream hangs the process.
bool pool::cuda_orders(cudaStream_t stream, const char* call) const {
  return is_stream_ordered() && (stream != cudaStreamPerThread || is_captured(stream, call));
}

void* pool::take_scratch(std::size_t bytes, cudaStream_t stream, const char* call) {
  if (void* const cached = is_default(stream) ? default_scratch_.take(bytes) : nullptr) return cached;
  if (cuda_orders(stream, call)) return allocate(bytes, or_legacy(stream), call);
  if (!is_captured(stream, call)) {
    const unsigned long long id = id_of(stream, call);
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(scratch_, [&](const block& b) { return b.bytes == bytes && b.stream_id == id; });
    if (found != scratch_.end()) {
      void* const memory = found->memory;
      scratch_.erase(found);
      return memory;
    }
  }
  return take_for_any_stream(bytes, call);
}

void pool::give_back_scratch(void* memory, std::size_t bytes, cudaStream_t stream, const char* call) {
  if (is_default(stream) && is_stream_ordered()) {
    for (const memory_block& b : default_scratch_.put({memory, bytes}))
      check(cudaFreeAsync(b.memory, cudaStreamLegacy), call);
    return;
  }
  if (cuda_orders(stream, call)) return check(cudaFreeAsync(memory, stream), call);
  if (is_captured(stream, call)) return give_to_graph(memory, bytes, stream, call);
  block used{memory, bytes, {work_.note(stream, call)}, id_of(stream, call)};
  {
    const std::scoped_lock lock(mutex_);
    scratch_.push_back(std::move(used));
    if (scratch_.size() <= most_scratch_blocks) return;
    used = std::move(scratch_.front());
    scratch_.erase(scratch_.begin());
  }
  add_retired(std::move(used));
  collect(call);
}

// With no pools a graph cannot allocate, so it keeps the memory until it and all its launches are gone.
void pool::give_to_graph(void* memory, std::size_t bytes, cudaStream_t stream, const char* call) {
  struct loan {
    pool* lender;
    block lent;
  };
  const auto end_loan = [](void* ended) {
    const std::unique_ptr<loan> l(static_cast<loan*>(ended));
    l->lender->add_retired(l->lent);
  };
  cudaStreamCaptureStatus capture{};
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph), call);
  cudaUserObject_t object = nullptr;
  check(cudaUserObjectCreate(&object, new loan{this, {memory, bytes, {}}}, end_loan, 1, cudaUserObjectNoDestructorSync),
        call);
  check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove), call);
}

void pool::collect(const char* call) {
  std::vector<block> done;
  {
    const std::scoped_lock lock(mutex_);
    // A later block has the marks of an earlier one, or later ones, but for those of scratch.
    for (; !retired_.empty() && passed(retired_.front().marks); retired_.pop_front()) {
      retired_bytes_ -= retired_.front().bytes;
      done.push_back(std::move(retired_.front()));
    }
    const auto finished = std::ranges::stable_partition(scratch_, [](const block& b) { return !passed(b.marks); });
    std::ranges::move(finished, std::back_inserter(done));
    scratch_.erase(finished.begin(), finished.end());
  }
  std::vector<memory_block> evicted;
  for (const block& b : done) std::ranges::copy(unused_.put({b.memory, b.bytes}), std::back_inserter(evicted));
  free_now(evicted, call);
}

void pool::free_now(const std::vector<memory_block>& unused, const char* call) {
  if (unused.empty()) return;
  for (const memory_block& b : unused)
    check(is_stream_ordered() ? cudaFreeAsync(b.memory, idle_stream_) : cudaFree(b.memory), call);
  check(cudaStreamSynchronize(idle_stream_), call);  // Only then will CUDA take the memory from the pool for others.
}

cudaError_t pool::try_allocate(void** memory, std::size_t bytes, cudaStream_t stream) const {
  const cudaError_t status =
      is_stream_ordered() ? cudaMallocFromPoolAsync(memory, bytes, handle_, stream) : cudaMalloc(memory, bytes);
  if (status == cudaErrorMemoryAllocation) static_cast<void>(cudaGetLastError());
  return status;
}

void* pool::allocate(std::size_t bytes, cudaStream_t stream, const char* call) {
  void* memory = nullptr;
  cudaError_t status = cudaErrorMemoryAllocation;
  if (bytes <= capacity_) {
    status = try_allocate(&memory, bytes, stream);
    if (status == cudaErrorMemoryAllocation) {
      // Queued work may hold scratch, or memory that was given up.
      const std::vector<memory_block> scratch = default_scratch_.take_all();
      finish_work(false, call);
      free_now(scratch, call);
      free_now(unused_.take_all(), call);
      status = try_allocate(&memory, bytes, stream);
    }
  }
  if (status == cudaErrorMemoryAllocation) {
    throw out_of_memory(std::string(call) + ": out of GPU memory for " + std::to_string(bytes) +
                        " bytes; the card has " + std::to_string(capacity_));
  }
  check(status, call);
  return memory;
}

}  // namespace weft::detail
