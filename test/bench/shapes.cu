// Each type on nine shapes under each policy, which is what `automatic` chooses by.
#include "products.hpp"

namespace bench {
namespace {

template <class T, class C = T>
void on_every_shape(const char* job) {
  for (const shape size : {cube(288), cube(1024), cube(2048), cube(4096), cube(8192), shape{4095, 4097, 4093},
                           shape{65536, 64, 1024}, shape{64, 64, 262144}, shape{8192, 8192, 64}}) {
    product<T, C> p(size);
    std::vector field{p.under("automatic", weft::automatic), p.under("custom", weft::custom)};
    // Without cuBLAS, `library` takes up to a second on the larger shapes and never wins.
    const bool has_blas = !std::is_integral_v<T> || (sizeof(T) == 1 && size.n % 4 == 0 && size.k <= 8192);
    if (has_blas || (size.m * size.n * size.k <= index{1} << 33 && size.k <= 8192))
      field.push_back(p.under("library", weft::library));
    if (has_blas) field.push_back(p.cublas());
    p.race(job, field);
  }
}

const group shapes("shapes", [] {
  on_every_shape<float>("float");
  on_every_shape<double>("double");
  on_every_shape<__half>("half");
  on_every_shape<__nv_bfloat16>("bf16");
  on_every_shape<std::int8_t, int>("int8");
  on_every_shape<int>("int32");
  on_every_shape<std::int64_t>("int64");
});

}  // namespace
}  // namespace bench
