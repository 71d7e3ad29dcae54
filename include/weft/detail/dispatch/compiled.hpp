// The one list of jobs that are compiled into the library. They cost nvcc no time, and a plain C++ file no wait at
// first use.
#pragma once

#include <cstdint>

#include "weft/core/functors.hpp"
#include "weft/core/metrics.hpp"
#include "weft/core/semirings.hpp"
#include "weft/detail/device/access/oriented.hpp"
#include "weft/detail/device/folds/extremes.hpp"
#include "weft/detail/device/folds/mean.hpp"
#include "weft/detail/device/folds/survey.hpp"
#include "weft/detail/device/folds/variance.hpp"
#include "weft/detail/device/jobs.hpp"
#include "weft/detail/device/orders.hpp"
#include "weft/detail/device/products/path_conversions.hpp"
#include "weft/detail/device/words.hpp"
#include "weft/detail/runtime/call.hpp"
#include "weft/views/product.hpp"
#include "weft/views/transform.hpp"

namespace weft::detail {

template <class From, class To>
using compiled_copy = copy_job<strided<const From>, strided<To>>;
template <class T>
using compiled_fill = copy_job<constant_access<T>, strided<T>>;
template <class T>
using compiled_negate = copy_job<mapped_access<negate, strided<const T>>, strided<T>>;
template <class From, class To>
using extremes_converted = mapped_access<keep_infinities<To>, strided<const From>>;
template <class From, class To>
using compiled_extremes_copy = copy_job<extremes_converted<From, To>, strided<To>>;
template <class T, class Sum, class Op>
using compiled_reduce = reduce_job<strided<const T>, Sum, Op>;
template <class T, class Sum, class Op>
using compiled_scan = scan_job<strided<const T>, Sum, Sum, Op>;
template <class T>
using extreme_merge =
    fold_job<strided<const typename extreme_fold<T>::sum>, merging_fold<extreme_fold<T>>, store_extreme<T>>;
template <class T, class C, class Ring>
using compiled_product = product_job<strided<const T>, strided<const T>, C, Ring>;
using float_distances = oriented_access<product_access<strided<const float>, strided<const float>, squared_l2, float>>;

// Each group is one file in lib/instances.
// clang-format off
#define WEFT_MOVES_OF(X, word) X(compiled_copy<word, word>) X(compiled_fill<word>)
#define WEFT_CONVERSIONS_OF(X, T, U, V, W) \
  X(compiled_copy<T, U>) X(compiled_copy<T, V>) X(compiled_copy<T, W>) X(compiled_negate<T>)
#define WEFT_EXTREMES_OF(X, T, U) \
  X(compiled_extremes_copy<T, U>) X(compiled_extremes_copy<T, float>) X(compiled_extremes_copy<T, double>)
#define WEFT_FLOAT_COPIES_OF(X, T) X(compiled_copy<T, float>) X(compiled_copy<float, T>)
#define WEFT_COMPILED_ELEMENTWISE(X) \
  WEFT_FLOAT_COPIES_OF(X, __half) WEFT_FLOAT_COPIES_OF(X, __nv_bfloat16) \
  WEFT_MOVES_OF(X, std::uint8_t) WEFT_MOVES_OF(X, std::uint16_t) WEFT_MOVES_OF(X, std::uint32_t) \
  WEFT_MOVES_OF(X, std::uint64_t) WEFT_MOVES_OF(X, word16) X(compiled_copy<bool, std::int32_t>) \
  WEFT_CONVERSIONS_OF(X, float, double, std::int32_t, std::int64_t) \
  WEFT_CONVERSIONS_OF(X, double, float, std::int32_t, std::int64_t) \
  WEFT_CONVERSIONS_OF(X, std::int32_t, float, double, std::int64_t) \
  WEFT_CONVERSIONS_OF(X, std::int64_t, float, double, std::int32_t)

// A scan begins with a reduction, so the two share a file and its kernels.
#define WEFT_FOLD_AND_SCAN(X, T, Sum, Op) X(compiled_reduce<T, Sum, Op>) X(compiled_scan<T, Sum, Op>)
#define WEFT_MEAN_OF(X, T) X(statistic_job<strided<const T>, mean_fold<T>, T>) X(joining_job<mean_fold<T>, T>)
#define WEFT_VARIANCE_OF(X, T, Real) \
  X(statistic_job<strided<const T>, variance_fold<T, Real>, Real>) X(joining_job<variance_fold<T, Real>, Real>)
#define WEFT_FOLDS_OF(X, T) \
  WEFT_FOLD_AND_SCAN(X, T, T, plus) WEFT_FOLD_AND_SCAN(X, T, T, multiplies) \
  WEFT_FOLD_AND_SCAN(X, T, T, minimum) WEFT_FOLD_AND_SCAN(X, T, T, maximum) \
  X(extreme_job<strided<const T>>) WEFT_VARIANCE_OF(X, T, double)
#define WEFT_COMPILED_REDUCTIONS(X) \
  WEFT_FOLDS_OF(X, float) WEFT_FOLDS_OF(X, double) WEFT_FOLDS_OF(X, std::int32_t) WEFT_FOLDS_OF(X, std::int64_t) \
  WEFT_FOLD_AND_SCAN(X, std::int32_t, std::int64_t, plus) X(compiled_reduce<float, double, plus>) \
  X(compiled_reduce<std::int32_t, double, plus>) X(compiled_reduce<std::int64_t, double, plus>) \
  WEFT_VARIANCE_OF(X, float, float) WEFT_MEAN_OF(X, float) WEFT_MEAN_OF(X, double) \
  X(softmax_job<strided<const float>, float, float>) X(softmax_job<strided<const double>, double, double>)

// The later passes of a reduction read only sums, so these serve any view. Its first use then compiles one kernel.
#define WEFT_MERGES_OF(X, T) \
  X(compiled_reduce<T, T, plus>) X(compiled_reduce<T, T, multiplies>) X(compiled_reduce<T, T, minimum>) \
  X(compiled_reduce<T, T, maximum>) X(extreme_merge<T>) X(joining_job<variance_fold<T, double>, double>)
#define WEFT_COMPILED_MERGES(X) \
  WEFT_MERGES_OF(X, float) WEFT_MERGES_OF(X, double) WEFT_MERGES_OF(X, std::int32_t) WEFT_MERGES_OF(X, std::int64_t) \
  X(compiled_reduce<bool, bool, minimum>) X(compiled_reduce<bool, bool, maximum>) X(extreme_merge<bool>) \
  X(joining_job<variance_fold<float, float>, float>) X(joining_job<mean_fold<float>, float>) \
  X(joining_job<mean_fold<double>, double>)

#define WEFT_SORTS_OF(X, T) X(sort_job<strided<const T>, ascending>) X(rank_job<strided<const T>, ascending>)
#define WEFT_COMPILED_SORTS(X) \
  WEFT_SORTS_OF(X, float) WEFT_SORTS_OF(X, double) WEFT_SORTS_OF(X, std::int32_t) WEFT_SORTS_OF(X, std::int64_t)

#define WEFT_PRODUCTS_OF(X, T, Ring) \
  X(compiled_product<T, T, plus_times>) X(compiled_product<T, T, min_plus>) X(compiled_product<T, T, max_plus>) \
  X(compiled_product<T, T, max_min>) X(compiled_product<T, T, or_and>) X(compiled_product<T, T, Ring>)
#define WEFT_COMPILED_FLOAT_PRODUCTS(X) WEFT_PRODUCTS_OF(X, float, log_plus) X(compiled_product<float, double, plus_times>)
#define WEFT_COMPILED_DOUBLE_PRODUCTS(X) WEFT_PRODUCTS_OF(X, double, log_plus)
#define WEFT_COMPILED_INT32_PRODUCTS(X) \
  WEFT_PRODUCTS_OF(X, std::int32_t, modular) X(compiled_product<std::int32_t, std::int64_t, plus_times>)
#define WEFT_COMPILED_INT64_PRODUCTS(X) WEFT_PRODUCTS_OF(X, std::int64_t, modular)
#define WEFT_COMPILED_HALF_PRODUCTS(X) \
  X(compiled_product<__half, __half, plus_times>) X(compiled_product<__half, float, plus_times>) \
  X(compiled_product<__nv_bfloat16, __nv_bfloat16, plus_times>) X(compiled_product<__nv_bfloat16, float, plus_times>)
#define WEFT_COMPILED_BYTE_PRODUCTS(X) \
  X(compiled_product<std::int8_t, std::int32_t, plus_times>) X(compiled_product<std::int8_t, std::int64_t, plus_times>) \
  X(compiled_product<bool, std::int64_t, plus_times>) \
  X(compiled_product<bool, std::int32_t, plus_times>) X(compiled_product<bool, bool, or_and>)

#define WEFT_DISTANCES_OF(X, T, C) \
  X(compiled_product<T, C, squared_l2>) X(compiled_product<T, C, l1>) X(compiled_product<T, C, chebyshev>)
#define WEFT_COMPILED_DISTANCES(X) \
  WEFT_DISTANCES_OF(X, float, float) WEFT_DISTANCES_OF(X, double, double) \
  WEFT_DISTANCES_OF(X, std::int64_t, std::int64_t) WEFT_DISTANCES_OF(X, std::int64_t, double)
#define WEFT_COMPILED_PATHS(X) \
  WEFT_EXTREMES_OF(X, std::int32_t, std::int64_t) WEFT_EXTREMES_OF(X, std::int64_t, std::int32_t) \
  X(survey_job<strided<const float>>) X(survey_job<strided<const double>>) \
  X(survey_job<strided<const std::int32_t>>) X(survey_job<strided<const std::int64_t>>)
#define WEFT_COMPILED_NEIGHBOURS(X) X(extreme_job<float_distances>) X(rank_job<float_distances, ascending>)
// clang-format on

#define WEFT_DECLARE(...) void run_compiled(call& caller, const __VA_ARGS__& job);
WEFT_COMPILED_ELEMENTWISE(WEFT_DECLARE)
WEFT_COMPILED_REDUCTIONS(WEFT_DECLARE)
WEFT_COMPILED_SORTS(WEFT_DECLARE)
WEFT_COMPILED_FLOAT_PRODUCTS(WEFT_DECLARE)
WEFT_COMPILED_DOUBLE_PRODUCTS(WEFT_DECLARE)
WEFT_COMPILED_INT32_PRODUCTS(WEFT_DECLARE)
WEFT_COMPILED_INT64_PRODUCTS(WEFT_DECLARE)
WEFT_COMPILED_HALF_PRODUCTS(WEFT_DECLARE)
WEFT_COMPILED_BYTE_PRODUCTS(WEFT_DECLARE)
WEFT_COMPILED_DISTANCES(WEFT_DECLARE)
WEFT_COMPILED_PATHS(WEFT_DECLARE)
WEFT_COMPILED_NEIGHBOURS(WEFT_DECLARE)
#undef WEFT_DECLARE

#define WEFT_DECLARE_MERGE(...) \
  void merge_compiled(const call& caller, const __VA_ARGS__& job, decltype(job.fold)::sum* totals);
WEFT_COMPILED_MERGES(WEFT_DECLARE_MERGE)
#undef WEFT_DECLARE_MERGE

}  // namespace weft::detail
