// cudaDeviceReset, which many programs call before their containers are destroyed.
#include "gpu_support.hpp"
#include "weft/algorithms/matmul.hpp"

BOOST_AUTO_TEST_CASE(calls_work_after_a_reset) {
  const weft::matrix<float> outlives_its_context{{1, 2}, {3, 4}};
  CHECK_ELEMENTS(weft::matmul(outlives_its_context, outlives_its_context), {7, 10, 15, 22});
  support::check(cudaDeviceReset());
  const weft::matrix<float> a{{1, 0}, {3, 4}};
  CHECK_ELEMENTS(weft::matmul(a, a), {1, 0, 15, 16});
}
