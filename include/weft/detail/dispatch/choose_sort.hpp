// What `automatic` picks for sort, argsort and top_k.
#pragma once

#include "weft/custom/fused/readers.hpp"
#include "weft/custom/sort/top_k.hpp"
#include "weft/library/sort.hpp"

namespace weft::detail {

/// A merge sort goes through memory once more each time the lines double, and a radix sort a fixed number of times.
template <class From, class Less>
void run_automatic(call& owner, const sort_job<From, Less>& job) {
  if constexpr (!on_gpu) {
    run_library(owner, job);
  } else {
    if constexpr (suits_radix<From, Less>) {
      if (job.shape.cols >= long_radix_line) return run_library(owner, job);
    }
    run_custom(owner, job);
  }
}

template <class From, class Less>
void rank_on_host(call& owner, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  const rank_reader<value, Less> reader{job.order, job.values, job.positions, static_cast<int>(job.keep)};
  owner.took("insertion");
  for_each_index(owner, job.shape.rows, [&](index line) {
    typename rank_reader<value, Less>::template memory<1> list;
    auto progress = reader.start(list, 0);
    slots<value, 1> next;
    for (index position = 0; position < job.shape.cols; ++position) {
      next[0] = job.from(line, position);
      reader.take(progress, position, next);
    }
    reader.finish(progress, line, 0);
  });
}

template <class From, class Less>
void run_automatic(call& owner, const rank_job<From, Less>& job) {
  if constexpr (!on_gpu) {
    if (keeps_few(job)) return rank_on_host(owner, job);
    run_library(owner, job);
  } else {
    if constexpr (suits_radix<From, Less>) {
      const bool sorts_all = chunk_bits_for<typename From::value_type>(job.shape, job.keep) == 0;
      if (sorts_all && job.shape.cols >= long_radix_line) return run_library(owner, job);
    }
    run_custom(owner, job);
  }
}

}  // namespace weft::detail
