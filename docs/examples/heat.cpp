// Heat spreads from a disc and a bar across an insulated plate, which is drawn in heat.pgm. heat.py is the same in
// NumPy.
#include <cstdio>
#include <fstream>
#include <weft/weft.hpp>

using namespace weft;

int main() try {
  const auto y = as_col(views::iota(120)) - 60;
  const auto x = as_row(views::iota(160)) - 50;
  matrix<float> heat = where(x * x + y * y < 400, 100, 0);
  fill(views::slice(heat, {20, 100}, {110, 120}), 80);

  const auto beside = [&](int di, int dj) { return views::shift(heat, di, dj, nearest); };
  for (int step = 0; step < 300; ++step)
    heat += 0.2F * (beside(-1, 0) + beside(1, 0) + beside(0, -1) + beside(0, 1) - 4 * heat);

  const std::vector<char> greys =
      to_host(views::cast<char>(views::cast<std::uint8_t>(round(heat * (255 / max(heat))))));
  std::ofstream picture("heat.pgm", std::ios::binary);
  if (!(picture << "P5 160 120 255\n").write(greys.data(), std::ssize(greys)).flush())
    throw io_error("heat: cannot write heat.pgm");
  std::printf("Mean %.3f, peak %.3f; drawn in heat.pgm\n", mean(heat), max(heat));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
