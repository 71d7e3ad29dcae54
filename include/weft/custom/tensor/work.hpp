// One launch of the tensor-core loop in lib/hopper.
#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/custom/product/tile_layout.hpp"
#include "weft/custom/tensor/methods.hpp"
#include "weft/custom/tensor/schedule.hpp"
#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/dispatch/tuning.hpp"
#include "weft/detail/runtime/call.hpp"

namespace weft::detail::tensor {

/// An operand's pieces. Addresses and strides are multiples of 16 bytes.
struct planes {
  const std::byte* data;
  index lines;          ///< Rows of a, or columns of b.
  index pitch;          ///< Bytes between lines, or between steps of k if `across`.
  int count = 1;        ///< They are `lines * pitch` bytes apart.
  bool across = false;  ///< Neighbouring lines are adjacent, which only a b of half types may be.
};

/// What the kernels of one call leave for each other in device memory.
struct findings {
  summary seen[2];    ///< Of a and of b.
  unsigned declined;  ///< Set if the method does not accept them, and the output is untouched.
};

template <class Method>
schedule schedule_for(index m, index n, index k_bytes, int partials, int clusters, unsigned blocks = 1) {
  const tensor_speeds& speeds = current_tuning().tensor;
  const double flush_time = speeds.flush + speeds.flush_per_byte * sizeof(typename Method::out);
  const auto slices = static_cast<int>(ceil_div(k_bytes, slice_bytes));
  return {m,
          n,
          slices,
          clusters,
          Method::adds_atomically ? 16 : 1,
          min_of(Method::most_flushes + 0, partials) * flush_time / (speeds.slice * slices * partials),
          blocks};
}

/// The outputs of one launch: one, or the blocks of a batch. Then each operand has its blocks' lines end to end, or
/// else one block that serves for all.
struct output_blocks {
  index m;
  index n;
  int a_lines = 0;  ///< From one block to the next.
  int b_lines = 0;
  unsigned skipped = 0;  ///< These four are as in block_layout.
  unsigned per_row = 1;
  index beside = 0;
  index below = 0;

  WEFT_HOST_DEVICE WEFT_INLINE index origin_of(unsigned block) const {
    return (skipped + block) / per_row * below + (skipped + block) % per_row * beside;
  }
};

template <class Method>
struct work {
  planes a;
  planes b;
  index k_bytes;
  strided<typename Method::out> c;
  bool adds;
  Method method;
  findings* found;  ///< Null if nothing was summarised.
  schedule tasks;
  output_blocks blocks;
};

/// How many clusters the current card runs at once: 0 unless it is a Hopper and this build has its kernels.
int resident_clusters();

/// Queues the product. lib/hopper instantiates this for every method.
template <class Method>
void launch_tensor_loop(const call& caller, const work<Method>& product);

}  // namespace weft::detail::tensor
