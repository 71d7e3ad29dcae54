// How the faults that kernels report reach the caller. Each host thread has a record of its own.
#pragma once

#include <cstdint>

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/access/walk.hpp"
#include "weft/detail/device/fault_reporter.hpp"

namespace weft::detail {

/// Makes the reporters within an accessor report to this thread.
template <class X>
void report_faults_here([[maybe_unused]] const X& x, [[maybe_unused]] extent shape) {
  if constexpr (holds_reporter<X>) {
    walk(x, shape, []([[maybe_unused]] const auto& y, extent /*own*/, placement /*where*/) {
      if constexpr (requires { y.reporter(); }) y.reporter().report_to_this_thread();
    });
  }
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
