// A share in the memory behind a container or view.
#pragma once

#include <atomic>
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

  template <class T>
  keeper(std::shared_ptr<T> memory, address_range allocation = {})
      : shared_(memory ? std::make_shared<holding>(std::move(memory)) : nullptr), allocation_(allocation) {}

  /// Calls `release(resource)` when the last share goes, or if this throws.
  template <class T, class Release>
  keeper(T* resource, Release release) : keeper(std::shared_ptr<T>(resource, std::move(release))) {}

  /// The addresses that a pointer into the allocation may hold; none that is valid if its bounds are not known. The one
  /// past its end often starts another allocation, so that counts only if a pointer may have been given out.
  address_range allocation() const { return {allocation_.first, allocation_.end + (!shared_ || is_lent() ? 1 : 0)}; }

  /// Whether the memory goes when this share does.
  bool is_last() const { return shared_.use_count() == 1; }

  /// Records that a pointer to the memory has been given out. Nothing says when a pointer is dropped, so this lasts.
  void lend() const {
    if (shared_) shared_->lend();
  }

  bool is_lent() const { return shared_ && shared_->lent.load(std::memory_order_relaxed); }

  /// Whether a view, a pointer or a graph may still lead to the memory.
  bool is_watched() const { return shared_.use_count() > 1 || is_lent() || (shared_ && any_call_was_captured()); }

  /// A share that stands for this one, which is about to go but is const: it is the last if this one is.
  keeper successor() const {
    keeper next = *this;
    if (shared_.use_count() == 2) next.shared_ = std::make_shared<holding>(nullptr, shared_);
    return next;
  }

  /// A share in the memory of both.
  keeper with(const keeper& other) const {
    if (!other.shared_ || other.shared_ == shared_) return *this;
    if (!shared_) return other;
    keeper both;
    both.shared_ = std::make_shared<holding>(nullptr, shared_, other.shared_);
    return both;
  }

 private:
  struct holding {
    explicit holding(std::shared_ptr<const void> own, std::shared_ptr<holding> first = {},
                     std::shared_ptr<holding> second = {})
        : memory(std::move(own)), parts{std::move(first), std::move(second)} {}

    void lend() {
      if (lent.load(std::memory_order_relaxed)) return;
      for (const auto& part : parts) {
        if (part) part->lend();
      }
      lent.store(true, std::memory_order_relaxed);
    }

    std::shared_ptr<const void> memory;
    std::shared_ptr<holding> parts[2];
    std::atomic<bool> lent = false;
  };

  std::shared_ptr<holding> shared_;
  address_range allocation_{};
};

template <class... Rest>
keeper share(keeper first, const Rest&... rest) {
  ((first = first.with(rest)), ...);
  return first;
}

}  // namespace weft::detail
