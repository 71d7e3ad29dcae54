// What closure and matrix_power share: chains of products on matrices in scratch memory.
#pragma once

#include <string>
#include <type_traits>

#include "weft/algorithms/matmul.hpp"
#include "weft/core/identities.hpp"
#include "weft/views/transform.hpp"

namespace weft::detail {

/// Returns the shape of `a`. Throws shape_error unless it is square.
template <operand A>
extent square_extent(const char* name, const A& a) {
  static_assert(rank_of<A> == 2, "weft: this needs a square matrix; use as_matrix on a vector");
  const extent shape = extent_of(a);
  if (shape.rows != shape.cols)
    throw shape_error(std::string(name) + ": a is " + to_string(shape) + "; it must be square");
  return shape;
}

/// The element type of a product of A's with themselves.
template <class Ring, class A>
using power_t = typename product_rules<Ring, value_t<A>, value_t<A>>::result;

/// The type that such products are held in on their way to an output of Out. Residues must fit it as they fit Out.
template <class Ring, class A, class Out>
using chained_t =
    std::conditional_t<one_of<Ring, modular>, wider_t<power_t<Ring, A>, Out>, computed_for_t<power_t<Ring, A>, Out>>;

/// Converts an integer of a semiring whose extreme values stand for infinities.
template <class To, class Ring>
struct keep_infinities {
  template <class From>
  WEFT_DEVICE To operator()(const From& x) const {
    return convert_extremes<To, one_of<Ring, min_plus, max_min>, one_of<Ring, max_plus, max_min>>(x);
  }
};

/// Part of a row-major matrix.
template <class T>
struct matrix_part {
  strided<T> at;
  extent shape;

  matrix_part part(index row, index col, index rows, index cols) const {
    return {{&at(row, col), at.row_stride, 1}, {rows, cols}};
  }
  matrix_part diagonal() const { return {{at.data, 0, at.row_stride + 1}, vector_extent(shape.rows)}; }
};

template <class T>
class scratch_matrix : public matrix_part<T> {
 public:
  scratch_matrix(const call& owner, extent size) : memory_(owner, size.size()) {
    this->at = {memory_.data(), size.cols, 1};
    this->shape = size;
  }

 private:
  scratch<T> memory_;
};

inline namespace WEFT_PER_COMPILER {

/// Queues operations on matrices of T over a semiring, each as a job that matmul, copy or fill has too.
template <choice Choice, class T, class Ring>
struct matrix_algebra {
  using value_type = T;
  using ring_type = Ring;
  using part = matrix_part<T>;

  call& owner;
  const Ring& ring;
  identities<T> constants = identities_of<T>(ring);

  /// `c` must overlap neither `a` nor `b`.
  void multiply(const part& a, const part& b, const part& c, output_is use = output_is::replaced) const {
    const product_shape shape{c.shape.rows, c.shape.cols, a.shape.cols};
    run<Choice>(owner, compiled_product<T, T, Ring>{read_only(a.at), read_only(b.at), c.at, shape,
                                                    use == output_is::updated, ring});
  }
  void multiply_add(const part& a, const part& b, const part& c) const { multiply(a, b, c, output_is::updated); }

  void fill(const part& x, const T& value) const {
    copy_elements<Choice>(owner, constant_access<T>{value}, x.at, x.shape);
  }

  void set_to_identity(const part& x) const {
    fill(x, constants.zero);
    fill(x.diagonal(), constants.one);
  }

  void copy(const part& from, const part& to) const { convert(read_only(from.at), to.at, to.shape); }

  /// Converts elements between accessors as a product would.
  template <class From, class To>
  void convert(const From& from, const To& to, extent shape) const {
    using source = typename From::value_type;
    using target = typename To::value_type;
    if constexpr (one_of<Ring, min_plus, max_plus, max_min> && std::integral<source> && !std::same_as<source, target>) {
      copy_elements<Choice>(owner, mapped_access<keep_infinities<target, Ring>, From>{list_of(from), {}}, to, shape);
    } else {
      copy_elements<Choice>(owner, from, to, shape);
    }
  }
};

/// Checks that `a` is square and `out` has its shape. Then calls `work(algebra, x)` on a copy of `a` in scratch memory,
/// and converts what that leaves in `x` into `out`.
template <policy P, class A, class Out, class Ring, class Work>
void rewrite_square(const char* name, const P& policy, const A& a, const Out& out, const Ring& ring, const Work& work) {
  static_assert(Out::rank == 2, "weft: this output must be a matrix; use as_matrix on a vector");
  using held = chained_t<Ring, A, typename Out::value_type>;
  call owner(name, policy, {a.shape()});
  require_same_shape(name, {"a", square_extent(name, a)}, {"the output", out.shape()});
  require_suitable<typename Out::value_type>(name, ring);
  require_suitable<held>(name, ring);
  const matrix_algebra<P::choice, held, Ring> algebra{owner, ring};
  write_without_overlap<P::choice>(owner, out, reads::anywhere, [&](const auto& to) {
    const scratch_matrix<held> x(owner, a.shape());
    algebra.convert(a.access(), x.at, x.shape);
    work(algebra, x);
    algebra.convert(read_only(x.at), to, x.shape);
  });
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
