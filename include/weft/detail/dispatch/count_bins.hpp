// Counts a vector of bin numbers, for histogram and bincount.
#pragma once

#include "weft/custom/search/count.hpp"
#include "weft/detail/dispatch/products/stored.hpp"
#include "weft/detail/dispatch/write.hpp"
#include "weft/library/primitives.hpp"

namespace weft::detail {

template <choice Choice, class Bins>
void count_all(call& caller, const Bins& bins, index length, index* counts, int count) {
  constexpr bool stores_bins = Choice == choice::library || (Choice == choice::automatic && !on_gpu);
  caller.clear(counts, static_cast<std::size_t>(count) * sizeof(index));
  part_reader<Choice, Bins> reader(caller);
  reader.for_each_part(length, !stores_bins ? length : (on_gpu ? 1 << 26 : 1 << 16), [&](const area& where) {
    auto part = reader.part(bins, vector_extent(length), where);
    if constexpr (stores_bins) {
      if (count <= most_library_bins) {
        const scratch<int> stored(caller, where.shape.cols);
        copy_elements<Choice>(caller, part, strided<int>{stored.data(), 0, 1}, where.shape);
        return count_bins(caller, stored.data(), static_cast<int>(where.shape.cols), counts, count);
      }
    }
    run_custom(caller, count_job<decltype(part)>{part, where.shape.cols, counts, count});
  });
}

/// Writes to `out` how often each number below `count` is in the view `bins`, which has none below 0. `input` is the
/// user's view behind it.
template <choice Choice, class Bins, class Input, class Out>
void write_counts(call& caller, const Bins& bins, const Input& input, const Out& out, index count) {
  require_same_shape(caller.name(), {"the result", vector_extent(count)}, {"the output", out.shape()});
  require_room_for_positions<typename Out::value_type>(caller.name(), bins.size() + 1);
  const auto write = [&](const strided<index>& counts) {
    const scratch<index> dense(caller, counts.col_stride == 1 ? 0 : count);
    count_all<Choice>(caller, bins.access(), bins.size(), counts.col_stride == 1 ? counts.data : dense.data(),
                      static_cast<int>(count));
    if (counts.col_stride != 1)
      copy_elements<Choice>(caller, strided<const index>{dense.data(), count, 1}, counts, out.shape());
  };
  write_as<Choice, index>(caller, out, reads::anywhere, write, input);
}

}  // namespace weft::detail
