// How the tiles of a product are shared among the clusters of the tensor-core loop.
#pragma once

#include "weft/custom/product/tile_layout.hpp"

namespace weft::detail::tensor {

/// The side of the tile that a cluster of two blocks computes.
inline constexpr int cluster_tile = 256;

/// The bytes of k in one slice, which is what the main loop loads and multiplies at a time.
inline constexpr int slice_bytes = 128;

struct slice_range {
  int first;
  int end;
};

/// A tile and a range of k.
struct task {
  index row;
  index col;
  slice_range slices;
  unsigned block;      ///< Of a batch.
  bool shared;         ///< Other tasks have the rest of this tile's k.
  unsigned share = 0;  ///< Then this is its number among the shared tasks.
  int round = 0;
  unsigned layer = 0;  ///< Where each round and section of k has an output of its own, which that is.
};

/// Tasks in the order that clusters take them. The tiles of a last round that would leave clusters idle may be cut
/// along k, into as many as `most_cuts` tasks. Those of a batch are not.
class schedule {
 public:
  /// `flush_share` is how long a task's flushes take, beside the multiplying of a whole tile.
  constexpr schedule(index m, index n, int slices, int clusters, int most_cuts, double flush_share, unsigned blocks = 1)
      : order_(m, n), slices_(slices), tiles_(order_.count() * blocks), whole_(tiles_) {
    const unsigned left_over = tiles_ % static_cast<unsigned>(clusters);
    double last = left_over > 0 ? 1 + flush_share : 0;
    for (int cuts = 2; cuts <= min_of(most_cuts, slices) && blocks == 1; ++cuts) {
      // Sums that are added, or stored and merged, take about twice as long as sums that are only stored.
      const double time =
          static_cast<double>(ceil_div(index{left_over} * cuts, clusters)) * (1.0 / cuts + 2 * flush_share);
      if (time >= last) continue;
      last = time;
      cuts_ = static_cast<unsigned>(cuts);
    }
    const index whole_rounds = index{tiles_} / clusters;
    length_ = static_cast<double>(whole_rounds) * (1 + flush_share) + last;
    if (cuts_ > 1) whole_ -= left_over;
  }

  /// Every tile in `sections` of k, for up to `rounds` rounds. Each round and section has a layer of the output.
  static constexpr schedule in_layers(index m, index n, int slices, int clusters, int sections, double flush_share,
                                      unsigned blocks, int rounds) {
    schedule all(m, n, slices, clusters, 1, flush_share, blocks);
    all.whole_ = 0;
    all.cuts_ = static_cast<unsigned>(sections);
    all.layered_ = true;
    all.length_ =
        static_cast<double>(ceil_div(index{all.tiles_} * sections * rounds, clusters)) * (1.0 / sections + flush_share);
    return all;
  }

  /// Only a schedule in layers has several rounds.
  WEFT_HOST_DEVICE constexpr unsigned tasks(int rounds = 1) const {
    return (whole_ + shares()) * static_cast<unsigned>(rounds);
  }
  WEFT_HOST_DEVICE constexpr unsigned shares() const { return shared_tiles() * cuts_; }
  WEFT_HOST_DEVICE constexpr unsigned shared_tiles() const { return tiles_ - whole_; }

  /// The tasks from this one on are shared, and the first `shared_tiles()` of them have different tiles.
  WEFT_HOST_DEVICE constexpr unsigned first_shared() const { return whole_; }

  /// How long all the tasks take, beside the multiplying of one whole tile.
  constexpr double length() const { return length_; }

  WEFT_HOST_DEVICE constexpr task at(unsigned number) const {
    if (number < whole_) {
      const tile_corner corner = order_.corner(number % order_.count());
      return {corner.row, corner.col, {0, slices_}, number / order_.count(), false};
    }
    const unsigned tile = whole_ + (number - whole_) % shared_tiles();
    const tile_corner corner = order_.corner(tile % order_.count());
    const unsigned layer = (number - whole_) / shared_tiles();
    const unsigned cut = layer % cuts_;
    const auto length = static_cast<unsigned>(slices_);
    return {corner.row,
            corner.col,
            {static_cast<int>(cut * length / cuts_), static_cast<int>((cut + 1) * length / cuts_)},
            tile / order_.count(),
            !layered_,
            number - whole_,
            static_cast<int>(layer / cuts_),
            layered_ ? layer : 0};
  }

 private:
  tile_order<cluster_tile, cluster_tile> order_;
  int slices_;
  unsigned tiles_;
  unsigned whole_;
  unsigned cuts_ = 1;
  bool layered_ = false;
  double length_ = 0;
};

}  // namespace weft::detail::tensor
