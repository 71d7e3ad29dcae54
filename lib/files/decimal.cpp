#include "decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <system_error>

namespace weft::detail::files {
namespace {

/// std::from_chars on the whole of a word, with the leading '+' that it does not take.
template <class T>
std::errc convert(std::string_view word, T& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

/// The powers of ten of a number's first and last digits other than 0: {2, -1} for 120.50.
struct digit_places {
  index first = 0;
  index last = 0;
};

/// `word` must be a number. Its digits tell what a rounded value cannot.
digit_places places_of(std::string_view word) {
  const std::string_view digits = word.substr(0, word.find_first_of("eE"));
  const std::size_t first = digits.find_first_of("123456789");
  if (first == std::string_view::npos) return {};

  std::int32_t exponent = 0;
  if (digits.size() < word.size()) {
    const std::string_view written = word.substr(digits.size() + 1);
    if (convert(written, exponent) != std::errc{}) exponent = written.starts_with('-') ? INT32_MIN : INT32_MAX;
  }
  const auto point = static_cast<index>(std::min(digits.find('.'), digits.size()));
  const auto place = [&](std::size_t offset) {
    const index before_point = point - static_cast<index>(offset);
    return exponent + (before_point > 0 ? before_point - 1 : before_point);
  };
  return {.first = place(first), .last = place(digits.find_last_of("123456789"))};
}

/// std::from_chars gives one error for too large and too small, but a number that is too small rounds to zero.
template <class T>
T parse_floating(const line_reader& lines, std::string_view word) {
  T value = 0;
  const std::errc error = convert(word, value);
  if (error == std::errc{}) return value;
  if (error != std::errc::result_out_of_range) {
    const bool comma = word.find(',') != std::string_view::npos;
    lines.fail(excerpt(word) + " is not a number" + (comma ? "; write a decimal point, and no commas" : ""));
  }
  if (places_of(word).first > 0) lines.fail(excerpt(word) + " is outside the range of every element type");
  return word.starts_with('-') ? -T{0} : T{0};
}

}  // namespace

index parse_index(const line_reader& lines, std::string_view word, const char* role, index least, index most) {
  index value = 0;
  if (convert(word, value) != std::errc{} || value < least || value > most) {
    lines.fail(std::string(role) + " is " + excerpt(word) + ", but must be an integer from " + std::to_string(least) +
               " to " + std::to_string(most));
  }
  return value;
}

double parse_real(const line_reader& lines, std::string_view word) { return parse_floating<double>(lines, word); }

long double parse_whole(const line_reader& lines, std::string_view word, const std::string& demand) {
  const auto value = parse_floating<long double>(lines, word);
  if (!std::isfinite(value) || places_of(word).last < 0) {
    lines.fail(excerpt(word) + " is not a whole number, " + demand);
  }
  return value;
}

}  // namespace weft::detail::files
