// How a kernel reports a bad value with no wait. It writes to a record in host memory, and the next wait throws.
//
// Each host thread has a record of its own. An accessor that can meet a fault holds a fault_reporter and calls its
// walk() from its own, which is how to_input() points it at the record of the thread that makes the call.
#pragma once

#include <cstdint>

#include "weft/detail/device/access/accessor.hpp"

namespace weft::detail {

/// lib/runtime/faults.cpp has the message of each.
enum class fault_kind : std::uint8_t {
  none,
  gathered_row,
  gathered_element,
  distance_overflow,
  gathered_row_unsigned,
  gathered_element_unsigned
};

struct alignas(16) fault_record {
  std::int64_t value;
  std::int64_t position;
  std::int64_t limit;
  std::int64_t kind;
};

/// The record of this thread on the current device, at the address that kernels have for it.
fault_record* own_fault_record();

class fault_reporter {
 public:
  /// Records a fault if `found`. Of several, any one is kept.
  WEFT_DEVICE WEFT_INLINE void report_if(bool found, fault_kind kind, std::int64_t value = 0, index position = 0,
                                         index limit = 0) const {
    const auto number = static_cast<std::int64_t>(kind);
#ifdef __CUDA_ARCH__
    // With no branch and no memory clobber, the loads around this can still be issued together.
    asm volatile(
        "{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.v2.u64 [%1], {%2, %3}; @p st.global.v2.u64 [%1+16], {%4, "
        "%5};}"
        :
        : "r"(found ? 1U : 0U), "l"(record_), "l"(value), "l"(position), "l"(limit), "l"(number));
#else
    if (found) record_fault(*record_, {value, position, limit, number});
#endif
  }

  template <class Visit>
  void walk(Visit& visit) const {
    if constexpr (requires { visit.reporter(record_); }) visit.reporter(record_);
  }

 private:
  static void record_fault(fault_record& to, const fault_record& fault);

  mutable fault_record* record_ = own_fault_record();
};

/// Makes the reporters within an accessor report to this thread, and returns whether it has any.
template <class X>
bool report_faults_here(const X& x, extent shape) {
  struct binding {
    bool found = false;
    void operator()(const region& /*memory*/, placement /*where*/) const {}
    void reporter(fault_record*& record) {
      record = own_fault_record();
      found = true;
    }
  } visit;
  x.walk(shape, {}, visit);
  return visit.found;
}

/// Throws value_error for a fault that the kernels of this thread, or of one that has ended, have recorded.
void deliver_own_fault();

/// The same, or else for one from work that another thread queued and did not wait for. That thread gets it too.
void deliver_any_fault();

/// The span of a call that will wait, and so throw its own faults. Other threads leave them alone meanwhile.
class waiting_call {
 public:
  /// Throws value_error if `stream` is being captured, since a capture cannot be waited for.
  waiting_call(const char* name, stream_t stream);
  waiting_call(const waiting_call&) = delete;
  waiting_call& operator=(const waiting_call&) = delete;
  ~waiting_call();
};

}  // namespace weft::detail
