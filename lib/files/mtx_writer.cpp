#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string>

#include "mtx.hpp"
#include "number.hpp"
#include "weft/detail/device/access/packed_indices.hpp"

namespace weft::detail::files {
namespace {

number element(const save_request& request, index place) {
  const auto* const elements = static_cast<const std::byte*>(request.elements);
  return decode(request.type, elements + static_cast<std::size_t>(place) * request.type.size);
}

bool is_whole(number_type type) { return is_integer(type) || type.kind == number_kind::boolean; }

std::string field_name(const save_request& request) {
  if (request.type.kind == number_kind::complex) return "complex";
  if (!is_whole(request.type)) return "real";
  // SciPy reads "integer" as int64. Its own field for larger values is not standard, so only they get it.
  if (request.type == number_type{number_kind::unsigned_integer, sizeof(std::uint64_t)}) {
    for (index place = 0; place < request.count(); ++place) {
      if (element(request, place).real > std::numeric_limits<std::int64_t>::max()) return "unsigned-integer";
    }
  }
  return "integer";
}

template <class T>
void write_word(output_file& file, T value, char separator) {
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.data(), text.data() + text.size() - 1, value).ptr;
  *end = separator;
  file.write({text.data(), end + 1});
}

// Floating values are all written as doubles, which is how readers take them: fewer digits would be another value.
void write_value(output_file& file, number_type type, const number& value) {
  if (type.kind == number_kind::complex) {
    write_word(file, static_cast<double>(value.real), ' ');
    write_word(file, static_cast<double>(value.imag), '\n');
  } else if (!is_whole(type)) {
    write_word(file, static_cast<double>(value.real), '\n');
  } else if (value.real < 0) {
    write_word(file, static_cast<std::int64_t>(value.real), '\n');
  } else {
    write_word(file, static_cast<std::uint64_t>(value.real), '\n');
  }
}

}  // namespace

void write_mtx(output_file& file, const save_request& request) {
  const std::string field_to_shape =
      field_name(request) + " general\n" + std::to_string(request.rows) + " " + std::to_string(request.cols);
  // SciPy 1.17 crashes on an array with no rows, and reads the same matrix as coordinates.
  if (request.offsets != nullptr || request.rows == 0) {
    file.write("%%MatrixMarket matrix coordinate " + field_to_shape + " " + std::to_string(request.count()) + "\n");
    const packed_indices columns{request.columns, packed_indices::words_for(request.cols)};
    for (index row = 0; row < request.rows; ++row) {
      for (index n = request.offsets[row]; n < request.offsets[row + 1]; ++n) {
        write_word(file, row + 1, ' ');
        write_word(file, columns(0, n) + 1, ' ');
        write_value(file, request.type, element(request, n));
      }
    }
    return;
  }
  file.write("%%MatrixMarket matrix array " + field_to_shape + "\n");
  for (index col = 0; col < request.cols; ++col) {
    for (index row = 0; row < request.rows; ++row) {
      write_value(file, request.type, element(request, row * request.cols + col));
    }
  }
}

}  // namespace weft::detail::files
