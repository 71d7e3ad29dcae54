// The portable product kernel beside cuBLAS and the textbook kernel, and its matrix-vector path beside a copy.
#include <functional>

#include "products.hpp"

namespace bench {
namespace {

constexpr auto portable = weft::custom.portable();

/// The kernel of the CUDA guide: 16 x 16 tiles, one output a thread, and only for sides that are multiples of 16.
__global__ void textbook_kernel(const unsigned* a, const unsigned* b, unsigned* c, unsigned n) {
  __shared__ unsigned tile_a[16][16];
  __shared__ unsigned tile_b[16][16];
  const unsigned row = blockIdx.y * 16 + threadIdx.y;
  const unsigned col = blockIdx.x * 16 + threadIdx.x;
  unsigned sum = 0;
  for (unsigned first = 0; first < n; first += 16) {
    tile_a[threadIdx.y][threadIdx.x] = a[row * n + first + threadIdx.x];
    tile_b[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile_a[threadIdx.y][k] * tile_b[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

void textbook(weft::matrix_view<const int> a, weft::matrix_view<const int> b, weft::matrix<int>& c) {
  const auto n = static_cast<unsigned>(c.rows());
  textbook_kernel<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(reinterpret_cast<const unsigned*>(a.data()),
                                                          reinterpret_cast<const unsigned*>(b.data()),
                                                          reinterpret_cast<unsigned*>(c.data()), n);
}

/// Weights below 2^20, with a quarter of the edges missing.
template <class T>
struct edge_weight {
  __device__ T operator()(std::uint64_t random) const {
    return random % 4 == 0 ? weft::detail::top<T>() : static_cast<T>(random >> 44);
  }
};

void large_products() {
  const weft::semiring own{weft::minimum{}, std::plus{}, weft::infinity<float>};
  const auto by_own = [own](const auto& a, const auto& b, auto& c) { weft::matmul(portable, a, b, c, own); };
  for (const shape size : {cube(4096), cube(8192), shape{4095, 4097, 4093}, shape{4096, 4096, 4096, true, false},
                           shape{4096, 4096, 4096, false, true}}) {
    product<float> real(size);
    real.race("float", {real.under("portable", portable), real.cublas()});
    product<int> whole(size);
    whole.race("int32", {whole.under("portable", portable)});
    product<int, int, weft::min_plus> paths(size, {}, edge_weight<int>{});
    paths.race("int32 min-plus", {paths.under("portable", portable)});
    product<float, float, weft::min_plus> lengths(size, {}, edge_weight<float>{});
    lengths.race("float min-plus", {lengths.under("portable", portable), lengths.by("user's semiring", by_own)});
  }
}

void beside_the_textbook() {
  for (const index n : {16, 32, 48, 64, 80, 96, 112, 128, 160, 208, 288, 400, 512, 768, 1024, 2048, 4096}) {
    product<int> whole(cube(n));
    whole.race("int32", {whole.under("portable", portable), whole.by("textbook", textbook)});
  }
}

void matrix_times_vector() {
  constexpr index n = 16384;
  constexpr std::size_t size = n * n * sizeof(float);
  weft::matrix<float> spare(n, n);
  const auto source = random_matrix<float>(n, n, 3);
  for (const bool transposed : {false, true}) {
    product<float> real({n, 1, n, transposed, false});
    // Copying half the matrix moves as many bytes as reading it all.
    const contender copy{"copy", [&] { cudaMemcpyAsync(spare.data(), source.data(), size / 2, cudaMemcpyDefault); }};
    race("float by vector", transposed ? "16384 column-major" : "16384 row-major", bytes(size),
         {real.under("portable", portable), real.cublas(), copy});
  }
}

const group large("portable", large_products);
const group small("textbook", beside_the_textbook);
const group vectors("vector", matrix_times_vector);

}  // namespace
}  // namespace bench
