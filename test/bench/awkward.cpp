// Shapes beside the tuned ones, which are bound by memory: thin products, and lines of awkward lengths.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "blas.hpp"
#include "track.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;

std::string shape_name(index rows, index cols) { return std::to_string(rows) + "x" + std::to_string(cols); }

template <class T>
weft::matrix<T> random_numbers(index rows, index cols, std::uint64_t seed) {
  if constexpr (std::integral<T>) {
    return views::cast<T>(views::integers<int>(rows, cols, -(1 << 30), 1 << 30, seed));
  } else {
    return 2 * views::uniform<T>(rows, cols, seed) - 1;
  }
}

/// Whether the corners of `c` are those of the product, by a loop on the host.
template <class A, class C>
bool is_product(const weft::matrix<A>& a, const weft::matrix<C>& b, const weft::matrix<C>& c) {
  using sum = std::conditional_t<std::integral<C>, std::uint32_t, double>;
  const double tolerance = std::integral<C> ? 0 : 1e-6 * std::sqrt(static_cast<double>(a.cols()));
  for (const index i : {index{0}, c.rows() - 1}) {
    for (const index j : {index{0}, c.cols() - 1}) {
      const auto row = weft::to_host(views::row(a, i));
      const auto col = weft::to_host(views::col(b, j));
      const sum wanted = std::inner_product(row.begin(), row.end(), col.begin(), sum{0}, std::plus{},
                                            [](A x, C y) { return static_cast<sum>(x) * static_cast<sum>(y); });
      const auto got = static_cast<sum>(weft::get(c, i, j));
      if (!(std::abs(static_cast<double>(got) - static_cast<double>(wanted)) <= tolerance)) return false;
    }
  }
  return true;
}

template <class A, class C = A>
void thin_product(const copy_track& on, const char* type, index m, index n, index k) {
  const auto a = random_numbers<A>(m, k, 1);
  const auto b = random_numbers<C>(k, n, 2);
  weft::matrix<C> c(m, n);
  const auto is_right = [&] { return is_product(a, b, c); };
  std::vector<contender> field{{"Weft", [&] { weft::matmul(a, b, c); }, is_right}};
  if constexpr (std::same_as<A, float>) {
    const auto by_blas = [&] {
      const float one = 1;
      const float zero = 0;
      cublasSgemm_64(blas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data(), n, a.data(), k, &zero, c.data(),
                     n);
    };
    field.push_back({"cuBLAS", by_blas});
  }
  const auto least_bytes = static_cast<double>(a.size() * index{sizeof(A)} + (b.size() + c.size()) * index{sizeof(C)});
  on.time(std::string(type) + " product", product_name(m, n, k), least_bytes, field);
}

void thin_products(const copy_track& on) {
  for (const index few : {2, 8, 16, 32}) {
    for (const auto& [m, n, k] : {std::array<index, 3>{262144, few, 1024}, {16384, few, 16384}, {few, 16384, 16384}}) {
      thin_product<float>(on, "float", m, n, k);
      thin_product<int>(on, "int32", m, n, k);
    }
    thin_product<std::uint8_t, std::uint32_t>(on, "uint8 by uint32", 1 << 15, few, 1 << 15);
  }
}

void awkward_lines(const copy_track& on) {
  constexpr index elements = 1 << 28;
  const auto last_row = [](const auto& m) { return weft::to_host(views::row(m, m.rows() - 1)); };
  for (const index rows : {64, 4096}) {
    const auto x = random_numbers<float>(rows, 50257, 3);
    weft::matrix<float> y(rows, x.cols());
    const auto is_right = [&] {
      const auto in = last_row(x);
      const double total =
          std::accumulate(in.begin(), in.end(), 0.0, [](double s, double v) { return s + std::exp(v); });
      return std::ranges::equal(last_row(y), in,
                                [&](double got, double v) { return std::abs(got * total / std::exp(v) - 1) < 3e-6; });
    };
    on.time("row softmax", shape_name(rows, x.cols()), 8.0 * static_cast<double>(x.size()),
            {{"Weft", [&] { weft::softmax(weft::rows(x), y); }, is_right}});
  }
  {
    const auto x = random_numbers<float>(elements / 300'000, 300'000, 4);
    weft::matrix<float> y(x.cols(), x.rows());
    on.time(
        "transpose", shape_name(x.rows(), x.cols()), 8.0 * static_cast<double>(x.size()),
        {{"Weft", [&] { weft::copy(views::transpose(x), y); }, [&] { return weft::equal(views::transpose(x), y); }}});
  }
  const auto x = random_numbers<float>(elements / 100, 100, 5);
  weft::vector<index> found(x.rows());
  const auto is_right = [&] {
    const auto in = last_row(x);
    return weft::get(found, x.rows() - 1) == std::ranges::min_element(in) - in.begin();
  };
  on.time("row argmin", shape_name(x.rows(), x.cols()), static_cast<double>(4 * x.size() + 8 * x.rows()),
          {{"Weft", [&] { weft::argmin(weft::rows(x), found); }, is_right}});
}

const group registered("awkward", [] {
  const copy_track on;
  thin_products(on);
  awkward_lines(on);
});

}  // namespace
}  // namespace bench
