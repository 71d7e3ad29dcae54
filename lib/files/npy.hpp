// NumPy's .npy format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input_file.hpp"
#include "output_file.hpp"
#include "weft/detail/runtime/file_formats.hpp"

namespace weft::detail::files {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct npy_header {
  number_type type{};
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<index> sizes;
  index rows = 1;  ///< The product of all the sizes but the last.
  index cols = 1;
  std::uint64_t shape_byte = 0;  ///< Where the file states its shape, for messages.
};

/// Reads the header of a file that starts with `npy_magic`, and stops at the first element.
npy_header read_npy_header(input_file& file);

/// All that comes before the elements of a little-endian, row-major file. The type must not be bfloat16.
std::string format_npy_header(number_type type, index rows, index cols, int rank);

loaded_matrix read_npy(input_file& file, const load_request& request);

void write_npy(output_file& file, const save_request& request);

}  // namespace weft::detail::files
