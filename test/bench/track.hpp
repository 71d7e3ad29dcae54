// Races whose result is a share of the rate of a copy.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <string>

#include "bench.hpp"
#include "weft/containers/vector.hpp"

namespace bench {

class copy_track {
 public:
  copy_track() {
    constexpr std::size_t size = std::size_t{1} << 30;
    weft::vector<char> from(size);
    weft::vector<char> to(size);
    const auto copy = [&] { cudaMemcpyAsync(to.data(), from.data(), size, cudaMemcpyDeviceToDevice); };
    copy_rate_ = 2.0 * size / measure("copy", "2^28", bytes(2.0 * size), {{"cudaMemcpy", copy}})[0].ms;
  }

  /// `least_bytes` are those that the job must read and write.
  void time(const std::string& job, const std::string& shape, double least_bytes,
            const std::vector<contender>& field) const {
    const std::vector<timing> times = measure(job, shape, bytes(least_bytes), field);
    std::printf("%-28s %-12s %3.0f%% of copy rate", job.c_str(), shape.c_str(),
                100 * least_bytes / times[0].ms / copy_rate_);
    for (std::size_t n = 0; n < field.size(); ++n) {
      std::printf(" | %s %.3f ms%s", field[n].name.c_str(), times[n].ms, times[n].right ? "" : " WRONG");
    }
    std::printf("\n");
    std::fflush(stdout);
  }

 private:
  double copy_rate_ = 0;
};

}  // namespace bench
