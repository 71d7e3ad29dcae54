// Words as numbers, whatever the locale. Each allows a leading '+', and reports a bad word at the current line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "line_reader.hpp"
#include "weft/detail/runtime/file_formats.hpp"

namespace weft::detail::files {

/// An integer from `least` to `most`. `role` names it in a message: "the row".
index parse_index(const line_reader& lines, std::string_view word, const char* role, index least, index most);

/// The nearest double, or inf or nan. A number beyond the range of double is infinite. An exponent may be Fortran's.
double parse_real(const line_reader& lines, std::string_view word);

/// As `parse_real`, but gives nothing for a word that is no number.
std::optional<double> to_real(std::string_view word);

/// A whole number in any notation, such as 12, 12.0 or 1.2e1. It is exact up to 2^64.
/// `demand` ends the message for any other number: "'1.5' is not a whole number, <demand>".
long double parse_whole(const line_reader& lines, std::string_view word, const std::string& demand);

}  // namespace weft::detail::files
