// Sorts numbers with CUB's radix sort, by keys that put NaN and -0 where the rules do.
//
// The segmented sorts synchronise, count in int and collapse on some shapes, so lines are sorted together by key and
// then by line number. A long line has a sort to itself, which needs no second step.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "weft/detail/device/orders.hpp"
#include "weft/detail/device/radix_keys.hpp"
#include "weft/detail/dispatch/for_each_element.hpp"

namespace weft::detail {

/// A line of at least this many elements keeps the card busy by itself.
inline constexpr index long_radix_line = on_gpu ? 1 << 22 : 1 << 9;

/// Sorts `count` pairs stably by the low `bits` of their keys, and may exchange the arrays with their spares.
/// These two are compiled into the library.
void radix_sort(const call& caller, radix_pairs<std::uint32_t>& pairs, index count, int bits);
void radix_sort(const call& caller, radix_pairs<std::uint64_t>& pairs, index count, int bits);

inline namespace WEFT_PER_COMPILER {

template <class Word, class From>
void rank_by_radix_words(const call& caller, const rank_job<From, ascending>& job) {
  using value = typename From::value_type;
  constexpr index most_together = on_gpu ? 1 << 28 : 1 << 12;  // Bounds the scratch memory.
  const index length = job.shape.cols;
  const index together = length >= long_radix_line ? 1 : min_of(job.shape.rows, most_together / length);
  const index room = together * length;
  const bool carries = together == 1 && job.positions.data == nullptr;
  const scratch<Word> keys(caller, room);
  const scratch<Word> payloads(caller, room);
  const scratch<Word> spare_keys(caller, room);
  const scratch<Word> spare_payloads(caller, room);
  const scratch<value> elements(caller, carries || job.values.data == nullptr ? 0 : room);
  radix_pairs<Word> pairs{keys.data(), payloads.data(), spare_keys.data(), spare_payloads.data()};

  for (index first = 0; first < job.shape.rows; first += together) {
    const radix_batch batch{first, min_of(together, job.shape.rows - first), length, carries};
    const index count = batch.lines * length;
    for_each_element(caller, count,
                     make_radix_pair<From, Word>{job.from, job.order.reversed, batch, pairs, elements.data()});
    radix_sort(caller, pairs, count, key_bits<value>);
    if (batch.lines > 1) {
      for_each_element(caller, count, key_by_line<Word>{pairs, static_cast<Word>(length)});
      radix_sort(caller, pairs, count, bits_for(batch.lines));
    }
    for_each_element(
        caller, batch.lines * job.keep,
        write_ranked<value, Word>{job.values, job.positions, job.keep, batch, pairs.payloads, elements.data()});
  }
}

/// Does a rank_job, whose `positions` may be null here. `values` may be where `from` reads.
template <class From>
void rank_by_radix(call& caller, const rank_job<From, ascending>& job) {
  caller.took(on_gpu ? "cub::DeviceRadixSort" : "host radix sort");
  if constexpr (sizeof(typename From::value_type) <= 4) {
    if (job.shape.cols < index{1} << 31) return rank_by_radix_words<std::uint32_t>(caller, job);
  }
  rank_by_radix_words<std::uint64_t>(caller, job);
}

template <class From, class Less>
inline constexpr bool suits_radix = std::same_as<Less, ascending> && sizeof(typename From::value_type) <= 8;

template <class From>
void rank_by_radix(call& caller, const sort_job<From, ascending>& job) {
  rank_by_radix(caller, rank_job<From, ascending>{job.from, job.to, {}, job.shape, job.shape.cols, job.order});
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
