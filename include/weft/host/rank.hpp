// The top_k that `automatic` takes on the `cpu` back end.
#pragma once

#include "weft/custom/fused/readers.hpp"
#include "weft/library/pipeline.hpp"

namespace weft::detail {

template <class From, class Less>
void rank_on_host(call& caller, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  const rank_reader<value, Less> reader{job.order, job.values, job.positions, static_cast<int>(job.keep)};
  caller.took("insertion");
  for_each_index(caller, job.shape.rows, [&](index line) {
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

}  // namespace weft::detail
