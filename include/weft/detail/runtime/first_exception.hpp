// Carries an exception out of an OpenMP loop, which would otherwise end the process.
#pragma once

#include <atomic>
#include <exception>

#include "weft/detail/device/std.hpp"

namespace weft::detail {

class first_exception {
 public:
  /// Calls `step()`, unless an earlier step has thrown. Any thread may call this.
  template <class Step>
  void attempt(const Step& step) noexcept {
    if (thrown()) return;
    try {
      step();
    } catch (...) {
      if (!thrown_.exchange(true)) exception_ = std::current_exception();
    }
  }

  bool thrown() const { return thrown_.load(std::memory_order_relaxed); }

  /// For when all steps have ended.
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> thrown_ = false;
  std::exception_ptr exception_;
};

}  // namespace weft::detail
