// Floyd-Warshall in blocks, halved recursively, so that all of its work is products.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "weft/detail/dispatch/graphs/matrix_algebra.hpp"
#include "weft/detail/dispatch/graphs/survey.hpp"
#include "weft/detail/runtime/host_buffer.hpp"

namespace weft::detail {

// Up to this width a product takes a GPU little longer than its launch, and squaring needs fewer of them than halving.
inline constexpr index widest_squared = on_gpu ? 256 : 16;

template <class T>
struct surveyed_verdict {
  survey<T> weights;
  std::optional<index> improving;
};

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
    const floyd_warshall work(algebra, x.shape.rows, 0);
    return work.close_and_fetch(x, nullptr, 0);
  }

  /// run(), after a survey of the weights. One wait serves both.
  static surveyed_verdict<value> survey_and_run(const Algebra& algebra, const part& x) {
    surveyed_verdict<value> verdict;
    const floyd_warshall work(algebra, x.shape.rows, sizeof verdict.weights / sizeof(value));
    queue_survey<Algebra::chosen>(algebra.caller, read_only(x.at), x.shape,
                                  finite_range_in<value, typename Algebra::ring_type>(),
                                  reinterpret_cast<survey<value>*>(work.findings_.data()));
    verdict.improving = work.close_and_fetch(x, &verdict.weights, sizeof verdict.weights);
    return verdict;
  }

 private:
  /// `header` is how many values of `findings_` come before the round trips.
  floyd_warshall(const Algebra& algebra, index nodes, index header)
      : algebra_(algebra),
        identity_(algebra.caller, {min_of(nodes, widest_squared), min_of(nodes, widest_squared)}),
        spare_(algebra.caller, identity_.shape),
        findings_(algebra.caller, header + (notes_of_blocks + 1) * nodes),
        round_trips_{{findings_.data() + header, nodes, 1}, {notes_of_blocks + 1, nodes}} {
    algebra.caller.took("blocked Floyd-Warshall");
    algebra.set_to_identity(identity_);
    if constexpr (notes_of_blocks > 1) algebra.fill(round_trips_, algebra.constants.one);
  }

  std::optional<index> close_and_fetch(const part& x, void* header, std::size_t header_bytes) const {
    close(x, 0);
    note_round_trips(x, notes_of_blocks, 0);
    const index first = round_trips_.at.data - findings_.data();
    const index count = first + round_trips_.shape.size();
    const host_buffer<value> found(count);
    algebra_.caller.fetch(found.begin(), findings_.data(), static_cast<std::size_t>(count) * sizeof(value));
    if (header != nullptr) std::memcpy(header, found.begin(), header_bytes);
    for (index n = first; n < count; ++n) {
      const value& trip = found.begin()[n];
      if (!(trip == algebra_.constants.one) && !is_nan(trip)) return (n - first) % round_trips_.shape.cols;
    }
    return std::nullopt;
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
    const scratch_matrix<value> near_then_out(algebra_.caller, out.shape);
    const scratch_matrix<value> back_then_near(algebra_.caller, back.shape);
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
      const scratch_matrix<value> memory(algebra_.caller, x.shape);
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
      for (index steps = 1; steps < n; steps *= 2) {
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

  const Algebra& algebra_;
  scratch_matrix<value> identity_;
  scratch_matrix<value> spare_;
  scratch<value> findings_;  // All that the host fetches: a survey, if there is one, and then the round trips.
  // The diagonal as each block is closed, before a cycle can have run floats up to NaN; then the final diagonal.
  part round_trips_;
};

/// Throws value_error if floyd_warshall returned a node.
inline void require_no_improving_cycle(const std::optional<index>& node, const char* doubt = "") {
  if (!node) return;
  throw value_error("closure: the walks from node " + std::to_string(*node) +
                    " back to itself improve for ever, as on a negative cycle under min_plus" + doubt);
}

}  // namespace weft::detail
