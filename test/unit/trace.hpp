// Which path a call took. A program that includes this runs under WEFT_TRACE=1, and keeps those lines off its output.
#pragma once

#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace support {

class trace_log {
 public:
  trace_log() {
    ::setenv("WEFT_TRACE", "1", 1);
    stderr = ::fopencookie(this, "w", {.read = nullptr, .write = take, .seek = nullptr, .close = nullptr});
    std::setvbuf(stderr, nullptr, _IOLBF, BUFSIZ);
  }
  trace_log(const trace_log&) = delete;
  trace_log& operator=(const trace_log&) = delete;
  ~trace_log() { stderr = original_; }

  /// Runs `calls`, and passes if Weft traced something, and whether that names `step` is `wanted`.
  template <class Calls>
  boost::test_tools::predicate_result check(std::string_view step, bool wanted, const Calls& calls) {
    lines_.clear();
    calls();
    boost::test_tools::predicate_result result(!lines_.empty() && (lines_.find(step) != std::string::npos) == wanted);
    result.message() << "expected " << (wanted ? "'" : "no '") << step << "' in: " << lines_;
    return result;
  }

 private:
  static ssize_t take(void* log, const char* text, std::size_t size) {
    if (!std::string_view(text, size).starts_with("weft: ")) return ::write(STDERR_FILENO, text, size);
    static_cast<trace_log*>(log)->lines_.append(text, size);
    return static_cast<ssize_t>(size);
  }

  std::FILE* original_ = stderr;
  std::string lines_;
};

inline trace_log traced;

template <class Calls>
boost::test_tools::predicate_result takes(std::string_view step, const Calls& calls) {
  return traced.check(step, true, calls);
}

template <class Calls>
boost::test_tools::predicate_result avoids(std::string_view step, const Calls& calls) {
  return traced.check(step, false, calls);
}

}  // namespace support
