// A batch of products on tensor cores: each operand's blocks are packed as one tall matrix, and one launch of the main
// loop takes the tiles of them all.
#pragma once

#include "weft/custom/tensor/stages.hpp"
#include "weft/detail/device/products/blocks.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail::tensor {
inline namespace WEFT_PER_COMPILER {

template <class A, class B, class C, class Ring, class Recipe>
class packed_batch {
  using job_type = batch_job<A, B, C, Ring>;

 public:
  using method_type = typename Recipe::method_type;

  packed_batch(const job_type& job, const Recipe& how, const main_loop& loop)
      : job_(job), stages_(how, loop, some(min_of(job.count, most_blocks()))) {}

  /// Whether a block fits in scratch with all of its k, and the main loop can count the blocks in 32 bits.
  bool is_possible() const {
    const bool short_enough = Recipe::has_residues
                                  ? job_.shape.k <= most_residue_terms
                                  : packed_bytes<decltype(Recipe::cut_a)>(job_.shape.k) < index{1} << 28;
    return short_enough && job_.count < index{1} << 31 && max_of(job_.shape.m, job_.shape.n) <= most_lines &&
           blocks_within(most_scratch) > 0;
  }

  /// As packed_product::estimate().
  double estimate() const {
    const job_type part = job_.part(0, blocks_within(most_scratch));
    return stages_.estimate(some(part.count), side_a(part).traffic() + side_b(part).traffic()) *
           static_cast<double>(job_.count) / static_cast<double>(part.count);
  }

  /// The scratch that so many blocks take.
  index bytes_of(index blocks) const {
    const job_type part = job_.part(0, blocks);
    return packed_size(side_a(part)) + packed_size(side_b(part)) + stages_.sum_bytes(some(blocks));
  }

  /// Works on as many blocks at a time as fit in `budget` bytes. For each such part of the job it calls
  /// `run_loop(work)` for each launch of the main loop, and then `finish(part, findings)`.
  template <class RunLoop, class Finish>
  void run(const call& caller, index budget, const RunLoop& run_loop, const Finish& finish) const {
    within_free_memory(bytes_of(max_of<index>(1, blocks_within(budget))), bytes_of(1), [&](index bytes) {
      const index together = max_of<index>(1, blocks_within(bytes));
      const scratch<std::byte> memory(caller, bytes_of(together));
      const product_notes<Recipe> notes(caller, together * job_.shape.m, together * job_.shape.n);
      for (index first = 0; first < job_.count; first += together) {
        const job_type part = job_.part(first, min_of(together, job_.count - first));
        run_part(caller, part, memory.data(), notes, run_loop);
        finish(part, notes.found());
      }
    });
  }

 private:
  product_count some(index blocks) const { return {job_.shape.m, job_.shape.n, job_.shape.k, blocks}; }

  template <class X, class Cutter>
  static auto side_of(const block_access<X>& x, extent block, index count, const Cutter& cutter) {
    return operand_side(stacked_blocks<X>{x, block}, block.rows * (x.layout.is_shared() ? 1 : count), block.cols,
                        cutter, in_place::whole_packs, !runs_down(x.block(0), block));
  }
  auto side_a(const job_type& job) const {
    return side_of(job.a, {job.shape.m, job.shape.k}, job.count, stages_.recipe().cut_a);
  }
  auto side_b(const job_type& job) const {
    return side_of(transposed(job.b), {job.shape.n, job.shape.k}, job.count, stages_.recipe().cut_b);
  }

  template <class Side>
  index packed_size(const Side& x) const {
    return x.lines() * x.line_bytes(job_.shape.k);
  }

  index most_blocks() const { return max_of<index>(1, most_lines / max_of(job_.shape.m, job_.shape.n)); }
  index blocks_within(index budget) const { return std::min({job_.count, budget / bytes_of(1), most_blocks()}); }

  template <class RunLoop>
  void run_part(const call& caller, const job_type& part, std::byte* memory, const product_notes<Recipe>& notes,
                const RunLoop& run_loop) const {
    const auto [m, n, k] = part.shape;
    const auto a = side_a(part);
    const auto b = side_b(part);
    const operand_panel all_a{0, a.lines(), 0, k, memory};
    const operand_panel all_b{0, b.lines(), 0, k, memory + packed_size(a)};
    const block_layout<index>& out = part.c.layout;
    // A lone block may be cut along k, and is then cleared or merged with no regard to `blocks`. So it is named
    // directly.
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
    notes.begin(caller, a, b);
    stages_.run(caller, some(part.count), a.pack(caller, all_a, notes.of(0), false),
                b.pack(caller, all_b, notes.of(1), false), a.planes_of(all_a, notes.of(0)),
                b.planes_of(all_b, notes.of(1)), {{c, out.down, out.across}, part.adds, each},
                all_b.memory + packed_size(b), run_loop);
  }

  job_type job_;
  stages<Recipe> stages_;
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor
