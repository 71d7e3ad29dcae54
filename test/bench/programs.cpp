// The steps of whole programs, from plain C++, on 2^28 floats unless their shape says otherwise. Each result is checked
// against another way to get it.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <string>

#include "program_peers.hpp"
#include "track.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

using weft::all;
using weft::rows;
namespace views = weft::views;

constexpr index elements = 1 << 28;
constexpr double size = 4.0 * elements;

class track : public copy_track {
 public:
  /// Times a copy of `from`, whose last element `expected()` works out by itself.
  template <class From, class To>
  void time_copy(const std::string& job, const std::string& shape, const From& from, To to,
                 const std::function<float()>& expected, double passes = 2) const {
    const auto is_right = [&] { return std::abs(weft::get(to, to.rows() - 1, to.cols() - 1) - expected()) < 1e-4F; };
    time(job, shape, passes * 4 * static_cast<double>(to.size()), {{"Weft", [&] { weft::copy(from, to); }, is_right}});
  }

  static auto shaped(weft::vector<float>& v, index rows, index cols) {
    return weft::as_matrix(views::slice(v, {0, rows * cols}), rows, cols);
  }
  auto input(index cols) { return shaped(x, elements / cols, cols); }
  auto output(index cols) { return shaped(y, elements / cols, cols); }

  weft::vector<float> x = views::normal<float>(elements, 1);
  weft::vector<float> y = weft::vector<float>(elements);
};

/// The element that is this far above and to the left of the last.
float from_end(const auto& m, index up = 0, index left = 0) {
  return weft::get(m, m.rows() - 1 - up, m.cols() - 1 - left);
}

void elementwise(track& on) {
  const auto x = on.input(16384);
  const float last = from_end(x);
  on.time_copy("where", "16384", where(x > 0, x, exp(x) - 1), on.output(16384),
               [&] { return last > 0 ? last : std::expm1(last); });
  index count = 0;
  on.time(
      "count_if", "2^28", size,
      {{"Weft", [&] { count = weft::count_if(on.x > 0); }, [&] { return std::abs(count - elements / 2) < 50'000; }}});
  for (const index cols : {32, 1001, 16384}) {
    const auto m = on.input(cols);
    const auto out = on.output(cols);
    const std::string shape = std::to_string(cols);
    const weft::vector<float> row = views::row(m, 0);
    const weft::vector<float> col = views::col(m, 0);
    on.time_copy("stretching a row", shape, m - as_row(row), out,
                 [&] { return from_end(m) - weft::get(row, cols - 1); });
    on.time_copy("stretching a column", shape, m - as_col(col), out,
                 [&] { return from_end(m) - from_end(m, 0, cols - 1); });
    const auto uniform = views::uniform<float>(m.rows(), cols, 2);
    on.time_copy("uniform", shape, uniform, out, [&] { return from_end(uniform); }, 1);
    const auto normal = views::normal<float>(m.rows(), cols, 2);
    on.time_copy("normal", shape, normal, out, [&] { return from_end(normal); }, 1);
  }
}

void stencils(track& on) {
  for (const index cols : {1001, 16384}) {
    const auto m = on.input(cols);
    const index n = m.rows();
    const std::string shape = std::to_string(cols);
    const auto moved = [&](index di, index dj) {
      return views::slice(m, {1 + di, n - 1 + di}, {1 + dj, cols - 1 + dj});
    };
    const auto sliced = moved(-1, 0) + moved(1, 0) + moved(0, -1) + moved(0, 1) - 4 * moved(0, 0);
    const auto inner = [&] {
      return from_end(m, 2, 1) + from_end(m, 0, 1) + from_end(m, 1, 2) + from_end(m, 1, 0) - 4 * from_end(m, 1, 1);
    };
    on.time_copy("stencil by slice", shape, sliced, track::shaped(on.y, n - 2, cols - 2), inner);
    on.time_copy("stencil into a slice", shape, sliced, views::slice(on.output(cols), {1, n - 1}, {1, cols - 1}),
                 inner);
    const auto shifted = [&](index di, index dj) { return views::shift(m, di, dj, weft::nearest); };
    on.time_copy("stencil by shift", shape, shifted(-1, 0) + shifted(1, 0) + shifted(0, -1) + shifted(0, 1) - 4 * m,
                 on.output(cols), [&] { return from_end(m, 1, 0) + from_end(m, 0, 1) - 2 * from_end(m); });
  }
}

void filters(track& on) {
  for (const index cols : {1001, 16384}) {
    const auto m = on.input(cols);
    const auto out = on.output(cols);
    for (const index side : {3, 7}) {
      const weft::matrix<float> weights = views::uniform<float>(side, side, 3);
      const auto is_right = [&] {
        const float sum = weft::reduce(views::submatrix(m, m.rows() - side, cols - side, side, side) * weights);
        return std::abs(from_end(out, side / 2, side / 2) - sum) < 1e-4F;
      };
      on.time("correlate " + std::to_string(side) + "x" + std::to_string(side), std::to_string(cols), 2 * size,
              {{"Weft", [&] { weft::correlate(m, weights, out, 0); }, is_right}});
    }
  }
}

void selections(track& on) {
  weft::vector<float> chosen;
  const auto is_right = [&] { return chosen.size() == weft::count_if(on.x > 0) && weft::min(chosen) > 0; };
  on.time("copy_if", "2^28", 1.5 * size,
          {{"Weft", [&] { chosen = weft::copy_if(on.x, on.x > 0); }, is_right, [&] { chosen = {}; }}});
  const weft::vector<bool> mask = on.x > 0;
  on.time("copy_if by a stored mask", "2^28", 1.75 * size,
          {{"Weft", [&] { chosen = weft::copy_if(on.x, mask); }, is_right, [&] { chosen = {}; }}});
  for (const index cols : {32, 100, 1024, 1 << 20}) {
    const auto m = on.input(cols);
    const weft::vector<bool> keep = views::col(m, 0) > 0;
    const index count = weft::count_if(keep);
    weft::matrix<float> half;
    on.time("copy_if of rows", std::to_string(cols), 8.0 * static_cast<double>(count * cols),
            {{"Weft", [&] { half = weft::copy_if(rows(m), keep); },
              [&] { return half.rows() == count && weft::min(views::col(half, 0)) > 0; }, [&] { half = {}; }}});
  }
}

void medians(track& on) {
  for (const index cols : {index{4}, index{32}, index{100}, index{1024}, index{5000}, index{1} << 20, elements}) {
    const auto m = on.input(cols);
    const auto out = views::slice(on.y, {0, m.rows()});
    const auto is_right = [&] {
      return std::abs(2 * weft::count_if(views::row(m, m.rows() - 1) < weft::get(out, m.rows() - 1)) - cols) <= 2;
    };
    on.time("row median", std::to_string(cols), size, {{"Weft", [&] { weft::median(rows(m), out); }, is_right}});
  }
}

template <class T>
void time_unique(track& on, const program_peers& peers, const std::string& shape, const weft::vector<T>& keys) {
  const auto n = static_cast<int>(keys.size());
  weft::vector<T> sorted(n), values(n);
  weft::vector<int> counts(n), runs(1);
  weft::unique_counts_result<T> found;
  on.time(
      "unique_counts", shape, 4.0 * n,
      {{"Weft", [&] { found = weft::unique_counts(keys); }, [&] { return weft::reduce(found.counts) == n; },
        [&] { found = {}; }},
       {"CUB", [&] { peers.unique_counts(keys.data(), n, sorted.data(), values.data(), counts.data(), runs.data()); },
        [&] { return weft::get(runs, 0) == found.values.size(); }}});
}

void searches(track& on) {
  constexpr int n = 1 << 26;
  weft::vector<char> workspace(index{1} << 32, weft::uninitialized);
  const program_peers peers{workspace.data(), static_cast<std::size_t>(workspace.size())};
  time_unique<int>(on, peers, "1000 ints", views::integers<int>(n, 0, 1000, 4));
  time_unique<int>(on, peers, "2^24 ints", views::integers<int>(n, 0, 1 << 24, 4));
  time_unique<float>(on, peers, "2^24 floats", views::uniform<float>(n, 4));

  for (const int bins : {16, 256, 4096, 100'000}) {
    weft::vector<index> counts(bins);
    weft::vector<int> theirs(bins);
    const auto holds_all = [](const auto& c) { return [&] { return weft::reduce(c) == elements; }; };
    on.time("histogram", std::to_string(bins) + " bins", size,
            {{"Weft", [&] { weft::histogram(on.x, counts, bins, -7, 7); }, holds_all(counts)},
             {"CUB", [&] { peers.histogram(on.x.data(), elements, theirs.data(), bins, -7, 7); }, holds_all(theirs)}});
  }
  for (const int length : {1000, 1 << 20, 1 << 26}) {
    weft::vector<float> edges = views::normal<float>(length, 5);
    weft::sort(edges);
    weft::vector<index> places(n), theirs(n);
    on.time("lower_bound", "2^26 in " + std::to_string(length), 12.0 * n,
            {{"Weft", [&] { weft::lower_bound(edges, views::slice(on.x, {0, n}), places); }},
             {"Thrust", [&] { program_peers::lower_bound(edges.data(), length, on.x.data(), n, theirs.data()); },
              [&] { return weft::equal(places, theirs); }}});
  }
}

/// Softmax regression at the size of the digits.
void regression() {
  constexpr index n = 1797;
  constexpr int steps = 200;
  constexpr float rate = 0.5F / n;
  const weft::matrix<float> x = views::normal<float>(n, 64, 6);
  const weft::matrix<float> wanted = as_col(argmax(rows(views::slice(x, all, {0, 10})))) == as_row(views::iota(10));
  weft::matrix<float> w(64, 10), scores(n, 10), slope(64, 10);
  weft::vector<float> bias(10), bias_slope(10);
  const auto returned = [&] {
    for (int step = 0; step < steps; ++step) {
      const weft::matrix<float> errors = softmax(rows(matmul(x, w) + as_row(bias))) - wanted;
      w -= rate * matmul(views::transpose(x), errors);
      bias -= rate * reduce(weft::cols(errors));
    }
  };
  const auto given = [&] {
    for (int step = 0; step < steps; ++step) {
      matmul(x, w, scores);
      softmax(rows(scores + as_row(bias)), scores);
      copy(scores - wanted, scores);
      matmul(views::transpose(x), scores, slope);
      copy(w - rate * slope, w);
      reduce(weft::cols(scores), bias_slope);
      copy(bias - rate * bias_slope, bias);
    }
  };
  const auto has_learnt = [&] {
    return weft::count_if(argmax(rows(matmul(x, w) + as_row(bias))) == argmax(rows(wanted))) > n * 9 / 10;
  };
  const auto reset = [&] { weft::fill(w, 0), weft::fill(bias, 0); };
  race("200 steps of a regression", "1797x64x10", {steps, "steps/s"},
       {{"results returned", returned, has_learnt, reset}, {"outputs given", given, has_learnt, reset}});
}

const group programs("programs", [] {
  track on;
  for (const auto part : {elementwise, stencils, filters, selections, medians, searches}) part(on);
  regression();
});

}  // namespace
}  // namespace bench
