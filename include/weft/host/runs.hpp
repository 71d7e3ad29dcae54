// Copies a run of one row from an accessor that located() has found.
#pragma once

#include "weft/detail/device/access/gathered.hpp"
#include "weft/detail/device/access/random.hpp"

namespace weft::detail {

/// Neighbours in one row, as located() takes them.
struct host_patch {
  static constexpr int row_step = 0;

  index row;
  index col;
  index length;

  bool lies_within(const extent& shape) const {
    return (row | col) >= 0 && row < shape.rows && col + length <= shape.cols;
  }
};

template <class X>
void copy_run(const X& x, const host_patch& run, typename X::value_type* out) {
  if constexpr (is_strided<X>) {
    if (x.col_stride == 1) return static_cast<void>(std::copy_n(&x(run.row, run.col), run.length, out));
  }
  for (index j = 0; j < run.length; ++j) out[j] = x(run.row, run.col + j);
}

template <class T, class Indices>
void copy_run(const gathered_access<2, strided<T>, Indices>& x, const host_patch& run, std::remove_const_t<T>* out) {
  const index row = x.faults.checked(x.indices(0, run.row), fault_kind::gathered_row, run.row, x.inner.rows);
  copy_run(x.x, {row, run.col, run.length}, out);
}

inline constexpr int philox_lanes = 32;

/// The blocks with the `philox_lanes` numbers from `first` on, by vector instructions.
void philox_blocks(std::uint64_t key, std::uint64_t first, philox_block* blocks);

template <class Distribution>
void copy_run(const random_access<Distribution>& x, const host_patch& run, typename Distribution::value_type* out) {
  constexpr index each = Distribution::per_block;
  const index first = run.row * x.cols + run.col;
  const index end = first + run.length;
  for (index begin = first - first % each; begin < end; begin += philox_lanes * each) {
    philox_block blocks[philox_lanes];
    typename Distribution::value_type values[philox_lanes * each];
    philox_blocks(x.seed, begin / each, blocks);
    const index count = min_of(end - begin, philox_lanes * each);
    for (index n = 0; n * each < count; ++n) x.draw(blocks[n], values + n * each);
    const index skipped = max_of<index>(0, first - begin);
    std::copy(values + skipped, values + count, out + (begin + skipped - first));
  }
}

}  // namespace weft::detail
