#include "number.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace weft::detail::files {
namespace {

static_assert(std::endian::native == std::endian::little, "a narrow integer must be the first bytes of a wide one");

template <class T>
T read_as(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write_as(T value, std::byte* to) {
  std::memcpy(to, &value, sizeof value);
}

template <class T8, class T16, class T32, class T64>
long double decode_integer(std::size_t size, const std::byte* from) {
  switch (size) {
    case 1: return read_as<T8>(from);
    case 2: return read_as<T16>(from);
    case 4: return read_as<T32>(from);
    default: return static_cast<long double>(read_as<T64>(from));
  }
}

constexpr std::uint16_t half_sign = 0x8000;

long double decode_floating(number_type type, const std::byte* from) {
  if (type.size == sizeof(double)) return read_as<double>(from);
  if (type.size == sizeof(float)) return read_as<float>(from);
  const auto bits = read_as<std::uint16_t>(from);
  const float value =
      type.kind == number_kind::bfloat ? __bfloat162float(__nv_bfloat16_raw{bits}) : __half2float(__half_raw{bits});
  // CUDA's conversions drop the sign of a NaN.
  return std::copysign(value, (bits & half_sign) != 0 ? -1.0F : 1.0F);
}

std::uint16_t half_bits(number_kind kind, double value) {
  const bool bfloat = kind == number_kind::bfloat;
  if (std::isnan(value)) {
    const unsigned quiet_nan = bfloat ? 0x7fc0 : 0x7e00;
    return static_cast<std::uint16_t>(std::signbit(value) ? quiet_nan | half_sign : quiet_nan);
  }
  return bfloat ? __nv_bfloat16_raw(__double2bfloat16(value)).x : __half_raw(__double2half(value)).x;
}

bool encode_floating(number_type type, long double value, std::byte* to) {
  const auto write = [&](auto rounded) {
    write_as(rounded, to);
    return !std::isinf(rounded) || std::isinf(value);
  };
  if (type.size == sizeof(double)) return write(static_cast<double>(value));
  if (type.size == sizeof(float)) return write(static_cast<float>(value));
  write_as(half_bits(type.kind, static_cast<double>(value)), to);
  return !std::isinf(decode_floating(type, to)) || std::isinf(value);
}

bool encode_integer(number_type type, long double value, std::byte* to) {
  const bool is_signed = type.kind == number_kind::signed_integer;
  const auto largest = static_cast<long double>(~std::uint64_t{0} >> (64 - 8 * type.size + (is_signed ? 1 : 0)));
  const long double smallest = is_signed ? -largest - 1 : 0;
  if (std::isnan(value) || value < smallest || value > largest) return false;
  const auto magnitude = static_cast<std::uint64_t>(std::abs(value));
  const std::uint64_t bits = value < 0 ? 0 - magnitude : magnitude;
  std::memcpy(to, &bits, type.size);
  return static_cast<long double>(magnitude) == std::abs(value);
}

number_type part_of(number_type complex) { return {number_kind::floating, complex.size / 2}; }

/// The shortest text for a value, with all the digits of a 64-bit integer.
std::string text_of(long double value) {
  std::array<char, 64> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  if (std::abs(value) < 1e20L && value == std::trunc(value)) {
    return {first, std::to_chars(first, last, value, std::chars_format::fixed).ptr};
  }
  const auto narrow = static_cast<double>(value);
  return {first, (narrow == value ? std::to_chars(first, last, narrow) : std::to_chars(first, last, value)).ptr};
}

}  // namespace

number decode(number_type type, const std::byte* from) {
  switch (type.kind) {
    case number_kind::boolean: return {.real = *from == std::byte{0} ? 0.0L : 1.0L};
    case number_kind::signed_integer:
      return {.real = decode_integer<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type.size, from)};
    case number_kind::unsigned_integer:
      return {.real = decode_integer<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type.size, from)};
    case number_kind::complex: {
      const number_type part = part_of(type);
      return {.real = decode_floating(part, from), .imag = decode_floating(part, from + part.size)};
    }
    default: return {.real = decode_floating(type, from)};
  }
}

bool encode(number_type type, const number& value, std::byte* to) {
  if (type.kind == number_kind::complex) {
    const number_type part = part_of(type);
    return encode_floating(part, value.real, to) && encode_floating(part, value.imag, to + part.size);
  }
  if (value.imag != 0) return false;
  if (type.kind == number_kind::boolean) {
    write_as(value.real != 0, to);
    return !std::isnan(value.real);
  }
  return is_integer(type) ? encode_integer(type, value.real, to) : encode_floating(type, value.real, to);
}

std::string why_refused(number_type type, const number& value) {
  std::string text = text_of(value.real);
  if (value.imag != 0) {
    text.append(std::signbit(value.imag) ? "" : "+").append(text_of(value.imag)).append("i");
    if (type.kind != number_kind::complex) {
      return text + " has an imaginary part, which " + name_of(type) + " cannot hold";
    }
  }
  if (type.kind == number_kind::boolean || (is_integer(type) && value.real != std::trunc(value.real))) {
    return text + " is not a whole number, so " + name_of(type) + " cannot hold it";
  }
  return text + " is outside the range of " + name_of(type);
}

std::string name_of(number_type type) {
  const std::string bits = std::to_string(8 * type.size);
  switch (type.kind) {
    case number_kind::boolean: return "bool";
    case number_kind::signed_integer: return "int" + bits;
    case number_kind::unsigned_integer: return "uint" + bits;
    case number_kind::bfloat: return "bfloat" + bits;
    case number_kind::complex: return "complex" + bits;
    default: return "float" + bits;
  }
}

}  // namespace weft::detail::files
