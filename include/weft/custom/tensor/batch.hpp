// A batch of products on tensor cores: each operand's blocks are packed as one tall matrix, and one launch of the main
// loop takes the tiles of them all.
#pragma once

#include "weft/custom/tensor/product.hpp"
#include "weft/detail/device/products/blocks.hpp"

namespace weft::detail::tensor {
inline namespace WEFT_PER_COMPILER {

template <class A, class B, class C, class Ring, class Recipe>
class packed_batch {
  using job_type = batch_job<A, B, C, Ring>;
  using cut_a = decltype(Recipe::cut_a);
  using cut_b = decltype(Recipe::cut_b);

 public:
  using method_type = typename Recipe::method_type;

  packed_batch(const job_type& job, const Recipe& how, int clusters)
      : job_(job), how_(how), clusters_(clusters), k_bytes_(packed_bytes<cut_a>(job.shape.k)) {}

  /// Whether a block fits in scratch, and the main loop can count the blocks in 32 bits.
  bool is_possible() const {
    return k_bytes_ < index{1} << 28 && job_.count < index{1} << 31 && blocks_within(most_scratch) > 0;
  }

  /// As packed_product::estimate().
  double estimate() const {
    const tensor_speeds& speeds = current_tuning().tensor;
    const auto traffic = static_cast<double>(side_a(job_).traffic() + side_b(job_).traffic());
    const auto slices = static_cast<double>(ceil_div(k_bytes_, slice_bytes) * how_.partials);
    const index together = blocks_within(most_scratch);
    return speeds.start + 2 * speeds.each_launch + traffic / speeds.pack_rate +
           tasks(together).length() * slices * speeds.slice * static_cast<double>(job_.count) /
               static_cast<double>(together);
  }

  /// Calls `loop(part, work)` for each part of the job that fits in `budget` bytes. Each has findings of its own.
  template <class Loop>
  void run(const call& caller, index budget, const Loop& loop) const {
    within_free_memory(bytes_of(max_of<index>(1, blocks_within(budget))), bytes_of(1), [&](index bytes) {
      const index together = max_of<index>(1, blocks_within(bytes));
      const scratch<std::byte> memory(caller, bytes_of(together));
      const scratch<findings> found(caller, 1);
      for (index first = 0; first < job_.count; first += together) {
        const job_type part = job_.part(first, min_of(together, job_.count - first));
        caller.clear(found.data(), sizeof(findings));
        loop(part, pack(caller, part, memory.data(), found.data()));
      }
    });
  }

 private:
  template <class X, class Cutter>
  static auto side_of(const block_access<X>& x, extent block, index count, const Cutter& cutter) {
    return operand_side(stacked_blocks<X>{x, block}, block.rows * (x.layout.is_shared() ? 1 : count), block.cols,
                        cutter, false, !runs_down(x.block(0), block));
  }
  auto side_a(const job_type& job) const { return side_of(job.a, {job.shape.m, job.shape.k}, job.count, how_.cut_a); }
  auto side_b(const job_type& job) const {
    return side_of(transposed(job.b), {job.shape.n, job.shape.k}, job.count, how_.cut_b);
  }

  index bytes_of(index blocks) const {
    const auto a = side_a(job_.part(0, blocks));
    const auto b = side_b(job_.part(0, blocks));
    return a.lines() * a.line_bytes() + b.lines() * b.line_bytes();
  }

  index blocks_within(index budget) const {
    constexpr index most_lines = index{1} << 22;  // Tiles are counted in 32 bits.
    return std::min({job_.count, budget / bytes_of(1), most_lines / max_of(job_.shape.m, job_.shape.n)});
  }

  schedule tasks(index blocks) const {
    return schedule_for<method_type>(job_.shape.m, job_.shape.n, k_bytes_, how_.partials, clusters_,
                                     static_cast<unsigned>(blocks));
  }

  work<method_type> pack(const call& caller, const job_type& part, std::byte* for_a, findings* found) const {
    const auto a = side_a(part);
    const auto b = side_b(part);
    std::byte* const for_b = for_a + a.lines() * a.line_bytes();
    const auto [m, n, k] = part.shape;
    const block_layout<index>& out = part.c.layout;
    // A lone block may be cut along k, and is then cleared with no regard to `blocks`. So it is named directly.
    const bool is_lone = part.count == 1;
    const output_blocks each{m,
                             n,
                             part.a.layout.is_shared() ? 0 : static_cast<int>(m),
                             part.b.layout.is_shared() ? 0 : static_cast<int>(n),
                             static_cast<unsigned>(is_lone ? 0 : out.skipped),
                             static_cast<unsigned>(min_of<index>(out.per_row, largest<int>)),
                             out.beside,
                             out.below};
    auto* const c =
        reinterpret_cast<typename method_type::out*>(part.c.data + (is_lone ? out.origin_of(0) : out.origin));
    const work<method_type> next{a.panel(0, a.lines(), for_a),
                                 b.panel(0, b.lines(), for_b),
                                 k_bytes_,
                                 {c, out.down, out.across},
                                 part.adds,
                                 how_.method,
                                 found,
                                 tasks(part.count),
                                 each};
    prepare(caller, a.pack(0, a.lines(), for_a, &found->seen[0]), b.pack(0, b.lines(), for_b, &found->seen[1]), next);
    return next;
  }

  job_type job_;
  Recipe how_;
  int clusters_;
  index k_bytes_;
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor
