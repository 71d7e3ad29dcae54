// Many small products at once. A block stages whole matrices, and each thread sums a square of one's outputs.
#pragma once

#include "weft/custom/product/tiny_staging.hpp"

namespace weft::detail {

template <class Arithmetic>
concept calls_functors = requires(const Arithmetic& math) { math.multiply; };

template <class A, class B, class C, class Arithmetic>
struct tiny_product_kernel {
  using left = typename Arithmetic::left;
  using right = typename Arithmetic::right;
  using sum = typename Arithmetic::sum;
  static constexpr int threads = on_gpu ? 128 : 32;
  static constexpr int side = 4;  ///< Of a thread's square.
  static constexpr int longest_side = on_gpu ? 32 : 16;
  static constexpr int capacity = on_gpu ? 2816 : 700;  ///< Of each operand, in elements.
  static constexpr int resident_blocks = sizeof(sum) <= 4 ? 8 : 4;

  /// Both have a row for each step of k.
  struct operands {
    alignas(16) slots<left, capacity> a;
    alignas(16) slots<right, capacity> b;
  };

  struct shared {
    union tiles {
      WEFT_HOST_DEVICE tiles() {}  // NOLINT(modernize-use-equals-default): the default would construct a member.
      operands in;
      slots<sum, capacity> c;
    } held;
    slots<typename block_access<A>::position, threads> a_origins;
    slots<typename block_access<B>::position, threads> b_origins;
    slots<index, threads> c_origins;
  };

  block_access<A> a;  ///< Transposed.
  block_access<B> b;
  block_access<strided<C>> c;
  staging_plan a_plan;
  staging_plan b_plan;
  staging_plan c_plan;
  index count;
  int together;  ///< Matrices for each block.
  int squares;   ///< In a matrix.
  int squares_across;
  struct {
    int m, n, k;
  } shape;
  bool adds;
  Arithmetic math;

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const index first = block.number() * together;
    const auto matrices = static_cast<int>(min_of<index>(count - first, together));
    if (block.thread() < matrices) {
      s.a_origins[block.thread()] = a.layout.origin_of(first + block.thread());
      s.b_origins[block.thread()] = b.layout.origin_of(first + block.thread());
      s.c_origins[block.thread()] = c.layout.origin_of(first + block.thread());
    }
    block.sync();
    stage_blocks(block, math, a, a_plan, s.a_origins.values, matrices, s.held.in.a.values);
    stage_blocks(block, math, b, b_plan, s.b_origins.values, matrices, s.held.in.b.values);
    block.wait_for_copies();
    block.sync();

    const int matrix = small_quotient(block.thread(), squares);
    const int square = block.thread() - matrix * squares;
    const int row = side * small_quotient(square, squares_across);
    const int col = side * square - row * squares_across;
    slots<sum, side * side> total;
    if (matrix < matrices)
      multiply(block, &s.held.in.a[matrix * a_plan.stride + row], &s.held.in.b[matrix * b_plan.stride + col],
               shape.m - row, shape.n - col, total);
    block.sync();
    if (matrix < matrices) {
      sum* const corner = &s.held.c[matrix * c_plan.stride + row * c_plan.pitch + col];
      WEFT_UNROLL
      for (int i = 0; i < side; ++i) stage_four(block, corner + i * c_plan.pitch, &total[i * side]);
    }
    block.sync();
    unstage_blocks(block, math, s.held.c.values, c_plan, s.c_origins.values, matrices, adds, c);
  }

  /// The square has `rows` and `cols` within its matrix. Past those the operands are unset, so a user's code is given
  /// the first again.
  template <class Block>
  WEFT_DEVICE WEFT_INLINE void multiply(Block& block, const left* from_a, const right* from_b, int rows, int cols,
                                        slots<sum, side * side>& total) const {
    constexpr bool is_harmless = on_gpu && number<left> && number<right> && !calls_functors<Arithmetic>;
    WEFT_UNROLL
    for (int e = 0; e < side * side; ++e) total[e] = math.zero();
    for (int step = 0; step < shape.k; ++step, from_a += a_plan.pitch, from_b += b_plan.pitch) {
      slots<left, side> x;
      slots<right, side> y;
      load_four(block, x.values, from_a);
      load_four(block, y.values, from_b);
      WEFT_UNROLL
      for (int n = 1; n < side && !is_harmless; ++n) {
        if (n >= rows) x[n] = x[0];
        if (n >= cols) y[n] = y[0];
      }
      WEFT_UNROLL
      for (int e = 0; e < side * side; ++e) total[e] = math.step(total[e], x[e / side], y[e % side]);
    }
  }
};

}  // namespace weft::detail
