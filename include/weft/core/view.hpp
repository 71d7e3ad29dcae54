// The one class behind every lazy view.
#pragma once

#include <memory>
#include <utility>

#include "weft/core/access.hpp"

namespace weft {
namespace detail {

/// Keeps the containers behind a view alive.
using keeper = std::shared_ptr<const void>;

inline keeper share(keeper only) { return only; }

template <class... Rest>
keeper share(keeper first, keeper second, Rest... rest) {
  if (first && second && first != second) {
    return share(std::make_shared<std::pair<keeper, keeper>>(std::move(first), std::move(second)), std::move(rest)...);
  }
  return share(first ? std::move(first) : std::move(second), std::move(rest)...);
}

}  // namespace detail

/// A vector (rank 1) or matrix (rank 2) whose elements are read through `Access` by the algorithm that is given it.
/// It shares ownership of the containers that it reads, and is cheap to copy.
template <int Rank, class Access>
class view {
 public:
  using value_type = typename Access::value_type;
  using access_type = Access;
  static constexpr int rank = Rank;

  view(Access access, detail::extent shape, detail::keeper owner = {})
      : access_(std::move(access)), shape_{shape.rows, shape.cols, Rank}, owner_(std::move(owner)) {}

  // Assigning makes a variable view something else. To a temporary it would do nothing: weft::copy writes elements.
  view(const view&) = default;
  view(view&&) = default;  // NOLINT(performance-noexcept-move-constructor): a functor's move may throw.
  view& operator=(const view&) & = default;
  view& operator=(view&&) & = default;  // NOLINT(performance-noexcept-move-constructor)
  ~view() = default;

  index size() const { return shape_.size(); }
  index rows() const
    requires(Rank == 2)
  {
    return shape_.rows;
  }
  index cols() const
    requires(Rank == 2)
  {
    return shape_.cols;
  }

  /// The first element of a view of strided memory.
  auto* data() const
    requires detail::is_strided<Access>
  {
    return access_.data;
  }

  // What algorithms and other views are built from.
  const Access& access() const { return access_; }
  detail::extent shape() const { return shape_; }
  const detail::keeper& owner() const { return owner_; }
  view as_view() const& { return *this; }
  // A temporary hands its share on, so that a borrower can tell when the outermost view is the only owner.
  view as_view() && { return {access_, shape_, std::move(owner_)}; }

 private:
  Access access_;
  detail::extent shape_;
  detail::keeper owner_;
};

}  // namespace weft
