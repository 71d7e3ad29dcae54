// The jobs on ragged lines for a thread that walks a whole tile alone. That suits the host, and on a GPU the columns of
// a matrix, which neighbouring threads take.
#pragma once

#include "weft/detail/device/ragged/carries.hpp"
#include "weft/detail/device/ragged/readers.hpp"

namespace weft::detail {

/// Folds `Width` columns of one tile, `lanes` apart.
template <int Width, class Job>
struct fold_walk {
  using sum = typename Job::sum;

  Job job;
  ragged_tiles tiles;
  sum* heads;
  sum* tails;
  index lanes;

  WEFT_DEVICE void operator()(index n) const {
    using element = typename decltype(job.from)::value_type;
    constexpr int batch = !on_gpu ? 1 : (sizeof(element) <= 4 && sizeof(sum) <= 8 ? 8 : 2);
    if (tiles.refused()) return;
    const index tile = Width == 1 ? n : n / lanes;
    const index lane = Width == 1 ? 0 : n - tile * lanes;
    const path_split from = tiles.splits[tile];
    const index last_line = tiles.splits[tile + 1].line;
    const auto count = static_cast<int>(tiles.splits[tile + 1].element - from.element);

    slots<decltype(job.fold.open(job.from(0, 0))), Width> states;
    make_blank(states);
    index line = from.line;
    int start = 0;
    auto end = static_cast<int>(min_of<index>(from.line_end - from.element, count + 1));
    const auto for_each_total = [&](int until, const auto& use) {
      WEFT_UNROLL
      for (int w = 0; w < Width; ++w) {
        const index col = lane + w * lanes;
        if (col < job.cols) use(col, job.fold.close(states[w], until - start, from.element + start));
      }
    };
    const auto end_line = [&] {
      if (line == from.line && from.cuts_line()) {
        if (end > 0) for_each_total(end, [&](index col, const sum& total) { heads[tile * job.cols + col] = total; });
      } else if (end > start) {
        for_each_total(end, [&](index col, const sum& total) {
          job.sink(line_place{line, col, from.element + start, end - start}, total);
        });
      } else {
        for (index col = lane; col < job.cols; col += lanes) job.sink(line_place{line, col, 0, 0});
      }
      start = end;
      end = static_cast<int>(min_of<index>(job.lines.end(++line) - from.element, count + 1));
    };

    WEFT_ROLLED
    for (int first = 0; first < count; first += batch) {
      slots<element, batch * Width> x;
      with_readers(job.from, from.element, [&](const auto& reader_of) {
        WEFT_UNROLL
        for (int k = 0; k < batch * Width; ++k) {
          const auto read = reader_of(min_of(lane + k % Width * lanes, job.cols - 1));
          x[k] = read(static_cast<unsigned>(min_of(first + k / Width, count - 1)));
        }
      });
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) {
        const int at = first + k;
        if (at >= count) break;
        WEFT_ROLLED
        while (end == at) end_line();  // NOLINT(bugprone-infinite-loop)
        WEFT_UNROLL
        for (int w = 0; w < Width; ++w) {
          if (at == start) {
            states[w] = job.fold.open(x[k * Width + w]);
          } else {
            job.fold.add(states[w], x[k * Width + w], at - start);
          }
        }
      }
    }
    WEFT_ROLLED
    while (line < last_line) end_line();  // NOLINT(bugprone-infinite-loop)
    if (start < count)
      for_each_total(count, [&](index col, const sum& total) { tails[tile * job.cols + col] = total; });
  }
};

/// Calls `visit(line, first, end)` for the elements that each line has in a tile, if it has any.
template <class Offsets, class Visit>
WEFT_DEVICE WEFT_INLINE void for_each_part(const ragged_lines<Offsets>& lines, const path_split& from,
                                           const path_split& to, const Visit& visit) {
  index first = from.element;
  for (index line = from.line; first < to.element; ++line) {
    const index end = min_of(lines.end(line), to.element);
    if (first < end) visit(line, first, end);
    first = end;
  }
}

template <class Offsets, class F, class Out>
struct map_walk {
  ragged_map_job<Offsets, F, Out> job;
  ragged_tiles tiles;

  WEFT_DEVICE void operator()(index tile) const {
    if (tiles.refused()) return;
    for_each_part(job.lines, tiles.splits[tile], tiles.splits[tile + 1], [&](index line, index first, index end) {
      for (index at = first; at < end; ++at) job.to(0, at) = convert<Out>(job.f(line, at));
    });
  }
};

/// Both passes of a scan. The first leaves the tails, and the second reads `ends` too.
template <class From, class Offsets, class Sum, class Out, class Op>
struct scan_walk {
  using carry = carry_t<Sum, Op>;
  using part = stretch<carry, Op>;

  ragged_scan_job<From, Offsets, Sum, Out, Op> job;
  ragged_tiles tiles;
  maybe<carry> init;
  carry* tails;
  const carry* ends;  ///< Null in the first pass.

  WEFT_DEVICE void operator()(index tile) const {
    if (tiles.refused()) return;
    const operator_fold<carry, Op> fold{job.op};
    const path_split from = tiles.splits[tile];
    const path_split to = tiles.splits[tile + 1];
    if (ends == nullptr) {
      maybe<carry> tail;
      for (index at = max_of(from.element, to.line_start); at < to.element; ++at)
        append(fold, tail, convert<carry>(convert<Sum>(job.from(at, 0))));
      tails[tile] = *tail;
      return;
    }
    for_each_part(job.lines, from, to, [&](index line, index first, index end) {
      const maybe<carry> start = line == from.line && from.cuts_line() ? ends[tile - 1] : init;
      line_scanner<Sum, carry, Op> scanner(line == to.line ? part{start, tails[tile], ends[tile]} : part::last(start));
      for (index at = first; at < end; ++at)
        job.to(0, at) = convert<Out>(scanner.next(fold, convert<Sum>(job.from(at, 0)), init.has_value()));
    });
  }
};

/// Zeros the elements of `to` that lie in no line.
template <class Offsets, class T>
struct clear_outside {
  ragged_lines<Offsets> lines;
  strided<T> to;
  index threads;

  WEFT_DEVICE void operator()(index n) const {
    const index first = lines.clamped_start(0);
    for (index at = n; at < first; at += threads) to(0, at) = blank<T>();
    for (index at = max_of(first, lines.clamped_start(lines.count)) + n; at < lines.elements; at += threads)
      to(0, at) = blank<T>();
  }
};

}  // namespace weft::detail
