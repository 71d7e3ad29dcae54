// The recurrence y[i] = a[i] * y[i - 1] + b[i] as a scan. Each step is a map y -> a * y + b, and composing maps is
// associative, though it does not commute. Here y is a balance, a is a year's growth and b is a deposit.
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

namespace views = weft::views;

namespace {

struct step {
  double scale;
  double shift;
};

struct make_step {
  WEFT_HOST_DEVICE step operator()(double a, double b) const { return {a, b}; }
};

struct then {
  WEFT_HOST_DEVICE step operator()(step first, step second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

struct applied_to_zero {
  WEFT_HOST_DEVICE double operator()(step all) const { return all.shift; }
};

}  // namespace

int main() try {
  const weft::vector<double> growth{1.1, 1.1, 1.1, 0.5, 1.1};
  const weft::vector<double> deposits(5, 100);

  const auto so_far = weft::inclusive_scan(views::zip_transform(make_step{}, growth, deposits), then{});
  std::cout << "Balances: " << (so_far | views::transform(applied_to_zero{})) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
