// Checked conversion of many elements at once, between the types that C++ has.
#pragma once

#include <cstddef>

#include "weft/detail/runtime/file_formats.hpp"

namespace weft::detail::files {

/// Gives `count` elements the values that decode() and encode() would. Returns false, with `to` unspecified, if
/// encode() would refuse any, or if a type is half or complex.
[[nodiscard]] bool cast_all(number_type from_type, const std::byte* from, number_type to_type, std::byte* to,
                            std::size_t count);

}  // namespace weft::detail::files
