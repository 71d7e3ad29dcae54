#include "npy.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "capacity.hpp"
#include "number.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail::files {
namespace {

// NumPy has no bfloat16, so it is stored as the float32 whose upper half it is.
constexpr number_type bfloat16{number_kind::bfloat, 2};
constexpr number_type float32{number_kind::floating, 4};

void require_exact_length(const input_file& file, const npy_header& header) {
  const std::string claim = "a " + to_string({header.rows, header.cols}) + " array of " + name_of(header.type);
  const auto rows = static_cast<std::uint64_t>(header.rows);
  const auto cols = static_cast<std::uint64_t>(header.cols);
  if (rows != 0 && cols > file.remaining() / header.type.size / rows) {
    file.fail_at_byte(file.position() + file.remaining(), "the file is truncated: " + std::to_string(file.remaining()) +
                                                              " bytes follow the header, too few for " + claim);
  }
  if (const std::uint64_t bytes = rows * cols * header.type.size; bytes < file.remaining()) {
    file.fail_at_byte(file.position() + bytes,
                      std::to_string(file.remaining() - bytes) + " more bytes follow the end of " + claim);
  }
}

void swap_bytes(number_type type, std::byte* element) {
  const std::size_t part = type.kind == number_kind::complex ? type.size / 2 : type.size;
  for (std::size_t first = 0; first < type.size; first += part) std::reverse(element + first, element + first + part);
}

/// Whether elements can be copied as they are. NumPy allows any byte as a bool, and C++ only 0 and 1.
bool same_bits(number_type from, number_type to) { return from == to && to.kind != number_kind::boolean; }

/// Copies bits where it can, because arithmetic would change a signalling NaN.
bool convert(number_type from_type, const std::byte* from, number_type to_type, std::byte* to) {
  if (same_bits(from_type, to_type)) {
    std::memcpy(to, from, to_type.size);
    return true;
  }
  if (from_type == float32 && to_type == bfloat16 && (from[0] | from[1]) == std::byte{0}) {
    std::memcpy(to, from + 2, 2);
    return true;
  }
  return encode(to_type, decode(from_type, from), to);
}

/// Reads a chunk at a time, so that the file is never in memory beside the result.
void read_and_convert(input_file& file, const npy_header& header, number_type type, std::byte* result) {
  constexpr std::size_t chunk_elements = std::size_t{1} << 14;
  const auto rows = static_cast<std::size_t>(header.rows);
  const auto cols = static_cast<std::size_t>(header.cols);
  std::vector<std::byte> chunk(chunk_elements * header.type.size);
  for (std::size_t first = 0; first < rows * cols; first += chunk_elements) {
    const std::size_t count = std::min(chunk_elements, rows * cols - first);
    const std::uint64_t chunk_byte = file.position();
    file.read(chunk.data(), count * header.type.size);
    for (std::size_t i = 0; i < count; ++i) {
      std::byte* const element = chunk.data() + i * header.type.size;
      if (header.big_endian) swap_bytes(header.type, element);
      const std::size_t nth = first + i;
      const std::size_t place = header.fortran_order ? nth % rows * cols + nth / rows : nth;
      if (convert(header.type, element, type, result + place * type.size)) continue;
      file.fail_at_byte(chunk_byte + i * header.type.size, "at [" + std::to_string(place / cols) + ", " +
                                                               std::to_string(place % cols) + "], " +
                                                               why_refused(type, decode(header.type, element)));
    }
  }
}

}  // namespace

loaded_matrix read_npy(input_file& file, const load_request& request) {
  const npy_header header = read_npy_header(file);
  require_exact_length(file, header);
  if (const auto cause = why_too_large(header.rows, header.cols, request)) file.fail_at_byte(header.shape_byte, *cause);

  loaded_matrix result = allocate_matrix(header.rows, header.cols, request.type);
  if (same_bits(header.type, request.type) && !header.big_endian && !header.fortran_order) {
    file.read(result.elements.get(), file.remaining());
  } else {
    read_and_convert(file, header, request.type, result.elements.get());
  }
  return result;
}

void write_npy(output_file& file, const save_request& request) {
  const bool widen = request.type == bfloat16;
  file.write(format_npy_header(widen ? float32 : request.type, request.rows, request.cols, request.rank));
  const std::string_view bytes(static_cast<const char*>(request.elements),
                               static_cast<std::size_t>(request.rows * request.cols) * request.type.size);
  if (!widen) {
    file.write(bytes);
    return;
  }
  for (std::size_t i = 0; i < bytes.size(); i += bfloat16.size) {
    const std::array<char, float32.size> wide{0, 0, bytes[i], bytes[i + 1]};
    file.write({wide.data(), wide.size()});
  }
}

}  // namespace weft::detail::files
