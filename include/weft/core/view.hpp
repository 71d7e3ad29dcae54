// The one class behind every lazy view.
#pragma once

#include <utility>

#include "weft/detail/device/access/accessor.hpp"
#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/dispatch/host_access.hpp"
#include "weft/detail/runtime/keeper.hpp"

namespace weft {
namespace detail {

/// The error of `row(m, 0) = row(m, 1)` shows this name.
struct write_the_elements_with_weft_copy_from_to_or_weft_fill {};

}  // namespace detail

/// A vector (rank 1) or matrix (rank 2) whose elements are read through `Access` by the algorithm that is given it.
/// It shares ownership of the containers that it reads, and is cheap to copy.
template <int Rank, class Access>
class view {
 public:
  using value_type = typename Access::value_type;
  using access_type = Access;
  static constexpr int rank = Rank;

  view(Access access, detail::extent shape, detail::keeper owner = {}, detail::broadcast stretches = {})
      : access_(std::move(access)),
        shape_{shape.rows, shape.cols, Rank},
        owner_(std::move(owner)),
        stretches_(stretches) {}

  // Assigning makes a variable view something else. To a temporary it would do nothing: weft::copy writes elements.
  view(const view&) = default;
  view(view&&) = default;  // NOLINT(performance-noexcept-move-constructor): a functor's move may throw.
  view& operator=(const view&) & = default;
  view& operator=(view&&) & = default;  // NOLINT(performance-noexcept-move-constructor)
  template <class X, class Advice = detail::write_the_elements_with_weft_copy_from_to_or_weft_fill>
  view& operator=(X&&) && = delete;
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
    owner_.lend();
    return access_.data;
  }

  WEFT_REFUSE_HOST_LOOPS;
  WEFT_REFUSE_HOST_INDEXING;

  template <std::same_as<bool> Bool, class Advice = detail::ask_for_one_bool_with_weft_equal_or_all_of_or_any_of>
  operator Bool() const = delete;

  // What algorithms and other views are built from.
  const Access& access() const { return access_; }
  detail::extent shape() const { return shape_; }
  const detail::keeper& owner() const { return owner_; }
  detail::broadcast stretches() const { return stretches_; }
  view as_view() const& { return *this; }
  // A temporary hands its share on, so that a borrower can tell when the outermost view is the only owner.
  view as_view() && { return {access_, shape_, std::move(owner_), stretches_}; }
  view as_view() const&& { return {access_, shape_, owner_.successor(), stretches_}; }

 private:
  Access access_;
  detail::extent shape_;
  detail::keeper owner_;
  detail::broadcast stretches_;
};

}  // namespace weft
