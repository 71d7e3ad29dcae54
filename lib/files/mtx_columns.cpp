#include "mtx_columns.hpp"

#include <string_view>

#include "decimal.hpp"

namespace weft::detail::files {
namespace {

std::size_t words_in_value(mtx_field field) {
  switch (field) {
    case mtx_field::pattern: return 0;
    case mtx_field::complex: return 2;
    default: return 1;
  }
}

/// Only the start of the word counts, so that "2i" and the sign in "1 + 2i" are not taken for labels.
bool looks_like_number(std::string_view word) {
  return word.find_first_of("+-.0123456789") == 0 || to_real(word).has_value();
}

}  // namespace

mtx_columns::mtx_columns(const mtx_header& header)
    : header_(header), needed_(value_word() + words_in_value(header.field)) {}

void mtx_columns::check(const line_reader& lines) {
  const auto& words = lines.words();
  if (words.size() < needed_) lines.fail(expected_form(lines));
  if (header_.field == mtx_field::pattern) return;

  const bool number_follows = words.size() > needed_ && looks_like_number(words[needed_]);
  if (number_follows && header_.field != mtx_field::complex && to_real(words[needed_]) != 0.0) {
    // Integer coordinates are exempt: a complex number has real parts, and graphs often list a time after a weight.
    const bool array = header_.format == mtx_format::array;
    if (array || header_.field == mtx_field::real || header_.symmetry == mtx_symmetry::hermitian) {
      lines.fail(expected_form(lines) + "; " + excerpt(words[needed_]) +
                 " may be an imaginary part. If it is, change the banner's field to complex. If not, delete it" +
                 (array ? ", or give each value its own line" : ", or put % before it"));
    }
  }

  // A number on only some lines is no column. It may be the rest of a value such as "1 000".
  (number_follows ? line_with_number_ : line_without_number_) = lines.line();
  if (line_with_number_ != 0 && line_without_number_ != 0) {
    lines.fail("a number follows the value on line " + std::to_string(line_with_number_) + " but not on line " +
               std::to_string(line_without_number_) +
               ". If it is part of the value, remove the space. If not, delete it, or put % before it");
  }
}

bool mtx_columns::append(const mtx_columns& later, std::uint64_t earlier_lines) {
  if ((line_with_number_ | later.line_with_number_) != 0 && (line_without_number_ | later.line_without_number_) != 0)
    return false;
  if (later.line_with_number_ != 0) line_with_number_ = earlier_lines + later.line_with_number_;
  if (later.line_without_number_ != 0) line_without_number_ = earlier_lines + later.line_without_number_;
  return true;
}

std::string mtx_columns::expected_form(const line_reader& lines) const {
  std::string form = header_.format == mtx_format::coordinate ? "row column" : "";
  if (header_.field != mtx_field::pattern) {
    form.append(form.empty() ? "" : " ").append(header_.field == mtx_field::complex ? "real imaginary" : "value");
  }
  return "expected '" + form + "' on each line, but found " + excerpt(lines.text());
}

}  // namespace weft::detail::files
