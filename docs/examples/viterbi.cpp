// Viterbi decoding: finds when a casino, which starts with a fair die, most likely had a loaded one in its place.
// Usage: viterbi [file.npy | file.mtx], holding rolls from 1 to 6. With no file, it uses a few of its own.
#include <exception>
#include <iostream>
#include <string>
#include <vector>
#include <weft/weft.hpp>

namespace views = weft::views;

int main(int argc, char** argv) try {
  const auto rolls = argc > 1 ? weft::to_host(weft::load<int>(argv[1]))
                              : std::vector{3, 1, 5, 2, 4, 1, 6, 6, 6, 2, 6, 6, 6, 6, 1, 3, 2, 5, 4, 1, 2, 3, 5};
  const weft::matrix<double> swaps = log(weft::matrix<double>{{0.95, 0.05}, {0.1, 0.9}});  // Die 0 is fair.
  weft::matrix<double> faces{{1, 0.6}, {1, 0.6}, {1, 0.6}, {1, 0.6}, {1, 0.6}, {1, 3}};
  faces = log(faces / 6);

  // Row t has, for each die, the log of the chance of the likeliest way to make rolls t and later, starting with it.
  weft::matrix<double> best = views::gather(faces, weft::to_device(rolls) - 1);
  for (weft::index t = best.rows() - 2; t >= 0; --t) {
    const auto now = views::row(best, t);
    weft::copy(now + weft::matmul(swaps, views::row(best, t + 1), weft::max_plus{}), now);
  }

  std::string dice;
  for (weft::index t = 0, die = 0; t < best.rows(); ++t) {
    die = weft::argmax(views::row(swaps, die) + views::row(best, t));
    dice += die == 0 ? 'F' : 'L';
  }
  for (const int roll : rolls) std::cout << roll;
  std::cout << '\n' << dice << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
