// What the tests of the row and column algorithms share: shapes, layouts, and plain loops to compare with.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "support.hpp"
#include "weft/views/lines.hpp"

namespace support {

/// Some lines of one length, as the rows of a table.
struct line_shape {
  index count;
  index length;
};

/// Shapes that between them give a line to a thread, part of a warp, a warp, a block and many blocks.
inline std::vector<line_shape> every_kind_of_shape() {
  if (crawling()) return {{150, 3}, {20, 33}, {2, 1000}, {1, 17000}};
  if (on_gpu && slow()) return {{1, 1}, {900, 3}, {150, 16}, {40, 33}, {5, 1000}, {2, 4097}, {1, 40000}};
  if (on_gpu) {
    return {{1, 1},     {70001, 1},  {9001, 3},   {9000, 4},   {4100, 16},   {1500, 33},
            {304, 256}, {131, 1000}, {70, 1001},  {16, 1024},  {13000, 100}, {9, 4096},
            {5, 16384}, {3, 16385},  {40, 20000}, {2, 300001}, {4, 262144},  {1, 1 << 22}};
  }
  return {{1, 1},    {150, 1}, {140, 3},  {132, 4},  {36, 16}, {19, 33},
          {16, 200}, {3, 512}, {2, 1000}, {4, 1100}, {1, 4700}};
}

/// A table's rows in device memory, as the rows or the columns of a matrix that is dense or at random strides.
template <class T>
class placed_lines {
 public:
  placed_lines(random_source& random, const table<T>& contents, bool as_columns, bool dense)
      : as_columns_(as_columns),
        dense_(dense),
        matrix_(turned(contents).on_device()),
        scattered_(random, turned(contents), contents.values.front()) {}

  weft::matrix_view<T> view() { return dense_ ? weft::matrix_view<T>(matrix_) : scattered_.view(); }
  auto lines() { return lines_of(view()); }

  /// The same lines of a view of this shape.
  template <class M>
  auto lines_of(const M& m) const {
    return as_columns_ ? weft::cols(m) : weft::rows(m);
  }

  /// The elements of a matrix of this shape, line after line.
  template <class M>
  auto by_line(const M& m) const {
    return turned(table<weft::value_t<M>>{m.rows(), m.cols(), weft::to_host(m)}).values;
  }

 private:
  template <class U>
  table<U> turned(const table<U>& t) const {
    return as_columns_ ? tabulate(t.cols, t.rows, [&](index i, index j) { return t(j, i); }) : t;
  }

  bool as_columns_;
  bool dense_;
  weft::matrix<T> matrix_;
  scattered<T> scattered_;
};

/// Calls `check(table, placed)` on each shape, by rows and by columns, with elements from `draw(random)`.
/// Where time allows each is both dense and scattered, and otherwise one or the other in turn.
template <class Draw, class Check>
void on_shapes(const std::vector<line_shape>& shapes, const Draw& draw, const Check& check) {
  random_source random(4);
  int turn = 0;
  for (const line_shape shape : shapes) {
    const auto contents = tabulate(shape.count, shape.length, [&](index, index) { return draw(random); });
    int layouts = slow() || shape.count * shape.length > 300000 ? 2 : 4;
    if (crawling() && shape.count == 1) layouts = 1;
    ++turn;
    for (int layout = 0; layout < layouts; ++layout) {
      const bool as_columns = layout % 2 == 1;
      const bool dense = layouts == 4 ? layout < 2 : (turn + layout) % 3 != 0;
      placed_lines placed(random, contents, as_columns, dense);
      BOOST_TEST_CONTEXT(shape.count << (dense ? " dense " : " scattered ") << (as_columns ? "columns" : "rows")
                                     << " of " << shape.length) {
        check(contents, placed);
      }
    }
  }
}

/// The vectors that `f(line)` gives for each row, end to end.
template <class T, class F>
auto for_each_line(const table<T>& t, const F& f) {
  std::invoke_result_t<const F&, const std::vector<T>&> all;
  std::vector<T> line;
  for (auto first = t.values.begin(); first != t.values.end(); first += t.cols) {
    line.assign(first, first + t.cols);
    const auto part = f(line);
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

/// Each line's running folds from `init`: of the elements up to each position, before it, or only of all.
enum class folds { inclusive, exclusive, total };

template <class T, class Sum, class Op>
std::vector<Sum> running(folds kind, const table<T>& t, Sum init, Op op) {
  return for_each_line(t, [&](const std::vector<T>& line) {
    std::vector<Sum> result;
    Sum total = init;
    for (const T& x : line) {
      if (kind == folds::exclusive) result.push_back(total);
      total = op(total, static_cast<Sum>(x));
      if (kind == folds::inclusive) result.push_back(total);
    }
    if (kind == folds::total) result.push_back(total);
    return result;
  });
}

/// The positions of the first `keep` elements of each line under a stable sort.
template <class T, class Less>
std::vector<index> stable_positions(const table<T>& t, index keep, Less less) {
  return for_each_line(t, [&](const std::vector<T>& line) {
    std::vector<index> order(line.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](index a, index b) { return less(line.data()[a], line.data()[b]); });
    order.resize(static_cast<std::size_t>(keep));
    return order;
  });
}

/// The elements at `positions`, of which each line has equally many.
template <class T>
std::vector<T> elements_at(const table<T>& t, const std::vector<index>& positions) {
  std::vector<T> found;
  found.reserve(positions.size());
  const index each = std::ssize(positions) / t.rows;
  for (const index position : positions) found.push_back(t(std::ssize(found) / each, position));
  return found;
}

template <class T>
std::vector<double> variances(const table<T>& t) {
  return for_each_line(t, [](const std::vector<T>& line) {
    const auto count = static_cast<double>(line.size());
    const auto offset = [&](const T& x) { return static_cast<double>(x) - static_cast<double>(line[0]); };
    double sum = 0;
    double squares = 0;
    for (const T& x : line) sum += offset(x);
    for (const T& x : line) squares += (offset(x) - sum / count) * (offset(x) - sum / count);
    return std::vector{squares / count};
  });
}

template <class T>
std::vector<double> softmaxes(const table<T>& t) {
  return for_each_line(t, [](const std::vector<T>& line) {
    std::vector<double> result(line.begin(), line.end());
    const double top = *std::max_element(result.begin(), result.end());
    double total = 0;
    for (double& x : result) total += x = std::exp(x - top);
    for (double& x : result) x /= total;
    return result;
  });
}

/// The rules' order of floats: NaN above everything.
inline bool nan_last(double a, double b) { return !std::isnan(a) && (std::isnan(b) || a < b); }

/// Passes if the two have the same bits, and otherwise says where they first differ.
template <class T>
boost::test_tools::predicate_result same(const std::vector<T>& got, const std::vector<T>& wanted) {
  using bytes = std::array<unsigned char, sizeof(T)>;
  const auto differ = std::ranges::mismatch(
      got, wanted, [](const T& a, const T& b) { return std::bit_cast<bytes>(a) == std::bit_cast<bytes>(b); });
  boost::test_tools::predicate_result result(differ.in1 == got.end() && differ.in2 == wanted.end());
  if (!result) result.message() << "element " << differ.in1 - got.begin() << " of " << wanted.size() << " differs";
  return result;
}

/// Passes if each element is within a relative `error` of the one wanted.
template <class T>
boost::test_tools::predicate_result near(const std::vector<T>& got, const std::vector<double>& wanted, double error) {
  const auto differ = std::ranges::mismatch(
      got, wanted, [&](const T& a, double b) { return std::abs(static_cast<double>(a) - b) <= error * std::abs(b); });
  boost::test_tools::predicate_result result(differ.in1 == got.end() && differ.in2 == wanted.end());
  if (differ.in1 != got.end() && differ.in2 != wanted.end()) {
    result.message() << "element " << differ.in1 - got.begin() << " is " << static_cast<double>(*differ.in1) << ", not "
                     << *differ.in2;
  }
  return result;
}

}  // namespace support
