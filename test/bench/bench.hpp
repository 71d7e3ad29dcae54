// The benchmark's frame: groups of races, each of which times its contenders in turn and prints one line.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weft/core/config.hpp"

namespace bench {

using weft::index;

struct contender {
  std::string name;
  std::function<void()> run;            ///< Queues the work on the default stream.
  std::function<bool()> is_right = {};  ///< Checks what a run left behind.
  std::function<void()> prepare = {};   ///< Queued before each run, and not timed.
};

/// What one run does, and the unit that its rate is given in.
struct work {
  double amount;
  const char* unit;
};

inline work operations(double count) { return {count * 1e-12, "Top/s"}; }
inline work bytes(double count) { return {count * 1e-9, "GB/s"}; }

inline std::string product_name(index m, index n, index k) {
  return std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
}

struct timing {
  double ms;  ///< The median.
  bool right;
};

/// Times the contenders for about `ms_each`, checks them, and adds rows to the CSV.
/// Each round times every contender once with CUDA events, so that all see the same clocks.
std::vector<timing> measure(const std::string& job, const std::string& shape, work size,
                            const std::vector<contender>& field, double ms_each = 40);

/// measure(), and prints a line. Returns the median milliseconds.
std::vector<double> race(const std::string& job, const std::string& shape, work size,
                         const std::vector<contender>& field);

/// Prints how far a contender's result is from the exact one, and adds that to the CSV in place of a rate.
void report_error(const std::string& job, const std::string& shape, const char* contender_name, double error);

/// Registers a group under the name that selects it on the command line.
struct group {
  group(const char* name, void (*run)());
};

}  // namespace bench
