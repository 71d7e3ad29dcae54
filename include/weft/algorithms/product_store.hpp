// Evaluates the products inside any view into scratch memory, which leaves a view that every job can read.
#pragma once

#include <map>
#include <optional>

#include "weft/algorithms/matmul.hpp"
#include "weft/core/metrics.hpp"
#include "weft/views/gather.hpp"
#include "weft/views/leaves.hpp"
#include "weft/views/remapped.hpp"

namespace weft::detail {

/// A block of a matrix.
struct area {
  index row;
  index col;
  extent shape;

  area transposed() const { return {col, row, shape.transposed()}; }
  affine_map map() const { return {.origin{row, col}, .down{1, 0}, .across{0, 1}}; }
  friend bool operator==(const area&, const area&) = default;
};

/// An output, which may be null, from one of its rows on.
template <class T>
strided<T> from_row(const strided<T>& x, index row) {
  return {x.data != nullptr ? &x(row, 0) : nullptr, x.row_stride, x.col_stride};
}

/// The bytes that an element of X takes in a panel. Products beneath a gather are stored whole, so any number serves.
template <class X>
inline constexpr index stored_bytes = holds_product<X> ? sizeof(double) : 0;
template <template <class...> class Outer, class... Inner>
inline constexpr index stored_bytes<Outer<Inner...>> = (stored_bytes<Inner> + ... + 0);
template <class A, class B, class Ring>
inline constexpr index stored_bytes<product_access<A, B, Ring>> =
    sizeof(typename product_access<A, B, Ring>::value_type);

/// How many rows of an X with this shape are evaluated at a time.
template <class X>
index panel_height(extent shape) {
  constexpr index most_bytes = on_gpu ? 64 << 20 : 4 << 20;  // On a CPU a panel should stay in the cache.
  if (!holds_product<X> || shape.cols == 0) return shape.rows;
  const index height = max_of<index>(1, most_bytes / max_of<index>(1, stored_bytes<X>) / shape.cols);
  return height >= shape.rows ? shape.rows : height - (height > 128 ? height % 128 : 0);  // Whole tiles.
}

/// Whether converting a job's operands to the type that it computes in, and its results from that, changes nothing.
template <class Job>
inline constexpr bool converts_plainly = false;
template <common_number A, common_number B, common_number C, class Ring>
inline constexpr bool converts_plainly<product_job<strided<const A>, strided<const B>, C, Ring>> =
    std::same_as<Ring, plus_times> || named_metric<Ring> || (floating<A> && floating<B> && std::is_empty_v<Ring>);

inline namespace WEFT_PER_COMPILER {

/// `x` as strided T, copied into `memory` unless it is that already.
template <choice Choice, class T, class X>
strided<const T> in_memory(call& owner, const X& x, extent shape, std::optional<scratch<T>>& memory) {
  if constexpr (std::same_as<X, strided<const T>>) {
    return x;
  } else {
    const strided<T> to{memory.emplace(owner, shape.size()).data(), shape.cols, 1};
    copy_elements<Choice>(owner, x, to, shape);
    return read_only(to);
  }
}

/// Runs a product job. The library has the rarer ones only for one type, so a file that nvcc does not compile converts.
template <choice Choice, class A, class B, class C, class Ring>
void multiply(call& owner, const product_job<A, B, C, Ring>& job) {
  constexpr bool can_convert = converts_plainly<product_job<A, B, C, Ring>>;
  if constexpr ((on_gpu && WEFT_COMPILES_KERNELS) || !can_convert || requires { run_compiled(owner, job); }) {
    run<Choice>(owner, job);
  } else {
    using wide = computed_for_t<typename product_access<A, B, Ring>::value_type, C>;
    const product_shape shape = job.shape;
    std::optional<scratch<wide>> memory[2];
    const strided<const wide> a = in_memory<Choice>(owner, job.a, {shape.m, shape.k}, memory[0]);
    const strided<const wide> b = in_memory<Choice>(owner, job.b, {shape.k, shape.n}, memory[1]);
    write_as<Choice, wide>(owner, view<2, strided<C>>(job.c, {shape.m, shape.n}), reads::anywhere,
                           [&](const strided<wide>& c) {
                             run<Choice>(owner, compiled_product<wide, wide, Ring>{a, b, c, shape, false, job.ring});
                           });
  }
}

/// `part(x, where)` is that block of `x`, with what it needs of each product evaluated. It is good until the next part
/// of `x` is asked for. A product is evaluated again only if another block of it is needed, so `x` must not move.
/// A part of an oriented accessor is oriented too, as the kernels on lines require.
template <choice Choice>
class product_store {
 public:
  explicit product_store(call& owner) : owner_(owner) {}

  template <class X>
  auto part(const X& x, const area& where) {
    if constexpr (holds_product<X> || requires { x.xs; } || requires { x.flipped; }) {
      return part_within(x, where);
    } else if constexpr (leaves<X>::varying == 0) {
      return x;
    } else {
      return remapped(x, {where.row + where.shape.rows, where.col + where.shape.cols}, where.shape, where.map());
    }
  }

  /// Calls `use(part, panel)` for each `height` rows of that block of `x`.
  template <class X, class Use>
  void in_panels(const X& x, const area& where, index height, const Use& use) {
    for (index first = 0; first < where.shape.rows; first += height) {
      const area panel{where.row + first, where.col, {min_of(height, where.shape.rows - first), where.shape.cols}};
      use(part(x, panel), panel);
    }
  }

  /// Writes a block of a product, which must not be empty, to `to`.
  template <class A, class B, class Ring, class C>
  void write(const product_access<A, B, Ring>& x, const area& where, const strided<C>& to) {
    const area of_a{where.row, 0, {where.shape.rows, x.shape.k}};
    auto b = part(x.b, {0, where.col, {x.shape.k, where.shape.cols}});
    // The next columns would need the same rows of `a` again.
    const index height = where.shape.cols == x.shape.n ? panel_height<A>(of_a.shape) : where.shape.rows;
    in_panels(x.a, of_a, height, [&]<class Rows>(const Rows& a, const area& panel) {
      const product_shape shape{panel.shape.rows, where.shape.cols, x.shape.k};
      multiply<Choice>(owner_, product_job<Rows, decltype(b), C, Ring>{a, b, from_row(to, panel.row - where.row), shape,
                                                                       false, x.ring});
    });
  }

 private:
  template <class A, class B, class Ring>
  auto part_within(const product_access<A, B, Ring>& x, const area& where) {
    using value = typename product_access<A, B, Ring>::value_type;
    entry& stored = entries_[&x.shape];
    const bool is_fresh = !stored.memory || stored.where != where;
    if (is_fresh) {
      constexpr auto size = static_cast<index>(sizeof(value));
      stored.memory.emplace(owner_, require_possible(owner_.name(), where.shape, size).size() * size);
      stored.where = where;
    }
    const strided<value> to{reinterpret_cast<value*>(stored.memory->data()), where.shape.cols, 1};
    if (is_fresh && where.shape.size() > 0) write(x, where, to);
    return read_only(to);
  }

  template <class F, class... Xs>
  auto part_within(const mapped_access<F, Xs...>& x, const area& where) {
    return with_leaves(x, [&](const auto& leaf) { return this->part(leaf, where); });
  }

  template <class X>
  auto part_within(const transposed_access<X>& x, const area& where) {
    return transposed(part(x.x, where.transposed()));
  }

  template <class X>
  auto part_within(const oriented_access<X>& x, const area& where) {
    return oriented(part(x.x, x.flipped ? where.transposed() : where), x.flipped);
  }

  /// No map steps backwards, so a block's first and last elements bound what it reads.
  template <class X>
  auto part_within(const remapped_access<X>& x, const area& where) {
    const affine_map::point first = x.map(where.row, where.col);
    const affine_map::point last = x.map(where.row + where.shape.rows - 1, where.col + where.shape.cols - 1);
    const area read = where.shape.size() == 0
                          ? area{}
                          : area{first.row, first.col, {last.row - first.row + 1, last.col - first.col + 1}};
    return remapped(part(x.x, read), read.shape, where.shape, {.origin{}, .down = x.map.down, .across = x.map.across});
  }

  template <class X>
  auto part_within(const flattened_access<X>& x, const area& where) {
    if constexpr (is_product<X>) {
      return part(part(x.x, {0, 0, x.inner}), where);  // Stored densely, it is its own flattening.
    } else {
      return part(flattened(part(x.x, {0, 0, x.inner}), x.inner), where);
    }
  }

  template <int Rank, class X, class Indices>
  auto part_within(const gathered_access<Rank, X, Indices>& x, const area& where) {
    auto from = part(x.x, {0, 0, x.inner});
    auto indices = part(x.indices, {0, 0, {1, x.count}});
    return part(gathered_access<Rank, decltype(from), decltype(indices)>{from, indices, x.inner, x.count}, where);
  }

  struct entry {
    area where{};
    std::optional<scratch<std::byte>> memory;
  };

  call& owner_;
  std::map<const product_shape*, entry> entries_;
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
