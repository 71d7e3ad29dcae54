// The product on any card: which portable kernel and tiling a shape gets.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

#include "weft/detail/runtime/shortage.hpp"
#include "weft/custom/product/direct.hpp"
#include "weft/custom/lines/reduce.hpp"
#include "weft/custom/product/tiled_kernel.hpp"
#include "weft/custom/product/vector.hpp"

namespace weft::detail {

/// Stores the fold of line n as output n in row-major order.
template <class C, class Arithmetic>
struct store_output {
  strided<C> c;
  index cols;
  bool adds;
  Arithmetic math;

  WEFT_DEVICE void operator()(index n, const typename Arithmetic::sum& total) const {
    store_sum(math, total, adds, c(n / cols, n % cols));
  }
};

template <class A, class B, class C, class Ring>
auto output_sink(const product_job<A, B, C, Ring>& job) {
  return store_output<C, decltype(arithmetic_of(job))>{job.c, job.shape.n, job.adds, arithmetic_of(job)};
}

template <class A, class B, class C, class Ring>
void multiply_by_vector(call& owner, const product_job<A, B, C, Ring>& job) {
  const auto [m, n, k] = job.shape;
  auto math = arithmetic_of(job);
  const vector_terms<A, B, decltype(math)> terms{job.a, job.b, math, n == 1, n > 1 || job.diagonal};
  owner.took("matrix-vector kernel");
  if (n == 1 ? !runs_down(job.a, {m, k}) : runs_down(job.b, {k, n})) {
    fold_terms<true>(owner, terms, {m * n, k}, math, output_sink(job));
  } else {
    fold_terms<false>(owner, terms, {m * n, k}, math, output_sink(job));
  }
}

template <class Tuning, class A, class B, class C, class Ring>
void multiply_whole(call& owner, const product_job<A, B, C, Ring>& job) {
  owner.took(Tuning::name);
  launch_tiled<Tuning>(owner, job, end_in_output<C>{job.c, job.adds});
}

template <class Tuning, class Job>
void multiply_in_pieces(call& owner, const Job& job, index piece_length) {
  const auto math = arithmetic_of(job);
  using sum = typename decltype(math)::sum;
  const index outputs = job.shape.m * job.shape.n;
  const index pieces = ceil_div(job.shape.k, piece_length);
  const scratch<sum> sums(owner, pieces * outputs);
  owner.took(Tuning::name);
  owner.took("k split");
  launch_tiled<Tuning>(owner, job, end_in_pieces<sum>{sums.data(), piece_length}, pieces);
  merge_lines(owner, strided<const sum>{sums.data(), 1, outputs}, {outputs, pieces}, math, output_sink(job));
}

/// The tiling that should be quickest: a place in the list of whole ones, and if splitting k should be quicker still,
/// the length of its pieces.
struct tiling_choice {
  double nanoseconds;
  std::ptrdiff_t place;
  index piece_length;
};

template <class Split, class... Whole>
tiling_choice choose_tiling(product_shape shape, int cost, tiling_set<Split, Whole...> /*set*/) {
  const int card = multiprocessors();
  const std::array times{estimate(Whole::is, shape, cost, card)...};
  const auto best = std::min_element(times.begin(), times.end());
  const index piece_length = piece_length_for(Split::is, shape, card);
  const index pieces = ceil_div(shape.k, piece_length);
  const double split = pieces > 1 ? estimate(Split::is, shape, cost, card, pieces) : *best;
  return {min_of(split, *best), best - times.begin(), split < *best ? piece_length : 0};
}

template <class Job, class Split, class... Whole>
void multiply_tiled(call& owner, const Job& job, tiling_choice chosen, tiling_set<Split, Whole...> /*set*/) {
  if (chosen.piece_length > 0 && fits_in_memory([&] { multiply_in_pieces<Split>(owner, job, chosen.piece_length); })) {
    return;
  }
  std::ptrdiff_t place = 0;
  ((place++ == chosen.place ? multiply_whole<Whole>(owner, job) : void()), ...);
}

/// The portable kernels of one kind of job.
template <class Job>
class portable_product {
  using math = decltype(arithmetic_of(std::declval<Job>()));
  static constexpr std::size_t bytes =
      std::max({sizeof(typename math::left), sizeof(typename math::right), sizeof(typename math::sum)});
  static constexpr bool common = std::is_same_v<decltype(Job::ring), plus_times> && is_strided<decltype(Job::a)> &&
                                 is_strided<decltype(Job::b)> && bytes == 4;
  using set = decltype(tilings_for<bytes, math::cost, common>());

 public:
  /// Whether this job takes the tiled kernel, which is the only one that another path could beat.
  static bool is_tiled(const Job& job) {
    return !suits_direct_product(job) && (job.shape.k == 0 || (job.shape.m > 1 && job.shape.n > 1));
  }

  static double nanoseconds(product_shape shape) { return choose_tiling(shape, math::cost, set{}).nanoseconds; }

  static void run(call& owner, const Job& job) {
    if constexpr (has_direct_product<Job>) {
      if (suits_direct_product(job)) {
        owner.took("direct kernel");
        return launch_direct(owner, job);
      }
    }
    if (!is_tiled(job)) return multiply_by_vector(owner, job);
    multiply_tiled(owner, job, choose_tiling(job.shape, math::cost, set{}), set{});
  }
};

}  // namespace weft::detail
