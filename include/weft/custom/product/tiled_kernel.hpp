// The portable product kernel: double-buffered tiles in shared memory, and a patch of outputs in each thread's
// registers.
#pragma once

#include "weft/custom/product/compensation.hpp"
#include "weft/custom/product/epilogues.hpp"
#include "weft/custom/product/slice_loader.hpp"
#include "weft/custom/product/tile_layout.hpp"
#include "weft/detail/device/jobs.hpp"

namespace weft::detail {

template <class Arithmetic>
concept has_shortcut = requires { typename Arithmetic::shortcut::watch; };

template <class Tuning, class A, class B, class Arithmetic, class Epilogue>
struct tiled_product {
  using left = typename Arithmetic::left;
  using right = typename Arithmetic::right;
  using sum = typename Arithmetic::sum;
  using patch = patch_layout<Tuning, left, right>;
  using sums = slots<sum, patch::rows * patch::cols>;
  static constexpr int rows = Tuning::is.rows;
  static constexpr int cols = Tuning::is.cols;
  static constexpr int depth = Tuning::is.depth;
  static constexpr int threads = Tuning::is.threads();
  static constexpr int resident_blocks = Tuning::is.resident_blocks;

  // Wide loads and stores put b[j] and the sums of column j in registers of one bank, and a multiply-add that reads
  // both then stalls. Holding each pair of b's columns exchanged puts them in opposite banks.
  static constexpr int swap = sizeof(right) == 4 && patch::col_run == 4 ? 1 : 0;

  struct shared {
    slice_tile<left, rows, depth> a[2];
    slice_tile<right, cols, depth> b[2];
  };

  tile_operand<A> a;
  tile_operand<B> b;
  product_shape shape;
  tile_order<rows, cols> order;
  Epilogue epilogue;
  Arithmetic math;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE void operator()(Block& block, shared& s) const {
    if (!epilogue.wanted()) return;
    const assignment mine = assign(static_cast<unsigned>(block.number()));
    const patch at(block.warp(), block.lane());
    sums total;
    multiply_tile(block, s, mine, at, total);
    epilogue(block, at, total, mine.tile, mine.section, shape, math);
  }

  /// One step of k, in registers.
  struct fragment {
    slots<left, patch::rows> a;
    slots<right, patch::cols> b;
  };

  struct assignment {
    tile_place tile;
    index section;
    index first_k;
    index end_k;
  };

  /// Leaves this thread's sums in `total`. Other threads may still be reading `s`.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void multiply_tile(Block& block, shared& s, const assignment& mine, const patch& at,
                                             sums& total) const {
    if constexpr (has_shortcut<Arithmetic>) {
      using quick = typename Arithmetic::shortcut;
      typename quick::watch seen;
      accumulate<true>(block, s, mine, at, quick{}, total, [&](auto held, const auto& x) {
        const auto value = math.template enter<typename decltype(held)::type>(x);
        seen.see(value);
        return quick::admit(value);
      });
      if (block.any(!seen.passed())) {
        accumulate<false>(block, s, mine, at, math, total, entering());
      } else {
        WEFT_UNROLL
        for (int e = 0; e < patch::rows * patch::cols; ++e) total[e] = quick::restore(total[e]);
      }
    } else {
      accumulate<true>(block, s, mine, at, math, total, entering());
    }
  }

  WEFT_DEVICE WEFT_INLINE assignment assign(unsigned number) const {
    if constexpr (Epilogue::splits) {
      const index section = number / order.count();
      const index first_k = section * epilogue.section_length;
      return {order.place(number % order.count(), shape.m, shape.n), section, first_k,
              min_of(shape.k, first_k + epilogue.section_length)};
    } else {
      return {order.place(number, shape.m, shape.n), 0, 0, shape.k};
    }
  }

  struct enter_element {
    const Arithmetic& math;
    template <class Held, class X>
    WEFT_DEVICE WEFT_INLINE Held operator()(std::type_identity<Held> /*held*/, const X& x) const {
      return math.template enter<Held>(x);
    }
  };
  WEFT_DEVICE enter_element entering() const { return {math}; }

  template <class X, class Held, class Math>
  static constexpr bool copies_directly =
      is_strided<X> && std::is_same_v<typename X::value_type, Held> && Math::enters_unchanged &&
      alignof(Held) == sizeof(Held) && (sizeof(Held) == 4 || sizeof(Held) == 8 || sizeof(Held) == 16);

  /// Sums this block's range of k into `total`, in order. Without `Unrolled` it is slower and much less code.
  template <bool Unrolled, class Block, class Math, class Hold>
  WEFT_DEVICE WEFT_INLINE void accumulate(Block& block, shared& s, const assignment& mine, const patch& at,
                                          const Math& by, sums& total, const Hold& hold) const {
    constexpr bool direct_a = copies_directly<A, left, Math>;
    constexpr bool direct_b = copies_directly<B, right, Math>;
    slice_loader<A, left, rows, depth, threads, direct_a> from_a(a, block.thread(), mine.tile.row, mine.first_k);
    slice_loader<B, right, cols, depth, threads, direct_b, swap> from_b(b, block.thread(), mine.tile.col, mine.first_k);
    index unread = mine.end_k - mine.first_k;
    const auto fetch = [&](int stage) {
      const auto real = static_cast<int>(min_of<index>(unread, depth));
      from_a.fetch(block, s.a[stage], mine.end_k - unread, real);
      from_b.fetch(block, s.b[stage], mine.end_k - unread, real);
      unread -= real;
      return real;
    };
    const auto commit = [&](int stage) {
      from_a.commit(s.a[stage], [&](const auto& x) { return hold(std::type_identity<left>{}, x); });
      from_b.commit(s.b[stage], [&](const auto& x) { return hold(std::type_identity<right>{}, x); });
      if constexpr (direct_a || direct_b) block.wait_for_copies();
    };

    WEFT_UNROLL
    for (int e = 0; e < patch::rows * patch::cols; ++e) total[e] = by.zero();
    if (unread == 0) return;

    int stage = 0;
    int ready = fetch(stage);
    commit(stage);
    block.sync();
    fragment step[2];
    compensation<Math, patch::rows * patch::cols> earlier;
    index slices = 0;
    // A large patch banks in local memory, so it does so less often.
    constexpr int slices_in_stretch = max_of(64, 8 * patch::rows * patch::cols) / depth;
    if constexpr (Unrolled) {
      read(block, s, stage, 0, at, step[0]);
      while (ready == depth) {
        ready = unread > 0 ? fetch(stage ^ 1) : 0;
        WEFT_UNROLL
        for (int k = 0; k < depth - 1; ++k) {
          read(block, s, stage, k + 1, at, step[(k + 1) % 2]);
          multiply(by, step[k % 2], total);
        }
        // The last step is already in registers, so it can cover the barrier and the next slice's first reads.
        stage ^= 1;
        if (ready > 0) commit(stage);
        block.sync();
        read(block, s, stage, 0, at, step[0]);
        multiply(by, step[1], total);
        if (earlier.needed && ++slices % slices_in_stretch == 0) earlier.bank(total, slices == slices_in_stretch);
      }
    }
    // The end of k is skipped and not padded, because a user's multiply need not treat any value as absorbing.
    while (ready > 0) {
      const int next = !Unrolled && unread > 0 ? fetch(stage ^ 1) : 0;
      WEFT_ROLLED
      for (int k = 0; k < ready; ++k) {
        read(block, s, stage, k, at, step[0]);
        multiply(by, step[0], total);
      }
      if (next == 0) break;
      stage ^= 1;
      commit(stage);
      block.sync();
      ready = next;
    }
    if (slices >= slices_in_stretch) earlier.withdraw(total);
  }

  template <class Block>
  WEFT_DEVICE WEFT_INLINE static void read(Block& block, const shared& s, int stage, int k, const patch& at,
                                           fragment& to) {
    const left* const from_a = s.a[stage].data() + at.first_row + k * s.a[0].pitch;
    const right* const from_b = s.b[stage].data() + at.first_col + k * s.b[0].pitch;
    WEFT_UNROLL
    for (int i = 0; i < patch::rows; i += patch::row_run) {
      block.template load_wide<left, patch::row_run>(&to.a[i], from_a + patch::row(i));
    }
    WEFT_UNROLL
    for (int j = 0; j < patch::cols; j += patch::col_run) {
      block.template load_wide<right, patch::col_run>(&to.b[j], from_b + patch::col(j));
    }
  }

  /// Rows are walked back and forth, so that each step reuses an operand of the one before.
  template <class Math>
  WEFT_DEVICE WEFT_INLINE static void multiply(const Math& by, const fragment& step, sums& total) {
    WEFT_UNROLL
    for (int i = 0; i < patch::rows; ++i) {
      WEFT_UNROLL
      for (int n = 0; n < patch::cols; ++n) {
        const int j = i % 2 == 0 ? n : patch::cols - 1 - n;
        total[i * patch::cols + j] = by.step(total[i * patch::cols + j], step.a[i], step.b[j ^ swap]);
      }
    }
  }
};

}  // namespace weft::detail
