#include "capacity.hpp"

#include <array>
#include <charconv>

#include "../runtime/host.hpp"
#include "number.hpp"
#include "weft/core/errors.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail::files {
namespace {

std::string bytes_text(long double bytes) {
  std::array<char, 64> text{};
  char* const first = text.data();
  return std::string(first, std::to_chars(first, first + text.size(), bytes, std::chars_format::fixed, 0).ptr) +
         " bytes";
}

std::optional<std::string> why_unfit(long double device_bytes, long double host_bytes, std::size_t device_capacity) {
  const auto refusal = [&](long double needed, const char* memory, long double capacity) {
    return " needs " + bytes_text(needed) + ", but " + memory + " memory holds " + bytes_text(capacity);
  };
  if (const auto device = static_cast<long double>(device_capacity); device_bytes > device)
    return refusal(device_bytes, "device", device);
  // Reading the limits takes as long as a small file.
  static const auto host = static_cast<long double>(host_capacity());
  if (host_bytes > host) return refusal(host_bytes, "host", host);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_too_large(index rows, index cols, const load_request& request,
                                         std::optional<long double> beside_it_on_host) {
  // A long double cannot overflow here, and is exact for any size that might fit.
  const long double bytes =
      static_cast<long double>(rows) * static_cast<long double>(cols) * static_cast<long double>(request.type.size);
  if (const auto cause = why_unfit(bytes, beside_it_on_host ? bytes + *beside_it_on_host : 0, request.device_capacity))
    return "a dense " + to_string({rows, cols}) + " matrix of " + name_of(request.type) + *cause;
  // An empty matrix takes no memory, but the offsets along its other side must still fit an index.
  try {
    require_possible("load", {rows, cols}, request.type.size);
  } catch (const shape_error&) {
    return "a " + to_string({rows, cols}) + " matrix of " + name_of(request.type) + " is too large to index";
  }
  return std::nullopt;
}

std::optional<std::string> why_sparse_too_large(index rows, index cols, const entries_request& request,
                                                long double bytes, long double host_bytes) {
  const auto cause = why_unfit(bytes, host_bytes, request.device_capacity);
  if (!cause) return std::nullopt;
  return "a sparse " + to_string({rows, cols}) + " matrix of " + name_of(request.type) + *cause;
}

loaded_matrix allocate_matrix(index rows, index cols, const load_request& request) {
  if (request.place) {
    return {.rows = rows, .cols = cols, .elements = {static_cast<std::byte*>(request.place(rows, cols)), [](void*) {}}};
  }
  return {
      .rows = rows, .cols = cols, .elements = unset<std::byte>(rows * cols * static_cast<index>(request.type.size))};
}

}  // namespace weft::detail::files
