// Reads any accessor a block at a time. Each leaf of a transform becomes a pointer to neighbouring values, in its own
// memory if they lie so and otherwise in a buffer. So one loop with no strides serves every layout.
#pragma once

#include "weft/detail/device/access/oriented.hpp"
#include "weft/detail/device/access/remapped.hpp"
#include "weft/detail/device/maths.hpp"
#include "weft/detail/device/slots.hpp"
#include "weft/host/loops.hpp"
#include "weft/host/runs.hpp"

namespace weft::detail {

/// Some elements of an accessor: element (i, j) of the block is the one at `map(i, j)`.
struct host_block {
  affine_map map;
  index rows;
  index cols;

  /// The block that starts at (`row`, `col`) of an accessor, or if `flipped` of its transpose.
  static host_block at(index row, index col, index rows, index cols, bool flipped = false) {
    return host_block{{{row, col}, {1, 0}, {0, 1}}, rows, cols}.turned(flipped);
  }

  index size() const { return rows * cols; }

  host_block part(index row, index col, index part_rows, index part_cols) const {
    return {{map(row, col), map.down, map.across}, part_rows, part_cols};
  }

  /// The same elements, as places in what a remapped_access with `outer` reads.
  host_block through(const affine_map& outer) const {
    const affine_map steps{{}, outer.down, outer.across};
    return {{outer(map.origin.row, map.origin.col), steps(map.down.row, map.down.col),
             steps(map.across.row, map.across.col)},
            rows,
            cols};
  }

  host_block turned(bool flip) const { return flip ? through({{}, {0, 1}, {1, 0}}) : *this; }

  template <class T>
  strided<T> of(const strided<T>& x) const {
    return remapped(x, {}, {1, 1}, map);
  }

  /// Whether the elements of `of(x)` are neighbours, in row-major order.
  template <class T>
  bool is_packed(const strided<T>& x) const {
    return x.col_stride == 1 && (rows == 1 || x.row_stride == cols);
  }
};

template <class T>
[[gnu::noinline]] void move_block(const strided<const T>& from, const strided<T>& to, index rows, index cols) {
  if (cols < 8 && rows > cols) return move_block(transposed(from), transposed(to), cols, rows);
  for (index i = 0; i < rows; ++i) {
    const T* const source = &from(i, 0);
    T* const target = &to(i, 0);
    const index from_step = from.col_stride;
    const index to_step = to.col_stride;
    if (to_step == 1 && from_step == 1) {
      memcpy(static_cast<void*>(target), source, static_cast<std::size_t>(cols) * sizeof(T));
    } else if (to_step == 1 && from_step == 0) {
      for_each_lane(cols, [target, value = *source](index j) { target[j] = value; });
    } else {
#pragma GCC unroll 4
      for (index j = 0; j < cols; ++j) target[j * to_step] = source[j * from_step];
    }
  }
}

/// How many values of these types a buffer holds. Several buffers must fit the L1 cache.
template <class... Ts>
inline constexpr int values_in_block = [] {
  std::size_t widest = 4;
  ((widest = max_of(widest, sizeof(Ts))), ...);
  return max_of(1, static_cast<int>(4096 / widest));
}();

/// The same for all the values that X is computed from.
template <class X, class Children = children_t<X>>
inline constexpr int block_length = 0;
template <class X, class... Xs>
inline constexpr int block_length<X, list<child<Xs>...>> = [] {
  int length = values_in_block<typename X::value_type>;
  ((length = min_of(length, block_length<Xs>)), ...);
  return length;
}();

/// A block's values as one row.
template <class T>
struct packed_access {
  using value_type = T;

  const T* data;

  const T& operator()(index /*row*/, index n) const { return data[n]; }
};

/// `read(x, block)` gives an accessor for a block of at most N elements as one row, which lasts until the next read.
template <class X, int N>
struct block_reader {
  using value = typename X::value_type;

  slots<value, N> buffer;

  packed_access<value> read(const X& x, const host_block& block) {
    if constexpr (is_strided<X>) {
      const strided<const value> memory = block.of(read_only(x));
      if (block.is_packed(memory)) return {memory.data};
      move_block<value>(memory, {buffer.values, block.cols, 1}, block.rows, block.cols);
    } else {
      for (index i = 0; i < block.rows; ++i)
        read_row(x, block.part(i, 0, 1, block.cols), buffer.values + i * block.cols);
    }
    return {buffer.values};
  }

 private:
  /// Halves a row until each part lies together in memory, or is short.
  static void read_row(const X& x, const host_block& row, value* out) {
    if constexpr (reads_patches<X>) {
      if (row.map.across.row == 0 && row.map.across.col == 1 && row.cols >= 16) {
        const auto copy = [&](const auto& source, const host_patch& run) { copy_run(source, run, out); };
        if (located(x, host_patch{row.map.origin.row, row.map.origin.col, row.cols}, copy)) return;
        const index half = row.cols / 2;
        read_row(x, row.part(0, 0, 1, half), out);
        return read_row(x, row.part(0, half, 1, row.cols - half), out + half);
      }
    }
    for (index j = 0; j < row.cols; ++j) {
      const affine_map::point place = row.map(0, j);
      out[j] = x(place.row, place.col);
    }
  }
};

template <class T, int N>
struct block_reader<constant_access<T>, N> {
  constant_access<T> read(const constant_access<T>& x, const host_block& /*block*/) { return x; }
};

template <class X, int N>
struct block_reader<transposed_access<X>, N> {
  block_reader<X, N> inner;

  auto read(const transposed_access<X>& x, const host_block& block) { return inner.read(x.x, block.turned(true)); }
};

template <class X, int N>
struct block_reader<oriented_access<X>, N> {
  block_reader<X, N> inner;

  auto read(const oriented_access<X>& x, const host_block& block) { return inner.read(x.x, block.turned(x.flipped)); }
};

template <class X, int N>
struct block_reader<remapped_access<X>, N> {
  block_reader<X, N> inner;

  auto read(const remapped_access<X>& x, const host_block& block) { return inner.read(x.x, block.through(x.map)); }
};

template <class F, class... Xs, int N>
struct block_reader<mapped_access<F, Xs...>, N> {
  list<block_reader<Xs, N>...> readers;

  auto read(const mapped_access<F, Xs...>& x, const host_block& block) { return read_rest(x, block, readers, x.xs); }

 private:
  template <class Readers, class... Unread, class... Read>
  static auto read_rest(const mapped_access<F, Xs...>& x, const host_block& block, Readers& rest,
                        const list<Unread...>& unread, const Read&... done) {
    if constexpr (sizeof...(Unread) == 0) {
      return x.with_children(done...);
    } else {
      return read_rest(x, block, rest.rest, unread.rest, done..., rest.first.read(unread.first, block));
    }
  }
};

/// A function of <cmath> is given a whole block of its arguments.
template <class F, class... Xs, int N>
  requires std::same_as<decltype(F::function), const maths_function> && (real_number<typename Xs::value_type> && ...)
struct block_reader<mapped_access<F, Xs...>, N> {
  using real = maths_t<typename Xs::value_type...>;

  list<block_reader<Xs, N>...> readers;
  slots<real, N> arguments[sizeof...(Xs)];
  slots<real, N> results;

  packed_access<real> read(const mapped_access<F, Xs...>& x, const host_block& block) {
    const real* const first = as_reals(readers.first.read(x.xs.first, block), block.size(), arguments[0].values);
    const real* second = nullptr;
    if constexpr (sizeof...(Xs) == 2)
      second = as_reals(readers.rest.first.read(x.xs.rest.first, block), block.size(), arguments[1].values);
    apply_maths(F::function, block.size(), results.values, first, second);
    if constexpr (std::same_as<F, power_of>) {
      for_each_lane(block.size(),
                    [=, out = results.values](index n) { out[n] = second[n] == 2 ? first[n] * first[n] : out[n]; });
    }
    return {results.values};
  }

 private:
  template <class Row>
  static const real* as_reals(const Row& row, [[maybe_unused]] index count, [[maybe_unused]] real* buffer) {
    if constexpr (std::same_as<Row, packed_access<real>>) {
      return row.data;
    } else {
      for_each_lane(count, [=](index n) { buffer[n] = convert<real>(row(0, n)); });
      return buffer;
    }
  }
};

/// Rows of this length are read one by one, where they lie. Shorter ones are gathered, many to a block.
inline constexpr index long_host_row = 128;

/// Converts a block of `x`, of any size, into neighbouring values in row-major order.
template <class X, class T>
void evaluate_block(const X& x, const host_block& block, T* out) {
  constexpr index most = block_length<X>;
  block_reader<X, most> reader;
  const index together = block.cols >= min_of(most, long_host_row) ? 1 : most / block.cols;
  for (index i = 0; i < block.rows; i += together) {
    for (index j = 0; j < block.cols; j += most) {
      const host_block part = block.part(i, j, min_of(together, block.rows - i), min_of(most, block.cols - j));
      with_wide_lanes([count = part.size(), to = out + i * block.cols + j, from = reader.read(x, part)] {
        for_each_lane(count, [=](index n) { to[n] = convert<T>(from(0, n)); });
      });
    }
  }
}

/// An accessor of T, borrowed and with its type hidden. One of bool may be read as bytes.
template <class T>
class block_source {
 public:
  template <class X>
  explicit block_source(const X& x) {
    if constexpr (is_strided<X>) {
      memory_ = {reinterpret_cast<const T*>(x.data), x.row_stride, x.col_stride};
    } else {
      access_ = &x;
      evaluate_ = [](const void* y, const host_block& block, T* out) {
        evaluate_block(*static_cast<const X*>(y), block, out);
      };
    }
  }

  /// The block, with neighbours along each row: where it lies, or else in `buffer`.
  [[gnu::noinline]] strided<const T> rows(const host_block& block, T* buffer) const {
    if (evaluate_ != nullptr) {
      evaluate_(access_, block, buffer);
    } else if (const strided<const T> own = block.of(memory_); own.col_stride == 1) {
      return own;
    } else {
      move_block<T>(own, {buffer, block.cols, 1}, block.rows, block.cols);
    }
    return {buffer, block.cols, 1};
  }

  /// The same, with no gaps between the rows.
  const T* packed(const host_block& block, T* buffer) const {
    const strided<const T> found = rows(block, buffer);
    if (block.is_packed(found)) return found.data;
    move_block<T>(found, {buffer, block.cols, 1}, block.rows, block.cols);
    return buffer;
  }

 private:
  const void* access_ = nullptr;
  void (*evaluate_)(const void*, const host_block&, T*) = nullptr;
  strided<const T> memory_{};
};

/// A shape cut into blocks of one size, which are numbered in row-major order.
struct block_grid {
  extent shape;
  index rows;  ///< Of a block.
  index cols;
  bool flipped = false;  ///< `shape` is that of the accessor's transpose.

  /// Blocks of at most `most` elements, each of them a part of a row or some whole rows.
  static block_grid in_order(extent shape, index most, bool flipped = false) {
    const index cols = min_of(shape.cols, most);
    return {shape, min_of(shape.rows, most / cols), cols, flipped};
  }

  index per_row() const { return ceil_div(shape.cols, cols); }
  index count() const { return ceil_div(shape.rows, rows) * per_row(); }

  host_block operator[](index n) const {
    const index row = n / per_row() * rows;
    const index col = n % per_row() * cols;
    return host_block::at(row, col, min_of(rows, shape.rows - row), min_of(cols, shape.cols - col), flipped);
  }

  /// Calls `visit(block)` for each, on several threads.
  void for_each(callback<void(const host_block&)> visit) const {
    const index each = ceil_div(task_elements, rows * cols);
    run_tasks(ceil_div(count(), each), [&](index task) {
      for (index n = task * each; n < min_of(count(), (task + 1) * each); ++n) visit((*this)[n]);
    });
  }
};

}  // namespace weft::detail
