// load_sparse, load with a semiring, and save of a sparse matrix.
#pragma once

#include "weft/containers/files.hpp"
#include "weft/containers/sparse.hpp"

namespace weft {
namespace detail {

template <class T, class Ring>
sparse<T> to_sparse(loaded_entries host, const Ring& ring) {
  sparse_pattern pattern({host.rows, host.cols}, host.count);
  pattern.set_from_host(host.offsets.get(), host.columns.get());
  host.offsets.reset();
  host.columns.reset();
  vector<T> values(host.count, uninitialized);
  upload(memory_of(values), host.values.get(), static_cast<std::size_t>(host.count) * sizeof(T));
  host.values.reset();
  return {std::move(pattern), std::move(values), host.has_duplicates, ring};
}

template <class T, class Ring>
std::optional<loaded_entries> entries_in(const std::string& path, bool becomes_dense) {
  return read_entries(path, {number_type_of<T>(), memory_capacity(), std::same_as<Ring, plus_times>, becomes_dense});
}

}  // namespace detail

/// Reads a file as load() does, but a `coordinate` file is never dense. Its duplicates are joined in their order by the
/// addition of `ring`, and any zeros that it lists are kept. Of a dense file, the zeros of `ring` are left out.
template <class T, semiring_like Ring = plus_times>
[[nodiscard]] sparse<T> load_sparse(const std::string& path, const Ring& ring = {}) {
  const detail::named_range marked("load_sparse");
  auto entries = detail::entries_in<T, Ring>(path, false);
  if (!entries) return sparse<T>(weft::load<T>(path), detail::zero_of<T>(ring));
  return detail::to_sparse<T>(std::move(*entries), ring);
}

/// load(), where duplicates are joined by the addition of `ring`, and its zero fills the places that a file omits.
template <class T, semiring_like Ring>
[[nodiscard]] matrix<T> load(const std::string& path, const Ring& ring) {
  const detail::named_range marked("load");
  auto entries = detail::entries_in<T, Ring>(path, true);
  if (!entries) return weft::load<T>(path);
  return detail::to_sparse<T>(std::move(*entries), ring).dense(detail::zero_of<T>(ring));
}

/// Writes a Matrix Market `coordinate` file. Throws io_error, also unless `path` ends in .mtx, and then leaves any old
/// file whole.
template <class T>
void save(const std::string& path, const sparse<T>& x) {
  using namespace detail;
  const named_range marked("save");
  const std::vector<index> offsets = to_host(x.offsets());
  const packed_indices columns = x.pattern().columns();
  const host_buffer<std::uint32_t> words(x.size() * columns.words);
  download(words.begin(), columns.data, static_cast<std::size_t>(words.end() - words.begin()) * sizeof(std::uint32_t));
  const host_buffer<T> values(x.size());
  download_elements(x.values(), values.begin());
  write_file(path, {number_type_of<T>(), values.begin(), x.rows(), x.cols(), 2, offsets.data(), words.begin()});
}

}  // namespace weft
