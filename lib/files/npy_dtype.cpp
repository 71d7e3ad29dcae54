#include "npy_dtype.hpp"

#include <algorithm>
#include <array>

namespace weft::detail::files {
namespace {

using enum number_kind;

struct dtype {
  number_type type;
  std::string_view code;  ///< The kind and the size in bytes, which is the spelling that NumPy writes.
  std::array<std::string_view, 10> aliases;
};

// C's types have the sizes of 64-bit Linux. A file whose writer had a 4-byte long is then refused as too short.
constexpr auto dtypes = std::to_array<dtype>({
    {{boolean, 1}, "b1", {"?", "bool", "bool_"}},
    {{signed_integer, 1}, "i1", {"b", "int8", "byte"}},
    {{signed_integer, 2}, "i2", {"h", "int16", "short"}},
    {{signed_integer, 4}, "i4", {"i", "int32", "intc"}},
    {{signed_integer, 8}, "i8", {"l", "q", "n", "p", "int64", "long", "longlong", "intp", "int", "int_"}},
    {{unsigned_integer, 1}, "u1", {"B", "uint8", "ubyte"}},
    {{unsigned_integer, 2}, "u2", {"H", "uint16", "ushort"}},
    {{unsigned_integer, 4}, "u4", {"I", "uint32", "uintc"}},
    {{unsigned_integer, 8}, "u8", {"L", "Q", "N", "P", "uint64", "ulong", "ulonglong", "uintp", "uint"}},
    {{floating, 2}, "f2", {"e", "float16", "half"}},
    {{floating, 4}, "f4", {"f", "float32", "single"}},
    {{floating, 8}, "f8", {"d", "float64", "double", "float"}},
    {{complex, 8}, "c8", {"F", "complex64", "csingle"}},
    {{complex, 16}, "c16", {"D", "complex128", "cdouble", "complex"}},
});

/// Whether `name` is `code`, with or without padding before the size: "f4", "f04", or Fortran's "f 4".
bool spells_code(std::string_view name, std::string_view code) {
  const std::size_t size = name.find_first_not_of(" +0", 1);
  return name.starts_with(code.front()) && size != std::string_view::npos && name.substr(size) == code.substr(1);
}

}  // namespace

std::optional<number_type> parse_npy_dtype(std::string_view descr) {
  const std::string_view name = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (name.empty()) return std::nullopt;  // It would match the unused aliases.
  for (const auto& [type, code, aliases] : dtypes) {
    if (spells_code(name, code) || std::ranges::find(aliases, name) != aliases.end()) return type;
  }
  return std::nullopt;
}

std::string format_npy_dtype(number_type type) {
  return std::string(type.size == 1 ? "|" : "<").append(std::ranges::find(dtypes, type, &dtype::type)->code);
}

}  // namespace weft::detail::files
