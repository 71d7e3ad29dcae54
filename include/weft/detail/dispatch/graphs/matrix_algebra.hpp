// What closure and matrix_power share: chains of products on matrices in scratch memory.
#pragma once

#include <string>
#include <type_traits>

#include "weft/algorithms/matmul.hpp"
#include "weft/detail/device/products/path_conversions.hpp"
#include "weft/detail/dispatch/graphs/identities.hpp"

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
  scratch_matrix(const call& caller, extent size) : memory_(caller, size.size()) {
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
  static constexpr choice chosen = Choice;

  call& caller;
  Ring ring;
  identities<T> constants = identities_of<T>(ring);

  /// `c` must overlap neither `a` nor `b`.
  void multiply(const part& a, const part& b, const part& c, output_is use = output_is::replaced) const {
    const product_shape shape{c.shape.rows, c.shape.cols, a.shape.cols};
    run<Choice>(caller, compiled_product<T, T, Ring>{read_only(a.at), read_only(b.at), c.at, shape,
                                                     use == output_is::updated, ring});
  }
  void multiply_add(const part& a, const part& b, const part& c) const { multiply(a, b, c, output_is::updated); }

  void fill(const part& x, const T& value) const {
    copy_elements<Choice>(caller, constant_access<T>{value}, x.at, x.shape);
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
    if constexpr (has_infinities<Ring> && std::integral<source> && !std::same_as<source, target>) {
      transform(from, to, shape, keep_infinities<target>{has_infinite_top<Ring>, has_infinite_bottom<Ring>});
    } else {
      copy_elements<Choice>(caller, from, to, shape);
    }
  }

  template <class From, class To, class F>
  void transform(const From& from, const To& to, extent shape, const F& f) const {
    copy_elements<Choice>(caller, mapped_access<F, From>{list_of(from), f}, to, shape);
  }
};

/// A chain of products from a user's input to their output. Zero is the stated_zero of a `semiring{...}` for which
/// Algebra has the named semiring, or else no_stated_zero.
template <class Algebra, class From, class To, class Zero>
struct product_chain {
  using algebra_type = Algebra;
  using output_type = typename To::value_type;
  static constexpr bool translates = !std::same_as<Zero, no_stated_zero>;

  Algebra algebra;
  From input;
  To output;
  Zero zero;

  /// Converts the input into `x`. Until store(), it may be read again.
  void load(const typename Algebra::part& x) const {
    if constexpr (translates) {
      algebra.transform(input, x.at, x.shape, from_stated_zero<Zero>{zero});
    } else {
      algebra.convert(input, x.at, x.shape);
    }
  }

  /// Converts `x` into the output.
  template <class T>
  void store(const matrix_part<T>& x) const {
    if constexpr (translates) {
      auto wide = zero.template as<T>();
      algebra.transform(read_only(x.at), output, x.shape, to_stated_zero<decltype(wide), output_type>{wide});
    } else {
      algebra.convert(read_only(x.at), output, x.shape);
    }
  }
};

/// The chain that holds its matrices as T.
template <choice Choice, class T, class From, class To, class Ring>
auto chain_of(call& caller, const From& input, const To& output, const Ring& ring) {
  using element = typename From::value_type;
  // max_plus has no value for "no path" among unsigned integers.
  constexpr bool lacks_zero = std::is_unsigned_v<T> && best_path_by<Ring, plus> && !prefers_least<Ring>;
  if constexpr (spells_named_ring<Ring, element, element> && machine_numbers<T> && !lacks_zero) {
    using algebra = matrix_algebra<Choice, T, named_ring_t<Ring>>;
    const identities<T> constants{identities_of<T>(named_ring_t<Ring>{}).zero, identities_of<T>(ring).one};
    return product_chain<algebra, From, To, stated_zero<T, prefers_least<Ring>>>{
        {caller, {}, constants}, input, output, stated_zero_of<T, element>(ring)};
  } else {
    return product_chain<matrix_algebra<Choice, T, Ring>, From, To, no_stated_zero>{{caller, ring}, input, output, {}};
  }
}

/// Checks that `a` is square and `out` has its shape. Then calls `work(chain, x)` with a copy of `a` in scratch memory,
/// and `work` gives its result to `chain.store`.
template <policy P, class A, class Out, class Ring, class Work>
void rewrite_square(const char* name, const P& policy, const A& a, const Out& out, const Ring& ring, const Work& work) {
  static_assert(Out::rank == 2, "weft: this output must be a matrix; use as_matrix on a vector");
  using held = chained_t<Ring, A, typename Out::value_type>;
  call caller(name, policy, {a.shape()});
  require_same_shape(name, {"a", square_extent(name, a)}, {"the output", out.shape()});
  require_suitable<typename Out::value_type>(name, ring);
  require_suitable<held>(name, ring);
  write_without_overlap<P::choice>(caller, out, reads::anywhere, [&](const auto& to) {
    const auto chain = chain_of<P::choice, held>(caller, a.access(), to, ring);
    const scratch_matrix<held> x(caller, a.shape());
    chain.load(x);
    work(chain, x);
  });
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
