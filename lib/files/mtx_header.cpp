#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "decimal.hpp"
#include "mtx.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail::files {
namespace {

template <class T>
T parse_keyword(const line_reader& lines, std::string_view word, const char* role,
                std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string known;
  for (const auto& [name, meaning] : choices) {
    if (lower_case(word) == name) return meaning;
    known.append(known.empty() ? "" : ", ").append(name);
  }
  lines.fail(std::string(role) + " is " + excerpt(word) + ", but must be one of: " + known);
}

mtx_header read_banner(line_reader& lines) {
  if (!lines.next()) lines.fail("the file is blank");
  const auto& words = lines.words();
  // A banner written by printf("%%MatrixMarket") has one percent sign. SciPy reads those too, and ignores any words
  // after the symmetry.
  const std::string mark = lower_case(words[0]);
  if ((mark != "%%matrixmarket" && mark != "%matrixmarket") || words.size() < 5) {
    lines.fail("expected a banner such as '%%MatrixMarket matrix coordinate real general', but found " +
               excerpt(lines.text()));
  }
  if (lower_case(words[1]) != "matrix") lines.fail("the object is " + excerpt(words[1]) + ", but must be matrix");

  mtx_header header;
  header.format = parse_keyword<mtx_format>(lines, words[2], "the format",
                                            {{"coordinate", mtx_format::coordinate}, {"array", mtx_format::array}});
  header.field = parse_keyword<mtx_field>(lines, words[3], "the field",
                                          {{"real", mtx_field::real},
                                           {"double", mtx_field::real},
                                           {"float", mtx_field::real},
                                           {"integer", mtx_field::integer},
                                           {"unsigned-integer", mtx_field::integer},
                                           {"complex", mtx_field::complex},
                                           {"pattern", mtx_field::pattern}});
  header.symmetry = parse_keyword<mtx_symmetry>(lines, words[4], "the symmetry",
                                                {{"general", mtx_symmetry::general},
                                                 {"symmetric", mtx_symmetry::symmetric},
                                                 {"skew-symmetric", mtx_symmetry::skew_symmetric},
                                                 {"hermitian", mtx_symmetry::hermitian}});
  if (header.format == mtx_format::array && header.field == mtx_field::pattern) {
    lines.fail("a pattern must be in coordinate format, not array");
  }
  return header;
}

/// How many values an array lists: all, or a lower triangle. A long double, so that no claim overflows.
long double array_entries(const mtx_header& header) {
  const auto rows = static_cast<long double>(header.rows);
  switch (header.symmetry) {
    case mtx_symmetry::general: return rows * static_cast<long double>(header.cols);
    case mtx_symmetry::skew_symmetric: return rows * (rows - 1) / 2;
    default: return rows * (rows + 1) / 2;
  }
}

}  // namespace

bool next_data_line(line_reader& lines) {
  while (lines.next()) {
    lines.drop_comment('%');
    if (!lines.words().empty()) return true;
  }
  return false;
}

mtx_header read_mtx_header(line_reader& lines) {
  mtx_header header = read_banner(lines);
  const bool sparse = header.format == mtx_format::coordinate;
  if (!next_data_line(lines)) lines.fail("the file ends before its size line");
  const auto& words = lines.words();
  if (words.size() != (sparse ? 3U : 2U)) {
    lines.fail(std::string("expected the size line, 'rows columns") + (sparse ? " entries" : "") + "', but found " +
               excerpt(lines.text()));
  }

  constexpr index most = std::numeric_limits<index>::max();
  header.rows = parse_index(lines, words[0], "the number of rows", 0, most);
  header.cols = parse_index(lines, words[1], "the number of columns", 0, most);
  const std::string shape = to_string({header.rows, header.cols});
  if (header.symmetry != mtx_symmetry::general && header.rows != header.cols) {
    lines.fail("the matrix is " + shape + ", but one with a symmetry must be square");
  }

  const long double entries =
      sparse ? static_cast<long double>(parse_index(lines, words[2], "the number of entries", 0, most))
             : array_entries(header);
  // Every entry takes a digit, and all but the last a line end.
  if (2 * entries - 1 > static_cast<long double>(lines.remaining())) {
    lines.fail("the file is truncated: " + std::to_string(lines.remaining()) +
               " bytes follow the size line, too few for " +
               (sparse ? std::string(words[2]) + " entries" : "a " + shape + " array"));
  }
  header.entries = static_cast<index>(entries);
  return header;
}

}  // namespace weft::detail::files
