// Runs a product through packing, planning and merging, whatever its size. On a Hopper the main loop is the real one.
// On the `cpu` back end it is a plain loop that does what the tensor cores do, so that all the rest is tested in CI.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "products.hpp"
#include "weft/custom/tensor/nearest/passes.hpp"
#include "weft/custom/tensor/product.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "gpu_card.hpp"
#endif

namespace support {

namespace tensor = weft::detail::tensor;

#ifdef WEFT_BACKEND_CPU

/// The product of the pieces at one byte of k, or at two for the 16-bit types.
template <class Method>
typename Method::sum piece_product(const tensor::work<Method>& w, const tensor::partial_product& partial, index i,
                                   index j, index byte) {
  const std::byte* const a = w.a.data + (partial.a_plane * w.a.lines + i) * w.a.pitch + byte;
  const std::byte* const b =
      w.b.data + (w.b.across ? byte / 2 * w.b.pitch + 2 * j : (partial.b_plane * w.b.lines + j) * w.b.pitch + byte);
  if constexpr (Method::multiplies == tensor::instruction::bytes) {
    const auto digit = [](std::byte x, bool is_signed) {
      return is_signed ? int{static_cast<std::int8_t>(x)} : static_cast<int>(x);
    };
    return static_cast<std::uint32_t>(digit(*a, partial.a_is_signed) * digit(*b, partial.b_is_signed));
  } else if constexpr (Method::multiplies == tensor::instruction::bits) {
    return static_cast<std::uint32_t>(std::popcount(static_cast<unsigned>(*a & *b)));
  } else {
    using piece = std::conditional_t<Method::multiplies == tensor::instruction::half, __half, __nv_bfloat16>;
    if (byte % 2 == 1) return 0;
    return static_cast<float>(*reinterpret_cast<const piece*>(a)) *
           static_cast<float>(*reinterpret_cast<const piece*>(b));
  }
}

template <class Method>
void run_task(const tensor::work<Method>& w, const tensor::task& task, index i, index j) {
  bool has_old = w.adds || task.shared;
  typename Method::sum sum = 0;
  w.method.plan(w.found != nullptr ? w.found->seen : nullptr)
      .for_each_partial(task.slices, [&](const tensor::partial_product& partial) {
        if (partial.shifts) sum *= 256;
        const index end = std::min(w.k_bytes, index{partial.slices.end} * tensor::slice_bytes);
        for (index byte = index{partial.slices.first} * tensor::slice_bytes; byte < end; ++byte)
          sum += piece_product(w, partial, i + index{task.block} * w.blocks.a_lines,
                               j + index{task.block} * w.blocks.b_lines, byte);
        if (!partial.flushes) return;
        const std::uint32_t scale = w.method.scale(partial.weight);
        auto& c = (&w.c(i, j))[w.blocks.origin_of(task.block)];
        c = has_old ? w.method.added(c, sum, scale) : w.method.first(sum, scale);
        has_old = true;
        sum = 0;
      });
}

template <class Method>
void plain_loop(const tensor::work<Method>& w) {
  if (!w.method.accepts(w.found != nullptr ? w.found->seen : nullptr)) {
    w.found->declined = 1;
    return;
  }
  for (unsigned number = 0; number < w.tasks.tasks(); ++number) {
    const tensor::task task = w.tasks.at(number);
    for (index i = task.row; i < std::min(w.blocks.m, task.row + tensor::cluster_tile); ++i) {
      for (index j = task.col; j < std::min(w.blocks.n, task.col + tensor::cluster_tile); ++j) run_task(w, task, i, j);
    }
  }
}

/// Calls `visit(query, line, bound)` for every score of a pass. The sums truncate, as the tensor cores' do.
template <class Visit>
void for_each_score(const tensor::scoring& pass, const Visit& visit) {
  const auto as_floats = [](const tensor::planes& x) {
    const auto* const first = reinterpret_cast<const __half*>(x.data);
    return std::vector<float>(first, first + x.lines * x.pitch / 2);
  };
  const std::vector<float> a = as_floats(pass.a);
  const std::vector<float> b = as_floats(pass.b);
  const index k = pass.k_bytes / 2;
  for (unsigned number = 0; number < pass.tasks.tasks(); ++number) {
    const auto strip = pass.tasks.at(number);
    for (index i = strip.first_row; i < std::min<index>(strip.end_row, pass.a.lines); ++i) {
      for (int j = strip.col; j < strip.col + tensor::cluster_tile; ++j) {
        const float* x = a.data() + i * k;
        const float* y = b.data() + j * k;
        float sum = 0;
        for (index step = 0; step < k / 16; ++step) {
          double exact = sum;
          for (int t = 0; t < 16; ++t) exact += double{*x++} * *y++;
          sum = static_cast<float>(std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) >> 29 << 29));
        }
        visit(i, j, std::fma(sum, pass.queries[i].scale * pass.factor_of_points(), pass.point_terms[j]));
      }
    }
  }
}

inline void run_pass(const weft::detail::call& /*caller*/, const tensor::bounding_pass& pass) {
  std::fill_n(pass.least, pass.b.lines / tensor::cluster_tile * pass.groups_in_tile * pass.pitch, INFINITY);
  for_each_score(pass, [&](index query, int line, float bound) {
    const int group = line / tensor::cluster_tile * pass.groups_in_tile + tensor::group_of(line, pass.groups_in_tile);
    float& least = pass.least[group * pass.pitch + query];
    least = std::min(least, bound);
  });
}

inline void run_pass(const weft::detail::call& /*caller*/, const tensor::marking_pass& pass) {
  std::fill_n(pass.marks, pass.b.lines / 64 * pass.pitch, 0);
  for_each_score(pass, [&](index query, int line, float bound) {
    if (!(bound < pass.cutoffs[query] + pass.queries[query].margin)) return;
    const int col = line % tensor::cluster_tile;
    pass.marks[(line / tensor::cluster_tile * pass.pitch + query) * tensor::words_in_tile + col / 2 % 4] |=
        std::uint64_t{1} << (col / 8 * 2 + col % 2);
  });
}

inline int resident_clusters() { return 5; }

inline bool can_run_pieces(boost::unit_test::test_unit_id /*test*/) { return true; }

#else

template <class Pass>
void run_pass(const weft::detail::call& caller, const Pass& pass) {
  tensor::launch_shortlist_loop(caller, pass);
}

inline int resident_clusters() {
  const int clusters = tensor::resident_clusters();
  BOOST_TEST_REQUIRE(clusters > 0, "the library finds no tensor cores on this Hopper");
  return clusters;
}

inline constexpr auto can_run_pieces = on_hopper;

#endif

/// Multiplies with at most `budget` bytes of panels. Returns false if the method declined the values.
template <class A, class B, class C, class Ring>
bool multiply_in_pieces(weft::matrix_view<A> a, weft::matrix_view<B> b, weft::matrix_view<C> c, Ring ring, bool adds,
                        index budget = tensor::most_scratch,
                        weft::memory_resource& resource = weft::default_resource()) {
  using namespace weft::detail;
  const product_job<strided<const A>, strided<const B>, C, Ring> job{
      to_input(a).access(), to_input(b).access(), c.as_view().access(), {a.rows(), b.cols(), a.cols()}, adds, ring};
  const call caller("test", weft::custom.with(resource), {});
  weft::vector<tensor::findings> found(1);
  tensor::with_packed_product(job, tensor::recipe_of(job), resident_clusters(), [&](const auto& product) {
    BOOST_REQUIRE(product.is_possible());
#ifdef WEFT_BACKEND_CPU
    product.run(caller, found.data(), budget, [](const call&, const auto& work) { plain_loop(work); });
#else
    product.run(caller, found.data(), budget, [](const call& on, const auto& work) { tensor::launch_tensor_loop(on, work); });
#endif
  });
  return weft::to_host(found)[0].declined == 0;
}

}  // namespace support
