// The main loop's endings for the two passes that shortlist neighbours. A thread holds 64 columns of each of two rows.
#pragma once

#include <cstdint>

#include "main_loop.hpp"
#include "weft/custom/tensor/nearest/passes.hpp"

namespace weft::detail::hopper {

// An epilogue serves one thread down a column of tiles. `place.row` is the first of its two rows in the first tile, and
// the other is 8 below. The sums become scores where they lie, since few registers are free.

/// The sum in one of the thread's rows, at `marked_column(place.quarter, i)`.
__device__ __forceinline__ float& sum_at(float (&sums)[128], int half, int i) {
  return sums[i / 2 * 4 + half * 2 + i % 2];
}

struct thread_place {
  int row;
  int tile;
  int quarter;  ///< Which of the four threads with the same rows it is.
};

template <class Pass>
class epilogue;

template <>
class epilogue<tensor::bounding_pass> {
 public:
  __device__ epilogue(const tensor::bounding_pass& pass, thread_place place)
      : pass_(pass),
        quarter_(place.quarter),
        to_(pass.least + (place.tile * pass.groups_in_tile + place.quarter) * pass.pitch + place.row) {}

  __device__ static float cutoff(int /*row*/) { return 0; }

  __device__ __forceinline__ void operator()(float (&scores)[128], const float (& /*limits*/)[2]) {
    float least[2][4];
#pragma unroll
    for (int i = 0; i < 64; ++i) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        float& group = least[half][i / 2 % 4];
        group = i < 8 && i % 2 == 0 ? sum_at(scores, half, i) : fminf(group, sum_at(scores, half, i));
      }
    }
    if (pass_.groups_in_tile == tensor::most_groups_in_tile) {
#pragma unroll
      for (int n = 0; n < 8; ++n) to_[n / 2 * 4 * pass_.pitch + n % 2 * 8] = least[n % 2][n / 2];
    } else {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const float mine = fminf(fminf(least[half][0], least[half][1]), fminf(least[half][2], least[half][3]));
        float all = fminf(mine, __shfl_xor_sync(~0U, mine, 1));
        all = fminf(all, __shfl_xor_sync(~0U, all, 2));
        if (quarter_ < pass_.groups_in_tile) to_[8 * half] = pass_.groups_in_tile == 1 ? all : mine;
      }
    }
    to_ += tensor::cluster_tile;
  }

 private:
  const tensor::bounding_pass& pass_;
  int quarter_;
  float* to_;
};

template <>
class epilogue<tensor::marking_pass> {
 public:
  __device__ epilogue(const tensor::marking_pass& pass, thread_place place)
      : pass_(pass), to_(pass.marks + (place.tile * pass.pitch + place.row) * tensor::words_in_tile + place.quarter) {}

  __device__ float cutoff(int row) const { return pass_.cutoffs[row]; }

  /// A mark is the sign of a difference, which one instruction shifts into a word.
  __device__ __forceinline__ void operator()(float (&scores)[128], const float (&limits)[2]) {
    unsigned words[2][2] = {};
#pragma unroll
    for (int i = 63; i >= 0; --i) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        float& difference = sum_at(scores, half, i) -= limits[half];
        words[half][i / 32] = __funnelshift_l(__float_as_uint(difference), words[half][i / 32], 1);
      }
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) to_[8 * half * tensor::words_in_tile] = same_bits<std::uint64_t>(words[half]);
    to_ += tensor::cluster_tile * tensor::words_in_tile;
  }

 private:
  const tensor::marking_pass& pass_;
  std::uint64_t* to_;
};

/// The warpgroups start their tiles by turns, so that one ends a tile while the other has the tensor cores.
class turns {
 public:
  __device__ explicit turns(int warp) : group_(warp / 4) {
    if (group_ == 1) hand_over();
  }

  __device__ void wait() const { wait_at(1 + group_, 2 * warpgroup); }
  __device__ void hand_over() const { pass_by(2 - group_, 2 * warpgroup); }

  /// Takes the last turn that was handed over, which leaves both barriers clear.
  __device__ void finish() const {
    if (group_ == 0) wait();
  }

 private:
  int group_;
};

template <class Pass>
__device__ __forceinline__ void score_tiles(const Pass& pass, int slices, shared_memory<float>& s) {
  multiplier<float, false> mine(s);
  const turns turn(mine.warp);
  const int lane = mine.thread % warp_size;
  const int quarter = lane % 4;
  const int row_in_tile = rank_in_cluster() * block_rows + mine.warp * 16 + lane / 4;
  const int last_row = static_cast<int>(pass.a.lines) - 1;
  const float factor_of_points = pass.factor_of_points();
  for_each_task(pass, [&](const tensor::sweep::column_strip& strip) {
    alignas(8) float terms[64];
#pragma unroll
    for (int i = 0; i < 64; i += 2)
      copy_aligned<2>(terms + i, pass.point_terms + strip.col + tensor::marked_column(quarter, i));
    epilogue<Pass> end(pass, {strip.first_row + row_in_tile, strip.col / tensor::cluster_tile, quarter});
    // Queries are loaded a tile ahead, since one tile's multiplying is over sooner than a load.
    tensor::query_terms queries[2];
    float cutoffs[2];
    const auto load_queries = [&](int first_row) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int row = min(first_row + row_in_tile + 8 * half, last_row);
        queries[half] = pass.queries[row];
        cutoffs[half] = end.cutoff(row);
      }
    };
    load_queries(strip.first_row);
#pragma unroll 1
    for (int first_row = strip.first_row; first_row < strip.end_row; first_row += tensor::cluster_tile) {
      float factors[2];
      float limits[2];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        factors[half] = queries[half].scale * factor_of_points;
        limits[half] = cutoffs[half] + queries[half].margin;
      }
      load_queries(first_row + tensor::cluster_tile);
      turn.wait();
      mine.add_slices(slices, add_halves_afresh{}, [&] { turn.hand_over(); });
#pragma unroll
      for (int n = 0; n < 128; ++n) {
        float& sum = sum_at(mine.sums, n % 2, n / 2);
        sum = fmaf(sum, factors[n % 2], terms[n / 2]);
      }
      end(mine.sums, limits);
    }
  });
  turn.finish();
}

template <class Pass>
__device__ __forceinline__ void shortlist_loop(const arguments<Pass>& in, std::byte* memory) {
  const int slices = static_cast<int>(in.work.k_bytes / slice_bytes);
  auto& s = aligned_in<float>(memory);
  const auto feed_tiles = [&] {
    ring at(s);
    for_each_task(in.work, [&](const tensor::sweep::column_strip& strip) {
#pragma unroll 1
      for (int row = strip.first_row; row < strip.end_row; row += tensor::cluster_tile)
        feed_tile<false>(in, tensor::single_plan{}, {row, strip.col, {0, slices}, 0, false}, at);
    });
  };
  take_roles(s, feed_tiles, [&] { score_tiles(in.work, slices, s); });
}

}  // namespace weft::detail::hopper
