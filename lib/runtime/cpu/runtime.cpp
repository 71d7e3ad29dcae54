// The `cpu` back end's runtime: device memory is the heap, and all work is done when its call returns.
#include <cstdlib>
#include <string>

#include "../fault_board.hpp"
#include "../host.hpp"
#include "../process.hpp"
#include "weft/core/device.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/detail/runtime/keeper.hpp"
#include "weft/detail/runtime/memory.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft {
namespace {

void* take(const char* call, std::size_t bytes) {
  // The first touch of 4 KiB pages takes longer than most algorithms do.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = bytes >= 2 * huge_page;
  void* memory = nullptr;
  // The system would promise more than it has, and kill the process when the pages were touched.
  if (bytes > detail::memory_capacity() || posix_memalign(&memory, large ? huge_page : 256, bytes) != 0) {
    throw detail::out_of_memory(std::string(call) + ": out of memory for " + std::to_string(bytes) + " bytes");
  }
  if (large) detail::prefer_huge_pages(memory, bytes);
  return memory;
}

struct heap final : memory_resource {
  void* allocate(std::size_t bytes, stream_t /*stream*/) override { return take("scratch", bytes); }
  void deallocate(void* memory, std::size_t /*bytes*/, stream_t /*stream*/) noexcept override { std::free(memory); }
};

}  // namespace

memory_resource& default_resource() {
  static auto* const resource = new heap;  // Never destroyed, so that destructors of static objects can still call.
  return *resource;
}

bool device_available() { return true; }
std::string device_name() { return "CPU"; }
void synchronize() { detail::deliver_any_fault(); }

namespace detail {

std::shared_ptr<void> allocate(const char* call, std::size_t bytes) {
  if (bytes == 0) return {};
  return {take(call, bytes), [](void* memory) { std::free(memory); }};
}

std::size_t memory_capacity() {
  static const std::size_t bytes = host_capacity();
  return bytes;
}

// The system gives up its file cache on demand, and does not count that as free.
std::size_t free_memory(const char* /*call*/) { return memory_capacity(); }

// A small card, so that small inputs take the paths that share work between blocks.
int multiprocessors() { return 4; }

int capability() { return 0; }

fault_board& current_fault_board() { return process_wide<fault_board>(shared_part::devices); }

void call::clear(void* device, std::size_t bytes) const { detail::clear(device, bytes); }

void call::fetch(void* host, const void* device, std::size_t bytes) const {
  wait_for(stream_, name_);
  duplicate(host, device, bytes);
}

// Any address can be reached, and there are no streams.
void require_reachable(const char* /*call*/, const void* /*pointer*/) {}
void require_waitable(stream_t /*stream*/, const char* /*call*/) {}
void note_queued_work(stream_t /*stream*/) noexcept {}
void finish_queued_work(const char* /*call*/) {}
queued_work_of_device::queued_work_of_device() noexcept = default;
void queued_work_of_device::finish() const noexcept {}
bool any_call_was_captured() { return false; }
void finish_stream(stream_t /*stream*/, const char* /*call*/) {}
bool include_per_thread_streams() noexcept { return true; }
outside_capture::outside_capture() noexcept = default;
outside_capture::~outside_capture() {}  // NOLINT(modernize-use-equals-default): the `cuda` back end has work to do.
side_stream::side_stream(const char* /*call*/) {}
side_stream::~side_stream() {}  // NOLINT(modernize-use-equals-default)

}  // namespace detail
}  // namespace weft
