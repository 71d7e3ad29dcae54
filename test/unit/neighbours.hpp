// Clouds of points that strain a shortlist, and their nearest neighbours by a plain loop.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "support.hpp"
#include "weft/custom/tensor/nearest.hpp"

namespace support {

enum class cloud {
  uniform,
  far_away,
  lattice,
  equal,
  clusters,
  any_scale,
  outliers,
  tiny,
  huge,
  not_finite,
  shell,
  worst_rounding
};

inline constexpr std::array all_clouds{cloud::uniform,  cloud::far_away,   cloud::lattice,  cloud::equal,
                                       cloud::clusters, cloud::any_scale,  cloud::outliers, cloud::tiny,
                                       cloud::huge,     cloud::not_finite, cloud::shell,    cloud::worst_rounding};

/// Queries, or else points, of the given kind.
inline table<float> make_cloud(random_source& random, cloud kind, index rows, index cols, bool queries) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  index draw = 0;  // One for each row.
  return tabulate(rows, cols, [&](index i, index j) {
    if (j == 0) draw = random.between(0, 1 << 20);
    const double unit = random.real(-1, 1);
    const double value = [&]() -> double {
      switch (kind) {
        case cloud::uniform: return unit;
        case cloud::far_away: return 10000.0 * static_cast<double>(j % 5 - 2) + unit;
        case cloud::lattice: return j < 6 ? std::round(unit) : 3;
        case cloud::equal: return queries && i % 2 == 0 ? unit : 0.3;
        case cloud::clusters: return 1000.0 * static_cast<double>(draw >> j % 3 & 1) + unit / 100;
        case cloud::any_scale: return std::ldexp(unit, static_cast<int>(draw % 270) - 145);
        case cloud::outliers: return i % 50 == 7 ? unit * 1e6 : unit;
        case cloud::tiny: return std::ldexp(unit, -72);                              // Squares underflow.
        case cloud::huge: return std::ldexp(unit, 56 + static_cast<int>(draw % 8));  // Some distances overflow.
        case cloud::not_finite:
          if (draw % 7 != 0 || j != draw % cols) return unit;
          return std::array{infinity, -infinity, std::nan(""), -std::nan("")}[static_cast<std::size_t>(draw / 7 % 4)];
        case cloud::shell:  // All distances agree to six digits.
          return queries ? unit * 1e-6 : std::copysign(0.7, unit);
        case cloud::worst_rounding: {
          // As halves, even dimensions all round down and odd ones up, by as much as they can. Points with the even
          // ones are just the nearer, and those with the odd ones seem much nearer. The rest hold the centre at 0.
          const double edge = 1 + 0x1p-11 + (j % 2 == 0 ? -1 : 1) * 0x1p-17 * (1.5 + unit);
          if (queries || draw % 8 == j % 2) return edge;
          return draw % 8 == 1 ? -0x1p-14 : 0;
        }
      }
      return 0;
    }();
    return static_cast<float>(value);
  });
}

/// The distances and positions of the `keep` nearest points to one query.
inline std::vector<std::pair<float, index>> loop_nearest(const table<float>& x, const table<float>& y, index query,
                                                         index keep, bool nan_first) {
  std::vector<std::pair<float, index>> all;
  for (index j = 0; j < y.rows; ++j) {
    float sum = 0;
    for (index t = 0; t < y.cols; ++t) sum = std::fma(x(query, t) - y(j, t), x(query, t) - y(j, t), sum);
    all.emplace_back(sum, j);
  }
  std::partial_sort(all.begin(), all.begin() + keep, all.end(), [&](const auto& a, const auto& b) {
    if (std::isnan(a.first) != std::isnan(b.first)) return std::isnan(a.first) == nan_first;
    return std::isnan(a.first) ? a.second < b.second : a < b;
  });
  all.resize(static_cast<std::size_t>(keep));
  return all;
}

/// A search's outputs. They run opposite ways through memory.
class neighbours {
 public:
  neighbours(index queries, index keep, bool nan_first, bool with_values)
      : values_(keep, with_values ? queries : 0, -1), positions_(queries, keep, -1), nan_first_(nan_first) {}

  weft::detail::tensor::nearest_job job(weft::matrix_view<float> x, weft::matrix_view<float> y) {
    return {weft::detail::to_input(x).access(),
            weft::detail::to_input(y).access(),
            {x.rows(), y.rows(), x.cols()},
            positions_.cols(),
            nan_first_,
            {values_.empty() ? nullptr : values_.data(), 1, x.rows()},
            {positions_.data(), positions_.cols(), 1}};
  }

  /// How many results differ from the plain loop's, in the last query and every `step`th before it.
  index mistakes(const table<float>& x, const table<float>& y, index step = 1) const {
    const table<float> values{values_.rows(), values_.cols(), weft::to_host(values_)};
    const table<index> positions{x.rows, positions_.cols(), weft::to_host(positions_)};
    index count = 0;
    for (index i = x.rows - 1; i >= 0; i -= step) {
      index rank = 0;
      for (const auto& [distance, point] : loop_nearest(x, y, i, positions.cols, nan_first_)) {
        const float value = values.cols > 0 ? values(rank, i) : distance;
        if (positions(i, rank++) != point || !(std::isnan(distance) ? std::isnan(value) : value == distance)) ++count;
      }
    }
    return count;
  }

 private:
  weft::matrix<float> values_;
  weft::matrix<index> positions_;
  bool nan_first_;
};

}  // namespace support
