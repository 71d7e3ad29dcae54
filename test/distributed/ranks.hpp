// The tests' team, the ways to split an operand among it, and data that is the same on every rank.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "../unit/support.hpp"
#include "weft/distributed.hpp"

namespace on_ranks {

namespace views = weft::views;
using support::says;
using weft::index;
using weft::matrix;
using weft::sharded_matrix;
using weft::sharded_vector;

struct job {
  job() {
    MPI_Init(nullptr, nullptr);
    ranks.emplace(MPI_COMM_WORLD);
  }
  job(const job&) = delete;
  job& operator=(const job&) = delete;
  ~job() {
    ranks.reset();
    MPI_Finalize();
  }

  static inline std::optional<weft::team> ranks;
};

inline const weft::team& ranks() { return job::ranks.value(); }  // NOLINT(bugprone-unchecked-optional-access)
inline bool is_last() { return ranks().rank() == ranks().size() - 1; }

enum class way { even, uneven, first_is_empty, all_on_one };
inline constexpr way ways[] = {way::even, way::uneven, way::first_is_empty, way::all_on_one};

inline index first_of(way split, index rows, index rank) {
  const index size = ranks().size();
  if (rank == 0 || rank == size) return rank == 0 ? 0 : rows;
  switch (split) {
    case way::even: return rows * rank / size;
    case way::uneven: return std::min(rows, rank == 1 ? 1 : 1 + rows * rank / (size + 2));
    case way::first_is_empty: return rows * (rank - 1) / (size - 1);
    default: return rank <= (size - 1) / 2 ? 0 : rows;
  }
}

template <class T>
sharded_matrix<T> shard(const matrix<T>& x, way split = way::even) {
  const index first = first_of(split, x.rows(), ranks().rank());
  const index count = first_of(split, x.rows(), ranks().rank() + 1) - first;
  return {ranks(), matrix<T>(views::submatrix(x, first, 0, count, x.cols()))};
}

template <class T>
sharded_vector<T> shard(const weft::vector<T>& x, way split = way::even) {
  return views::col(shard(matrix<T>(weft::as_col(x)), split), 0);
}

/// The same on every rank. A narrow range makes ties.
template <class T>
matrix<T> numbers(index rows, index cols, index low, index high) {
  support::random_source random(static_cast<std::uint64_t>(rows * 1000 + cols + high));
  return support::random_table<T>(random, rows, cols, low, high).on_device();
}

template <class X>
auto on_host(const X& x) {
  if constexpr (weft::detail::sharded_operand<X>) {
    return weft::to_host(weft::replicated(x));
  } else if constexpr (weft::operand<X>) {
    return weft::to_host(x);
  } else {
    return std::vector{x};
  }
}

template <class T>
bool agree(const std::vector<T>& x, const std::vector<T>& y, double tolerance = 0) {
  return std::ranges::equal(x, y, [&](T a, T b) {
    if constexpr (std::integral<T>) {
      return a == b;
    } else {
      const auto p = static_cast<double>(a);
      const auto q = static_cast<double>(b);
      return p == q || (std::isnan(p) && std::isnan(q)) || std::abs(p - q) <= tolerance * std::abs(q);
    }
  });
}

#define CHECK_SAME(x, y) BOOST_CHECK(agree(on_host(x), on_host(y)))
#define CHECK_CLOSE(x, y) BOOST_CHECK(agree(on_host(x), on_host(y), 1e-5))

inline matrix<long> maps(index rows, index cols) {
  support::random_source random(1);
  const auto next = [&](index, index) { return static_cast<long>(random.bits() >> 32 | 1 << 16); };
  return support::tabulate(rows, cols, next).on_device();
}

/// A graph with about three edges from each node. Its weights are tilted by up to `tilt`, which changes no cycle.
template <class T>
matrix<T> graph(index nodes, index most, index tilt = 0) {
  support::random_source random(2);
  const auto weight = [&](index i, index j) {
    const index length = random.between(1, most) + i * i % (tilt + 1) - j * j % (tilt + 1);
    return random.between(1, nodes) <= 3 ? static_cast<T>(length) : weft::infinity<T>;
  };
  return support::tabulate(nodes, nodes, weight).on_device();
}

}  // namespace on_ranks
