// How a kernel reports a bad value with no wait. It writes to a record in host memory, and the next wait throws.
#pragma once

#include "weft/core/config.hpp"

namespace weft::detail {

/// lib/runtime/faults.cpp has the message of each.
enum class fault_kind : std::uint8_t {
  none,
  gathered_row,
  gathered_element,
  taken,
  distance_overflow,
  offset_outside,
  offset_falls,
  grouped_key,
  counted_key,
  scattered_row,
  scattered_element,
  entry_row,
  entry_col,
};

/// Added to a record's kind if its value is unsigned.
inline constexpr int unsigned_fault = 128;

/// `kind`, for a value of T.
template <class T>
WEFT_HOST_DEVICE constexpr fault_kind kind_for(fault_kind kind) {
  return static_cast<fault_kind>(static_cast<int>(kind) + (std::is_signed_v<T> ? 0 : unsigned_fault));
}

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

  /// `chosen`, the index at `position`, if it is below `limit`. Otherwise it is reported, and 0 stands in for it.
  template <class T>
  WEFT_DEVICE WEFT_INLINE index checked(T chosen, fault_kind kind, index position, index limit) const {
    const auto wide = static_cast<index>(chosen);
    const bool outside = static_cast<std::uint64_t>(wide) >= static_cast<std::uint64_t>(limit);
    report_if(outside, kind_for<T>(kind), wide, position, limit);
    return outside ? 0 : wide;
  }

  /// A view may have been made by another thread than the one that reads it.
  void report_to_this_thread() const { record_ = own_fault_record(); }

 private:
  static void record_fault(fault_record& to, const fault_record& fault);

  mutable fault_record* record_ = own_fault_record();
};

}  // namespace weft::detail
