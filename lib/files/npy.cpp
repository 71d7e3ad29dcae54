#include "npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "capacity.hpp"
#include "casts.hpp"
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

/// Reverses the bytes of `count` numbers. Shifts of 16-bit halves vectorise on any processor, and a byte swap does not.
template <std::size_t Size>
void reverse_each(std::byte* bytes, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    std::array<std::uint16_t, Size / 2> halves;
    std::memcpy(halves.data(), bytes + i * Size, Size);
    for (std::size_t h = 0; h < halves.size(); ++h) {
      const std::uint16_t swapped = std::rotl(halves[halves.size() - 1 - h], 8);
      std::memcpy(bytes + i * Size + 2 * h, &swapped, 2);
    }
  }
}

void swap_bytes(number_type type, std::byte* elements, std::size_t count) {
  const std::size_t parts = type.kind == number_kind::complex ? 2 : 1;
  switch (type.size / parts) {
    case 2: return reverse_each<2>(elements, count * parts);
    case 4: return reverse_each<4>(elements, count * parts);
    case 8: return reverse_each<8>(elements, count * parts);
    default: return;
  }
}

/// Whether elements can be copied as they are. NumPy allows any byte as a bool, and C++ only 0 and 1.
bool same_bits(number_type from, number_type to) { return from == to && to.kind != number_kind::boolean; }

/// Copies bits where it can, because arithmetic would change a signalling NaN.
bool convert(number_type from_type, const std::byte* from, number_type to_type, std::byte* to) {
  if (from_type == float32 && to_type == bfloat16 && (from[0] | from[1]) == std::byte{0}) {
    std::memcpy(to, from + 2, 2);
    return true;
  }
  return encode(to_type, decode(from_type, from), to);
}

/// Returns how many elements were converted, which is fewer than `count` if `to_type` cannot hold the next.
std::size_t convert_all(number_type from_type, const std::byte* from, number_type to_type, std::byte* to,
                        std::size_t count) {
  if (same_bits(from_type, to_type)) {
    std::memcpy(to, from, count * to_type.size);
    return count;
  }
  if (cast_all(from_type, from, to_type, to, count)) return count;
  std::size_t i = 0;
  while (i < count && convert(from_type, from + i * from_type.size, to_type, to + i * to_type.size)) ++i;
  return i;
}

/// Copies `width` columns of `height` elements, which lie end to end, to rows that are `pitch` elements apart.
template <std::size_t Size>
void turn_columns(const std::byte* from, std::size_t height, std::size_t width, std::byte* to, std::size_t pitch) {
  for (std::size_t i = 0; i < height; ++i) {
    for (std::size_t j = 0; j < width; ++j)
      std::memcpy(to + (i * pitch + j) * Size, from + (j * height + i) * Size, Size);
  }
}

auto* column_turner(std::size_t size) {
  switch (size) {
    case 1: return turn_columns<1>;
    case 2: return turn_columns<2>;
    case 4: return turn_columns<4>;
    case 8: return turn_columns<8>;
    default: return turn_columns<16>;
  }
}

/// The row-major place of the nth element in Fortran's order.
std::size_t place_of_nth(const std::vector<std::size_t>& sizes, std::size_t nth) {
  std::size_t place = 0;
  for (const std::size_t size : sizes) {
    place = place * size + nth % size;
    nth /= size;
  }
  return place;
}

/// Reads a chunk at a time, so that the file is never in memory beside the result.
void read_and_convert(input_file& file, const npy_header& header, number_type type, std::byte* result) {
  if (header.rows == 0 || header.cols == 0) return;
  std::vector<std::size_t> sizes;
  std::ranges::copy_if(header.sizes, std::back_inserter(sizes), [](index size) { return size > 1; });
  const bool turns = header.fortran_order && sizes.size() > 1;
  // The first dimension against all the others.
  const std::size_t rows = sizes.empty() ? 1 : sizes.front();
  const std::size_t cols = static_cast<std::size_t>(header.rows * header.cols) / rows;
  // Turning needs many columns at once, to write whole cache lines.
  const std::size_t most = std::min(rows * cols, (std::size_t{1} << 17) / (turns ? 1 : header.type.size));
  std::vector<std::byte> chunk(most * header.type.size);
  std::vector<std::byte> columns(turns ? most * type.size : 0);
  for (std::size_t first = 0, count = 0; first < rows * cols; first += count) {
    count = std::min(most, rows * cols - first);
    // Whole columns, or a part of one.
    if (turns) count = rows <= most ? count / rows * rows : std::min(count, rows - first % rows);
    const auto place = [&](std::size_t nth) { return turns ? place_of_nth(sizes, nth) : nth; };
    const std::uint64_t chunk_byte = file.position();
    file.read(chunk.data(), count * header.type.size);
    if (header.big_endian) swap_bytes(header.type, chunk.data(), count);

    std::byte* const to = result + first * type.size;
    const std::size_t good = convert_all(header.type, chunk.data(), type, turns ? columns.data() : to, count);
    if (good < count) {
      const std::size_t offset = good * header.type.size;
      file.fail_at_byte(chunk_byte + offset, "at [" + std::to_string(place(first + good) / header.cols) + ", " +
                                                 std::to_string(place(first + good) % header.cols) + "], " +
                                                 why_refused(type, decode(header.type, chunk.data() + offset)));
    }
    const std::size_t height = std::min(rows, count);
    // With more than two dimensions, columns that follow each other in the file are not neighbours in the result.
    const std::size_t width = sizes.size() == 2 ? count / height : 1;
    for (std::size_t done = 0; turns && done < count; done += height * width) {
      column_turner(type.size)(columns.data() + done * type.size, height, width,
                               result + place(first + done) * type.size, cols);
    }
  }
}

}  // namespace

loaded_matrix read_npy(input_file& file, const load_request& request) {
  const npy_header header = read_npy_header(file);
  require_exact_length(file, header);
  if (const auto cause = why_too_large(header.rows, header.cols, request)) file.fail_at_byte(header.shape_byte, *cause);

  loaded_matrix result = allocate_matrix(header.rows, header.cols, request);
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
