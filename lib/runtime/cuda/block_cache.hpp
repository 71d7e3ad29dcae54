// A few small blocks of device memory, kept on the host to save a trip to CUDA's pool.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::detail {

struct memory_block {
  void* memory;
  std::size_t bytes;
};

class block_cache {
 public:
  explicit block_cache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  bool suits(std::size_t bytes) const { return bytes <= most_bytes_; }

  /// The newest block of just this size, or null.
  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(blocks_.rbegin(), blocks_.rend(), bytes, &memory_block::bytes);
    if (found == blocks_.rend()) return nullptr;
    void* const memory = found->memory;
    blocks_.erase(std::next(found).base());
    bytes_ -= bytes;
    return memory;
  }

  std::vector<memory_block> take_all() {
    const std::scoped_lock lock(mutex_);
    bytes_ = 0;
    return std::exchange(blocks_, {});
  }

  /// Adds a block, and returns those that there is now no room for: the oldest, or the block itself if it is too large.
  [[nodiscard]] std::vector<memory_block> put(memory_block block) {
    if (!suits(block.bytes)) return {block};
    const std::scoped_lock lock(mutex_);
    blocks_.push_back(block);
    bytes_ += block.bytes;
    auto kept = blocks_.begin();
    for (; bytes_ > most_bytes_ || blocks_.end() - kept > most_blocks; ++kept) bytes_ -= kept->bytes;
    std::vector<memory_block> evicted(blocks_.begin(), kept);
    blocks_.erase(blocks_.begin(), kept);
    return evicted;
  }

 private:
  static constexpr int most_blocks = 32;

  std::size_t most_bytes_;
  std::mutex mutex_;
  std::vector<memory_block> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace weft::detail
