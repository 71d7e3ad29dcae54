// The kernels that a recipe queues for one pair of panels or one part of a batch, their scratch, and how long they
// take.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "weft/custom/tensor/loops.hpp"
#include "weft/custom/tensor/operand_side.hpp"
#include "weft/custom/tensor/recipes.hpp"
#include "weft/custom/tensor/reconstruct_kernel.hpp"
#include "weft/custom/tensor/share_kernels.hpp"
#include "weft/detail/runtime/launch.hpp"

namespace weft::detail::tensor {

inline constexpr index most_scratch = index{1} << 31;

/// Tiles are counted in 32 bits.
inline constexpr index most_lines = index{1} << 22;

/// Some products of one shape.
struct product_count {
  index m;
  index n;
  index k;
  index blocks = 1;

  index tiles() const { return ceil_div(m, cluster_tile) * ceil_div(n, cluster_tile) * blocks; }
};

/// Where they go.
template <class Out>
struct target {
  strided<Out> c;
  bool adds;
  output_blocks blocks;
};

inline namespace WEFT_PER_COMPILER {

/// The scratch memory in which a product's kernels leave notes for each other.
template <class Recipe>
class product_notes {
  static constexpr bool has_factors = std::same_as<typename Recipe::method_type, float_method>;

 public:
  product_notes(const call& caller, index a_lines, index b_lines)
      : memory_(caller, Recipe::has_findings ? words + (has_factors ? a_lines + b_lines : 0) : 0), a_lines_(a_lines) {}

  findings* found() const { return Recipe::has_findings ? reinterpret_cast<findings*>(memory_.data()) : nullptr; }
  operand_notes of(int side) const {
    return {found(), side, has_factors ? memory_.data() + words + side * a_lines_ : nullptr};
  }

  /// Starts them afresh, with a survey of the operands if the recipe has one.
  template <class SideA, class SideB>
  void begin(const call& caller, const SideA& a, const SideB& b) const {
    if constexpr (Recipe::has_findings) caller.clear(found(), sizeof(findings));
    if constexpr (Recipe::surveys) {
      const survey<decltype(a.survey({})), decltype(b.survey({}))> both{a.survey(of(0)), b.survey(of(1))};
      launch(caller, blocks<pack_threads>(both.a.blocks() + both.b.blocks()), both);
    }
  }

 private:
  static constexpr index words = sizeof(findings) / sizeof(float);

  scratch<float> memory_;
  index a_lines_;
};

template <class Recipe>
class stages {
  using method = typename Recipe::method_type;
  using out = typename method::out;

 public:
  /// Fits the recipe to all the products that there are.
  stages(const Recipe& how, const main_loop& loop, product_count all)
      : how_(how), loop_(loop), all_tiles_(all.tiles()) {
    if constexpr (Recipe::has_residues) {
      all.k = min_of(all.k, most_residue_terms);
      sections_ = quickest_sections(all);
      const double each_pair = digit_time(all) / how.partials;
      how_.rule.pairs_per_residue = static_cast<float>(residue_time(all) / how.cut_a.planes / each_pair);
    }
    if constexpr (merges_shares<method>) shares_ = worthwhile_shares(all);
    if constexpr (std::same_as<method, float_method>) {
      // The fewer tiles there are, the more cuBLAS splits k, which makes it more accurate. These lengths are fitted to
      // keep pace with it. They grow with a very long k, so that there are not too many stretches to add either.
      const index fitted = std::clamp<index>(12 + 40 * all_tiles_ / loop.clusters, 48, 192);
      how_.method.stretch = static_cast<int>(max_of(fitted, all.k / 1024));
    }
  }

  const Recipe& recipe() const { return how_; }

  /// About how many nanoseconds some products take if their values need every piece, and packing moves `traffic` bytes.
  double estimate(product_count some, index traffic) const {
    const tensor_speeds& speeds = current_tuning().tensor;
    const int launches = (traffic > 0 ? 1 : 0) + (Recipe::has_findings ? 1 : 0) + (Recipe::surveys ? 1 : 0) +
                         (Recipe::has_residues || (merges_shares<method> && tasks(some).shares() > 0) ? 1 : 0);
    double multiplying = digit_time(some);
    if constexpr (Recipe::has_residues) {
      multiplying = how_.rule.weights > 0 ? min_of(multiplying, residue_time(some)) : residue_time(some);
    }
    double packing = static_cast<double>(traffic) / speeds.pack_rate;
    // The survey has a third of the traffic, unless the lines are too few to fill the card.
    if constexpr (std::same_as<method, float_method>)
      packing += max_of(0.0, static_cast<double>(some.k) * speeds.survey_step - packing / 3);
    return speeds.start + launches * speeds.each_launch + packing + multiplying;
  }

  /// The scratch that the residues or the shares of some products take.
  index sum_bytes(product_count some) const {
    if constexpr (merges_shares<method>)
      return room_for_shares(some) * cluster_tile * cluster_tile * index{sizeof(out)};
    return Recipe::has_residues ? how_.cut_a.planes * sections_ * some.blocks * padded_rows(some) * padded_cols(some)
                                : 0;
  }

  /// Packs, and calls `run_loop(work)` for each launch of the main loop. `sums` has room for sum_bytes().
  template <class PackA, class PackB, class RunLoop>
  void run(const call& caller, product_count some, const PackA& pack_a, const PackB& pack_b, const planes& a,
           const planes& b, const target<out>& to, std::byte* sums, const RunLoop& run_loop) const {
    const work<method> next{a,
                            b,
                            k_bytes(some),
                            to.c,
                            to.adds,
                            how_.method,
                            pack_a.found,
                            tasks(some),
                            to.blocks,
                            reinterpret_cast<out*>(sums)};
    bool runs_method = true;
    if constexpr (Recipe::has_residues) runs_method = how_.rule.weights > 0;
    using clear = clearing<out, pack_threads>;
    const unsigned strips = to.adds || merges_shares<method> ? 0 : next.tasks.shared_tiles() * clear::strips;
    launch(caller, blocks<pack_threads>(pack_a.tiles() + pack_b.tiles() + strips),
           preparation<PackA, PackB, clear, decltype(how_.rule)>{
               pack_a, pack_b, {to.c, some.m, some.n, next.tasks}, how_.rule});
    if (runs_method) run_loop(next);
    if constexpr (Recipe::has_residues) run_residues(caller, some, next, sums, run_loop);
    if constexpr (merges_shares<method>) {
      using merge = share_merging<method>;
      if (next.tasks.shares() > 0)
        launch(caller, blocks<merge::threads>(next.tasks.shared_tiles() * merge::strips), merge{next});
    }
  }

 private:
  static constexpr int most_cuts = 16;

  static index k_bytes(product_count some) { return packed_bytes<decltype(Recipe::cut_a)>(some.k); }
  static int slices(product_count some) { return static_cast<int>(ceil_div(k_bytes(some), slice_bytes)); }

  // Layers are padded so that every flush stores whole runs.
  static index padded_rows(product_count some) { return ceil_div(some.m, 16) * 16; }
  static index padded_cols(product_count some) { return ceil_div(some.n, 64) * 64; }

  /// For a cluster to multiply one pair of planes in one tile.
  double pair_time(product_count some) const { return slices(some) * loop_.slice_time<method>(); }

  schedule tasks(product_count some, index most_shares) const {
    index cuts = method::adds_atomically ? most_cuts : 1;
    // No share may be empty, though floats in two pieces fill only half the slices.
    if constexpr (merges_shares<method>)
      cuts =
          std::min<index>({most_cuts, slices(some) / 2, most_shares / max_of<index>(1, some.tiles() % loop_.clusters)});
    const double flushes = min_of(method::most_flushes + 0, how_.partials) * loop_.flush_time<method>();
    return {some.m,
            some.n,
            slices(some),
            loop_.clusters,
            static_cast<int>(cuts),
            flushes / (pair_time(some) * how_.partials),
            static_cast<unsigned>(some.blocks)};
  }

  schedule tasks(product_count some) const { return tasks(some, room_for_shares(some)); }

  /// A panel with only some of the tiles has none, so a product that is short of memory can do without them.
  index room_for_shares(product_count some) const { return some.tiles() == all_tiles_ ? shares_ : 0; }

  /// None, unless they save more than the merge takes.
  index worthwhile_shares(product_count all) const {
    const schedule cut = tasks(all, 4 * index{loop_.clusters});
    const double saved = (tasks(all, 0).length() - cut.length()) * pair_time(all);
    return saved > 2 * current_tuning().tensor.each_launch ? cut.shares() : 0;
  }

  double digit_time(product_count some) const { return tasks(some).length() * pair_time(some) * how_.partials; }

  schedule residue_tasks(product_count some, int sections) const {
    return schedule::in_layers(some.m, some.n, slices(some), loop_.clusters, sections,
                               loop_.flush_time<residue_method>() / pair_time(some), static_cast<unsigned>(some.blocks),
                               how_.cut_a.planes);
  }

  double residue_time(product_count some) const {
    const auto moved = static_cast<double>(sum_bytes(some) + some.blocks * some.m * some.n * index{sizeof(out)});
    return residue_tasks(some, sections_).length() * pair_time(some) + moved / current_tuning().tensor.pack_rate;
  }

  /// Few tiles fill the card only if k is cut.
  int quickest_sections(product_count some) const {
    int best = 1;
    for (int sections = 2;
         sections <= slices(some) / 8 && (sections - 1) * how_.cut_a.planes * some.tiles() < 4 * loop_.clusters;
         ++sections) {
      if (residue_tasks(some, sections).length() < residue_tasks(some, best).length()) best = sections;
    }
    return best;
  }

  template <class RunLoop>
  void run_residues(const call& caller, product_count some, const work<method>& whole, std::byte* layers,
                    const RunLoop& run_loop) const {
    const index rows = padded_rows(some);
    const index cols = padded_cols(some);
    const index layer = some.blocks * rows * cols;
    const int sections = min_of(sections_, slices(some));
    run_loop(
        work<residue_method>{whole.a,
                             whole.b,
                             whole.k_bytes,
                             {reinterpret_cast<std::uint8_t*>(layers), cols, 1},
                             false,
                             {},
                             whole.found,
                             residue_tasks(some, sections),
                             {rows, cols, whole.blocks.a_lines, whole.blocks.b_lines, 0, 1, 0, rows * cols, layer}});
    using kernel = reconstruction<out>;
    const index count = min_of<index>(ceil_div(layer / 4, kernel::threads), 64 * loop_.clusters);
    launch(caller, blocks<kernel::threads>(count),
           kernel{whole.found, reinterpret_cast<const std::uint32_t*>(layers), layer / 4, sections,
                  static_cast<unsigned>(cols / 4), static_cast<unsigned>(rows),
                  static_cast<unsigned>(count * kernel::threads), whole.c, whole.blocks, whole.adds, how_.out_is_signed,
                  weights_for(how_.modulus)});
  }

  Recipe how_;
  main_loop loop_;
  index all_tiles_;
  int sections_ = 1;
  index shares_ = 0;
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor
