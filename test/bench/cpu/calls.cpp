// Weft's side of the `cpu` benchmark. compare.py writes the inputs, and has a row of the same name for each row here.
// Usage: calls folder. For each name on standard input, it prints the least milliseconds of several runs.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <string>

#include "weft/weft.hpp"

namespace {

namespace views = weft::views;
using weft::index;
using table = std::map<std::string, std::function<void()>>;

constexpr index size = 10'000'000;

/// Two inputs and some outputs, each of `size` elements.
template <class T>
struct arrays {
  arrays(const std::string& folder, const std::string& name)
      : type(name),
        x(views::flatten(weft::load<T>(folder + "/x_" + name + ".npy"))),
        y(views::flatten(weft::load<T>(folder + "/y_" + name + ".npy"))),
        sorted(x) {
    weft::sort(sorted);
  }

  std::string type;
  weft::vector<T> x;
  weft::vector<T> y;
  weft::vector<T> sorted;
  weft::vector<T> out = weft::vector<T>(size);
};

/// The start of `v`, as a vector or as a matrix.
template <class T>
weft::vector_view<T> head(weft::vector<T>& v, index length) {
  return {v.data(), length};
}

template <class T>
weft::matrix_view<T> shaped(weft::vector<T>& v, index cols) {
  return {v.data(), size / cols, cols};
}

/// Adds a row. `a` is the arrays of one type.
#define ROW(name, ...) rows[a.type + " " + (name)] = [=, &a] { static_cast<void>(__VA_ARGS__); }

template <class T>
void add_vector_rows(table& rows, arrays<T>& a) {
  ROW("sum", weft::reduce(a.x));
  ROW("dot", weft::dot(a.x, a.y));
  ROW("max", weft::max(a.x));
  ROW("argmin", weft::argmin(a.x));
  ROW("argmax of sorted", weft::argmax(a.sorted));
  ROW("mean", weft::mean(a.x));
  ROW("variance", weft::variance(a.x));
  ROW("scan", weft::inclusive_scan(a.x));
  ROW("x + y", weft::copy(a.x + a.y, a.out));
  ROW("new 2 * x + y", weft::vector<T>(T{2} * a.x + a.y));
  ROW("sort", weft::copy(a.x, a.out), weft::sort(a.out));
  ROW("argsort", weft::argsort(a.x));
  ROW("argsort of sorted", weft::argsort(a.sorted));
  ROW("top 10", weft::top_k(a.x, 10));
  ROW("top 1000", weft::top_k(a.x, 1000));
  ROW("top 1000 of sorted", weft::top_k(a.sorted, 1000));
}

template <class T>
void add_matrix_rows(table& rows, arrays<T>& a, index cols) {
  const auto m = shaped(a.x, cols);
  const auto out = shaped(a.out, cols);
  const auto row = head(a.y, cols);
  const auto col = head(a.y, m.rows());
  const std::string of = ", rows of " + std::to_string(cols);
  ROW("row sum" + of, weft::reduce(weft::rows(m)));
  ROW("row max" + of, weft::max(weft::rows(m)));
  ROW("row argmin" + of, weft::argmin(weft::rows(m)));
  ROW("row variance" + of, weft::variance(weft::rows(m)));
  ROW("row scan" + of, weft::inclusive_scan(weft::rows(m)));
  ROW("row sort" + of, weft::copy(m, out), weft::sort(weft::rows(out)));
  ROW("row top 3" + of, weft::top_k(weft::rows(m), 3));
  ROW("column sum" + of, weft::reduce(weft::cols(m)));
  ROW("column max" + of, weft::max(weft::cols(m)));
  ROW("column argmin" + of, weft::argmin(weft::cols(m)));
  ROW("column mean" + of, weft::mean(weft::cols(m)));
  ROW("column scan" + of, weft::inclusive_scan(weft::cols(m)));
  ROW("matrix times vector" + of, weft::matmul(m, row));
  ROW("vector times matrix" + of, weft::matmul(views::repeat_rows(col, 1), m));
  ROW("plus a row" + of, weft::copy(m + views::repeat_rows(row, m.rows()), out));
  ROW("plus a column" + of, weft::copy(m + views::repeat_cols(col, cols), out));
  ROW("transpose" + of, weft::copy(views::transpose(m), shaped(a.out, m.rows())));
  const auto from = [=](const auto& z, index first) { return views::submatrix(z, 0, first, m.rows(), cols - 1); };
  ROW("differences" + of, weft::copy(from(m, 1) - from(m, 0), from(out, 0)));
}

template <class T>
void add_rows(table& rows, arrays<T>& a) {
  add_vector_rows(rows, a);
  for (const index cols : {4, 32, 1000}) add_matrix_rows(rows, a, cols);
}

void add_maths_rows(table& rows, arrays<float>& a) {
#define MATHS(name, ...) ROW(#name, weft::vector(name(__VA_ARGS__)))
  MATHS(abs, a.x);
  MATHS(floor, a.x);
  MATHS(round, a.x);
  MATHS(sqrt, abs(a.x));
  MATHS(exp, a.x);
  MATHS(log, abs(a.x));
  MATHS(sin, a.x);
  MATHS(tanh, a.x);
  MATHS(erf, a.x);
  MATHS(isnan, a.x);
  MATHS(pow, abs(a.x), a.y);
  MATHS(atan2, a.x, a.y);
  MATHS(clamp, a.x, -1, 1);
  MATHS(where, a.x > 0, a.x, exp(a.x) - 1);
#undef MATHS
}

void add_program_rows(table& rows, arrays<float>& a, arrays<std::int32_t>& ints) {
  const auto m = shaped(a.x, 1000);
  const auto beside = [=](int di, int dj) { return views::shift(m, di, dj, weft::wrap); };
  const weft::matrix<float> weights(7, 7, 1);
  ROW("mask", weft::vector(a.x > 0));
  ROW("count_if", weft::count_if(a.x > 0));
  ROW("any_of", weft::any_of(a.x > 100));
  ROW("find_if", weft::find_if(a.x > 100));
  ROW("equal", weft::equal(a.x, a.y));
  ROW("+=", a.out += a.x);
  ROW("reverse", weft::vector(views::reverse(a.x)));
  ROW("concat", weft::vector(views::concat(a.x, a.y)));
  ROW("stencil by shift", weft::matrix(beside(-1, 0) + beside(1, 0) + beside(0, -1) + beside(0, 1) - 4 * m));
  const weft::matrix<index> picks = views::integers(m.rows(), 1000, 0, 1000, 1);
  ROW("take", weft::matrix(views::take(weft::rows(m), picks)));
  ROW("uniform", weft::vector(views::uniform(size, 1)));
  ROW("normal", weft::vector(views::normal(size, 1)));
  ROW("integers", weft::vector(views::integers(size, 0, 1000, 1)));
  ROW("copy_if", weft::copy_if(a.x, a.x > 0));
  ROW("copy_if of rows", weft::copy_if(weft::rows(m), views::col(m, 0) > 0));
  ROW("nonzero", weft::nonzero(a.x > 0));
  ROW("median", weft::median(a.x));
  ROW("row median", weft::median(weft::rows(m)));
  ROW("unique_counts", weft::unique_counts(a.x));
  ROW("unique_counts of ints", weft::unique_counts(ints.x));
  ROW("histogram", weft::histogram(a.x, 256, -4, 4));
  ROW("lower_bound", weft::lower_bound(views::slice(a.sorted, {0, size, 1000}), a.y));
  ROW("correlate 3x3", weft::correlate(m, views::submatrix(weights, 0, 0, 3, 3), 0));
  ROW("correlate 7x7", weft::correlate(m, weights, 0));
}

template <class T>
void add_load(table& rows, const std::string& folder, const std::string& file) {
  rows["load " + file] = [=] { static_cast<void>(weft::load<T>(folder + "/" + file)); };
}

double least_milliseconds(const std::function<void()>& call) {
  using clock = std::chrono::steady_clock;
  const clock::time_point start = clock::now();
  auto least = clock::duration::max();
  for (int run = 0; run < 2 || (run < 15 && clock::now() - start < std::chrono::milliseconds(200)); ++run) {
    const clock::time_point before = clock::now();
    call();
    least = std::min(least, clock::now() - before);
  }
  return std::chrono::duration<double, std::milli>(least).count();
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string folder = count > 1 ? arguments[1] : ".";
  arrays<float> floats(folder, "float32");
  arrays<double> doubles(folder, "float64");
  arrays<std::int32_t> ints(folder, "int32");
  table rows;
  add_rows(rows, floats);
  add_rows(rows, doubles);
  add_rows(rows, ints);
  add_maths_rows(rows, floats);
  add_program_rows(rows, floats, ints);
  add_load<float>(rows, folder, "x_float32.npy");
  add_load<bool>(rows, folder, "bool.npy");
  add_load<float>(rows, folder, "uint8_as_float32.npy");
  add_load<std::int32_t>(rows, folder, "int64_as_int32.npy");
  add_load<float>(rows, folder, "float64_as_float32.npy");
  add_load<float>(rows, folder, "big_endian.npy");
  add_load<float>(rows, folder, "fortran_order.npy");
  add_load<double>(rows, folder, "real.mtx");
  add_load<double>(rows, folder, "shuffled.mtx");
  add_load<std::int64_t>(rows, folder, "integer.mtx");
  add_load<double>(rows, folder, "array.mtx");
  for (std::string name; std::getline(std::cin, name);) {
    std::cout << least_milliseconds(rows.at(name)) << '\n' << std::flush;
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
