// The elementwise kernels behind copy, fill and transform, and the choice among them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/detail/device/jobs.hpp"
#include "weft/custom/copy/transpose.hpp"

namespace weft::detail {

/// How the threads of a copy share a matrix. Each takes packs down one column, or if there are too few rows along one.
struct copy_plan {
  bool along;
  int lane_bits;  ///< 2^this threads share a row.
  int step_bits;  ///< Going down, a thread's rows are 2^this apart.
  int turns;      ///< How many patches a thread takes.
  int alignment;  ///< A row's packs start at its first multiple of this many bytes. The elements around them go singly.
};

template <class From, class To, int N>
struct copy_kernel {
  using value = typename To::value_type;
  static constexpr std::size_t widest = std::max(widest_element<From>, sizeof(value));
  static constexpr int threads = on_gpu ? 256 : 32;
  // 64 bytes a thread are in flight, where registers allow.
  static constexpr int packs = std::clamp(static_cast<int>(std::bit_floor(64 / (N * widest))), 1, 8);
  static constexpr int thread_bits = bits_for(threads);
  static constexpr int pack_bits = bits_for(N);
  static constexpr int resident_blocks = widest > 16 ? 1 : std::clamp(6 - memories_in<From>, 1, 4);
  static_assert(N == 1 || is_strided<To>);

  From from;
  To to;
  extent shape;
  copy_plan plan;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block) const {
    const int lanes = 1 << plan.lane_bits;
    const int lane = block.thread() & (lanes - 1);
    const int each = packs * plan.turns;
    const index block_row = block.block_row();
    const index block_col = block.block_col();
    // The rows that lie between those of one block belong to the next few blocks.
    const index own = (block_row << (thread_bits - plan.lane_bits)) + (block.thread() >> plan.lane_bits);
    const index row =
        plan.along ? own : (own >> plan.step_bits << plan.step_bits) * each + (own & ((1 << plan.step_bits) - 1));
    if (row >= shape.rows) return;
    const int rows =
        plan.along ? 1 : static_cast<int>(min_of<index>(((shape.rows - 1 - row) >> plan.step_bits) + 1, each));
    const int row_step = settled(plan.along ? 0 : 1 << plan.step_bits);

    int head = 0;
    if constexpr (N > 1) {
      const auto gap = static_cast<unsigned>(0 - reinterpret_cast<std::uintptr_t>(&to(row, 0))) & (plan.alignment - 1U);
      head = static_cast<int>(min_of<index>(gap / sizeof(value), shape.cols));
    }
    const index whole_packs = (shape.cols - head) >> pack_bits;
    const index first = (block_col << plan.lane_bits) * (plan.along ? each : 1) + lane;
    if (first < whole_packs) {
      const int count =
          plan.along ? static_cast<int>(min_of<index>(((whole_packs - 1 - first) >> plan.lane_bits) + 1, each)) : rows;
      copy_all(block, patch<N, packs>{row, head + first * N, row_step, settled(plan.along ? lanes * N : 0), count});
    }
    if constexpr (N > 1) {
      const int singles = block_col == 0 ? static_cast<int>(shape.cols - whole_packs * N) : 0;
      WEFT_ROLLED
      for (int n = lane; n < singles; n += lanes) {
        copy_all(block,
                 patch<1, sizeof(value) <= 2 ? 8 : packs>{row, n < head ? n : n + whole_packs * N, row_step, 0, rows});
      }
    }
  }

  template <class Block, class Patch>
  WEFT_DEVICE WEFT_INLINE void copy_all(Block& block, Patch part) const {
    WEFT_ROLLED
    for (; part.count > 0; part.count -= Patch::packs, part.row += Patch::packs * part.row_step,
                           part.col += Patch::packs * part.col_step) {
      if constexpr (is_strided<To>) {
        auto places = part.in(to);
        copy_patch<value>(block, from, part, [&](int /*p*/) { return places.take(); });
      } else {
        copy_patch<value>(block, from, part,
                          [&](int p) { return &to(part.row + p * part.row_step, part.col + p * part.col_step); });
      }
    }
  }
};

/// Copies in packs of N. Unless the rows of `to` are whole aligned packs, they are `ragged`.
template <int N, class From, class To>
void copy_in_packs(const call& owner, const From& from, const To& to, extent shape, bool ragged = false) {
  using kernel = copy_kernel<From, To, N>;
  constexpr int size = sizeof(typename To::value_type);
  constexpr int thread_bits = kernel::thread_bits;
  const index row_packs = shape.cols / N;
  copy_plan plan{};
  plan.alignment = ragged ? max_of(N * size, sector_bytes) : N * size;
  // Where little is read, as in an outer sum, finding its place is much of a thread's work.
  plan.turns = shape.rows > 1 && shape.size() >= (on_gpu ? 1 << 24 : 1 << 10) ? (size <= 2 ? 4 : 2) : 1;
  plan.lane_bits = min_of(bits_for(row_packs), thread_bits);
  // Ragged rows that are this far apart are equally aligned.
  plan.step_bits = max_of(thread_bits - plan.lane_bits, ragged ? bits_for(plan.alignment / size) : 0);
  plan.along = plan.lane_bits == thread_bits && shape.rows < kernel::packs << plan.step_bits;
  const index each = kernel::packs * plan.turns;
  const index rows = plan.along ? shape.rows
                                : ceil_div(shape.rows, each << plan.step_bits)
                                      << (plan.step_bits + plan.lane_bits - thread_bits);
  launch(owner, blocks<kernel::threads>(rows, ceil_div(row_packs, (plan.along ? each : 1) << plan.lane_bits)),
         kernel{from, to, shape, plan});
}

/// Copies in packs of N, unless most of the elements would be left to go singly.
template <int N, class From, class T>
bool try_to_copy_in_packs(const call& owner, const From& from, const strided<T>& to, extent shape) {
  const auto address = reinterpret_cast<std::uintptr_t>(to.data);
  if (to.col_stride != 1 || address % sizeof(T) != 0) return false;
  const bool ragged =
      address % (N * sizeof(T)) != 0 || shape.cols % N != 0 || (shape.rows > 1 && to.row_stride % N != 0);
  if (ragged && shape.cols * index{sizeof(T)} < 4 * max_of<index>(N * sizeof(T), sector_bytes)) return false;
  copy_in_packs<N>(owner, from, to, shape, ragged);
  return true;
}

template <class From, class To>
void run_custom(call& owner, const copy_job<From, To>& job) {
  using value = typename To::value_type;
  const bool flip = runs_down(job.to, job.shape);
  const auto from = oriented(job.from, flip);
  const auto to = oriented(job.to, flip);
  const extent shape = oriented(job.shape, flip);
  if constexpr (is_strided<To> && sizeof(value) <= 128 && !std::same_as<From, constant_access<value>>) {
    if (shape.cols > 1 && runs_down(from, shape)) {
      owner.took("transposing kernel");
      return copy_transposed(owner, oriented(from, true), to, shape.transposed());
    }
  }
  owner.took("elementwise kernel");
  if constexpr (is_strided<To>) {
    constexpr int n = pack_size<From, value>;
    if constexpr (n > 1) {
      if (try_to_copy_in_packs<n>(owner, from, to, shape)) return;
    }
    if constexpr (n > 4) {
      if (try_to_copy_in_packs<4>(owner, from, to, shape)) return;
    }
  }
  copy_in_packs<1>(owner, from, to, shape);
}

}  // namespace weft::detail
