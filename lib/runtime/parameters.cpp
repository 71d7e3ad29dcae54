// The checks on the positions, ranges and shares that calls are given, and their messages.
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>
#include <string>

#include "weft/core/errors.hpp"
#include "weft/detail/runtime/parameters.hpp"
#include "weft/detail/runtime/shape_checks.hpp"

namespace weft::detail {
namespace {

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

}  // namespace

progression progression_within(index first, index last, index step, index length, const char* of_what) {
  if (step == 0) throw value_error("slice: the step is 0");
  const index back = step < 0 ? 1 : 0;
  if (min_of(first, last) < -back || max_of(first, last) > length - back) {
    throw shape_error(joined("slice: {", first, ", ", last, ", ", step, "} does not lie within the ", length, " ",
                             of_what, "; nothing is counted from the end"));
  }
  const index distance = last - first;
  if (distance == 0 || (distance < 0) != (step < 0)) return {0, 0, 1};
  const index count = (distance + (step < 0 ? 1 : -1)) / step + 1;
  return {first, count, count > 1 ? step : 1};
}

void require_element(const char* call, extent shape, index row, index col) {
  if (row >= 0 && row < shape.rows && col >= 0 && col < shape.cols) return;
  throw value_error(shape.rank == 1
                        ? joined(call, ": index ", col, " is outside the ", shape.cols, " elements")
                        : joined(call, ": (", row, ", ", col, ") is outside the ", to_string(shape), " matrix"));
}

void require_choice(const char* call, index choices, index indices, extent shape) {
  if (choices == 0 && indices > 0)
    throw value_error(joined(call, ": there is nothing for an index to choose in ", to_string(shape)));
}

extent blocks_within(extent whole, extent block) {
  const auto divides = [](index part, index side) { return part > 0 ? side % part == 0 : part == 0 && side == 0; };
  require_shapes(divides(block.rows, whole.rows) && divides(block.cols, whole.cols), "batch", {"the matrix", whole},
                 {"a block", block}, "the blocks must divide the matrix");
  return {block.rows > 0 ? whole.rows / block.rows : 1, block.cols > 0 ? whole.cols / block.cols : 1};
}

void require_as_many_blocks(const char* call, const char* first, index first_count, const char* second,
                            index second_count) {
  if (first_count == second_count) return;
  throw shape_error(joined(call, ": ", first, " has ", first_count, " blocks but ", second, " has ", second_count,
                           "; batches must have as many"));
}

extent stacked_extent(const char* call, index count, extent block) {
  return {require_possible(call, {count, block.rows}).size(), block.cols};
}

void require_bin_count(index count, index keys) {
  require_choice("bincount", count, keys, require_possible("bincount", vector_extent(count)));
  if (count > largest<int>) throw value_error(joined("bincount: ", count, " bins are more than the most, 2^31 - 1"));
}

void require_share(const char* call, double q) {
  if (!(q >= 0 && q <= 1)) throw value_error(joined(call, ": q is ", q, "; it must be from 0 to 1"));
}

void require_integer_range(__int128_t low, __int128_t high, __int128_t least, __int128_t greatest) {
  if (low < high && low >= least && high - 1 <= greatest) return;
  const auto text = [](__int128_t n) { return static_cast<long double>(n); };
  throw value_error(joined(std::setprecision(21), "integers: the range is [", text(low), ", ", text(high), "); ",
                           low >= high ? "it must rise" : "its type does not hold all of that"));
}

template <class Real>
bin_of<Real> equal_bins(index count, double low, double high, bool of_integers) {
  const auto refusal = [&](const char* rule) {
    return value_error(joined("histogram: ", count, " bins from ", low, " to ", high, "; ", rule));
  };
  if (count < 1 || count > 1 << 30) throw refusal("there must be from 1 to 2^30 bins");
  const double size = max_of(std::abs(low), std::abs(high));
  if (!(low < high) || !std::isfinite(high - low) || size > std::numeric_limits<Real>::max()) {
    throw refusal("the range must rise, and be finite in the elements' type");
  }
  constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  const double step = (high - low) / static_cast<double>(count);
  const auto largest_edge = static_cast<Real>(size);
  if (step < largest_edge - std::nextafter(largest_edge, Real{0}) || 1 / step > std::numeric_limits<Real>::max()) {
    throw refusal("the elements' type cannot tell so many edges apart");
  }
  int exponent = 0;
  const bool is_exact =
      of_integers && std::frexp(step, &exponent) == 0.5 && low == std::floor(low) && size < 0x1p40 && step > 0x1p-12;
  const double bias = is_exact ? min_of(1.0, 1 / step) / 2 - 0.5 : -0.5;
  const double sure = is_exact ? 0.5 : 0.5 - epsilon * (2 * static_cast<double>(count) + 1 + size / step);
  return {static_cast<int>(count),
          low,
          step,
          static_cast<Real>(low),
          static_cast<Real>(high),
          static_cast<Real>(1 / step),
          static_cast<Real>(bias),
          static_cast<Real>(sure)};
}

template bin_of<float> equal_bins(index, double, double, bool);
template bin_of<double> equal_bins(index, double, double, bool);

}  // namespace weft::detail
