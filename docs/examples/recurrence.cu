// The recurrence y[i] = a[i] * y[i - 1] + b[i] as a scan. Each step is a map y -> a * y + b, and composing maps is
// associative, though it does not commute. Here y is a balance, a is a year's growth and b is a deposit.
// It has lambdas and an element type of its own, so it needs nvcc.
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

struct step {
  double scale;
  double shift;
};

int main() try {
  const weft::vector<double> growth{1.1, 1.1, 1.1, 0.5, 1.1};
  const weft::vector<double> deposits(5, 100);

  const auto make_step = [] WEFT_HOST_DEVICE(double a, double b) { return step{a, b}; };
  const auto then = [] WEFT_HOST_DEVICE(step first, step second) {
    return step{first.scale * second.scale, first.shift * second.scale + second.shift};
  };
  const auto applied_to_zero = [] WEFT_HOST_DEVICE(step all) { return all.shift; };

  const auto so_far = weft::inclusive_scan(views::zip_transform(make_step, growth, deposits), then);
  std::cout << "Balances: " << (so_far | views::transform(applied_to_zero)) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
