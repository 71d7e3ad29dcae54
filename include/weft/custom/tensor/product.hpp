// A whole product on tensor cores: packs the operands, in panels if they are large, and runs the main loop on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "weft/custom/tensor/pack_kernel.hpp"
#include "weft/custom/tensor/recipes.hpp"
#include "weft/custom/tensor/work.hpp"
#include "weft/detail/device/access/transposed.hpp"
#include "weft/detail/runtime/launch.hpp"
#include "weft/detail/runtime/shortage.hpp"

namespace weft::detail::tensor {
inline namespace WEFT_PER_COMPILER {

template <class PackA, class PackB, class Method>
void prepare(const call& caller, const PackA& a, const PackB& b, const work<Method>& next) {
  using clear = clearing<typename Method::out>;
  const unsigned strips = next.adds ? 0 : next.tasks.shared_tiles() * clear::strips;
  launch(caller, blocks<pack_threads>(a.tiles() + b.tiles() + strips),
         preparation<PackA, PackB, clear>{a, b, {next.c, next.a.lines, next.b.lines, next.tasks}});
}

inline constexpr index most_scratch = index{1} << 31;

/// One operand as the main loop reads it: where it lies if its bytes and layout allow, and otherwise packed.
template <class X, class Cutter>
class operand_side {
 public:
  operand_side(const X& x, index lines, index k, const Cutter& cutter, bool may_run_across)
      : operand_side(x, lines, k, cutter, may_run_across, !runs_down(x, {lines, k})) {}

  operand_side(const X& x, index lines, index k, const Cutter& cutter, bool may_run_across, bool along_k)
      : x_(x), lines_(lines), k_(k), cutter_(cutter), along_k_(along_k) {
    if constexpr (is_strided<X> && Cutter::keeps_bytes) {
      constexpr auto size = static_cast<index>(sizeof(typename X::value_type));
      const index pitch = (along_k_ ? x.row_stride : x.col_stride) * size;
      const bool aligned = reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0 && pitch % 16 == 0;
      const bool dense = (along_k_ ? x.col_stride : x.row_stride) == 1 && pitch >= (along_k_ ? k : lines) * size;
      if (aligned && dense && (along_k_ || may_run_across)) pitch_in_place_ = pitch;
    }
  }

  index lines() const { return lines_; }

  /// The scratch memory that one line takes.
  index line_bytes() const { return pitch_in_place_ > 0 ? 0 : Cutter::planes * packed_pitch(); }

  /// The bytes that packing reads and writes.
  index traffic() const {
    return pitch_in_place_ > 0 ? 0 : lines_ * (line_bytes() + k_ * static_cast<index>(sizeof(typename X::value_type)));
  }

  /// Where the main loop finds `count` lines from `first`, which is a multiple of the tile.
  planes panel(index first, index count, const std::byte* memory) const {
    if constexpr (is_strided<X>) {
      if (pitch_in_place_ > 0) {
        return {reinterpret_cast<const std::byte*>(x_.data + first * x_.row_stride), count, pitch_in_place_, 1,
                !along_k_};
      }
    }
    return {memory, count, packed_pitch(), Cutter::planes};
  }

  /// What puts them there, and merges what it sees into `*seen`.
  packing<X, Cutter> pack(index first, index count, std::byte* memory, summary* seen) const {
    return {x_,       first,   pitch_in_place_ > 0 ? 0 : count,          k_,
            along_k_, cutter_, reinterpret_cast<std::uint32_t*>(memory), packed_pitch() / 4,
            seen};
  }

 private:
  index packed_pitch() const { return ceil_div(packed_bytes<Cutter>(k_), slice_bytes) * slice_bytes; }

  X x_;
  index lines_;
  index k_;
  Cutter cutter_;
  bool along_k_;
  index pitch_in_place_ = 0;
};

struct panel_sizes {
  index a_lines;
  index b_lines;
};

/// The largest panels, in whole tiles, that take no more than `budget` bytes together, or else one tile each.
constexpr panel_sizes panels_within(index budget, panel_sizes lines, index a_line_bytes, index b_line_bytes) {
  constexpr index most_lines = index{1} << 22;  // Tiles are counted in 32 bits.
  panel_sizes size{min_of(lines.a_lines, most_lines), min_of(lines.b_lines, most_lines)};
  while (size.a_lines * a_line_bytes + size.b_lines * b_line_bytes > budget) {
    const index a_excess = size.a_lines > cluster_tile ? size.a_lines * a_line_bytes : 0;
    const index b_excess = size.b_lines > cluster_tile ? size.b_lines * b_line_bytes : 0;
    if (a_excess == 0 && b_excess == 0) break;
    index& larger = a_excess >= b_excess ? size.a_lines : size.b_lines;
    larger = ceil_div(larger, 2 * cluster_tile) * cluster_tile;
  }
  return size;
}

/// The output of a product, whose rows run along memory, and how it is made.
template <class Method>
struct target {
  strided<typename Method::out> c;
  bool adds;
  Method method;
  int partials;  ///< How many partial products the plan has at most.
};

/// The product of a and the transpose of b, on a card that runs `clusters` clusters.
template <class A, class B, class CutA, class CutB, class Method>
class packed_product {
 public:
  using method_type = Method;
  static constexpr bool summarises = CutA::summarises || CutB::summarises;

  packed_product(const A& a, const B& b, const CutA& cut_a, const CutB& cut_b, product_shape shape, target<Method> to,
                 int clusters)
      : a_(a, shape.m, shape.k, cut_a, false),
        b_(b, shape.n, shape.k, cut_b, CutB::per_word == 2),
        to_(to),
        k_bytes_(packed_bytes<CutA>(shape.k)),
        clusters_(clusters) {}

  /// About how many nanoseconds it takes if the values need every piece.
  double estimate() const {
    const tensor_speeds& speeds = current_tuning().tensor;
    const auto traffic = static_cast<double>(a_.traffic() + b_.traffic());
    const auto slices = static_cast<double>(ceil_div(k_bytes_, slice_bytes) * to_.partials);
    const int launches = (traffic > 0 ? 1 : 0) + (summarises ? 1 : 0);
    return speeds.start + launches * speeds.each_launch + traffic / speeds.pack_rate +
           tasks(a_.lines(), b_.lines()).length() * slices * speeds.slice;
  }

  /// Whether k is short enough for TMA's coordinates, and for one tile's operands to fit in scratch.
  bool is_possible() const { return k_bytes_ > 0 && k_bytes_ < index{1} << 28 && bytes_of(panels(0)) <= most_scratch; }

  /// Calls `loop(caller, work)` for each pair of panels. `found` must be zeros if the cutters summarise.
  template <class Loop>
  void run(const call& caller, findings* found, index budget, const Loop& loop) const {
    within_free_memory(bytes_of(panels(budget)), bytes_of(panels(0)),
                       [&](index bytes) { run_panels(caller, found, panels(bytes), loop); });
  }

 private:
  /// Takes all its scratch before it queues anything.
  template <class Loop>
  void run_panels(const call& caller, findings* found, panel_sizes size, const Loop& loop) const {
    const scratch<std::byte> memory(caller, bytes_of(size));
    std::byte* const for_a = memory.data();
    std::byte* const for_b = for_a + size.a_lines * a_.line_bytes();
    const auto ready = [&](index row, index col, bool pack_a, bool pack_b) {
      const index rows = min_of(size.a_lines, a_.lines() - row);
      const index cols = min_of(size.b_lines, b_.lines() - col);
      const work<Method> next{a_.panel(row, rows, for_a),
                              b_.panel(col, cols, for_b),
                              k_bytes_,
                              {&to_.c(row, col), to_.c.row_stride, to_.c.col_stride},
                              to_.adds,
                              to_.method,
                              found,
                              tasks(rows, cols),
                              {rows, cols}};
      prepare(caller, a_.pack(row, pack_a ? rows : 0, for_a, summarises ? &found->seen[0] : nullptr),
              b_.pack(col, pack_b ? cols : 0, for_b, summarises ? &found->seen[1] : nullptr), next);
      return next;
    };
    const bool one_of_b = size.b_lines >= b_.lines();
    if (std::same_as<Method, float_method> && (size.a_lines < a_.lines() || !one_of_b)) {
      // Every panel must be accepted or none, so all are seen before the first is multiplied.
      for (index row = 0; row < a_.lines(); row += size.a_lines) ready(row, 0, true, false);
      for (index col = 0; col < b_.lines(); col += size.b_lines) ready(0, col, false, true);
    }
    for (index row = 0; row < a_.lines(); row += size.a_lines) {
      for (index col = 0; col < b_.lines(); col += size.b_lines)
        loop(caller, ready(row, col, col == 0, row == 0 || !one_of_b));
    }
  }

  schedule tasks(index m, index n) const { return schedule_for<Method>(m, n, k_bytes_, to_.partials, clusters_); }

  panel_sizes panels(index budget) const {
    return panels_within(budget, {a_.lines(), b_.lines()}, a_.line_bytes(), b_.line_bytes());
  }
  index bytes_of(panel_sizes size) const { return size.a_lines * a_.line_bytes() + size.b_lines * b_.line_bytes(); }

  operand_side<A, CutA> a_;
  operand_side<B, CutB> b_;
  target<Method> to_;
  index k_bytes_;
  int clusters_;
};

/// Returns `use(packed_product)` for a job. A column-major output is written as the transposed product.
template <class Job, class Recipe, class Use>
auto with_packed_product(const Job& job, const Recipe& how, int clusters, const Use& use) {
  using method = typename Recipe::method_type;
  const auto [m, n, k] = job.shape;
  target<method> to{{reinterpret_cast<typename method::out*>(job.c.data), job.c.row_stride, job.c.col_stride},
                    job.adds,
                    how.method,
                    how.partials};
  if (!runs_down(to.c, {m, n}))
    return use(packed_product(job.a, transposed(job.b), how.cut_a, how.cut_b, {m, n, k}, to, clusters));
  to.c = transposed(to.c);
  if constexpr (method::adds_atomically) std::swap(to.method.a, to.method.b);
  return use(packed_product(transposed(job.b), job.a, how.cut_b, how.cut_a, {n, m, k}, to, clusters));
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor
