// Plans the passes of a merge sort.
#pragma once

#include <algorithm>
#include <utility>

#include "weft/custom/sort/merge_kernels.hpp"
#include "weft/custom/sort/merge_tile.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class Tile, class Source, class Less, class Output>
void sort_tiles(const call& caller, const Source& source, extent shape, const Less& less, const Output& output,
                sort_directions directions) {
  const int width_bits = min_of(bits_for(shape.cols), Tile::bits);
  launch(caller,
         blocks<Tile::threads>(ceil_div(shape.rows, Tile::size >> width_bits), ceil_div(shape.cols, 1 << width_bits)),
         tile_sort_kernel<Tile, Source, Less, Output>{source, less, output, shape, width_bits, directions});
}

template <class Source, class Less, class Sink>
void merge_sort(const call& caller, const Source& source, extent shape, const Less& less, const Sink& sink,
                sort_directions directions) {
  using item = typename Source::value_type;
  using output = pass_output<item, Sink>;
  using usual = usual_merge_tile<item>;
  using large = std::conditional_t<sizeof(item) <= 8, large_merge_tile<item>, usual>;
  const index length = shape.cols;
  const output last{nullptr, length, sink};
  if (length <= usual::size) return sort_tiles<usual>(caller, source, shape, less, last, directions);
  if (length <= large::size) return sort_tiles<large>(caller, source, shape, less, last, directions);

  const index tiles_per_line = ceil_div(length, usual::size);
  const index tiles = shape.rows * tiles_per_line;
  const scratch<item> one(caller, shape.size());
  const scratch<item> other(caller, length > 2 * large::size ? shape.size() : 0);
  const scratch<index> splits(caller, tiles);
  item* from = one.data();
  item* to = other.data();
  sort_tiles<large>(caller, source, shape, less, output{from, length, sink}, {directions.reads_across, false});
  for (index width = large::size; width < length; width *= 2, std::swap(from, to)) {
    using splitter = split_kernel<item, Less>;
    const merge_pass<item> pass{from, length, width, splits.data()};
    launch(caller, blocks<splitter::threads>(ceil_div(tiles, splitter::threads)),
           splitter{pass, less, tiles_per_line, tiles});
    launch(caller, blocks<usual::threads>(shape.rows, tiles_per_line),
           merge_kernel<item, Less, output>{pass, less, 2 * width < length ? output{to, length, sink} : last});
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
