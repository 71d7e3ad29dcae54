// The one tensor-core loop. Clusters of two blocks stay on the card and take 256 x 256 tiles in turn. Each block
// computes 128 rows, and loads half of the cluster's b for both. In a block one thread feeds a ring of slices through
// TMA, the Tensor Memory Accelerator, and two warpgroups multiply 64 rows each.
#pragma once

#include <cstdint>

#include "flush.hpp"
#include "ptx.hpp"
#include "weft/custom/tensor/work.hpp"
#include "wgmma.hpp"

namespace weft::detail::hopper {

using tensor::instruction;
using tensor::slice_bytes;

inline constexpr int block_rows = tensor::cluster_tile / 2;
inline constexpr int warpgroup = 128;
inline constexpr int block_threads = 3 * warpgroup;
inline constexpr int stages = 4;
inline constexpr int a_bytes = block_rows * slice_bytes;
inline constexpr int b_bytes = tensor::cluster_tile * slice_bytes;

template <class Sum>
struct shared_memory {
  alignas(1024) std::byte slices[stages][a_bytes + b_bytes];  // The swizzle repeats every 1024 bytes.
  staging<Sum> turning[2 * warpgroup / warp_size];
  std::uint64_t full[stages];
  std::uint64_t empty[stages];
};

template <class Work>
struct arguments {
  CUtensorMap a;
  CUtensorMap b;
  Work work;
};

/// A position in the ring of slices.
class ring {
 public:
  template <class Sum>
  __device__ explicit ring(shared_memory<Sum>& s) : slices_(address_of(s.slices)), barriers_(address_of(s.full)) {}

  __device__ shared_address a() const { return slices_ + stage() * (a_bytes + b_bytes); }
  __device__ shared_address b() const { return a() + a_bytes; }
  __device__ shared_address full() const { return barriers_ + 8 * stage(); }
  __device__ void advance() { ++step_; }

  __device__ void wait_until_full() const { wait_for(full(), step_ / stages % 2); }

  /// A new barrier counts as just past a phase of parity 1, so the first lap does not wait.
  __device__ void wait_until_empty() const { wait_for(full() + 8 * stages, (step_ / stages + 1) % 2); }

  /// Tells both blocks that this warpgroup has read the slice before this one.
  __device__ void release_last(int thread) const {
    if (thread < 2) arrive_at(barriers_ + 8 * (stages + (step_ - 1) % stages), thread);
  }

 private:
  __device__ unsigned stage() const { return step_ % stages; }

  shared_address slices_;
  shared_address barriers_;
  unsigned step_ = 0;
};

template <class Work, class Visit>
__device__ __forceinline__ void for_each_task(const Work& work, const Visit& visit) {
#pragma unroll 1
  for (unsigned number = blockIdx.x / 2; number < work.tasks.tasks(); number += gridDim.x / 2)
    visit(work.tasks.at(number));
}

template <bool Across, class Work, class Plan>
__device__ __forceinline__ void feed_tile(const arguments<Work>& in, const Plan& plan, const tensor::task& task,
                                          ring& at) {
  const int rank = rank_in_cluster();
  int row = static_cast<int>(task.row) + rank * block_rows;
  int col = static_cast<int>(task.col) + rank * block_rows;
  if constexpr (requires { in.work.blocks; }) {
    row += static_cast<int>(task.block) * in.work.blocks.a_lines;
    col += static_cast<int>(task.block) * in.work.blocks.b_lines;
  }
  plan.for_each_partial(task.slices, [&](const tensor::partial_product& partial) {
#pragma unroll 1
    for (int slice = partial.slices.first; slice < partial.slices.end; ++slice, at.advance()) {
      at.wait_until_empty();
      arrive_expecting(at.full(), a_bytes + b_bytes);
      copy_box(at.a(), in.a, {slice * slice_bytes, row, partial.a_plane}, at.full());
      const shared_address my_half = at.b() + rank * (b_bytes / 2);
      if constexpr (Across) {  // Slabs of 64 columns by 64 of k.
        multicast_box(my_half, in.b, {2 * col, slice * 64, 0}, at.full());
        multicast_box(my_half + b_bytes / 4, in.b, {2 * (col + 64), slice * 64, 0}, at.full());
      } else {
        multicast_box(my_half, in.b, {slice * slice_bytes, col, partial.b_plane}, at.full());
      }
    }
  });
}

/// One warpgroup's side of the ring.
template <class Sum, bool Across>
struct multiplier {
  // Through a shuffle, the compiler knows that it is the same for the whole warp.
  int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x) / warp_size, 0);
  ring at;
  int a_offset = warp / 4 * (a_bytes / 2);
  int thread = static_cast<int>(threadIdx.x) % warpgroup;
  Sum sums[128] = {};

  __device__ explicit multiplier(shared_memory<Sum>& s) : at(s) {}

  /// Keeps one slice's multiply-adds running while it issues the next.
  template <class Add>
  __device__ __forceinline__ void add_slices(int count, Add add) {
    add_slices(count, add, [] {});
  }

  /// The same, and calls `under_way()` once the first slice is issued.
  template <class Add, class UnderWay>
  __device__ __forceinline__ void add_slices(int count, Add add, const UnderWay& under_way) {
    __builtin_assume(count > 0);  // With a way round the loop, ptxas would run the multiply-adds one at a time.
    pin(sums);
#pragma unroll 1
    for (int slice = 0; slice < count; ++slice) {
      at.wait_until_full();
      const std::uint64_t a = descriptor(at.a() + a_offset);
      const std::uint64_t b = descriptor(at.b());
      begin_batch();
#pragma unroll
      for (int step = 0; step < 4; ++step)
        add(sums, a + step * (32 / 16), b + step * (Across ? 16 * 128 / 16 : 32 / 16));
      end_batch();
      if (slice == 0) under_way();
      wait_for_batches<1>();
      if (slice > 0) at.release_last(thread);
      at.advance();
    }
    wait_for_batches<0>();
    at.release_last(thread);
    pin(sums);
  }

  /// Sums each slice apart, half the columns at a time, since that is what the registers have room for.
  /// While one warpgroup adds, the other has the tensor cores.
  __device__ __forceinline__ void promote_slices(int count) {
    float part[64] = {};
#pragma unroll 1
    for (int slice = 0; slice < count; ++slice) {
      at.wait_until_full();
      const std::uint64_t a = descriptor(at.a() + a_offset);
      const shared_address both_halves = at.b();
      at.advance();
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const std::uint64_t b = descriptor(both_halves + half * (b_bytes / 2));
        pin(part);
        begin_batch();
        add_half_width<false>(part, a, b);
#pragma unroll
        for (int step = 1; step < 4; ++step) add_half_width<true>(part, a + 2 * step, b + 2 * step);
        end_batch();
        wait_for_batches<0>();
        pin(part);
        if (half == 1) at.release_last(thread);
#pragma unroll
        for (int i = 0; i < 64; ++i) sums[half * 64 + i] += part[i];
      }
    }
  }

  template <class Method>
  __device__ __forceinline__ void add_partial(const tensor::partial_product& partial) {
    const int count = partial.slices.end - partial.slices.first;
    if constexpr (Method::multiplies == instruction::bytes) {
      if (partial.shifts) {
#pragma unroll
        for (Sum& s : sums) s <<= 8;
      }
      if (partial.a_is_signed) {
        partial.b_is_signed ? add_slices(count, add_bytes<true, true>{}) : add_slices(count, add_bytes<true, false>{});
      } else {
        partial.b_is_signed ? add_slices(count, add_bytes<false, true>{})
                            : add_slices(count, add_bytes<false, false>{});
      }
    } else if constexpr (Method::multiplies == instruction::bits) {
      add_slices(count, add_bits{});
    } else {
      if constexpr (std::same_as<Method, tensor::float_method>) {
        if (partial.promotes) return promote_slices(count);
      }
      add_slices(count, add_halves<Method::multiplies, Across>{});
    }
  }
};

template <bool Across, class Method, class Plan>
__device__ __forceinline__ void multiply(const tensor::work<Method>& work, const Plan& plan,
                                         shared_memory<typename Method::sum>& s) {
  multiplier<typename Method::sum, Across> mine(s);
  for_each_task(work, [&](const tensor::task& task) {
    bool has_old = work.adds || task.shared;
    plan.for_each_partial(task.slices, [&](const tensor::partial_product& partial) {
      mine.template add_partial<Method>(partial);
      if (!partial.flushes) return;
      const index row = task.row + rank_in_cluster() * block_rows + mine.warp * 16;
      const destination<Method> to{&work.c(row, task.col) + work.blocks.origin_of(task.block),
                                   work.c.row_stride,
                                   work.c.col_stride,
                                   static_cast<int>(work.blocks.m - row),
                                   static_cast<int>(work.blocks.n - task.col),
                                   has_old,
                                   work.method.scale(partial.weight)};
      flush(work.method, mine.sums, s.turning[mine.warp], to, static_cast<int>(threadIdx.x) % warp_size);
      has_old = true;
#pragma unroll
      for (auto& sum : mine.sums) sum = 0;
    });
  });
}

template <class Sum>
__device__ __forceinline__ shared_memory<Sum>& aligned_in(std::byte* memory) {
  return *reinterpret_cast<shared_memory<Sum>*>(memory + (0 - address_of(memory)) % 1024);
}

/// Readies the ring. Then one thread calls `feed`, and two warpgroups `consume`.
template <class Sum, class Feed, class Consume>
__device__ __forceinline__ void take_roles(shared_memory<Sum>& s, const Feed& feed, const Consume& consume) {
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < stages; ++stage) {
      init_barrier(address_of(&s.full[stage]), 1);
      init_barrier(address_of(&s.empty[stage]), 4);  // Both warpgroups of both blocks.
    }
    publish_barriers();
  }
  sync_cluster();
  if (threadIdx.x >= 2 * warpgroup) {
    give_up_registers<40>();
    if (threadIdx.x == 2 * warpgroup) feed();
    __syncwarp();
  } else {
    take_registers<232>();
    consume();
  }
  sync_cluster();  // The other block may still arrive at this one's barriers.
}

template <bool Across, class Method>
__device__ __forceinline__ void main_loop(const arguments<tensor::work<Method>>& in, std::byte* memory) {
  const tensor::summary* const seen = in.work.found != nullptr ? in.work.found->seen : nullptr;
  if (!in.work.method.accepts(seen)) {
    if (blockIdx.x == 0 && threadIdx.x == 0) in.work.found->declined = 1;
    return;
  }
  const auto plan = in.work.method.plan(seen);
  auto& s = aligned_in<typename Method::sum>(memory);
  const auto feed_tiles = [&] {
    ring at(s);
    for_each_task(in.work, [&](const tensor::task& task) { feed_tile<Across>(in, plan, task, at); });
  };
  take_roles(s, feed_tiles, [&] { multiply<Across>(in.work, plan, s); });
}

}  // namespace weft::detail::hopper
