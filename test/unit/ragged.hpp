// What the tests of ragged lines share: lengths that are hard to share out, and an operator that does not commute.
#pragma once

#include <cmath>
#include <numeric>

#include "support.hpp"
#include "weft/weft.hpp"

namespace support {

enum class lengths { tiny, middling, skewed, mostly_empty, one_line };

inline constexpr lengths all_lengths[] = {lengths::tiny, lengths::middling, lengths::skewed, lengths::mostly_empty,
                                          lengths::one_line};

/// Offsets among `elements`, which leave a few out at either end.
inline std::vector<index> random_offsets(random_source& random, lengths kind, index elements) {
  std::vector<index> offsets{std::min(elements, random.between(0, 1) * random.between(0, 9))};
  const index end = std::max(offsets[0], elements - random.between(0, 1) * random.between(0, 9));
  const auto next_length = [&] {
    switch (kind) {
      case lengths::tiny: return random.between(0, 99) == 0 ? random.between(0, on_gpu ? 28 : 6) : random.between(0, 5);
      case lengths::middling: return random.between(1, on_gpu ? 9000 : 300);
      case lengths::skewed:
        return static_cast<index>(std::pow(static_cast<double>(elements), std::pow(random.real(0, 1), 3))) - 1;
      case lengths::mostly_empty: return random.between(0, 199) == 0 ? random.between(1, 400) : 0;
      default: return elements;
    }
  };
  while (offsets.back() < end) offsets.push_back(std::min(end, offsets.back() + next_length()));
  offsets.resize(offsets.size() + random.between(0, 1) * random.between(0, 3), end);
  return offsets;
}

/// `then`, on affine maps that are packed in one number so that plain C++ can use it.
WEFT_FUNCTOR(
    compose, (std::uint64_t f, std::uint64_t g) {
      return (f >> 32) * (g >> 32) << 32 | static_cast<std::uint32_t>(f * (g >> 32) + g);
    });

inline std::vector<std::uint64_t> random_maps(random_source& random, index count) {
  std::vector<std::uint64_t> maps(count);
  for (auto& map : maps) map = random.bits() | std::uint64_t{1} << 32;
  return maps;
}

/// `f(first, last)` of each line's elements.
template <class T, class F>
auto of_each_line(const std::vector<T>& x, const std::vector<index>& offsets, const F& f) {
  std::vector<decltype(f(x.begin(), x.end()))> results;
  results.reserve(offsets.size());
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i)
    results.push_back(f(x.begin() + offsets[i], x.begin() + offsets[i + 1]));
  return results;
}

/// `x` after `change(first, last)` on each line.
template <class T, class Change>
std::vector<T> with_each_line(std::vector<T> x, const std::vector<index>& offsets, const Change& change) {
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i) change(x.begin() + offsets[i], x.begin() + offsets[i + 1]);
  return x;
}

/// Whether the values are within `share` of those expected, with NaN at the same places.
template <class T>
bool are_near(const std::vector<T>& actual, const std::vector<double>& expected, double share) {
  return std::ranges::equal(actual, expected, [&](double x, double y) {
    return std::isnan(y) ? std::isnan(x) : x == y || std::abs(x - y) <= share * std::abs(y);
  });
}

template <class Iterator>
double mean_of(Iterator first, Iterator last) {
  return std::accumulate(first, last, 0.0) / static_cast<double>(last - first);
}

template <class Iterator>
double variance_of(Iterator first, Iterator last, index ddof) {
  const double mean = mean_of(first, last);
  const double squares =
      std::accumulate(first, last, 0.0, [&](double s, double x) { return s + (x - mean) * (x - mean); });
  return first == last ? mean : squares / static_cast<double>(last - first - ddof);
}

}  // namespace support
