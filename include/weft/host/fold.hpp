// Reductions on the `cpu` back end. How lines are cut into sections follows from the shape alone, so the bits of a
// result do not depend on the number of threads.
#pragma once

#include "weft/detail/device/access/walk.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/host/blocks.hpp"
#include "weft/host/extremes.hpp"

namespace weft::detail {

/// A fold_job with the types of its accessor and sink hidden, so that all views of T share these loops. `noinline` here
/// and in the other quick paths saves compile time.
template <class Fold, class T>
struct host_fold {
  using sum = typename Fold::sum;
  using state = state_t<Fold, T>;

  const call& caller;
  block_source<T> source;
  extent shape;
  bool whole;
  bool down;  ///< Memory runs from line to line.
  Fold fold;
  callback<void(index first_line, index count, const sum* totals)> sink;

  void run() const {
    if (goes_across()) {
      across_lines();
    } else if (!whole && shape.cols <= span_length) {
      along_short_lines();
    } else {
      along_lines();
    }
  }

 private:
  static constexpr index span_length = 2 * values_in_block<T>;
  static constexpr index most_together = values_in_block<T, state>;
  static constexpr int run_length = vectorises<Fold> ? 2 * host_run - 1 : host_run;
  static constexpr index enough_tasks = 128;
  static constexpr int levels = 4;
  static constexpr int level_bits = 4;

  bool goes_across() const {
    if (whole) return down && shape.rows >= 2 * host_lanes;
    if (shape.cols < (chooses<Fold> ? 2 : 1) * host_lanes) return true;
    return down && shape.rows >= (folds_in_lanes<Fold> ? 2 : 8);  // Too few lines leave the lanes idle.
  }

  /// Reads many lines at once, and folds each as a span.
  void along_short_lines() const {
    block_grid::in_order(shape, span_length).for_each([&](const host_block& block) {
      slots<T, span_length> buffer;
      slots<sum, span_length / host_lanes + 1> totals;
      const strided<const T> x = source.rows(block, buffer.values);
      for (int i = 0; i < block.rows; ++i) totals[i] = fold_span(fold, &x(i, 0), shape.cols, 0);
      sink(block.map.origin.row, block.rows, totals.values);
    });
  }

  /// Folds each line, or all of them as one, a span at a time.
  void along_lines() const {
    const index results = whole ? 1 : shape.rows;
    const block_grid spans = block_grid::in_order(whole ? shape : extent{1, shape.cols}, span_length);
    const index length = spans.shape.size();
    const index each = ceil_div(spans.count(), sections_for(results, length));
    const index sections = ceil_div(spans.count(), each);
    const index together = ceil_div(task_elements, length);
    const scratch<sum> parts(caller, sections > 1 ? results * sections : 0);
    run_tasks(ceil_div(results, together) * sections, [&](index task) {
      const index first_line = task / sections * together;
      const index first = task % sections * each;
      for (index line = first_line; line < min_of(results, first_line + together); ++line) {
        const sum total = fold_spans(spans, line, first, min_of(spans.count(), first + each));
        if (sections > 1) {
          parts.data()[task] = total;
        } else {
          sink(line, 1, &total);
        }
      }
    });
    if (sections > 1) merge_sections(parts.data(), results, sections);
  }

  sum fold_spans(const block_grid& spans, index line, index first, index end) const {
    if (first + 1 == end) return fold_block(spans[first], line);
    if constexpr (chooses<Fold>) {
      return fold_block(spans[winning_span(spans, line, first, end)], line);
    } else {
      cascade<sum, levels, level_bits> totals;
      for (index n = first; n < end; ++n) totals.add(fold, fold_block(spans[n], line));
      return totals.finish(fold);
    }
  }

  /// The first span that holds the extreme. Only that one need be searched.
  index winning_span(const block_grid& spans, index line, index first, index end) const {
    slots<T, span_length> buffer;
    index winner = first;
    T best{};
    for (index n = first; n < end; ++n) {
      host_block block = spans[n];
      block.map.origin.row += line;
      const T least = fold_in_lanes(fold.by_value(), source.packed(block, buffer.values), block.size());
      if (n > first && least_fold<T>::beats(least, best) == 0) continue;
      winner = n;
      best = least;
    }
    return winner;
  }

  [[gnu::noinline]] sum fold_block(host_block block, index line) const {
    slots<T, span_length> buffer;
    const index position = block.map.origin.row * shape.cols + block.map.origin.col;
    block.map.origin.row += line;
    return fold_span(fold, source.packed(block, buffer.values), block.size(), position);
  }

  /// Folds many lines side by side, one to a lane.
  void across_lines() const {
    // Short rows are transposed as they are read, and must stay in the L1 cache meanwhile.
    const index width = min_of(shape.rows, down ? most_together : ceil_div(most_together, 8));
    const index groups = ceil_div(shape.rows, width);
    const index length = ceil_div(shape.cols, whole ? 1 : sections_for(groups, width * shape.cols / 8));
    const index sections = ceil_div(shape.cols, length);
    const index together = sections > 1 ? 1 : ceil_div(task_elements, width * length);
    const scratch<sum> parts(caller, whole ? groups : (sections > 1 ? shape.rows * sections : 0));
    run_tasks(ceil_div(groups, together) * sections, [&](index task) {
      const index first_group = task / sections * together;
      const index section = task % sections;
      for (index group = first_group; group < min_of(groups, first_group + together); ++group) {
        const index line = group * width;
        const index count = min_of(width, shape.rows - line);
        slots<sum, (levels + 1) * most_together> room;
        const sum* const totals =
            fold_lines(line, count, section * length, min_of(shape.cols, (section + 1) * length), room.values);
        if (whole) {
          parts.data()[group] = merged(totals, count);
        } else if (sections > 1) {
          for (index j = 0; j < count; ++j) parts.data()[(line + j) * sections + section] = totals[j];
        } else {
          sink(line, count, totals);
        }
      }
    });
    if (whole || sections > 1) merge_sections(parts.data(), whole ? 1 : shape.rows, whole ? groups : sections);
  }

  /// The folds of positions `first` to `end` of `count` lines, somewhere in `room`. It is a cascade whose sums are
  /// rows.
  const sum* fold_lines(index line, index count, index first, index end, sum* room) const {
    sum* held[levels] = {};
    sum* spare[levels + 1];
    int spares = 0;
    for (; spares <= levels; ++spares) spare[spares] = room + spares * count;
    for (index position = first, runs = 1;; position += run_length, ++runs) {
      const bool last = position + run_length >= end;
      sum* next = spare[--spares];
      fold_runs(line, count, position, static_cast<int>(min_of<index>(run_length, end - position)), next);
      for (int level = 0; level < levels; ++level) {
        if (sum* const earlier = std::exchange(held[level], nullptr)) {
          merge_into(earlier, next, count);
          spare[spares++] = std::exchange(next, earlier);
        }
        if (!last && (level + 1 == levels || runs % (index{1} << (level + 1) * level_bits) != 0)) {
          held[level] = next;
          break;
        }
      }
      if (last) return next;
    }
  }

  [[gnu::noinline]] void merge_into(sum* earlier, const sum* later, index count) const {
    for_each_lane(count, [=, by = fold](index j) { earlier[j] = by.merge(earlier[j], later[j]); });
  }

  /// Writes the fold of one run of each line to `sums`.
  [[gnu::noinline]] void fold_runs(index line, index count, index position, int length, sum* sums) const {
    slots<T, (row_group + 1) * most_together> buffer;
    slots<state, most_together> states;
    for (int k = 0; k < length;) {
      const bool all_fit = length * count <= (row_group + 1) * most_together;
      const int rows = all_fit ? length : min_of(length - k, k == 0 ? row_group + 1 : row_group);
      const strided<const T> x = source.rows(host_block::at(position + k, line, rows, count, true), buffer.values);
      const auto take = [=, by = for_run_at(fold, position), to = states.values] {
        take_rows(by, to, count, x.data, x.row_stride, k, rows);
      };
      if constexpr (vectorises<Fold>) {
        with_wide_lanes(take);
      } else {
        take();
      }
      k += rows;
    }
    const index step = whole ? shape.cols : 0;
    for_each_lane(count, [=, by = fold, open = states.values](index j) {
      sums[j] = by.close(open[j], length, (line + j) * step + position);
    });
  }

  /// How many sections to cut each of `count` pieces of work into, if each has `size` elements.
  static index sections_for(index count, index size) {
    return max_of<index>(1, min_of(enough_tasks / count, size / task_elements));
  }

  [[gnu::noinline]] sum merged(const sum* sums, index count) const {
    if (count == 1) return *sums;
    const sum first = merged(sums, count / 2);
    return fold.merge(first, merged(sums + count / 2, count - count / 2));
  }

  void merge_sections(const sum* parts, index results, index sections) const {
    for (index line = 0; line < results; ++line) {
      const sum total = merged(parts + line * sections, sections);
      sink(line, 1, &total);
    }
  }
};

/// Does a job with `fold` in place of its own and its elements read as T, and gives each total to `sink(line, total)`.
template <class T, class Job, class Fold, class Sink>
void fold_on_host(call& caller, const Job& job, const Fold& fold, const Sink& sink) {
  caller.took("blocked host loops");
  const auto sink_all = [&](index first_line, index count, const typename Fold::sum* totals) {
    for (index j = 0; j < count; ++j) sink(first_line + j, totals[j]);
  };
  const block_source<T> source(job.from);
  host_fold<Fold, T>{caller, source, job.shape, job.whole, runs_down(job.from, job.shape), fold, sink_all}.run();
}

template <class From, class Fold, class Sink>
void run_on_host(call& caller, const fold_job<From, Fold, Sink>& job) {
  using value = typename From::value_type;
  constexpr bool sums = std::same_as<Fold, operator_fold<typename Fold::sum, plus>> && plain_number<typename Fold::sum>;
  fold_on_host<std::conditional_t<sums, lane_t<value>, value>>(caller, job, job.fold, job.sink);
}

template <class From, plain_number T, one_of<minimum, maximum> Op, class Sink>
  requires std::same_as<typename From::value_type, T>
void run_on_host(call& caller, const fold_job<From, operator_fold<T, Op>, Sink>& job) {
  const auto fold = least_fold<lane_t<T>>::toward(std::same_as<Op, maximum>);
  fold_on_host<lane_t<T>>(caller, job, fold,
                          [&](index line, auto least) { job.sink(line, static_cast<T>(fold.mirrored(least))); });
}

template <class From, plain_number T, class Sink>
  requires std::same_as<typename From::value_type, T>
void run_on_host(call& caller, const fold_job<From, extreme_fold<T>, Sink>& job) {
  const auto fold = least_fold<lane_t<T>>::toward(job.fold.greatest);
  if constexpr (std::same_as<Sink, store_extreme<T>>) {
    if (job.sink.positions.data == nullptr) {
      const strided<T> to = job.sink.values;
      return fold_on_host<lane_t<T>>(
          caller, job, fold, [=](index line, auto least) { to(0, line) = static_cast<T>(fold.mirrored(least)); });
    }
  }
  fold_on_host<lane_t<T>>(caller, job, placed_least_fold<lane_t<T>>{fold}, [&](index line, const auto& found) {
    const auto element = static_cast<T>(fold.mirrored(found.least));
    job.sink(line, typename extreme_fold<T>::sum{found.position, job.fold.mirrored(element)});
  });
}

}  // namespace weft::detail
