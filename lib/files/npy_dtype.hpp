// NumPy's spellings of element types.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weft/detail/runtime/file_formats.hpp"

namespace weft::detail::files {

/// The type that numpy.dtype makes of `descr`, such as "<f4", "f" or "float32", apart from its byte order.
/// Gives nothing if that is no element type of Weft's.
std::optional<number_type> parse_npy_dtype(std::string_view descr);

/// What NumPy writes for a little-endian type: "<f4". The type must not be bfloat16.
std::string format_npy_dtype(number_type type);

}  // namespace weft::detail::files
