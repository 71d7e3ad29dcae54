// The sort of ragged lines under `library`: one merge sort of all the elements, first by their line.
#pragma once

#include "weft/library/ragged.hpp"
#include "weft/library/sort.hpp"

namespace weft::detail {

// A record's line is named by the position of its start. An element outside every line is a line by itself.

template <class From>
struct make_lone_record {
  From from;
  sort_record<typename From::value_type>* records;

  WEFT_DEVICE void operator()(index n) const {
    records[n].line = n;
    records[n].position = n;
    records[n].value[0] = from(n, 0);
  }
};

template <class Offsets>
struct start_of_line {
  ragged_lines<Offsets> lines;

  WEFT_DEVICE index operator()(index line, index /*position*/) const { return lines.start(line); }
};

template <int Ranks, class T>
struct sorted_result {
  const sort_record<T>* records;

  WEFT_DEVICE std::conditional_t<Ranks != 0, index, T> operator()(index /*line*/, index n) const {
    if constexpr (Ranks != 0) {
      return records[n].position - records[n].line;
    } else {
      return records[n].value[0];
    }
  }
};

template <int Ranks, class From, class Offsets, class Less, class Out>
void run_library(call& caller, const ragged_sort_job<Ranks, From, Offsets, Less, Out>& job) {
  using value = typename From::value_type;
  const scratch<sort_record<value>> memory(caller, job.lines.elements);
  sort_record<value>* const records = memory.data();
  const strided<index> lines_of_records{&records->line, 0, sizeof(*records) / sizeof(index)};
  for_each_index(caller, job.lines.elements, make_lone_record<From>{job.from, records});
  run_library(caller, ragged_map_job<Offsets, start_of_line<Offsets>, index>{job.lines, {job.lines}, lines_of_records});
  sort_records(caller, records, vector_extent(job.lines.elements), job.order);
  run_library(caller, ragged_map_job<Offsets, sorted_result<Ranks, value>, Out>{job.lines, {records}, job.to});
}

}  // namespace weft::detail
