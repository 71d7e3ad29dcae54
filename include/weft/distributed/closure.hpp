// closure of a sharded matrix: Floyd-Warshall, a panel of pivots at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "weft/algorithms/closure.hpp"
#include "weft/distributed/merger.hpp"

namespace weft {
namespace detail {

// The owner of a panel closes its diagonal block alone, so wider ones would keep the other ranks waiting.
inline constexpr index most_pivots = 1024;

/// Closes the matrix of which `x` is this rank's rows. With K for the pivots, each step adds x[:, K] times the panel
/// closure(x[K, K]) x[K, :] to every row. That counts each walk once, so the addition need not be idempotent.
template <class Algebra, class T>
void close_in_panels(collective& everyone, const split& rows, const Algebra& algebra, const matrix_part<T>& x) {
  const index n = rows.total();
  const band own = rows.own();
  const index height = min_of(most_pivots, rows_in_a_panel(rows, n * sizeof(T)));
  T* const even = everyone.buffer<T>(height, n);
  T* const odd = everyone.buffer<T>(height, n);
  T* const block = everyone.buffer<T>(height, height);
  T* const to_pivots = everyone.buffer<T>(max_of<index>(own.count, 1), height);
  everyone.agree();

  const auto dense = [](T* data, index down, index across) {
    return matrix_part<T>{{data, across, 1}, {down, across}};
  };
  const auto update = [&](const band& pivots, T* panel, index first, index count) {
    if (count == 0) return;
    algebra.copy(x.part(first, pivots.first, count, pivots.count), dense(to_pivots, count, pivots.count));
    algebra.multiply_add(dense(to_pivots, count, pivots.count), dense(panel, pivots.count, n),
                         x.part(first, 0, count, n));
  };
  // The next pivots' rows take a step before the others do, so that their panel can travel meanwhile.
  const auto panels = rows.bands(height);
  std::size_t used = 0;
  band ahead{};
  const auto make = [&](const band& pivots, T* panel) {
    const index first = pivots.first - own.first;
    if (pivots.first > 0) {
      update(panels[used], panel == even ? odd : even, first, pivots.count);
      ahead = {own.owner, first, pivots.count};
    }
    const auto among = dense(block, pivots.count, pivots.count);
    algebra.copy(x.part(first, pivots.first, pivots.count, pivots.count), among);
    if (const auto node = floyd_warshall<Algebra>::run(algebra, among))
      require_no_improving_cycle(pivots.first + *node);
    algebra.multiply(among, x.part(first, 0, pivots.count, n), dense(panel, pivots.count, n));
  };
  const auto use = [&](const band& pivots, T* panel) {
    const band done = std::exchange(ahead, {});
    update(pivots, panel, 0, done.first);
    update(pivots, panel, done.first + done.count, own.count - done.first - done.count);
    ++used;
  };
  relay(everyone, panels, n, even, odd, make, use);

  // The paths of no steps: the diagonal gains one times one.
  everyone.attempt([&] {
    if (own.count == 0) return;
    algebra.fill(dense(to_pivots, own.count, 1), algebra.constants.one);
    algebra.multiply_add(dense(to_pivots, own.count, 1), dense(to_pivots, 1, 1),
                         {{&x.at(0, own.first), n + 1, 1}, {own.count, 1}});
  });
}

template <class Algebra, class T>
survey<T> survey_across(collective& everyone, const Algebra& algebra, const matrix_part<T>& x) {
  survey<T> found{T{0}, T{0}, top<T>(), false, false, false, false};
  everyone.attempt([&] {
    const auto finite = finite_range_in<T, typename Algebra::ring_type>();
    if (x.shape.size() > 0) found = survey_of<Algebra::chosen>(algebra.caller, read_only(x.at), x.shape, finite);
  });
  everyone.agree();
  for (const survey<T>& other : everyone.from_each_rank(found)) found = survey_fold<T>{}.merge(found, other);
  return found;
}

/// Stores the closure of the chain's input, if panels give what one card would. Otherwise returns false on every rank:
/// those weights need the exact sums or the special cases of close_and_store().
template <class Chain>
bool closed_in_panels(collective& everyone, const split& rows, const Chain& chain) {
  using algebra = typename Chain::algebra_type;
  using ring = typename algebra::ring_type;
  using value = typename algebra::value_type;
  constexpr bool reals = closes_as_reals<value, ring>;
  constexpr bool integers = closes_as_integers<value, ring>;
  if constexpr ((reals || integers) && best_path_by<ring, multiplies>) {
    return false;
  } else {
    const index n = rows.total();
    const extent shape{rows.own().count, n};
    const auto close_and_store_rows = [&](const auto& in, const auto& x) {
      close_in_panels(everyone, rows, in, x);
      if (shape.rows > 0) everyone.attempt([&] { store_distances(chain, x); });
      return true;
    };
    const matrix_part<value> x{{everyone.buffer<value>(shape.rows, n), n, 1}, shape};
    everyone.attempt([&] { chain.load(x); });

    if constexpr (reals) {
      const survey<value> weights = survey_across(everyone, chain.algebra, x);
      if (weights.has_nan || weights.has(unbeatable_weight<value, ring>())) return false;
      const long double longest = magnitude_of(weights) * static_cast<long double>(n * 2 * widest_squared);
      if (best_path_by<ring, plus> && (!sums_safely(weights, n) || longest >= largest<value>)) return false;
    }
    if constexpr (integers && best_path_by<ring, plus>) {
      const survey<value> weights = survey_across(everyone, chain.algebra, x);
      close_in_panels(everyone, rows, chain.algebra, x);
      // A path that overflows shows in the row that it starts from. That test counts the nodes down the matrix.
      int in_range = 1;
      const matrix_part<value> turned{{x.at.data, 1, n}, shape.transposed()};
      if (shape.rows > 0) everyone.attempt([&] { in_range = stayed_in_range(chain.algebra, turned, weights); });
      everyone.agree();
      for (const int other : everyone.from_each_rank(in_range)) in_range &= other;
      if (in_range != 0) {
        if (shape.rows > 0) everyone.attempt([&] { store_distances(chain, x); });
        return true;
      }
      if constexpr (sizeof(value) < 8) {
        const matrix_part<std::int64_t> wide{{everyone.buffer<std::int64_t>(shape.rows, n), n, 1}, shape};
        everyone.attempt([&] {
          chain.load(x);
          chain.algebra.convert(read_only(x.at), wide.at, shape);
        });
        return close_and_store_rows(matrix_algebra<algebra::chosen, std::int64_t, ring>{everyone.caller(), {}}, wide);
      } else {
        return false;
      }
    } else {
      return close_and_store_rows(chain.algebra, x);
    }
  }
}

}  // namespace detail

/// The closure, sharded as `a` is. It has the errors of the plain call.
template <policy P, class A, detail::ring_argument Ring>
[[nodiscard]] auto closure(const P& policy, const sharded<A>& a, const Ring& ring) {
  using namespace detail;
  using value = power_t<Ring, A>;
  const auto require_square = [&] { square_extent("closure", view<2, constant_access<bool>>({}, whole_extent(a))); };
  if (needs_no_merge(a.split())) {
    return sharded_result("closure", policy, a.split(), [&] { return weft::closure(policy, a.local(), ring); });
  }
  const band own = a.split().own();
  {
    collective everyone("closure", policy, a.team());
    matrix<value> rows;
    const auto chain_to_rows = [&] {
      return chain_of<P::choice, chained_t<Ring, A, value>>(everyone.caller(), to_input(a.local()).access(),
                                                            rows.as_view().access(), ring);
    };
    everyone.attempt([&] {
      require_square();
      require_suitable<value>("closure", ring);
      rows = matrix<value>(own.count, a.cols(), uninitialized);
      chain_to_rows();
    });
    everyone.agree({a.split().identity(), {"the size of an element", sizeof(value)}});
    const bool closed = closed_in_panels(everyone, a.split(), chain_to_rows());
    everyone.finish();
    if (closed) return sharded(a.split(), to_view(std::move(rows)));
  }
  const auto whole = weft::replicated(policy, a);
  return sharded_result("closure", policy, a.split(), [&] {
    return matrix<value>(some_rows(to_view(weft::closure(policy, whole, ring)), own.first, own.count));
  });
}
WEFT_DEFINE_DEFAULT_POLICY(closure, detail::sharded_operand)

}  // namespace weft
