// Turns what kernels have recorded into an exception, in the right thread.
#include "weft/detail/runtime/faults.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <string>
#include <utility>

#include "fault_board.hpp"
#include "process.hpp"
#include "weft/core/errors.hpp"

namespace weft::detail {
namespace {

/// A thread's claim to the record of the same number on each board.
struct seat {
  std::atomic<bool> taken = false;
  std::atomic<bool> may_fault = false;  ///< Whether a kernel has ever been given the record.
  std::atomic<int> waiting_calls = 0;
  fault_record passed_on{};  ///< What another thread has taken from the record.
};

class seating {
 public:
  // A thread_local would be another variable in each shared library.
  seating() {
    const auto leave = [](void* own) { static_cast<seat*>(own)->taken = false; };
    if (pthread_key_create(&key_, leave) != 0) throw device_error("weft: the process has no thread-specific key left");
  }
  seating(const seating&) = delete;
  seating& operator=(const seating&) = delete;
  ~seating() { pthread_key_delete(key_); }

  seat& own() {
    if (void* const known = pthread_getspecific(key_)) return *static_cast<seat*>(known);
    const std::scoped_lock lock(mutex);
    // Seats are taken in turn, because the kernels of a thread that has just ended may yet write to its record.
    for (int tries = 0; tries < fault_board::size; ++tries) {
      seat& next = seats[turn_++ % fault_board::size];
      if (next.taken.exchange(true)) continue;
      next.passed_on = {};
      pthread_setspecific(key_, &next);
      return next;
    }
    return seats[0];
  }

  fault_record& record_of(const seat& s, fault_record* board) { return board[&s - seats.data()]; }

  std::mutex mutex;  ///< For `passed_on`, and for the host's use of any record.
  std::array<seat, fault_board::size> seats;
  std::atomic<bool> may_fault = false;

 private:
  pthread_key_t key_{};
  unsigned turn_ = 0;
};

seating& threads() { return process_wide<seating>(shared_part::threads); }

fault_record take(fault_record& record) {
  if (std::atomic_ref(record.kind).load() == 0) return {};
  return std::exchange(record, {});
}

void throw_if_any(const fault_record& fault) {
  const auto as_unsigned = static_cast<std::uint64_t>(fault.value);
  const auto value_at = [&](const char* what) {
    return what + (" " + (fault.kind >= unsigned_fault ? std::to_string(as_unsigned) : std::to_string(fault.value))) +
           " at position " + std::to_string(fault.position);
  };
  const auto outside = [&](const char* what, const char* of_what) {
    return value_error(value_at(what) + " is outside the " + std::to_string(fault.limit) + " " + of_what);
  };
  switch (static_cast<fault_kind>(fault.kind % unsigned_fault)) {
    case fault_kind::none: return;
    case fault_kind::gathered_row: throw outside("gather: index", "rows");
    case fault_kind::gathered_element: throw outside("gather: index", "elements");
    case fault_kind::taken: throw outside("take: index", "elements of a line");
    case fault_kind::offset_outside: throw outside("segments: offset", "elements");
    case fault_kind::offset_falls:
      throw value_error(value_at("segments: offset") + " falls below the " + std::to_string(fault.limit) +
                        " before it");
    case fault_kind::grouped_key: throw outside("groups: key", "groups");
    case fault_kind::counted_key: throw outside("bincount: key", "bins");
    case fault_kind::scattered_row: throw outside("scatter: index", "rows");
    case fault_kind::scattered_element: throw outside("scatter: index", "elements");
    case fault_kind::entry_row: throw outside("sparse: row index", "rows");
    case fault_kind::entry_col: throw outside("sparse: column index", "columns");
    case fault_kind::distance_overflow:
      throw value_error("pairwise: a distance is more than " + std::to_string(as_unsigned) +
                        ", the most that its type holds; use pairwise<double>, or an output of double for matmul");
  }
}

/// Throws for a fault of this thread, or of one that has ended, or if `of_any_thread` of one that is not waiting.
void deliver(bool of_any_thread) {
  seating& all = threads();
  if (!all.may_fault) return;
  seat& own = all.own();
  fault_record* const board = current_fault_board().records.data();
  const std::scoped_lock lock(all.mutex);
  fault_record found = std::exchange(own.passed_on, {});
  for (seat& s : all.seats) {
    if (!s.may_fault || (&s != &own && s.taken && (!of_any_thread || s.waiting_calls > 0))) continue;
    const fault_record fault = take(all.record_of(s, board));
    if (fault.kind == 0) continue;
    found = fault;
    if (&s != &own) s.passed_on = fault;
  }
  throw_if_any(found);
}

}  // namespace

fault_record* own_fault_record() {
  seating& all = threads();
  seat& own = all.own();
  fault_record* const board = current_fault_board().on_device;
  own.may_fault = true;
  all.may_fault = true;
  return &all.record_of(own, board);
}

void fault_reporter::record_fault(fault_record& to, const fault_record& fault) {
  const std::scoped_lock lock(threads().mutex);
  if (to.kind == 0) to = fault;
}

void deliver_own_fault() { deliver(false); }
void deliver_any_fault() { deliver(true); }

waiting_call::waiting_call(const char* name, stream_t stream) {
  require_waitable(stream, name);
  ++threads().own().waiting_calls;
}

waiting_call::~waiting_call() { --threads().own().waiting_calls; }  // NOLINT(bugprone-exception-escape)

}  // namespace weft::detail
