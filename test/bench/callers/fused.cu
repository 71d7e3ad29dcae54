// What test/bench/build_costs times with nvcc.
#include <weft/algorithms/reduce.hpp>
#include <weft/views/lines.hpp>
#include <weft/views/transform.hpp>

struct square {
  WEFT_HOST_DEVICE float operator()(float x) const { return x * x; }
};

weft::vector<float> energy(const weft::matrix<float>& m) {
  return weft::reduce(weft::rows(m | weft::views::transform(square{})));
}
