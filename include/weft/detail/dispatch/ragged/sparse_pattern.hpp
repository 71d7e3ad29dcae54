// Where the entries of a sparse matrix are. No element type has a part in that, so the library has all of it compiled.
#pragma once

#include <cstdint>

#include "weft/containers/vector.hpp"
#include "weft/core/device.hpp"
#include "weft/detail/device/access/packed_indices.hpp"
#include "weft/detail/device/ragged/tiles.hpp"

namespace weft::detail {

/// Calls `work(caller)` after the work that Weft has queued, and waits, as the constructors of containers do.
template <class Work>
void complete_now(const char* name, extent shape, const Work& work) {
  synchronize();
  const side_stream stream(name);
  const waiting_call waiting(name, stream.get());
  call caller(name, automatic.on(stream), {shape});
  work(caller);
  call::wait_for(stream.get(), name);
}

/// Compressed rows. The columns of a row's entries never fall. Every function here is complete when it returns.
class sparse_pattern {
 public:
  sparse_pattern() = default;
  sparse_pattern(const sparse_pattern& other)
      : shape_(other.shape_),
        offsets_(other.offsets_),
        words_(other.words_),
        splits_(other.splits_),
        known_(other.known_) {
    known_.splits = memory_of(splits_);
  }
  sparse_pattern(sparse_pattern&& other) noexcept { swap(*this, other); }
  sparse_pattern& operator=(sparse_pattern other) noexcept {
    swap(*this, other);
    return *this;
  }
  ~sparse_pattern() = default;

  /// Room for `entries`, unset. Throws shape_error for an impossible shape.
  sparse_pattern(extent shape, index entries);

  /// The pattern of entries at these places, duplicates included. Sets `order` to which of them each of its own is.
  /// Throws value_error for an index out of range.
  sparse_pattern(extent shape, const vector<index>& rows, const vector<index>& cols, vector<index>& order);

  extent shape() const { return shape_; }
  index size() const { return words_.size() / columns().words; }

  /// A pattern of no rows may have none of these.
  const vector<index>& offsets() const { return offsets_; }
  stored_lines lines() const { return {offsets_.as_view().access(), shape_.rows, size(), true, known_}; }

  packed_indices columns() const {
    return {const_cast<std::uint32_t*>(words_.as_view().access().data), packed_indices::words_for(shape_.cols)};
  }
  view<1, packed_indices> column_view() const { return {columns(), vector_extent(size()), words_.as_view().owner()}; }

  /// The row of each entry.
  vector<index> rows() const;

  /// Keeps one entry for each place. Returns where the entries of each place started, and then their count; or nothing,
  /// if no place had two.
  vector<index> drop_duplicates();

  /// Sets all of it from host memory, where the columns are packed as here.
  void set_from_host(const index* offsets, const void* columns);

  friend void swap(sparse_pattern& a, sparse_pattern& b) noexcept {
    std::swap(a.shape_, b.shape_);
    swap(a.offsets_, b.offsets_);
    swap(a.words_, b.words_);
    swap(a.splits_, b.splits_);
    std::swap(a.known_, b.known_);
  }

 private:
  /// Cuts the rows once for all products with a vector of 4-byte numbers.
  void find_tiles();

  extent shape_;
  vector<index> offsets_;
  vector<std::uint32_t> words_;
  vector<path_split> splits_;
  known_tiles known_;
};

}  // namespace weft::detail
