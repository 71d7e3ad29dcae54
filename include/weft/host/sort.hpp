// sort, argsort and top_k of plain numbers on the `cpu` back end, through keys that sort as unsigned integers.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>

#include "weft/detail/device/orders.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/host/blocks.hpp"
#include "weft/host/extremes.hpp"
#include "weft/host/radix_sort.hpp"

namespace weft::detail {

/// radix_key() with no branches, in either direction, and its inverse.
template <plain_number T, class Word>
struct key_code {
  using word = word_t<T>;
  static constexpr word sign = std::is_signed_v<T> ? word{1} << (8 * sizeof(T) - 1) : 0;

  word reversal;  ///< All ones, or none.

  Word key(T x) const {
    if constexpr (std::floating_point<T>) {
      const word bits = std::bit_cast<word>(x + T{0});  // The sum is +0 for -0.
      return ((bits ^ (ones_if<word>(bits >= sign) | sign)) | ones_if<word>(is_nan(x))) ^ reversal;
    } else {
      return static_cast<word>(static_cast<word>(x) ^ sign ^ reversal);
    }
  }

  void make_keys(const T* x, index count, Word* keys) const {
    with_wide_lanes([=, *this] { for_each_lane(count, [=, *this](index j) { keys[j] = key(x[j]); }); });
  }

  /// The element, unless it was -0 or a NaN.
  T element(Word key) const {
    const auto bits = static_cast<word>(key ^ reversal);
    if constexpr (std::floating_point<T>) {
      return std::bit_cast<T>(bits ^ (ones_if<word>(bits < sign) | sign));
    } else {
      return static_cast<T>(bits ^ sign);
    }
  }
};

/// A rank_job whose `positions` may be null, with the type of its accessor hidden.
template <class T, class Word>
struct host_sort {
  const call& caller;
  block_source<T> source;
  strided<T> values;
  strided<index> positions;
  extent shape;
  index keep;
  key_code<T, Word> code;

  void run() const {
    const bool selects = shape.cols >= 16 * keep;
    const auto root = static_cast<index>(std::sqrt(static_cast<double>(shape.cols) / static_cast<double>(keep)));
    const index chunk = min_of(span_length, root < host_lanes ? root : root / host_lanes * host_lanes);
    const index together = selects ? 1 : min_of(shape.rows, ceil_div(span_length, shape.cols));
    const index room = selects ? max_of(ceil_div(shape.cols, chunk), keep * chunk) : together * shape.cols;
    const index batches = ceil_div(shape.rows, together);
    // A few long lines are taken one by one, and the threads share each.
    const bool shares_lines = shape.cols >= 16 * task_elements && batches < task_threads();
    const index workers =
        shares_lines ? 1 : min_of(min_of<index>(task_threads(), batches), ceil_div(shape.size(), task_elements));
    const scratch<Word> memory(caller, 4 * room * workers);
    run_tasks(workers, [&](index worker) {
      Word* const own = memory.data() + 4 * room * worker;
      const radix_pairs<Word> pairs{own, own + room, own + 2 * room, own + 3 * room};
      for (index batch = batches * worker / workers; batch < batches * (worker + 1) / workers; ++batch) {
        if (selects) {
          select(batch, chunk, pairs);
        } else {
          sort(batch * together, min_of(together, shape.rows - batch * together), pairs);
        }
      }
    });
  }

 private:
  static constexpr index span_length = 2 * values_in_block<T>;

  /// Calls `visit(x, count, place)` on spans of at most `most` that cover some lines, counting places end to end.
  void for_each_span(index first_line, index lines, index most, callback<void(const T*, index, index)> visit) const {
    block_grid::in_order({lines, shape.cols}, most).for_each([&](host_block block) {
      slots<T, span_length> buffer;
      const index place = block.map.origin.row * shape.cols + block.map.origin.col;
      block.map.origin.row += first_line;
      visit(source.packed(block, buffer.values), block.size(), place);
    });
  }

  void sort(index first_line, index lines, radix_pairs<Word> pairs) const {
    std::atomic<bool> loses_bits = false;
    for_each_span(first_line, lines, span_length, [&](const T* x, index count, index place) {
      code.make_keys(x, count, pairs.keys + place);
      if (positions.data == nullptr && any_loses_bits(x, count)) loses_bits = true;
    });
    if (positions.data != nullptr) {
      for (index line = 0; line < lines; ++line) {
        for_each_lane(shape.cols, [to = pairs.payloads + line * shape.cols](index j) { to[j] = static_cast<Word>(j); });
      }
    } else if (loses_bits) {
      for_each_span(first_line, lines, span_length, [&](const T* x, index count, index place) {
        for (index j = 0; j < count; ++j) pairs.payloads[place + j] = std::bit_cast<word_t<T>>(x[j]);
      });
    } else {
      pairs.payloads = nullptr;
    }
    radix_sort_lines(pairs, lines, shape.cols);
    write(first_line, lines, pairs);
  }

  static bool any_loses_bits(const T* x, index count) {
    word_t<T> found = 0;
    if constexpr (std::floating_point<T>) {
      for (index j = 0; j < count; ++j) {
        found |=
            ones_if<word_t<T>>(is_nan(x[j])) | (std::bit_cast<word_t<T>>(x[j]) ^ std::bit_cast<word_t<T>>(x[j] + 0));
      }
    }
    return found != 0;
  }

  /// The first `keep` elements are all in the `keep` chunks whose own first elements come first.
  void select(index line, index chunk, const radix_pairs<Word>& pairs) const {
    for_each_span(line, 1, span_length / chunk * chunk, [&](const T* x, index count, index place) {
      slots<Word, span_length> keys;
      code.make_keys(x, count, keys.values);
      for (index first = 0, n = place / chunk; first < count; first += chunk, ++n) {
        pairs.keys[n] = fold_in_lanes(least_fold<Word>{0}, keys.values + first, min_of(chunk, count - first));
        pairs.payloads[n] = static_cast<Word>(n);
      }
    });
    radix_sort_lines(pairs, 1, ceil_div(shape.cols, chunk));
    const Word bound = pairs.keys[keep - 1];
    radix_sort_lines(radix_pairs<Word>{pairs.payloads, nullptr, pairs.spare_payloads, nullptr}, 1, keep);

    const radix_pairs<Word> found{pairs.spare_keys, pairs.spare_payloads, pairs.keys, pairs.payloads};
    index held = 0;
    slots<T, span_length> buffer;
    for (index n = 0; n < keep; ++n) {
      const index first = static_cast<index>(pairs.payloads[n]) * chunk;
      const host_block block = host_block::at(line, first, 1, min_of(chunk, shape.cols - first));
      const T* const x = source.packed(block, buffer.values);
      for (index j = 0; j < block.cols; ++j) {
        found.keys[held] = code.key(x[j]);
        found.payloads[held] = static_cast<Word>(first + j);
        held += found.keys[held] <= bound ? 1 : 0;
      }
    }
    radix_sort_lines(found, 1, held);
    write(line, 1, found);
  }

  void write(index first_line, index lines, const radix_pairs<Word>& pairs) const {
    block_grid::in_order({lines, keep}, task_elements).for_each([&](const host_block& block) {
      const index rank = block.map.origin.col;
      for (index i = block.map.origin.row; i < block.map.origin.row + block.rows; ++i) {
        write_line(first_line + i, rank, block.cols, pairs, i * shape.cols + rank);
      }
    });
  }

  /// Writes `count` results from `rank` on, which are at `place` in `pairs`.
  void write_line(index line, index rank, index count, const radix_pairs<Word>& pairs, index place) const {
    if (pairs.payloads == nullptr) {
      const key_code<T, Word> by = code;
      const strided<T> to = values;
      const Word* const keys = pairs.keys + place;
      for (index j = 0; j < count; ++j) to(line, rank + j) = by.element(keys[j]);
      return;
    }
    const Word* const payloads = pairs.payloads + place;
    if (positions.data == nullptr) {
      for (index j = 0; j < count; ++j) values(line, rank + j) = std::bit_cast<T>(static_cast<word_t<T>>(payloads[j]));
      return;
    }
    const strided<index> to = positions;
    for (index j = 0; j < count; ++j) to(line, rank + j) = static_cast<index>(payloads[j]);
    for (index j = 0; values.data != nullptr && j < count; ++j) {
      T one;
      values(line, rank + j) = *source.packed(host_block::at(line, static_cast<index>(payloads[j]), 1, 1), &one);
    }
  }
};

template <class From, class Less>
inline constexpr bool suits_host_sort = std::same_as<Less, ascending> && plain_number<typename From::value_type>;

/// Does a rank_job, whose `positions` may be null here. Then `values` may be where `from` reads.
template <class From>
void sort_on_host(call& caller, const rank_job<From, ascending>& job) {
  using value = typename From::value_type;
  caller.took("host radix sort");
  const auto sort_in = [&]<class Word>(Word /*word*/) {
    const key_code<value, Word> code{ones_if<word_t<value>>(job.order.reversed)};
    const block_source<value> source(job.from);
    host_sort<value, Word>{caller, source, job.values, job.positions, job.shape, job.keep, code}.run();
  };
  if constexpr (sizeof(value) <= 4) {
    if (job.shape.cols <= largest<std::uint32_t>) return sort_in(std::uint32_t{});
  }
  sort_in(std::uint64_t{});
}

}  // namespace weft::detail
