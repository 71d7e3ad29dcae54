// The quantile that `automatic` takes on the `cpu` back end.
#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/device/quantiles.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <class From, class Real>
void run_on_host(call& caller, const quantile_job<From, Real>& job) {
  using value = typename From::value_type;
  using word = key_word_t<value>;
  const index length = job.shape.cols;
  const index together = ceil_div(4096, length);
  caller.took("std::nth_element");
  for_each_index(caller, ceil_div(job.shape.rows, together), [&](index group) {
    std::vector<word> keys(static_cast<std::size_t>(length));
    for (index line = group * together; line < min_of((group + 1) * together, job.shape.rows); ++line) {
      bool has_nan = false;
      for (index n = 0; n < length; ++n) {
        keys[n] = radix_key<word>(job.from(line, n));
        has_nan |= floating<value> && keys[n] == ~word{0};
      }
      const auto lower = keys.begin() + job.rank;
      std::nth_element(keys.begin(), lower, keys.end());
      store_quantile(job, line, *lower, job.fraction > 0 ? *std::min_element(lower + 1, keys.end()) : *lower, has_nan);
    }
  });
}

}  // namespace weft::detail
