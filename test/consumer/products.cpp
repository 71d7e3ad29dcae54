// A shared library that holds Weft, and whose callers need not know.
#include "products.hpp"

#include <cstdint>
#include <vector>
#include <weft/algorithms/matmul.hpp>
#include <weft/containers/transfers.hpp>
#include <weft/version.hpp>

namespace {

#ifdef WEFT_BACKEND_CUDA
constexpr int n = 2048;  // Large enough for cuBLAS and the tensor cores.
#else
constexpr int n = 20;
#endif

/// `black` and 0 in turn, along both the rows and the columns.
template <class T>
std::vector<T> chessboard(float black) {
  std::vector<T> squares;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) squares.push_back(static_cast<T>((i + j) % 2 == 0 ? black : 0.0F));
  }
  return squares;
}

template <class T, class Sum = T>
bool squares_a_chessboard() {
  const auto a = weft::to_device(chessboard<T>(1), n, n);
  const auto expected = chessboard<Sum>(0.5F * n);
  const auto is_right = [&](auto policy) {
    weft::matrix<Sum> c(n, n);
    weft::matmul(policy, a, a, c);
    return weft::to_host(c) == expected;
  };
  return is_right(weft::library) && is_right(weft::custom) && is_right(weft::automatic);
}

}  // namespace

std::string report_on_products() {
  const bool right = squares_a_chessboard<int>() && squares_a_chessboard<float>() && squares_a_chessboard<double>() &&
                     squares_a_chessboard<__half, float>() && squares_a_chessboard<std::int8_t, int>();
  return std::to_string(WEFT_VERSION_MAJOR) + "." + std::to_string(WEFT_VERSION_MINOR) + "." +
         std::to_string(WEFT_VERSION_PATCH) + (right ? " is right" : " is wrong");
}
