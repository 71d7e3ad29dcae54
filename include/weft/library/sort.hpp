// sort, argsort and top_k under `library`: a radix sort for the named orders, and a merge sort for a user's comparator.
#pragma once

#include "weft/library/pipeline.hpp"
#include "weft/library/radix_sort.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cub/device/device_merge_sort.cuh>
#else
#include <algorithm>
#endif

namespace weft::detail {

/// The lines are sorted as one sequence of these.
template <class T>
struct sort_record {
  index line;
  index position;
  slots<T, 1> value;  ///< The sorts need a default constructor.
};

template <class From>
struct make_record {
  From from;
  index length;
  sort_record<typename From::value_type>* records;

  WEFT_DEVICE void operator()(index n) const {
    records[n].line = n / length;
    records[n].position = n % length;
    records[n].value[0] = from(n / length, n % length);
  }
};

template <class T, class Less>
struct by_line_then_value {
  ordering<Less> order;

  WEFT_DEVICE bool operator()(const sort_record<T>& a, const sort_record<T>& b) const {
    return a.line != b.line ? a.line < b.line : precedes(order, a.value[0], b.value[0]);
  }
};

template <class T>
struct write_record {
  strided<T> values;
  strided<index> positions;
  index keep;
  index length;
  const sort_record<T>* records;

  WEFT_DEVICE void operator()(index n) const {
    const sort_record<T>& record = records[n / keep * length + n % keep];
    if (values.data != nullptr) values(record.line, n % keep) = record.value[0];
    if (positions.data != nullptr) positions(record.line, n % keep) = record.position;
  }
};

/// No record need leave its row of `shape`.
template <class T, class Less>
void sort_records(call& caller, sort_record<T>* records, extent shape, const ordering<Less>& within_line) {
  const by_line_then_value<T, Less> order{within_line};
#ifdef WEFT_BACKEND_CUDA
  caller.took("cub::DeviceMergeSort");
  with_workspace(caller, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(workspace, bytes, records, shape.size(), order,
                                                or_legacy(caller.stream()));
  });
#else
  caller.took("std::stable_sort");
  for_each_index(caller, shape.rows, [&](index row) {
    std::stable_sort(records + row * shape.cols, records + (row + 1) * shape.cols, order);
  });
#endif
}

template <class From, class Less>
void rank_by_merging(call& caller, const rank_job<From, Less>& job) {
  using value = typename From::value_type;
  const index length = job.shape.cols;
  const scratch<sort_record<value>> memory(caller, job.shape.size());
  sort_record<value>* const records = memory.data();
  for_each_index(caller, job.shape.size(), make_record<From>{job.from, length, records});
  sort_records(caller, records, job.shape, job.order);
  for_each_index(caller, job.shape.rows * job.keep,
                 write_record<value>{job.values, job.positions, job.keep, length, records});
}

template <class From, class Less>
void run_library(call& caller, const rank_job<From, Less>& job) {
  if constexpr (suits_radix<From, Less>) {
    rank_by_radix(caller, job);
  } else {
    rank_by_merging(caller, job);
  }
}

template <class From, class Less>
void run_library(call& caller, const sort_job<From, Less>& job) {
  run_library(caller, rank_job<From, Less>{job.from, job.to, {}, job.shape, job.shape.cols, job.order});
}

}  // namespace weft::detail
