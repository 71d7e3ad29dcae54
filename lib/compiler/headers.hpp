// The headers that NVRTC reads. lib/cmake/embed_headers.cmake puts them into the library.
#pragma once

#include <span>

namespace weft::detail::compiler {

/// As they are written in an #include.
extern const std::span<const char* const> header_names;
extern const std::span<const char* const> header_texts;

/// Changes whenever any of them does.
extern const char* const header_digest;

}  // namespace weft::detail::compiler
