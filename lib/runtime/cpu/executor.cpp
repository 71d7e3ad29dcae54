// The host threads that stand in for a block.
#include <array>
#include <atomic>
#include <barrier>
#include <cstdint>
#include <cstring>
#include <deque>
#include <exception>
#include <latch>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "weft/core/errors.hpp"
#include "weft/detail/runtime/cpu_executor.hpp"
#include "weft/detail/runtime/first_exception.hpp"
#include "weft/detail/runtime/memory.hpp"

namespace weft::detail {

namespace {

/// Unwinds a thread that would go on to read what another, which has thrown, never wrote.
struct block_abandoned : std::exception {};

}  // namespace

/// What the threads of one block share. It is made anew for each block, because a thread that returns early leaves
/// its barriers for good, as it does on a GPU.
class cpu_block {
 public:
  cpu_block(int threads, const first_exception& failure)
      : failure_(failure), barrier_(threads, count_votes{this}), copies_(static_cast<std::size_t>(threads)) {
    for (int first = 0; first < threads; first += warp_size) warps_.emplace_back(min_of(warp_size, threads - first));
  }

  bool any(bool condition) {
    if (condition) votes_.store(true, std::memory_order_relaxed);
    barrier_.arrive_and_wait();
    if (failure_.thrown()) throw block_abandoned();
    return verdict_;
  }

  void exchange(int thread, void* result, const void* value, std::size_t bytes, int from_lane) {
    warp& mine = warp_of(thread);
    const void*& offer = mine.offers[static_cast<std::size_t>(thread % warp_size)];
    offer = value;
    mine.barrier.arrive_and_wait();
    if (const void* theirs = mine.offers[static_cast<std::size_t>(from_lane)]) std::memcpy(result, theirs, bytes);
    mine.barrier.arrive_and_wait();
    offer = nullptr;
    if (failure_.thrown()) throw block_abandoned();
  }

  unsigned ballot(int thread, bool condition) {
    warp& mine = warp_of(thread);
    if (condition) mine.votes.fetch_or(1U << thread % warp_size, std::memory_order_relaxed);
    mine.barrier.arrive_and_wait();
    if (failure_.thrown()) throw block_abandoned();
    return mine.ballot;
  }

  void leave(int thread) {
    warp_of(thread).barrier.arrive_and_drop();
    barrier_.arrive_and_drop();
  }

  struct copy {
    void* to;
    const void* from;
    std::size_t bytes;
  };
  std::vector<copy>& copies_of(int thread) { return copies_[static_cast<std::size_t>(thread)]; }

 private:
  struct count_votes {
    cpu_block* block;
    void operator()() const noexcept { block->verdict_ = block->votes_.exchange(false, std::memory_order_relaxed); }
  };

  struct warp {
    struct count_ballot {
      warp* self;
      void operator()() const noexcept { self->ballot = self->votes.exchange(0, std::memory_order_relaxed); }
    };

    explicit warp(int lanes) : barrier(lanes, count_ballot{this}) {}
    std::barrier<count_ballot> barrier;
    std::atomic<unsigned> votes = 0;
    unsigned ballot = 0;
    std::array<const void*, warp_size> offers{};
  };

  warp& warp_of(int thread) { return warps_[static_cast<std::size_t>(thread / warp_size)]; }

  const first_exception& failure_;
  std::barrier<count_votes> barrier_;
  std::atomic<bool> votes_ = false;
  bool verdict_ = false;
  std::deque<warp> warps_;
  std::vector<std::vector<copy>> copies_;
};

bool cpu_thread::any(bool condition) const { return block_->any(condition); }

unsigned cpu_thread::ballot(bool condition) const { return block_->ballot(thread_, condition); }

void cpu_thread::atomic_max(unsigned* at, unsigned value) {
  const std::atomic_ref<unsigned> target(*at);
  for (unsigned old = target.load(); old < value && !target.compare_exchange_weak(old, value);) {
  }
}

std::uint64_t cpu_thread::atomic_load(std::uint64_t* at) {
  return std::atomic_ref(*at).load(std::memory_order_relaxed);
}

void cpu_thread::atomic_store(std::uint64_t* at, std::uint64_t value) {
  std::atomic_ref(*at).store(value, std::memory_order_relaxed);
}

std::uint64_t cpu_thread::atomic_add(std::uint64_t* at, std::uint64_t value) {
  return std::atomic_ref(*at).fetch_add(value, std::memory_order_relaxed);
}

void cpu_thread::exchange(void* result, const void* value, std::size_t bytes, int from_lane) const {
  block_->exchange(thread_, result, value, bytes, from_lane);
}

void cpu_thread::defer_copy(void* to, const void* from, std::size_t bytes) const {
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes != 0) {
    throw value_error("copy_async: an address is not a multiple of " + std::to_string(bytes));
  }
  block_->copies_of(thread_).push_back({to, from, bytes});
}

void cpu_thread::wait_for_copies() const {
  auto& copies = block_->copies_of(thread_);
  for (const auto& c : copies) std::memcpy(c.to, c.from, c.bytes);
  copies.clear();
}

namespace {

/// One launch: the same threads take the blocks in turn.
class crew {
 public:
  crew(const call& caller, const cpu_launch& work)
      : work_(work), shared_(allocate(caller.name(), work.shared_bytes)), between_blocks_(work.threads, advance{this}) {
    prepare_block();
  }

  void work_as(int thread) {
    started_.wait();
    while (number_ < work_.blocks) {
      failure_.attempt([&] { work_.body(cpu_thread(*block_, thread), number_, shared_.get()); });
      block_->leave(thread);
      between_blocks_.arrive_and_wait();
    }
  }

  void start() { started_.count_down(); }

  /// Sends home the threads made so far, which would wait for ever for the rest.
  void cancel() {
    number_ = work_.blocks;
    start();
  }

  void rethrow_failure() const { failure_.rethrow(); }

 private:
  struct advance {
    crew* self;
    void operator()() const noexcept {
      self->number_ = self->failure_.thrown() ? self->work_.blocks : self->number_ + 1;
      self->prepare_block();
    }
  };

  void prepare_block() {
    block_ = std::make_unique<cpu_block>(work_.threads, failure_);
    std::memset(shared_.get(), 0xff, work_.shared_bytes);  // NaN or -1, so that reading an unset value shows.
  }

  const cpu_launch& work_;
  std::shared_ptr<void> shared_;
  std::unique_ptr<cpu_block> block_;
  index number_ = 0;
  std::latch started_{1};
  std::barrier<advance> between_blocks_;
  first_exception failure_;
};

}  // namespace

void run_blocks(const call& caller, const cpu_launch& work) {
  if (work.blocks == 0) return;
  crew team(caller, work);
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(work.threads));
  try {
    for (int thread = 0; thread < work.threads; ++thread) threads.emplace_back(&crew::work_as, &team, thread);
  } catch (const std::exception& refusal) {
    team.cancel();
    throw device_error(std::string(caller.name()) + ": cannot start " + std::to_string(work.threads) +
                       " threads: " + refusal.what());
  }
  team.start();
  threads.clear();
  team.rethrow_failure();
}

}  // namespace weft::detail
