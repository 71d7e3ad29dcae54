#include <array>
#include <new>
#include <string_view>

#include "input_file.hpp"
#include "mtx_entries.hpp"
#include "npy.hpp"
#include "output_file.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/runtime/file_formats.hpp"

namespace weft::detail {
namespace {

struct foreign_format {
  std::string_view magic;
  const char* advice;
};

/// What people have in hand when they mean to load a matrix. "No banner" would not tell them what to do.
constexpr auto foreign_formats = std::to_array<foreign_format>({
    {"\x1f\x8b", "the file is compressed with gzip; unpack it first"},
    {"PK\x03\x04", "the file is a zip archive, such as .npz; unpack it first"},
    {"\xff\xfe", "the text is UTF-16; save it as UTF-8 or ASCII"},
    {"\xfe\xff", "the text is UTF-16; save it as UTF-8 or ASCII"},
});

bool has_extension(const std::string& path, std::string_view extension) {
  return files::lower_case(path).ends_with(extension);
}

/// Returns `npy(file)` or `mtx(file)`, by what the file is.
template <class Npy, class Mtx>
auto read_as(const std::string& path, const Npy& npy, const Mtx& mtx) {
  files::input_file file(path);
  if (file.remaining() == 0) file.fail("the file is empty");
  for (const auto& [magic, advice] : foreign_formats) {
    if (file.starts_with(magic)) file.fail_at_byte(0, advice);
  }
  try {
    if (file.starts_with(files::npy_magic)) return npy(file);
    if (has_extension(path, ".npy") && !file.starts_with("%")) {
      file.fail_at_byte(0, "the file does not start with " + files::excerpt(files::npy_magic) + ", so it is not .npy");
    }
    return mtx(file);
  } catch (const std::bad_alloc&) {
    file.fail("too little host memory is free to read it");
  }
}

}  // namespace

loaded_matrix read_file(const std::string& path, const load_request& request) {
  return read_as(
      path, [&](files::input_file& file) { return files::read_npy(file, request); },
      [&](files::input_file& file) { return files::read_mtx(file, request); });
}

std::optional<loaded_entries> read_entries(const std::string& path, const entries_request& request) {
  using result = std::optional<loaded_entries>;
  const auto of_mtx = [&](files::input_file& file) {
    files::mtx_values data(file, request.type);
    return data.header().format == files::mtx_format::array ? result() : files::read_mtx_entries(data, request);
  };
  return read_as(path, [](files::input_file& /*file*/) { return result(); }, of_mtx);
}

void write_file(const std::string& path, const save_request& request) {
  const bool npy = has_extension(path, ".npy");
  if (request.offsets != nullptr && !has_extension(path, ".mtx"))
    throw io_error("save: " + path + ": the name of a sparse matrix must end in .mtx; for .npy, save its dense()");
  if (!npy && !has_extension(path, ".mtx")) {
    throw io_error("save: " + path + ": the name must end in .npy or .mtx, which chooses the format");
  }
  files::output_file file(path);
  if (npy) {
    files::write_npy(file, request);
  } else {
    files::write_mtx(file, request);
  }
  file.commit();
}

}  // namespace weft::detail
