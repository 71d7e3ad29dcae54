#include "decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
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

constexpr auto is_digit = [](char c) { return c >= '0' && c <= '9'; };

/// Respells Fortran's exponents with an 'e'. Fortran writes 1.0D+02 in double precision and 1.0Q+02 in quadruple,
/// and drops the letter to make room for a third digit: 1.0+100.
/// Gives `word` itself, or a view of `storage`: copying every word would double the time of a load.
std::string_view with_c_exponent(std::string_view word, std::string& storage) {
  const auto last_other = std::find_if_not(word.rbegin(), word.rend(), is_digit);
  std::string_view head(word.begin(), last_other.base());
  const std::size_t exponent_digits = word.size() - head.size();
  if (head.ends_with('+') || head.ends_with('-')) head.remove_suffix(1);
  if (head.empty()) return word;

  const std::string_view exponent = word.substr(head.size());
  const char mark = head.back();
  const bool signed_three_digits = exponent_digits == 3 && exponent.size() == 4;
  if (mark == 'D' || mark == 'd' || mark == 'Q' || mark == 'q') {
    head.remove_suffix(1);
  } else if (!signed_three_digits || mark == 'e' || mark == 'E' || head.find('.') == std::string_view::npos) {
    return word;
  }
  return storage.assign(head).append("e").append(exponent);
}

/// The powers of ten of a number's first and last digits other than 0: {2, -1} for 120.50.
struct digit_places {
  index first = 0;
  index last = 0;
};

/// `number` must be valid. Its digits tell what a rounded value cannot.
digit_places places_of(std::string_view number) {
  std::string storage;
  const std::string_view word = with_c_exponent(number, storage);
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

/// The nearest T, or nothing if the word is no number.
template <class T>
std::optional<T> to_floating(std::string_view word) {
  T value = 0;
  std::string storage;
  const std::errc error = convert(with_c_exponent(word, storage), value);
  if (error == std::errc{}) return value;
  if (error != std::errc::result_out_of_range) return std::nullopt;
  // std::from_chars gives this one error, and no value, for both too large and too small.
  const T magnitude = places_of(word).first > 0 ? std::numeric_limits<T>::infinity() : T{0};
  return word.starts_with('-') ? -magnitude : magnitude;
}

template <class T>
T parse_floating(const line_reader& lines, std::string_view word) {
  if (const auto value = to_floating<T>(word)) return *value;
  const bool comma = word.find(',') != std::string_view::npos;
  lines.fail(excerpt(word) + " is not a number" + (comma ? "; write a decimal point, and no commas" : ""));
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

std::optional<double> to_real(std::string_view word) { return to_floating<double>(word); }

long double parse_whole(const line_reader& lines, std::string_view word, const std::string& demand) {
  // Plain digits need no further checks. The sign of "-0" matters to a floating type.
  if (std::int64_t plain = 0; convert(word, plain) == std::errc{} && plain != 0) return static_cast<long double>(plain);
  const auto value = parse_floating<long double>(lines, word);
  if (std::isinf(value) && std::ranges::any_of(word, is_digit)) {
    lines.fail(excerpt(word) + " is outside the range of every integer type");
  }
  if (!std::isfinite(value) || places_of(word).last < 0) {
    lines.fail(excerpt(word) + " is not a whole number, " + demand);
  }
  return value;
}

}  // namespace weft::detail::files
