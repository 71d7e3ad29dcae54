// The environment cannot talk cuBLAS into giving up precision.
#include <cmath>
#include <cstdlib>

#include "support.hpp"
#include "weft/algorithms/matmul.hpp"

namespace {

using namespace support;
using weft::index;

BOOST_AUTO_TEST_CASE_TEMPLATE(doubles_times_the_identity_are_unchanged, Policy, policies) {
  setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1);
  setenv("CUBLAS_EMULATION_STRATEGY", "eager", 1);
  setenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "55", 1);
  const index n = scaled(2048, 64);
  random_source random(1);
  const auto a = tabulate(n, n, [&](index, index) { return std::exp(random.real(-20, 20)); });
  const auto identity = tabulate(n, n, [](index i, index j) { return i == j ? 1.0 : 0.0; });
  BOOST_CHECK(weft::to_host(weft::matmul(Policy{}, a.on_device(), identity.on_device())) == a.values);
}

}  // namespace
