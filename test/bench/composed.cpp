// Reductions of product views beside the same steps as separate calls, from plain C++.
#include <cstdio>

#include "bench.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;

/// Small whole numbers, whose products are the same on every path.
template <class T>
weft::matrix<T> small_numbers(index rows, index cols, std::uint64_t seed) {
  weft::matrix<T> x(rows, cols, weft::uninitialized);
  weft::copy(views::integers<int>(rows, cols, -50, 50, seed), x);
  return x;
}

/// The separate calls write the type that the view has, or that holds it, to a matrix that exists.
template <class T, class Stored>
void compose(const std::string& type, index m, index n, index k) {
  constexpr index keep = 10;
  const auto a = small_numbers<T>(m, k, 1);
  const auto b = small_numbers<T>(k, n, 2);
  const auto product = views::product(a, b);
  weft::matrix<Stored> stored(m, n, weft::uninitialized);
  const auto race_both = [&](const char* job, index results, const auto& reduce) {
    weft::matrix<index> composed(m, results);
    weft::matrix<index> separate(m, results);
    const auto in_steps = [&] {
      weft::matmul(a, b, stored);
      reduce(stored, separate);
    };
    const std::string shape = product_name(m, n, k);
    const auto times =
        measure(type + " " + job, shape, operations(2.0 * static_cast<double>(m * n * k)),
                {{"separate", in_steps},
                 {"Weft", [&] { reduce(product, composed); }, [&] { return weft::equal(composed, separate); }}});
    std::printf("%-7s %-7s %-20s | Weft %.3f ms%s | separate %.3f ms | %.2f\n", type.c_str(), job, shape.c_str(),
                times[1].ms, times[1].right ? "" : " WRONG", times[0].ms, times[1].ms / times[0].ms);
    std::fflush(stdout);
  };
  race_both("argmax", 1, [](const auto& x, auto& to) { weft::argmax(weft::rows(x), views::col(to, 0)); });
  weft::matrix<weft::value_t<decltype(product)>> values(m, keep);
  weft::matrix<Stored> stored_values(m, keep);
  race_both("top 10", keep, [&]<class X>(const X& x, auto& to) {
    if constexpr (std::same_as<X, weft::matrix<Stored>>) {
      weft::top_k(weft::rows(x), stored_values, to, keep);
    } else {
      weft::top_k(weft::rows(x), values, to, keep);
    }
  });
}

template <class T, class Stored>
void on_every_shape(const char* type) {
  compose<T, Stored>(type, 4096, 4096, 4096);
  compose<T, Stored>(type, 8192, 8192, 16);
  compose<T, Stored>(type, 32768, 32768, 256);
  compose<T, Stored>(type, 2048, 1 << 18, 768);
  compose<T, Stored>(type, 1 << 20, 100, 64);
}

const group registered("composed", [] {
  on_every_shape<float, float>("float");
  on_every_shape<double, double>("double");
  on_every_shape<__half, float>("half");
  on_every_shape<std::int8_t, int>("int8");
  on_every_shape<int, std::int64_t>("int32");
});

}  // namespace
}  // namespace bench
