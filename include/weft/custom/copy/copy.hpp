// Plans the copy of any accessor, and chooses its kernel.
#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/custom/copy/copy_kernel.hpp"
#include "weft/custom/copy/transpose.hpp"
#include "weft/detail/device/access/oriented.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {

/// Whether every operand beneath the transforms of X is stored or a scalar.
template <class X>
inline constexpr bool is_plain = is_strided<X> || memories_in<X> == 0;
template <class F, class... Xs>
inline constexpr bool is_plain<mapped_access<F, Xs...>> = (is_plain<Xs> && ...);

/// Whether `from` is like a stencil: many operands, of which some are out of step with the packs of `to`. A thread
/// would load those packs an element at a time, which takes the cache four times as long as neighbouring threads do.
template <class From, class T>
bool is_out_of_step([[maybe_unused]] const From& from, [[maybe_unused]] const strided<T>& to,
                    [[maybe_unused]] extent shape) {
  bool found = false;
  if constexpr (memories_in<From> >= 4 && sizeof(T) >= 4) {
    const region written = to.memory(shape);
    auto visit = [&](const region& read, placement where) {
      const auto apart =
          reinterpret_cast<std::uintptr_t>(read.origin) - reinterpret_cast<std::uintptr_t>(written.origin);
      const bool in_step =
          where.in_place && apart % 16 == 0 && (shape.rows == 1 || (read.row_step - written.row_step) % 16 == 0);
      found = found || (read.col_step == index{sizeof(T)} && !in_step);
    };
    for_each_region(from, shape, visit);
  }
  return found;
}

inline namespace WEFT_PER_COMPILER {

/// Copies in packs of N. Unless the rows of `to` are whole aligned packs, they are `ragged`.
template <int N, class From, class To>
void copy_in_packs(const call& caller, const From& from, const To& to, extent shape, bool ragged = false) {
  using kernel = copy_kernel<N, From, To>;
  constexpr int size = sizeof(typename To::value_type);
  constexpr int thread_bits = kernel::thread_bits;
  const index row_packs = shape.cols / N;
  copy_plan plan{};
  plan.alignment = ragged ? max_of(N * size, sector_bytes) : N * size;
  // Where little is read, as in an outer sum or a random view, finding its place is much of a thread's work.
  plan.turns = shape.size() < (on_gpu ? 1 << 24 : 1 << 10)
                   ? 1
                   : (!is_plain<From> ? 4 : (shape.rows == 1 ? 1 : (size <= 2 ? 4 : 2)));
  plan.lane_bits = min_of(bits_for(row_packs), thread_bits);
  // Ragged rows that are this far apart are equally aligned.
  plan.step_bits = max_of(thread_bits - plan.lane_bits, ragged ? bits_for(plan.alignment / size) : 0);
  plan.along = plan.lane_bits == thread_bits && shape.rows < kernel::packs << plan.step_bits;
  const index each = kernel::packs * plan.turns;
  const index rows = plan.along ? shape.rows
                                : ceil_div(shape.rows, each << plan.step_bits)
                                      << (plan.step_bits + plan.lane_bits - thread_bits);
  launch(caller, blocks<kernel::threads>(rows, ceil_div(row_packs, (plan.along ? each : 1) << plan.lane_bits)),
         kernel{from, to, shape, plan});
}

/// Copies in packs of N, unless most of the elements would be left to go singly.
template <int N, class From, class T>
bool try_to_copy_in_packs(const call& caller, const From& from, const strided<T>& to, extent shape) {
  const auto address = reinterpret_cast<std::uintptr_t>(to.data);
  if (to.col_stride != 1 || address % sizeof(T) != 0 || is_out_of_step(from, to, shape)) return false;
  const bool ragged =
      address % (N * sizeof(T)) != 0 || shape.cols % N != 0 || (shape.rows > 1 && to.row_stride % N != 0);
  if (ragged && shape.cols * index{sizeof(T)} < 4 * max_of<index>(N * sizeof(T), sector_bytes)) return false;
  copy_in_packs<N>(caller, from, to, shape, ragged);
  return true;
}

template <class From, class To>
void run_custom(call& caller, const copy_job<From, To>& job) {
  using value = typename To::value_type;
  const bool flip = runs_down(job.to, job.shape);
  const auto from = oriented(job.from, flip);
  const auto to = oriented(job.to, flip);
  const extent shape = oriented(job.shape, flip);
  if constexpr (is_strided<To> && sizeof(value) <= 128 && !std::same_as<From, constant_access<value>>) {
    if (shape.cols > 1 && runs_down(from, shape)) {
      caller.took("transposing kernel");
      return copy_transposed(caller, oriented(from, true), to, shape.transposed());
    }
  }
  caller.took("elementwise kernel");
  if constexpr (is_strided<To>) {
    constexpr int n = pack_size<From, value>;
    if constexpr (n > 1) {
      if (try_to_copy_in_packs<n>(caller, from, to, shape)) return;
    }
    if constexpr (n > 4) {
      if (try_to_copy_in_packs<4>(caller, from, to, shape)) return;
    }
  }
  copy_in_packs<1>(caller, from, to, shape);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
