// Moves whole small matrices between device and shared memory.
#pragma once

#include "weft/block/context.hpp"
#include "weft/detail/device/products/blocks.hpp"
#include "weft/detail/device/products/terms.hpp"

namespace weft::detail {

/// How a block's threads go through one operand's matrices. A team takes a matrix, neighbours in memory side by side.
/// So a thread keeps its place from matrix to matrix, and finds it only once.
struct staging_plan {
  bool runs_down;  ///< Whether the lines that run along memory are columns.
  bool in_fours;   ///< Whether a thread moves four neighbours at once, and so counts them as one element below.
  int length;      ///< Of a line.
  int all_lines;
  int lines;  ///< That a team takes at once, with a thread for each element.
  int teams;
  int pitch;       ///< In shared memory: between rows...
  int stride;      ///< ...between matrices...
  int place_step;  ///< ...and between a thread's places.
};

/// Exact for numbers as small as those of a tile, and much quicker than a division of integers.
WEFT_DEVICE WEFT_INLINE int small_quotient(int x, int y) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(__fdividef(static_cast<float>(x) + 0.5F, static_cast<float>(y)));
#else
  return x / y;
#endif
}

/// One thread's way through its elements: the same place in each of its matrices, and then its next place.
template <class Position>
class staging_cursor {
 public:
  WEFT_DEVICE WEFT_INLINE staging_cursor(int thread, const block_layout<Position>& layout, const staging_plan& plan,
                                         const Position* origins, int matrices)
      : plan_(plan),
        origins_(origins),
        matrices_(matrices),
        team_(small_quotient(thread, plan.lines * plan.length)),
        matrix_(team_) {
    const int member = thread - team_ * plan.lines * plan.length;
    const int line = small_quotient(member, plan.length);
    const int along = (member - line * plan.length) * (plan.in_fours ? 4 : 1);
    line_ = team_ < min_of(plan.teams, matrices) ? line : plan.all_lines;
    offset_ = plan.runs_down ? layout.offset_of(along, line) : layout.offset_of(line, along);
    offset_step_ = (plan.runs_down ? layout.across : layout.down) * index{plan.lines};
    place_ = plan.runs_down ? along * plan.pitch + line : line * plan.pitch + along;
  }

  WEFT_DEVICE WEFT_INLINE bool has_element() const { return line_ < plan_.all_lines; }
  WEFT_DEVICE WEFT_INLINE Position position() const { return origins_[matrix_] + offset_; }
  WEFT_DEVICE WEFT_INLINE int place() const { return matrix_ * plan_.stride + place_; }

  WEFT_DEVICE WEFT_INLINE void advance() {
    matrix_ += plan_.teams;
    if (matrix_ < matrices_) return;
    matrix_ = team_;
    line_ += plan_.lines;
    offset_ = offset_ + offset_step_;
    place_ += plan_.place_step;
  }

 private:
  const staging_plan& plan_;
  const Position* origins_;
  int matrices_;
  int team_;
  int matrix_;
  int line_;
  int place_;
  Position offset_;
  Position offset_step_;
};

/// Whether T can be moved in fours.
template <class T>
inline constexpr bool packs_in_fours = per_16_bytes<T> > 1;

// These move four values that are aligned to their size together, or to 16 bytes.

template <class Block, class T>
WEFT_DEVICE WEFT_INLINE void load_four(Block& block, T* to, const T* from) {
  constexpr int run = min_of(4, per_16_bytes<T>);
  WEFT_UNROLL
  for (int n = 0; n < 4; n += run) block.template load_wide<T, run>(to + n, from + n);
}

template <class Block, class T>
WEFT_DEVICE WEFT_INLINE void store_four(Block& block, T* to, const T* from) {
  constexpr int run = min_of(4, per_16_bytes<T>);
  WEFT_UNROLL
  for (int n = 0; n < 4; n += run) block.template store_wide<T, run>(to + n, from + n);
}

/// store_four() to shared memory, which nvcc would split here into single stores that conflict.
template <class Block, class T>
WEFT_DEVICE WEFT_INLINE void stage_four([[maybe_unused]] Block& block, T* to, const T* from) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) >= 4) {
    WEFT_UNROLL
    for (int n = 0; n < 4; n += per_16_bytes<T>) {
      unsigned w[4];
      memcpy(w, static_cast<const void*>(from + n), 16);
      const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to + n));
      asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3])
                   : "memory");
    }
    return;
  }
#endif
  store_four(block, to, from);
}

/// Reads `Batch` times `Width` elements before it stores any.
template <int Width, int Batch, class Block, class Arithmetic, class X, class Cursor, class Held>
WEFT_DEVICE WEFT_INLINE void stage_through_registers(Block& block, const Arithmetic& math, const block_access<X>& x,
                                                     const staging_plan& plan, Cursor at, Held* to) {
  WEFT_ROLLED
  while (at.has_element()) {
    slots<typename X::value_type, Batch * Width> values;
    slots<int, Batch> places;
    make_blank(values);
    WEFT_UNROLL
    for (int j = 0; j < Batch; ++j, at.advance()) {
      places[j] = at.has_element() ? at.place() : -1;
      if (!at.has_element()) continue;
      if constexpr (Width == 4) {
        load_four(block, &values[j * Width], &x[at.position()]);
      } else {
        values[j] = x[at.position()];
      }
    }
    WEFT_UNROLL
    for (int j = 0; j < Batch; ++j) {
      if (places[j] < 0) break;
      slots<Held, Width> held;
      WEFT_UNROLL
      for (int n = 0; n < Width; ++n) held[n] = math.template enter<Held>(values[j * Width + n]);
      if constexpr (Width == 4) {
        if (!plan.runs_down) {
          stage_four(block, to + places[j], held.values);
          continue;
        }
      }
      WEFT_UNROLL
      for (int n = 0; n < Width; ++n) to[places[j] + n * plan.pitch] = held[n];
    }
  }
}

/// The block must then wait for its copies.
template <class Block, class Arithmetic, class X, class Held>
WEFT_DEVICE WEFT_INLINE void stage_blocks(Block& block, const Arithmetic& math, const block_access<X>& x,
                                          const staging_plan& plan, const typename block_access<X>::position* origins,
                                          int matrices, Held* to) {
  using value = typename X::value_type;
  constexpr bool copies = is_strided<X> && std::same_as<value, Held> && Arithmetic::enters_unchanged &&
                          sizeof(Held) >= 4 && alignof(Held) == sizeof(Held);
  staging_cursor at(block.thread(), x.layout, plan, origins, matrices);
  if constexpr (is_strided<X> && packs_in_fours<value>) {
    if (plan.in_fours && (!copies || plan.runs_down))
      return stage_through_registers<4, 4>(block, math, x, plan, at, to);
  }
  if constexpr (copies) {
    WEFT_ROLLED
    for (; plan.in_fours && at.has_element(); at.advance()) {
      WEFT_UNROLL
      for (int n = 0; n < 4; n += per_16_bytes<Held>)
        block.template stream_async<per_16_bytes<Held>>(to + at.place() + n, &x[at.position()] + n);
    }
    WEFT_ROLLED
    for (; at.has_element(); at.advance()) block.copy_async(to + at.place(), &x[at.position()]);
  } else {
    stage_through_registers<1, 8>(block, math, x, plan, at, to);
  }
}

/// Stores the sums in the output. They move in fours only along its rows.
template <class Block, class Arithmetic, class C>
WEFT_DEVICE WEFT_INLINE void unstage_blocks(Block& block, const Arithmetic& math, const typename Arithmetic::sum* sums,
                                            const staging_plan& plan, const index* origins, int matrices, bool adds,
                                            const block_access<strided<C>>& c) {
  staging_cursor at(block.thread(), c.layout, plan, origins, matrices);
  if constexpr (packs_in_fours<C>) {
    WEFT_ROLLED
    for (; plan.in_fours && at.has_element(); at.advance()) {
      slots<typename Arithmetic::sum, 4> own;
      slots<C, 4> results;
      make_blank(results);
      load_four(block, own.values, sums + at.place());
      if (adds) load_four(block, results.values, &c[at.position()]);
      WEFT_UNROLL
      for (int n = 0; n < 4; ++n) store_sum(math, own[n], adds, results[n]);
      store_four(block, &c[at.position()], results.values);
    }
  }
  WEFT_ROLLED
  for (; at.has_element(); at.advance()) store_sum(math, sums[at.place()], adds, c[at.position()]);
}

}  // namespace weft::detail
