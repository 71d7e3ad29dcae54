// Scans on the `cpu` back end. A value is the fold of the sections before it, with that of the runs before it in its
// section, with that of its own run so far. Each of these starts from the very value that the last one ended on, so a
// running sum moves only as its elements do.
#pragma once

#include "weft/detail/device/access/walk.hpp"
#include "weft/detail/device/folds/scan.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/host/loops.hpp"

namespace weft::detail {

/// A cascade that can be read at any time. Moving a total up a level does not change how a reading is grouped.
template <class Carry, int Levels>
class running_cascade {
 public:
  explicit running_cascade(const maybe<Carry>& init = {}) { totals_[Levels - 1] = init; }

  bool is_new() const { return count_ == 0; }

  /// The fold of all that was added and then `last`.
  template <class Fold>
  Carry with(const Fold& fold, Carry last) const {
#pragma GCC unroll 4
    for (const maybe<Carry>& total : totals_) {
      if (total.has_value()) last = fold.merge(*total, last);
    }
    return last;
  }

  /// The fold of all that was added, or a blank.
  template <class Fold>
  Carry total(const Fold& fold) const {
    maybe<Carry> all;
    for (const maybe<Carry>& next : totals_) {
      if (next.has_value()) all = all.has_value() ? fold.merge(*next, *all) : *next;
    }
    return *all;
  }

  template <class Fold>
  void add(const Fold& fold, const Carry& next) {
    append(fold, totals_[0], next);
    ++count_;
    for (int level = 1; level < Levels && count_ % (index{1} << 4 * level) == 0; ++level) {
      append(fold, totals_[level], *std::exchange(totals_[level - 1], {}));
    }
  }

 private:
  maybe<Carry> totals_[Levels];
  index count_ = 0;
};

template <class From, class Sum, class Out, class Op>
class host_scan {
  using carry = carry_t<Sum, Op>;

  /// A sum that is carried no wider than it is stored needs short runs and several levels to stay accurate.
  static constexpr bool drifts =
      std::same_as<Op, plus> && std::same_as<carry, Sum> && number<Sum> && !std::integral<Sum>;
  static constexpr index run_length = drifts ? 16 : 64;
  static constexpr index section_length = task_elements;
  static constexpr index most_together = max_of<index>(1, 512 / sizeof(carry));
  using runs = running_cascade<carry, drifts ? 3 : 1>;
  using sections = running_cascade<carry, drifts ? 2 : 1>;

 public:
  explicit host_scan(const scan_job<From, Sum, Out, Op>& job) : job_(job), fold_{job.op} {}

  void run(const call& caller) const {
    const index lines = job_.shape.rows;
    const index per_line = ceil_div(job_.shape.cols, section_length);
    const bool down = runs_down(job_.from, job_.shape) || runs_down(job_.to, job_.shape);
    const index width = down ? min_of(lines, most_together) : 1;
    if (per_line > 2 && task_threads() > 2 * ceil_div(lines, width)) return scan_apart(caller, width, per_line);

    const index together = width * ceil_div(task_elements, width * job_.shape.cols);
    run_tasks(ceil_div(lines, together), [&](index task) {
      for (index line = task * together; line < min_of(lines, (task + 1) * together); line += width) {
        const index count = min_of(width, lines - line);
        slots<sections, most_together> starts;
        for (int j = 0; j < count; ++j) starts[j] = sections(carried_init(job_));
        for (index section = 0; section < per_line; ++section) scan_section(line, count, section, starts.values, true);
      }
    });
  }

 private:
  /// For too few lines to occupy the threads. It reads them twice, and gives the same bits.
  void scan_apart(const call& caller, index width, index per_line) const {
    const index lines = job_.shape.rows;
    const scratch<sections> memory(caller, per_line * lines);
    const strided<sections> starts{memory.data(), lines, 1};
    const auto pass = [&](bool writes) {
      run_tasks(ceil_div(lines, width) * per_line, [&](index task) {
        const index line = task / per_line * width;
        scan_section(line, min_of(width, lines - line), task % per_line, &starts(task % per_line, line), writes);
      });
    };
    for (index n = 0; n < per_line * lines; ++n) memory.data()[n] = sections();
    pass(false);
    for (index line = 0; line < lines; ++line) {
      sections start(carried_init(job_));
      for (index section = 0; section < per_line; ++section) {
        start.add(fold_, std::exchange(starts(section, line), start).total(fold_));
      }
    }
    pass(true);
  }

  /// Scans one section of `count` lines, and moves their `starts` on to its end.
  [[gnu::noinline]] void scan_section(index line, index count, index section, sections* starts, bool writes) const {
    slots<runs, most_together> totals;
    for (int j = 0; j < count; ++j) totals[j] = runs();
    const index end = min_of(job_.shape.cols, (section + 1) * section_length);
    for (index first = section * section_length; first < end; first += run_length) {
      for (int j = 0; j < count; ++j) {
        totals[j].add(fold_, scan_run(line + j, first, min_of(end, first + run_length), starts[j], totals[j], writes));
      }
    }
    for (int j = 0; j < count; ++j) starts[j].add(fold_, totals[j].total(fold_));
  }

  /// Returns the fold of the run alone.
  carry scan_run(index line, index first, index end, const sections& start, const runs& before, bool writes) const {
    const From from = job_.from;
    const strided<Out> to = job_.to;
    const bool exclusive = job_.init.has_value();
    const auto read = [&](index position) { return convert<carry>(convert<Sum>(from(line, position))); };
    carry part = read(first);
    carry previous = part;
    if (exclusive) previous = before.is_new() ? start.total(fold_) : start.with(fold_, before.total(fold_));
    for (index position = first;;) {
      if (writes) {
        const carry inclusive = start.with(fold_, before.with(fold_, part));
        to(line, position) = convert<Out>(convert<Sum>(exclusive ? previous : inclusive));
        previous = inclusive;
      }
      if (++position == end) return part;
      part = fold_.merge(part, read(position));
    }
  }

  const scan_job<From, Sum, Out, Op>& job_;
  operator_fold<carry, Op> fold_;
};

template <class From, class Sum, class Out, class Op>
void run_on_host(call& caller, const scan_job<From, Sum, Out, Op>& job) {
  caller.took("blocked host loops");
  host_scan<From, Sum, Out, Op>(job).run(caller);
}

}  // namespace weft::detail
