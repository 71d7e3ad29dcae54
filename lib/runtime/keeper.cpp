#include "weft/detail/runtime/keeper.hpp"

#include <atomic>

namespace weft::detail {

struct keeper::holding {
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

keeper::keeper(std::shared_ptr<const void> memory, address_range allocation)
    : shared_(memory ? std::make_shared<holding>(std::move(memory)) : nullptr), allocation_(allocation) {}

keeper::keeper(const keeper& other) noexcept = default;
keeper& keeper::operator=(const keeper& other) noexcept = default;
keeper& keeper::operator=(keeper&& other) noexcept = default;
keeper::~keeper() = default;

bool keeper::is_lent() const { return shared_ && shared_->lent.load(std::memory_order_relaxed); }

void keeper::lend() const {
  if (shared_) shared_->lend();
}

keeper keeper::successor() const {
  keeper next = *this;
  if (shared_.use_count() == 2) next.shared_ = std::make_shared<holding>(nullptr, shared_);
  return next;
}

keeper keeper::with(const keeper& other) const {
  if (!other.shared_ || other.shared_ == shared_) return *this;
  if (!shared_) return other;
  keeper both;
  both.shared_ = std::make_shared<holding>(nullptr, shared_, other.shared_);
  return both;
}

}  // namespace weft::detail
