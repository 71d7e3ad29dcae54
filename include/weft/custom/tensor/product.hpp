// A whole product on tensor cores: packs the operands, in panels if they are large, and runs a main loop on them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/custom/tensor/stages.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail::tensor {

/// The largest panels, in whole tiles, for which `bytes_of` gives no more than `budget`, or else the smallest. k is cut
/// only while it is over `least_k`. That packs nothing twice, so it comes first while k is the longest side by far.
template <class Bytes>
constexpr product_count panels_within(index budget, product_count size, index least_k, const Bytes& bytes_of) {
  const auto halved = [](index length) { return ceil_div(length, 2 * cluster_tile) * cluster_tile; };
  size.m = min_of(size.m, most_lines);
  size.n = min_of(size.n, most_lines);
  while (bytes_of(size) > budget) {
    product_count fewer_rows = size;
    product_count fewer_cols = size;
    fewer_rows.m = min_of(size.m, halved(size.m));
    fewer_cols.n = min_of(size.n, halved(size.n));
    const product_count fewer = bytes_of(fewer_rows) <= bytes_of(fewer_cols) ? fewer_rows : fewer_cols;
    const bool helps = bytes_of(fewer) < bytes_of(size);
    if (size.k > least_k && (!helps || size.k > 2 * max_of(size.m, size.n))) {
      size.k = halved(size.k);
    } else if (helps) {
      size = fewer;
    } else {
      break;
    }
  }
  return size;
}

template <class T>
bool has_aligned_lines(const strided<T>& x) {
  return reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0 &&
         max_of(x.row_stride, x.col_stride) * index{sizeof(T)} % 16 == 0;
}

inline namespace WEFT_PER_COMPILER {

/// The product of a and the transpose of b.
template <class A, class B, class Recipe>
class packed_product {
  using cut_a = decltype(Recipe::cut_a);
  using cut_b = decltype(Recipe::cut_b);

 public:
  using method_type = typename Recipe::method_type;
  using out = typename method_type::out;

  packed_product(const A& a, const B& b, const Recipe& how, product_shape shape, strided<out> c, bool adds,
                 const main_loop& loop)
      : all_{shape.m, shape.n, shape.k},
        stages_(how, loop, all_),
        a_(a, shape.m, shape.k, how.cut_a, loop.has_tma() ? in_place::along_k : in_place::whole_packs),
        b_(b, shape.n, shape.k, how.cut_b,
           !loop.has_tma()        ? in_place::whole_packs
           : cut_b::per_word == 2 ? in_place::across
                                  : in_place::along_k),
        c_(c),
        adds_(adds) {}

  /// About how many nanoseconds it takes if the values need every piece.
  double estimate() const {
    // A flush to ragged rows takes about as much longer as it would to write half of them again.
    const index ragged = has_aligned_lines(c_) ? 0 : all_.m * all_.n * index{sizeof(out)} / 2;
    return stages_.estimate(all_, a_.traffic() + b_.traffic() + ragged);
  }

  /// Whether k is short enough for TMA's coordinates, and for one tile's operands to fit in scratch.
  bool is_possible() const {
    return all_.k > 0 && packed_bytes<cut_a>(all_.k) < index{1} << 28 && bytes_of(panels(0)) <= most_scratch;
  }

  /// Calls `run_loop(work)` for each launch of the main loop, and at last `finish(findings)`.
  template <class RunLoop, class Finish>
  void run(const call& caller, index budget, const RunLoop& run_loop, const Finish& finish) const {
    const product_notes<Recipe> notes(caller, all_.m, all_.n);
    within_free_memory(bytes_of(panels(budget)), bytes_of(panels(0)),
                       [&](index bytes) { run_panels(caller, notes, panels(bytes), run_loop); });
    finish(notes.found());
  }

 private:
  /// Takes all its scratch before it queues anything.
  template <class RunLoop>
  void run_panels(const call& caller, const product_notes<Recipe>& notes, product_count size,
                  const RunLoop& run_loop) const {
    const scratch<std::byte> memory(caller, bytes_of(size));
    std::byte* const for_b = memory.data() + size.m * a_.line_bytes(size.k);
    std::byte* const sums = for_b + size.n * b_.line_bytes(size.k);
    notes.begin(caller, a_, b_);
    const index across = ceil_div(all_.n, size.n);
    for (index first_k = 0; first_k < all_.k; first_k += size.k) {
      for (index row = 0; row < all_.m; row += size.m) {
        for (index step = 0; step < across; ++step) {
          // Each row of panels starts with the b that the last one ended with.
          const index col = (row / size.m % 2 == 0 ? step : across - 1 - step) * size.n;
          const product_count some{min_of(size.m, all_.m - row), min_of(size.n, all_.n - col),
                                   min_of(size.k, all_.k - first_k)};
          const operand_panel a{row, some.m, first_k, some.k, memory.data()};
          const operand_panel b{col, some.n, first_k, some.k, for_b};
          stages_.run(caller, some, a_.pack(caller, a, notes.of(0), step > 0),
                      b_.pack(caller, b, notes.of(1), step == 0 && row > 0), a_.planes_of(a, notes.of(0)),
                      b_.planes_of(b, notes.of(1)),
                      {{&c_(row, col), c_.row_stride, c_.col_stride}, adds_ || first_k > 0, {some.m, some.n}}, sums,
                      run_loop);
        }
      }
    }
  }

  product_count panels(index budget) const {
    product_count size = all_;
    if (Recipe::has_residues) size.k = ceil_div(size.k, ceil_div(size.k, most_residue_terms));
    return panels_within(budget, size, Recipe::surveys ? 4096 : all_.k,
                         [&](product_count some) { return bytes_of(some); });
  }

  index bytes_of(product_count size) const {
    return size.m * a_.line_bytes(size.k) + size.n * b_.line_bytes(size.k) + stages_.sum_bytes(size);
  }

  product_count all_;
  stages<Recipe> stages_;
  operand_side<A, cut_a> a_;
  operand_side<B, cut_b> b_;
  strided<out> c_;
  bool adds_;
};

/// Returns `use(packed_product)` for a job. A column-major output is written as the transposed product.
template <class Job, class Recipe, class Use>
auto with_packed_product(const Job& job, const Recipe& how, const main_loop& loop, const Use& use) {
  using out = typename Recipe::method_type::out;
  const auto [m, n, k] = job.shape;
  const strided<out> c{reinterpret_cast<out*>(job.c.data), job.c.row_stride, job.c.col_stride};
  if (!runs_down(c, {m, n})) return use(packed_product(job.a, transposed(job.b), how, {m, n, k}, c, job.adds, loop));
  return use(packed_product(transposed(job.b), job.a, how.swapped(), {n, m, k}, transposed(c), job.adds, loop));
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor
