// weft::closure: Floyd-Warshall in blocks, halved recursively, so that all of its work is products.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "weft/algorithms/matrix_algebra.hpp"
#include "weft/core/host_buffer.hpp"

namespace weft {
namespace detail {

// Up to this width a product takes a GPU little longer than its launch, and squaring needs fewer of them than halving.
inline constexpr index widest_squared = on_gpu ? 256 : 16;

template <class Algebra>
class floyd_warshall {
  using value = typename Algebra::value_type;
  using part = matrix_part<value>;
  static_assert(std::equality_comparable<value>, "weft: closure compares elements to find cycles; define operator==");
  static constexpr bool may_count = is_from_functors<typename Algebra::ring_type>;
  // Counts grow so quickly that floats can reach NaN within a block, so each of its squarings is noted.
  static constexpr index notes_of_blocks = may_count && floating<value> ? bits_for(widest_squared) + 1 : 1;

 public:
  /// Replaces `x` by its closure, and waits. If there is none, returns a node whose round trips improve for ever.
  static std::optional<index> run(const Algebra& algebra, const part& x) {
    algebra.owner.took("blocked Floyd-Warshall");
    const floyd_warshall work(algebra, x.shape.rows);
    work.close(x, 0);
    work.note_round_trips(x, notes_of_blocks, 0);
    return work.improving_node();
  }

 private:
  floyd_warshall(const Algebra& algebra, index nodes)
      : algebra_(algebra),
        identity_(algebra.owner, {min_of(nodes, widest_squared), min_of(nodes, widest_squared)}),
        spare_(algebra.owner, identity_.shape),
        round_trips_(algebra.owner, {notes_of_blocks + 1, nodes}) {
    algebra.set_to_identity(identity_);
    if constexpr (notes_of_blocks > 1) algebra.fill(round_trips_, algebra.constants.one);
  }

  /// Closes the diagonal block `x`, whose first row is that of `first_node`.
  void close(const part& x, index first_node) const {
    const index n = x.shape.rows;
    if (n <= widest_squared) return close_by_squaring(x, first_node);
    const index p = ceil_div(n, 2 * widest_squared) * widest_squared;
    const index q = n - p;
    const part near = x.part(0, 0, p, p);
    const part out = x.part(0, p, p, q);
    const part back = x.part(p, 0, q, p);
    const part far = x.part(p, p, q, q);

    close(near, first_node);
    const scratch_matrix<value> near_then_out(algebra_.owner, out.shape);
    const scratch_matrix<value> back_then_near(algebra_.owner, back.shape);
    algebra_.multiply(near, out, near_then_out);
    algebra_.multiply(back, near, back_then_near);
    algebra_.multiply_add(back, near_then_out, far);

    close(far, first_node + p);
    algebra_.multiply(near_then_out, far, out);
    algebra_.multiply(far, back_then_near, back);
    algebra_.multiply_add(near_then_out, back, near);
  }

  /// Sums the walks of at least as many steps as `x` has nodes, so that every simple cycle reaches the diagonal.
  void close_by_squaring(const part& x, index first_node) const {
    const index n = x.shape.rows;
    const part identity = identity_.part(0, 0, n, n);
    part next = spare_.part(0, 0, n, n);
    if constexpr (may_count) {
      // A user's addition may count, so each walk is added once: 1 + x + x^2 + ... = (1 + x)(1 + x^2)(1 + x^4)...
      const scratch_matrix<value> memory(algebra_.owner, x.shape);
      part power = memory;
      algebra_.copy(x, power);
      algebra_.copy(identity, x);
      for (index steps = 1; steps <= n; steps *= 2) {
        algebra_.copy(x, next);
        algebra_.multiply_add(next, power, x);
        if constexpr (notes_of_blocks > 1) note_round_trips(x, bits_for(steps), first_node);
        algebra_.multiply(power, power, next);
        std::swap(power, next);
      }
    } else {
      part sum = x;
      algebra_.multiply_add(identity, identity, sum);
      // Two squarings take a NaN to every element, so where it ends up does not depend on the blocks.
      for (index steps = 1; steps < max_of<index>(n, 4); steps *= 2) {
        algebra_.multiply(sum, sum, next);
        std::swap(sum, next);
      }
      if (sum.at.data != x.at.data) algebra_.copy(sum, x);
    }
    if constexpr (notes_of_blocks == 1) note_round_trips(x, 0, first_node);
  }

  void note_round_trips(const part& x, index note, index first_node) const {
    algebra_.copy(x.diagonal(), {{&round_trips_.at(note, first_node), 0, 1}, x.diagonal().shape});
  }

  std::optional<index> improving_node() const {
    const index count = round_trips_.shape.size();
    const host_buffer<value> trips(count);
    algebra_.owner.fetch(trips.begin(), round_trips_.at.data, static_cast<std::size_t>(count) * sizeof(value));
    for (index n = 0; n < count; ++n) {
      const value& trip = trips.begin()[n];
      if (!(trip == algebra_.constants.one) && !is_nan(trip)) return n % round_trips_.shape.cols;
    }
    return std::nullopt;
  }

  const Algebra& algebra_;
  scratch_matrix<value> identity_;
  scratch_matrix<value> spare_;
  // The diagonal as each block is closed, before a cycle can have run floats up to NaN; then the final diagonal.
  scratch_matrix<value> round_trips_;
};

/// 1 if Ring prefers the lesser of two rounded sums or products of T, and -1 if the greater. 0 if it does not round, or
/// if its functors are a user's own, whose rounding has no known size or direction.
template <class Ring, class T>
inline constexpr int worse_direction = one_of<Ring, min_plus> - one_of<Ring, max_plus>;
template <class Add, class Multiply, class Zero, class One, class T>
  requires one_of<decltype(named_for<T, T>(std::declval<Multiply>())), plus, multiplies>
inline constexpr int worse_direction<semiring<Add, Multiply, Zero, One>, T> =
    one_of<typename twin_of<Add>::type, minimum> - one_of<typename twin_of<Add>::type, maximum>;

/// `ring` with no functor that is fixed to a type, as std::plus<float> is.
template <class Ring>
auto at_any_width(const Ring& ring) {
  if constexpr (is_from_functors<Ring>) {
    return semiring{named(ring.add), named(ring.multiply), ring.zero, ring.one};
  } else {
    return ring;
  }
}

/// floyd_warshall::run() in double, on weights that are each made worse by the most that rounding can make them better.
/// So a cycle that improves here does so in exact arithmetic too.
template <choice Choice, class T, class Ring>
std::optional<index> close_cautiously(const matrix_algebra<Choice, T, Ring>& algebra, const matrix_part<T>& x) {
  // A weight goes through one addition for each squaring of each block, and through four more as blocks are joined.
  // Each rounds by half an epsilon, which leaves room for the one further squaring of a semiring made from functors.
  const index additions = (bits_for(widest_squared) + 4) * ceil_div(x.shape.rows, widest_squared);
  const double margin =
      static_cast<double>(worse_direction<Ring, T> * additions) * std::numeric_limits<double>::epsilon();

  auto ring = at_any_width(algebra.ring);
  using wide_algebra = matrix_algebra<Choice, double, decltype(ring)>;
  const wide_algebra wide{algebra.owner, ring};
  const scratch_matrix<double> worse(wide.owner, x.shape);
  wide.convert(read_only(x.at), worse.at, x.shape);
  // On the host, since a plain C++ file has no kernel for this.
  const host_buffer<double> weights(x.shape.size());
  const std::size_t bytes = static_cast<std::size_t>(x.shape.size()) * sizeof(double);
  wide.owner.fetch(weights.begin(), worse.at.data, bytes);
  for (double& weight : weights) {
    if (const double moved = weight + margin * std::abs(weight); std::isfinite(moved)) weight = moved;
  }
  upload(worse.at.data, weights.begin(), bytes);

  const auto improving = floyd_warshall<wide_algebra>::run(wide, worse);
  wide.convert(read_only(worse.at), x.at, x.shape);
  return improving;
}

/// Replaces `x`, a copy of the input, by its closure. Throws value_error if there is none.
template <class Chain, class T, class Ring = typename Chain::algebra_type::ring_type>
void close_in_place(const Chain& chain, const matrix_part<T>& x) {
  const auto& algebra = chain.algebra;
  auto improving = floyd_warshall<typename Chain::algebra_type>::run(algebra, x);
  constexpr bool rounds = one_of<T, float, double>;
  if constexpr (rounds && worse_direction<Ring, T> != 0) {
    if (improving) {  // Rounding alone can make a cycle of length 0 seem to improve.
      chain.load(x);
      improving = close_cautiously(algebra, x);
    }
  }
  if (!improving) return;
  constexpr bool may_be_rounding = rounds && worse_direction<Ring, T> == 0;
  throw value_error("closure: the walks from node " + std::to_string(*improving) +
                    " back to itself improve for ever, as on a negative cycle under min_plus" +
                    (may_be_rounding ? "; with these functors, rounding alone may be the cause" : ""));
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void closure(...) = delete;

/// Writes the sum over `ring` of the paths of any length between each two nodes to `out`, which may overlap `a`. Waits
/// for the GPU. Throws shape_error unless `a` is square and `out` has its shape, and value_error, with `out` untouched,
/// if a cycle improves for ever.
template <policy P, operand A, operand Out, detail::ring_argument Ring>
void closure(const P& policy, const A& a, Out&& out, const Ring& ring) {
  using namespace detail;
  static_assert(one_of<Ring, min_plus, max_plus, max_min, or_and> || is_from_functors<Ring>,
                "weft: this semiring has no closure; use min_plus, max_plus, max_min or or_and, or else matrix_power");
  const auto weights = to_input(a);
  rewrite_square("closure", policy, weights, to_output(out), ring, [&](const auto& chain, const auto& x) {
    close_in_place(chain, x);
    chain.store(x);
  });
}

/// Returns the closure of `a` over `ring`: under min_plus, the length of the shortest path between each two nodes.
template <policy P, operand A, detail::ring_argument Ring>
[[nodiscard]] auto closure(const P& policy, const A& a, const Ring& ring) {
  return detail::returned<detail::power_t<Ring, A>, 2>("closure", policy, detail::square_extent("closure", a),
                                                       [&](auto& out) { weft::closure(policy, a, out, ring); });
}

template <operand A, operand Out, detail::ring_argument Ring>
void closure(const A& a, Out&& out, const Ring& ring) {
  weft::closure(automatic, a, out, ring);
}

template <operand A, detail::ring_argument Ring>
[[nodiscard]] auto closure(const A& a, const Ring& ring) {
  return weft::closure(automatic, a, ring);
}

}  // namespace weft
