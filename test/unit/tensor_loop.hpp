// Runs a product through packing, planning and merging, whatever its size. On a GPU the main loop is a real one.
// On the `cpu` back end it is a plain loop that does what the tensor cores do, so that all the rest is tested in CI.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "products.hpp"
#include "weft/custom/tensor/product.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "gpu_card.hpp"
#endif

namespace support {

namespace tensor = weft::detail::tensor;

#ifdef WEFT_BACKEND_CPU

/// One multiply-add of 16 terms, as Hopper does it: all are aligned to the largest and cut to 26 bits, and their sum is
/// cut to 24.
template <class Piece>
float truncating_step(float sum, const std::byte* a, const std::byte* b) {
  std::array<double, 17> terms{sum};
  int top = sum != 0 ? std::ilogb(sum) : -999;
  for (std::size_t n = 0; n < 16; ++n) {
    const double x = static_cast<float>(reinterpret_cast<const Piece*>(a)[n]);
    const double y = static_cast<float>(reinterpret_cast<const Piece*>(b)[n]);
    terms[n + 1] = x * y;
    if (x * y != 0) top = std::max(top, std::ilogb(x) + std::ilogb(y));
  }
  double total = 0;
  for (const double term : terms) total += term != 0 ? std::ldexp(std::trunc(std::ldexp(term, 25 - top)), top - 25) : 0;
  return static_cast<float>(std::bit_cast<double>(std::bit_cast<std::uint64_t>(total) >> 29 << 29));
}

inline void add_float_slice(float& sum, int pieces, const std::byte* a, const std::byte* b) {
  const auto step = pieces == 2 ? truncating_step<__half> : truncating_step<__nv_bfloat16>;
  for (int slot = 0; slot + pieces <= 4; slot += pieces) {
    for (int group = 0; group < pieces - 1; ++group) {
      float part = 0;
      for (int n = tensor::first_in_group(pieces, group); n < tensor::first_in_group(pieces, group + 1); ++n)
        part = step(part, a + index{32} * (slot + tensor::piece_of_a(pieces, n)),
                    b + index{32} * (slot + tensor::piece_of_b(pieces, n)));
      sum += part;
    }
  }
}

/// Adds a partial product of line `i` of a and line `j` of b.
template <class Method, class Plan>
void add_partial(typename Method::sum& sum, const tensor::work<Method>& w, const Plan& plan,
                 const tensor::partial_product& partial, index i, index j) {
  const std::byte* const a = w.a.data + (partial.a_plane * w.a.lines + i) * w.a.pitch;
  const std::byte* const b = w.b.data + (w.b.across ? 2 * j : (partial.b_plane * w.b.lines + j) * w.b.pitch);
  const index end = std::min(w.k_bytes, index{partial.slices.end} * tensor::slice_bytes);
  for (index byte = index{partial.slices.first} * tensor::slice_bytes; byte < end; ++byte) {
    if constexpr (Method::multiplies == tensor::instruction::bytes) {
      const int x = static_cast<int>(a[byte]);
      const int y = static_cast<int>(b[byte]);
      sum += static_cast<std::uint32_t>((partial.a_is_signed && x > 127 ? x - 256 : x) *
                                        (partial.b_is_signed && y > 127 ? y - 256 : y));
    } else if constexpr (Method::multiplies == tensor::instruction::bits) {
      sum += static_cast<std::uint32_t>(std::popcount(static_cast<unsigned>(a[byte] & b[byte])));
    } else if constexpr (Method::multiplies == tensor::instruction::float_pieces) {
      if (byte + tensor::slice_bytes > end) throw std::logic_error("a main loop would read zeros for these pieces");
      add_float_slice(sum, plan.how.float_pieces, a + byte, b + byte);
      byte += tensor::slice_bytes - 1;
    } else {
      using piece = std::conditional_t<Method::multiplies == tensor::instruction::half, __half, __nv_bfloat16>;
      sum += static_cast<float>(*reinterpret_cast<const piece*>(a + byte)) *
             static_cast<float>(*reinterpret_cast<const piece*>(b + (w.b.across ? byte / 2 * w.b.pitch : byte)));
      ++byte;
    }
  }
}

/// One output, at (`row`, `col`) of the task's tile. Those of a layer's padding may lie past the operands.
template <class Method>
void run_task(const tensor::work<Method>& w, const tensor::task& task, int row, int col) {
  const index i = w.a_line(task) + row;
  const index j = w.b_line(task) + col;
  if (i >= w.a.lines || j >= w.b.lines) return;
  bool flushed = false;
  typename Method::sum sum = 0;
  const auto plan = w.method.plan(w.found);
  plan.for_each_partial(task, [&](const tensor::partial_product& partial) {
    if (partial.shifts) sum *= 256;
    add_partial(sum, w, plan, partial, i, j);
    if (!partial.flushes) return;
    if constexpr (Method::multiplies == tensor::instruction::float_pieces)
      sum = sum * plan.factor(0, w.a.factor_of(i)) * plan.factor(1, w.b.factor_of(j));
    const auto to = w.destination_of(task, row, col, flushed, partial.weight);
    *to.corner = to.has_old ? w.method.added(*to.corner, sum, to.scale) : w.method.first(sum, to.scale);
    flushed = true;
    sum = 0;
  });
}

template <class Method>
void run_loop(const weft::detail::call& /*caller*/, const tensor::work<Method>& w) {
  for (unsigned number = 0; number < w.tasks.tasks(w.method.rounds(w.found)); ++number) {
    const tensor::task task = w.tasks.at(number);
    for (int row = 0; row < std::min<index>(w.blocks.m - task.row, tensor::cluster_tile); ++row) {
      for (int col = 0; col < std::min<index>(w.blocks.n - task.col, tensor::cluster_tile); ++col)
        run_task(w, task, row, col);
    }
  }
}

inline tensor::main_loop tested_loop() { return {tensor::loop_kind::wgmma, 5, weft::detail::hopper_tuning.wgmma}; }

inline bool can_run_pieces(boost::unit_test::test_unit_id /*test*/) { return true; }

#else

/// The card's own, unless WEFT_TEST_LOOP is `mma`.
inline tensor::main_loop tested_loop() {
  const char* const wanted = std::getenv("WEFT_TEST_LOOP");
  const bool by_wgmma = has_wgmma() && (wanted == nullptr || std::string_view(wanted) != "mma");
  const tensor::main_loop loop = tensor::loop_of(by_wgmma ? tensor::loop_kind::wgmma : tensor::loop_kind::mma);
  BOOST_TEST_REQUIRE(loop.clusters > 0, "the library finds no " << loop.name() << " on this card");
  return loop;
}

template <class Work>
void run_loop(const weft::detail::call& caller, const Work& work) {
  tensor::launch_loop(caller, tested_loop(), work);
}

inline constexpr auto can_run_pieces = with_tensor_cores;

#endif

/// How the operands were cut, if the product has findings.
inline tensor::cutting cutting_in(const tensor::findings* found) {
  if (found == nullptr) return {};
  return weft::to_host(weft::vector_view<const tensor::findings>(found, 1))[0].chosen;
}

/// How the operands were cut, and how many tasks shared tiles.
struct product_outcome : tensor::cutting {
  unsigned shares = 0;
};

/// Multiplies with at most `budget` bytes of panels.
template <class A, class B, class C, class Ring>
product_outcome multiply_in_pieces(weft::matrix_view<A> a, weft::matrix_view<B> b, weft::matrix_view<C> c, Ring ring,
                                   bool adds, index budget = tensor::most_scratch,
                                   weft::memory_resource& resource = weft::default_resource()) {
  using namespace weft::detail;
  const product_job<strided<const A>, strided<const B>, C, Ring> job{
      to_input(a).access(), to_input(b).access(), c.as_view().access(), {a.rows(), b.cols(), a.cols()}, adds, ring};
  const call caller("test", weft::custom.with(resource), {});
  tensor::cutting chosen;
  unsigned shares = 0;
  tensor::with_packed_product(job, tensor::recipe_of(job), tested_loop(), [&](const auto& product) {
    BOOST_REQUIRE(product.is_possible());
    product.run(
        caller, budget,
        [&](const auto& work) {
          shares += work.tasks.shares();
          run_loop(caller, work);
        },
        [&](const tensor::findings* found) { chosen = cutting_in(found); });
  });
  return {chosen, shares};
}

}  // namespace support
