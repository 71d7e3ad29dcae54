// Whether the matrix that a header claims can be held.
#pragma once

#include <optional>
#include <string>

#include "weft/detail/runtime/file_formats.hpp"

namespace weft::detail::files {

/// Says why a rows x cols matrix, with `scratch_bytes` of host memory beside it, is too large for the host or the
/// device. Gives nothing if it fits, and then neither rows * cols nor the size in bytes overflows.
std::optional<std::string> why_too_large(index rows, index cols, const load_request& request,
                                         long double scratch_bytes = 0);

/// The same for a sparse matrix, which takes `bytes`, and `host_bytes` as it is read.
std::optional<std::string> why_sparse_too_large(index rows, index cols, const entries_request& request,
                                                long double bytes, long double host_bytes);

/// An uninitialised matrix of a shape that `why_too_large` has passed.
loaded_matrix allocate_matrix(index rows, index cols, const load_request& request);

/// For memory that is about to be filled. The first touch of 4 KiB pages takes longer than reading a file does.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Such memory.
template <class T>
std::unique_ptr<T[]> unset(index count) {
  auto memory = std::make_unique_for_overwrite<T[]>(static_cast<std::size_t>(count));
  prefer_huge_pages(memory.get(), static_cast<std::size_t>(count) * sizeof(T));
  return memory;
}

}  // namespace weft::detail::files
