// One launch of the tensor-core loop in lib/hopper, and how its tiles are shared out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/custom/tensor/methods.hpp"
#include "weft/custom/product/tile_layout.hpp"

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

/// The side of the tile that a pair of blocks computes.
inline constexpr int pair_tile = 256;

/// A tile and a range of k.
struct task {
  index row;
  index col;
  slice_range slices;
  bool shared;  ///< Other tasks add to this tile too, so it must start as zeros or as what is added to.
};

/// Tasks in the order that pairs of blocks take them. The tiles of a last round that would leave pairs idle may be cut
/// along k, into as many as `most_cuts` tasks.
class schedule {
 public:
  /// `flush_share` is how long a task's flushes take, beside the multiplying of a whole tile.
  constexpr schedule(index m, index n, int slices, int pairs, int most_cuts, double flush_share)
      : order_(m, n), slices_(slices), whole_(order_.count()) {
    const unsigned left_over = order_.count() % static_cast<unsigned>(pairs);
    double last = left_over > 0 ? 1 + flush_share : 0;
    for (int cuts = 2; cuts <= min_of(most_cuts, slices); ++cuts) {
      // Sums that are added take about twice as long to flush as sums that are stored.
      const double time =
          static_cast<double>(ceil_div(index{left_over} * cuts, pairs)) * (1.0 / cuts + 2 * flush_share);
      if (time >= last) continue;
      last = time;
      cuts_ = static_cast<unsigned>(cuts);
    }
    const index whole_rounds = index{order_.count()} / pairs;
    length_ = static_cast<double>(whole_rounds) * (1 + flush_share) + last;
    if (cuts_ > 1) whole_ -= left_over;
  }

  WEFT_HOST_DEVICE constexpr unsigned tasks() const { return whole_ + shared_tiles() * cuts_; }
  WEFT_HOST_DEVICE constexpr unsigned shared_tiles() const { return order_.count() - whole_; }

  /// The tasks from this one on are shared, and the first `shared_tiles()` of them have different tiles.
  WEFT_HOST_DEVICE constexpr unsigned first_shared() const { return whole_; }

  /// How long all the tasks take, beside the multiplying of one whole tile.
  constexpr double length() const { return length_; }

  WEFT_HOST_DEVICE constexpr task at(unsigned number) const {
    if (number < whole_) {
      const tile_corner corner = order_.corner(number);
      return {corner.row, corner.col, {0, slices_}, false};
    }
    const tile_corner corner = order_.corner(whole_ + (number - whole_) % shared_tiles());
    const unsigned cut = (number - whole_) / shared_tiles();
    const auto length = static_cast<unsigned>(slices_);
    return {corner.row,
            corner.col,
            {static_cast<int>(cut * length / cuts_), static_cast<int>((cut + 1) * length / cuts_)},
            true};
  }

 private:
  tile_order<pair_tile, pair_tile> order_;
  int slices_;
  unsigned whole_;
  unsigned cuts_ = 1;
  double length_ = 0;
};

/// Nanoseconds for a pair of blocks to multiply one slice, measured on an H200.
inline constexpr double slice_time = 660;

template <class Method>
constexpr schedule schedule_for(index m, index n, index k_bytes, int runs, int pairs) {
  constexpr double flush_time = 1500 + 900 * sizeof(typename Method::out);
  const auto slices = static_cast<int>(ceil_div(k_bytes, slice_bytes));
  return {m,
          n,
          slices,
          pairs,
          Method::adds_atomically ? 16 : 1,
          min_of(Method::most_flushes + 0, runs) * flush_time / (slice_time * slices * runs)};
}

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
};

/// How many pairs of blocks the current card runs at once: 0 unless it is a Hopper and this build has its kernels.
int resident_pairs();

/// Queues the product. lib/hopper instantiates this for every method.
template <class Method>
void launch_tensor_loop(const call& owner, const work<Method>& product);

}  // namespace weft::detail::tensor
