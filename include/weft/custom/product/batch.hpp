// A batch of products on any card: in the tiny kernel, or the tiled one.
#pragma once

#include <array>

#include "weft/custom/product/batch_kernel.hpp"
#include "weft/custom/product/portable.hpp"
#include "weft/custom/product/tiny_kernel.hpp"

namespace weft::detail {

/// Whether each line of these blocks is aligned fours of neighbours in memory.
template <class X>
bool lies_in_fours([[maybe_unused]] const block_access<X>& x, [[maybe_unused]] extent shape,
                   [[maybe_unused]] bool down) {
  if constexpr (is_strided<X> && packs_in_fours<typename X::value_type>) {
    const block_layout<index>& at = x.layout;
    const index steps = (down ? shape.rows | at.across : shape.cols | at.down) | at.beside | at.below;
    return (down ? at.down : at.across) == 1 && steps % 4 == 0 &&
           reinterpret_cast<std::uintptr_t>(x.data + at.origin) % min_of<std::size_t>(16, 4 * sizeof(*x.data)) == 0;
  }
  return false;
}

/// For matrices of `shape`, which take `padded_rows` in shared memory.
template <class X>
staging_plan plan_staging(const block_access<X>& x, extent shape, index padded_rows, int threads) {
  // Rows and matrices that are an odd number of wide loads apart lie in different banks.
  const auto spread = [](index n) { return static_cast<int>(4 * (ceil_div(n, 4) | 1)); };
  const bool down = runs_down(x.block(0), shape);
  const bool in_fours = lies_in_fours(x, shape, down) && !(down && writable_access<X>);
  const auto length = static_cast<int>(down ? shape.rows : shape.cols) / (in_fours ? 4 : 1);
  const auto all_lines = static_cast<int>(down ? shape.cols : shape.rows);
  const int lines = min_of(all_lines, threads / length);
  const int pitch = spread(shape.cols);
  return {down,
          in_fours,
          length,
          all_lines,
          lines,
          threads / (lines * length),
          pitch,
          spread(padded_rows * pitch),
          down ? lines : lines * pitch};
}

/// The tilings that a batch is compiled with.
template <std::size_t Bytes, int Cost>
constexpr auto batch_tilings_for() {
  using namespace tilings;
  if constexpr (on_gpu && Bytes <= 4 && Cost <= 8) {
    return tiling_set<void, small, medium, large>{};
  } else {
    return tilings_for<Bytes, Cost, false>();
  }
}

inline namespace WEFT_PER_COMPILER {

template <class Tuning, class A, class B, class C, class Ring>
void launch_tiled_batch(const call& caller, const batch_job<A, B, C, Ring>& job, const unsigned* only_if = nullptr) {
  const auto [m, n, k] = job.shape;
  const auto math = arithmetic_of(job.product(0));
  const auto b = transposed(job.b);
  const tiled_batch_kernel<Tuning, A, B, C, std::remove_const_t<decltype(math)>> kernel{
      job.a,    b,       job.c, !runs_down(job.a.block(0), {m, k}), !runs_down(b.block(0), {n, k}), job.shape, {m, n},
      job.adds, only_if, math};
  launch(caller, blocks<Tuning::is.threads()>(job.count, kernel.order.count_in(m, n)), kernel);
}

/// The portable kernels of one kind of batch, whose k is not 0.
template <class A, class B, class C, class Ring>
class portable_batch {
  using job_type = batch_job<A, B, C, Ring>;
  using math = decltype(arithmetic_of(std::declval<job_type>().product(0)));
  using tiny = tiny_product_kernel<A, B, C, math>;
  static constexpr std::size_t bytes =
      std::max({sizeof(typename math::left), sizeof(typename math::right), sizeof(typename math::sum)});
  static constexpr bool has_tiny =
      packs_in_fours<typename math::left> && packs_in_fours<typename math::right> && packs_in_fours<typename math::sum>;
  using set = decltype(batch_tilings_for<bytes, math::cost>());

 public:
  static bool is_tiny(product_shape shape) {
    if constexpr (has_tiny) {
      const index widest = max_of(shape.m, shape.n);
      return widest <= tiny::longest_side && shape.k <= tiny::threads && shape.k * (widest + 7) + 8 <= tiny::capacity;
    }
    return false;
  }

  static double nanoseconds(const job_type& job) { return std::ranges::min(estimates(job, set{})); }

  static void run(call& caller, const job_type& job) {
    if constexpr (has_tiny) {
      if (is_tiny(job.shape)) return run_tiny(caller, job);
    }
    run_tiled(caller, job, set{});
  }

 private:
  template <class Split, class... Whole>
  static auto estimates(const job_type& job, tiling_set<Split, Whole...> /*set*/) {
    const auto stacked = [&](index rows) {
      return product_shape{ceil_div(job.shape.m, rows) * rows * job.count, job.shape.n, job.shape.k};
    };
    return std::array{
        estimate<Whole>(current_tuning().tiled, stacked(Whole::is.rows), math::cost, multiprocessors())...};
  }

  template <class Split, class... Whole>
  static void run_tiled(call& caller, const job_type& job, tiling_set<Split, Whole...> choices) {
    const auto times = estimates(job, choices);
    const std::ptrdiff_t best = std::ranges::min_element(times) - times.begin();
    std::ptrdiff_t place = 0;
    ((place++ == best ? (caller.took(Whole::name), launch_tiled_batch<Whole>(caller, job)) : void()), ...);
  }

  static void run_tiny(call& caller, const job_type& job) {
    const auto [m, n, k] = job.shape;
    const auto a = transposed(job.a);
    const auto across = static_cast<int>(ceil_div(n, tiny::side));
    const auto down = static_cast<int>(ceil_div(m, tiny::side));
    const staging_plan a_plan = plan_staging(a, {k, m}, k, tiny::threads);
    const staging_plan b_plan = plan_staging(job.b, {k, n}, k, tiny::threads);
    const staging_plan c_plan = plan_staging(job.c, {m, n}, index{down} * tiny::side, tiny::threads);
    const int together = min_of(tiny::threads / (down * across),
                                tiny::capacity / std::max({a_plan.stride, b_plan.stride, c_plan.stride}));
    caller.took("tiny kernel");
    launch(caller, blocks<tiny::threads>(ceil_div(job.count, together)),
           tiny{a,
                job.b,
                job.c,
                a_plan,
                b_plan,
                c_plan,
                job.count,
                together,
                down * across,
                across,
                {static_cast<int>(m), static_cast<int>(n), static_cast<int>(k)},
                job.adds,
                arithmetic_of(job.product(0))});
  }
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
