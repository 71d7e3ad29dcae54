// The paths of the folds, scans and maps on ragged lines, and the input that each takes.
#pragma once

#include "weft/custom/ragged/ragged.hpp"
#include "weft/detail/device/ragged/results.hpp"
#include "weft/detail/dispatch/products/checks.hpp"
#include "weft/detail/dispatch/products/stored.hpp"
#include "weft/detail/dispatch/run.hpp"

#if WEFT_COMPILES_KERNELS
#include "weft/library/ragged.hpp"
#endif

namespace weft::detail {

/// This job has no one input, and is given its products stored.
template <class Offsets, class F, class Out>
inline constexpr bool reads_product<ragged_map_job<Offsets, F, Out>> = false;

inline namespace WEFT_PER_COMPILER {

/// Gives the sink the fold of each of `lines`, in `cols` columns of `from`.
template <choice Choice, int Rank, class From, class Offsets, class Fold, class Sink>
void fold_ragged(call& caller, const From& from, index cols, const ragged_lines<Offsets>& lines, const Fold& fold,
                 const Sink& sink) {
  run<Choice>(caller, ragged_fold_job<Rank, From, Offsets, Fold, Sink>{from, cols, lines, fold, sink});
}

/// Calls `use(from, other)` with the accessors of two views, in which any products have been stored. `from` has a
/// vector as one column.
template <choice Choice, class X, class Other, class Use>
void with_stored_products(call& caller, const X& x, const Other& other, const Use& use) {
  part_reader<Choice, typename X::access_type, typename Other::access_type> reader(caller);
  use(as_columns<X::rank>(reader.whole(x.access(), x.shape())), reader.whole(other.access(), other.shape()));
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
