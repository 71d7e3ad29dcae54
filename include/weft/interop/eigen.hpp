// Transfers from and to Eigen's dense matrices, arrays, blocks and expressions, which live on the host.
#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "weft/algorithms/copy.hpp"
#include "weft/containers/transfers.hpp"

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "weft: this header needs Eigen 3.4 or later");

namespace weft {
namespace detail {

template <class Derived>
void derives_from_dense_base(const Eigen::DenseBase<Derived>&);

template <class E>
concept eigen_dense = host_range<E> && requires(const std::remove_cvref_t<E>& e) { derives_from_dense_base(e); };

template <class T>
using eigen_rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A type that is one row or one column whatever its size counts as a vector.
template <class E>
inline constexpr int eigen_rank = std::remove_cvref_t<E>::IsVectorAtCompileTime ? 1 : 2;

template <int Rank, class E>
extent eigen_extent(const E& e) {
  return Rank == 1 && (e.rows() == 1 || e.cols() == 1) ? vector_extent(e.size()) : extent{e.rows(), e.cols()};
}

template <class Derived>
void stores_or_maps(const Eigen::PlainObjectBase<Derived>&);
template <class Derived>
void stores_or_maps(const Eigen::MapBase<Derived, Eigen::ReadOnlyAccessors>&);

/// Whether E's data() and strides can be used. Eigen's DirectAccessBit is also set on slices, which have no data().
template <class E>
inline constexpr bool has_memory = requires(const E& e) { stores_or_maps(e); };
template <class E>
inline constexpr bool has_memory<Eigen::Transpose<E>> = has_memory<std::remove_const_t<E>>;

/// The memory of `e` if its elements lie there row by row with no gaps, and otherwise null.
template <class E>
const typename E::Scalar* dense_rows_of(const E& e) {
  if constexpr (has_memory<E>) {
    if ((e.cols() == 1 || e.colStride() == 1) && (e.rows() == 1 || e.rowStride() == e.cols())) return e.data();
  }
  return nullptr;
}

}  // namespace detail

/// An Eigen object as a matrix, or as a vector if its type is one. Complete when it returns.
template <detail::eigen_dense E>
auto to_device(E&& e) {
  using namespace detail;
  using value = typename std::remove_cvref_t<E>::Scalar;
  const named_range range("to_device");
  auto result = make_result<value, eigen_rank<E>>(eigen_extent<eigen_rank<E>>(e));
  const auto bytes = static_cast<std::size_t>(result.size()) * sizeof(value);
  if (const value* const memory = dense_rows_of(e)) {
    upload(memory_of(result), memory, bytes);
  } else {
    const eigen_rows<value> rows = e.matrix();
    upload(memory_of(result), rows.data(), bytes);
  }
  return result;
}

/// The elements of `x` as a row-major Eigen matrix, or a column vector. Waits as to_host does.
template <operand X>
[[nodiscard]] auto to_eigen(const X& x) {
  using namespace detail;
  const named_range range("to_eigen");
  const extent shape = extent_of(x);
  std::conditional_t<rank_of<X> == 1, Eigen::Matrix<value_t<X>, Eigen::Dynamic, 1>, eigen_rows<value_t<X>>> result;
  result.resize(rank_of<X> == 1 ? shape.cols : shape.rows, rank_of<X> == 1 ? 1 : shape.cols);
  download_elements(x, result.data());
  return result;
}

/// Writes the elements of `x` to an Eigen matrix, array, map or block. Throws shape_error unless the shapes match; a
/// vector matches one row or one column.
template <operand X, detail::eigen_dense E>
void to_host(const X& x, E&& to) {
  using namespace detail;
  static_assert(std::is_same_v<value_t<X>, typename std::remove_cvref_t<E>::Scalar>,
                "weft: the element types differ; assign to_eigen(x).cast<T>()");
  require_same_shape("to_host", {"the input", extent_of(x)}, {"the output", eigen_extent<rank_of<X>>(to)});
  const auto values = to_eigen(x);
  to = Eigen::Map<const eigen_rows<value_t<X>>>(values.data(), to.rows(), to.cols());
}

}  // namespace weft
