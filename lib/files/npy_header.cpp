#include <algorithm>
#include <charconv>
#include <set>
#include <span>
#include <vector>

#include "npy.hpp"
#include "npy_dtype.hpp"

namespace weft::detail::files {
namespace {

/// Parses the header's Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class dictionary_parser {
 public:
  /// `text` is what was last read from `file`.
  dictionary_parser(const input_file& file, std::string_view text) : file_(&file), rest_(text) {}

  npy_header parse() {
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    while (!accept("}")) {
      const std::string_view key = parse_string();
      if (missing.erase(key) == 0) fail("the header has an unknown or repeated key, " + excerpt(key));
      expect(":");
      if (key == "descr") {
        parse_dtype();
      } else if (key == "shape") {
        parse_shape();
      } else {
        header_.fortran_order = accept("True");
        if (!header_.fortran_order && !accept("False")) fail_expecting("True or False");
      }
      if (!next_is("}")) expect(",");
    }
    if (!missing.empty()) fail("the header has no " + excerpt(*missing.begin()));
    skip_spaces();
    if (!rest_.empty()) fail_expecting("nothing more");
    return header_;
  }

 private:
  void parse_dtype() {
    if (next_is("[")) fail("the array is structured (it has named fields); save each field as an array of its own");
    const std::uint64_t start = byte();
    const std::string_view descr = parse_string();
    const auto type = parse_npy_dtype(descr);
    if (!type) {
      file_->fail_at_byte(start, "the dtype " + excerpt(descr) +
                                     " is not bool, an integer, float16, float32, float64, complex64 or complex128");
    }
    header_.type = *type;
    header_.big_endian = descr.starts_with('>');
  }

  void parse_shape() {
    skip_spaces();
    header_.shape_byte = byte();
    std::vector<index>& sizes = header_.sizes;
    expect("(");
    while (!accept(")")) {
      sizes.push_back(parse_size());
      if (!next_is(")")) expect(",");
    }
    if (sizes.empty()) return;
    header_.cols = sizes.back();
    for (const index size : std::span(sizes).first(sizes.size() - 1)) {
      if (__builtin_mul_overflow(header_.rows, size, &header_.rows))
        file_->fail_at_byte(header_.shape_byte, "the array has too many rows to index");
    }
  }

  index parse_size() {
    index size = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (error != std::errc{} || size < 0) fail_expecting("a size from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 wrote (2L, 3L).
    return size;
  }

  std::string_view parse_string() {
    if (next_is("u'")) accept("u");  // Python 2 wrote u'<f4'.
    const std::size_t close = next_is("'") || next_is("\"") ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) fail_expecting("a quoted string");
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return text;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool next_is(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(excerpt(token));
  }

  [[nodiscard]] std::uint64_t byte() const { return file_->position() - rest_.size(); }

  [[noreturn]] void fail(const std::string& cause) const { file_->fail_at_byte(byte(), cause); }

  [[noreturn]] void fail_expecting(const std::string& wanted) const {
    fail("expected " + wanted + " in the header, but found " + (rest_.empty() ? "its end" : excerpt(rest_)));
  }

  const input_file* file_;
  std::string_view rest_;
  npy_header header_;
};

void require_header_bytes(const input_file& file, std::size_t bytes) {
  if (bytes <= file.remaining()) return;
  file.fail_at_byte(file.position() + file.remaining(),
                    "the file is truncated: its header runs to byte " + std::to_string(file.position() + bytes));
}

std::size_t read_little_endian(input_file& file, std::size_t bytes) {
  require_header_bytes(file, bytes);
  std::size_t value = 0;
  file.read(&value, bytes);
  return value;
}

}  // namespace

npy_header read_npy_header(input_file& file) {
  file.read(npy_magic.size());
  const std::size_t major = read_little_endian(file, 1);
  const std::size_t minor = read_little_endian(file, 1);
  if (major < 1 || major > 3 || minor != 0) {
    file.fail_at_byte(npy_magic.size(), "the .npy version is " + std::to_string(major) + "." + std::to_string(minor) +
                                            ", but only 1.0, 2.0 and 3.0 are known");
  }
  const std::size_t length = read_little_endian(file, major == 1 ? 2 : 4);
  require_header_bytes(file, length);
  // Only a structured dtype needs a long header, and its first part is enough to say so.
  constexpr std::size_t longest = std::size_t{1} << 20;
  const std::string text = file.read(std::min(length, longest));
  const npy_header header = dictionary_parser(file, text).parse();
  if (length > longest) file.fail_at_byte(file.position(), "the header is longer than 1 MiB");
  return header;
}

std::string format_npy_header(number_type type, index rows, index cols, int rank) {
  std::string text = "{'descr': '" + format_npy_dtype(type);
  text += "', 'fortran_order': False, 'shape': (";
  text += rank == 1 ? std::to_string(cols) + "," : std::to_string(rows) + ", " + std::to_string(cols);
  text += "), }";

  // The format aligns the elements to 64 bytes. Two sizes of 19 digits still end before byte 128.
  constexpr std::size_t length = 128 - npy_magic.size() - 4;
  text.resize(length - 1, ' ');
  return std::string(npy_magic) + std::string{1, 0, static_cast<char>(length), 0} + text + '\n';
}

}  // namespace weft::detail::files
