// A share in the memory behind a container or view.
#pragma once

#include <memory>
#include <utility>

#include "weft/detail/runtime/region.hpp"

namespace weft::detail {

/// A captured graph points into containers, and nothing says which or for how long.
bool any_call_was_captured();

/// Keeps memory alive, and knows whether anything else may be looking at it.
class keeper {
 public:
  keeper() = default;

  /// Owns nothing, but knows the bounds of an allocation.
  explicit keeper(address_range allocation) : allocation_(allocation) {}

  keeper(std::shared_ptr<const void> memory, address_range allocation = {});

  // Views copy and drop shares at every step, so inlining these would be much of the time to compile a user's file.
  keeper(const keeper& other) noexcept;
  keeper(keeper&&) noexcept = default;
  keeper& operator=(const keeper& other) noexcept;
  keeper& operator=(keeper&& other) noexcept;
  ~keeper();

  /// Calls `release(resource)` when the last share goes, or if this throws.
  template <class T, class Release>
  keeper(T* resource, Release release) : keeper(std::shared_ptr<T>(resource, std::move(release))) {}

  /// The addresses that a pointer into the allocation may hold; none that is valid if its bounds are not known. The one
  /// past its end often starts another allocation, so that counts only if a pointer may have been given out.
  address_range allocation() const { return {allocation_.first, allocation_.end + (!shared_ || is_lent() ? 1 : 0)}; }

  /// Whether the memory goes when this share does.
  bool is_last() const { return shared_.use_count() == 1; }

  /// Records that a pointer to the memory has been given out. Nothing says when a pointer is dropped, so this lasts.
  void lend() const;

  bool is_lent() const;

  /// Whether a view, a pointer or a graph may still lead to the memory.
  bool is_watched() const { return shared_.use_count() > 1 || is_lent() || (shared_ && any_call_was_captured()); }

  /// A share that stands for this one, which is about to go but is const: it is the last if this one is.
  keeper successor() const;

  /// A share in the memory of both.
  keeper with(const keeper& other) const;

 private:
  struct holding;

  std::shared_ptr<holding> shared_;
  address_range allocation_{};
};

template <class... Rest>
keeper share(keeper first, const Rest&... rest) {
  ((first = first.with(rest)), ...);
  return first;
}

}  // namespace weft::detail
