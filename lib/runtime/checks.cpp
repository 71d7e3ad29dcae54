// The checks on shapes and borrowed memory, and their messages.
#include <cstdlib>
#include <numeric>
#include <string>

#include "weft/core/errors.hpp"
#include "weft/core/semirings.hpp"
#include "weft/detail/device/bounds.hpp"
#include "weft/detail/runtime/memory.hpp"
#include "weft/detail/runtime/region.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail {
namespace {

using wide = __int128;

/// Leaves room to round a size up to whole tiles, and to add two offsets, without overflow.
constexpr wide most_bytes = wide{1} << 62;

std::string prefix(const char* call) { return std::string(call) + ": "; }

wide magnitude(index n) { return n < 0 ? -wide{n} : wide{n}; }

}  // namespace

std::string to_string(extent shape) {
  return shape.rank == 1 ? std::to_string(shape.cols) : std::to_string(shape.rows) + "x" + std::to_string(shape.cols);
}

void throw_bad_modulus(std::int64_t modulus) {
  throw value_error("modular: the modulus is " + std::to_string(modulus) + "; it must be positive");
}

void throw_mismatch(const char* call, named_extent first, named_extent second, const char* rule) {
  const auto describe = [](named_extent x) {
    return std::string(x.name) + " is " + to_string(x.shape) + (x.shape.rank == 1 ? " long" : "");
  };
  throw shape_error(prefix(call) + describe(first) + " but " + describe(second) + "; " + rule);
}

stretchable_extent common_extent(const char* call, std::initializer_list<stretchable_extent> operands) {
  stretchable_extent all{{1, 1, 0}, {true, true}};
  for (const auto& [shape, stretches] : operands) {
    const bool fits = (stretches.down || all.stretches.down || shape.rows == all.shape.rows) &&
                      (stretches.across || all.stretches.across || shape.cols == all.shape.cols);
    require_shapes(fits, call, {"the first operand", all.shape}, {"another", shape}, "the shapes must match");
    all = {{stretches.down ? all.shape.rows : shape.rows, stretches.across ? all.shape.cols : shape.cols,
            max_of(all.shape.rank, shape.rank)},
           {all.stretches.down && stretches.down, all.stretches.across && stretches.across}};
  }
  require_possible(call, all.shape);
  return all;
}

extent require_possible(const char* call, extent shape, std::size_t element_size) {
  if (shape.rows < 0 || shape.cols < 0) {
    throw shape_error(prefix(call) + "the size " + to_string(shape) + " is negative");
  }
  const wide count = wide{shape.rows} * shape.cols;
  if (count > most_bytes || count * element_size > most_bytes || max_of(shape.rows, shape.cols) > most_bytes) {
    throw shape_error(prefix(call) + "the size " + to_string(shape) + " is too large to index");
  }
  return shape;
}

void require_inside(const char* call, extent whole, index row, index col, extent part) {
  const auto fits = [](index start, index length, index limit) {
    return start >= 0 && length >= 0 && start <= limit && length <= limit - start;
  };
  if (fits(row, part.rows, whole.rows) && fits(col, part.cols, whole.cols)) return;
  throw shape_error(prefix(call) + "the " + to_string(part) + " block at row " + std::to_string(row) + ", column " +
                    std::to_string(col) + " does not lie within the " + to_string(whole) + " matrix");
}

void throw_out_of_range(const char* what, index at, index size) {
  throw value_error(prefix(what) + "index " + std::to_string(at) + " is outside the extent " + std::to_string(size));
}

void require_distinct_elements(const char* call, const region& output) {
  const auto [rows, cols, rank] = output.shape;
  const index down = std::abs(output.row_step);
  const index across = std::abs(output.col_step);
  if (rows == 0 || cols == 0 || (across > 0 && down >= cols * across)) return;
  bool repeats = (rows > 1 && down == 0) || (cols > 1 && across == 0);
  if (down > 0 && across > 0) {
    // The nearest two elements with one address are across/g rows and down/g columns apart.
    const index g = std::gcd(down, across);
    repeats = across / g < rows && down / g < cols;
  }
  if (!repeats) return;
  const auto stride = [&](index step) { return std::to_string(step / output.element_size); };
  throw value_error(prefix(call) + "the output is " + to_string(output.shape) + " with stride " +
                    (rank == 2 ? stride(output.row_step) + " by " : "") + stride(output.col_step) +
                    ", which puts two of its elements at one address");
}

void require_usable(const char* call, const borrowed& memory) {
  const extent shape = require_possible(call, memory.shape, memory.element_size);
  const auto too_long = [&](index stride, index count) {
    const wide elements = magnitude(stride) * max_of<index>(count, 1);
    return elements > most_bytes || elements * memory.element_size > most_bytes / 2;
  };
  if (too_long(memory.row_stride, shape.rows) || too_long(memory.col_stride, shape.cols)) {
    throw shape_error(prefix(call) + "the size " + to_string(shape) + " is too large to index at these strides");
  }
  if (shape.size() == 0) return;
  if (memory.origin == nullptr)
    throw value_error(prefix(call) + "the pointer is null but the size is " + to_string(shape));
  if (reinterpret_cast<std::uintptr_t>(memory.origin) % memory.alignment != 0) {
    throw value_error(prefix(call) + "the pointer is not a multiple of " + std::to_string(memory.alignment) +
                      ", the alignment of its elements");
  }
  require_reachable(call, memory.origin);
}

element_span span_of_blocks(const borrowed& first, index count, index stride) {
  const char* const call = "batch_view";
  const auto [rows, cols, rank] = require_possible(call, first.shape, first.element_size);
  if (require_possible(call, {count, first.shape.size()}, first.element_size).size() == 0) return {0, 0};
  require_usable(call, first);
  require_usable(call, {first.origin, {count, 1}, stride, 0, first.element_size, first.alignment});
  wide low = 0;
  wide high = 0;
  for (const index reach : {(rows - 1) * first.row_stride, (cols - 1) * first.col_stride, (count - 1) * stride})
    (reach < 0 ? low : high) += magnitude(reach);
  if ((low + high + 1) * first.element_size > most_bytes)
    throw shape_error(prefix(call) + "the blocks are too large to index at these strides");
  return {-static_cast<index>(low), static_cast<index>(low + high + 1)};
}

}  // namespace weft::detail
