// Batches of square products with 2^26 elements in each operand, from plain C++, beside cuBLAS's strided batches.
#include "blas.hpp"
#include "track.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;

template <class T>
void blas_batch(const T* a, const T* b, T* c, index side, index count) {
  using scalar = std::conditional_t<std::same_as<T, double>, double, float>;
  constexpr cudaDataType type = sizeof(T) == 8 ? CUDA_R_64F : (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_16F);
  const scalar one = 1;
  const scalar zero = 0;
  cublasGemmStridedBatchedEx_64(blas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, type, side,
                                side * side, a, type, side, side * side, &zero, c, type, side, side * side, count,
                                sizeof(T) == 8 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

template <class T>
void batches_of(const copy_track& on, const char* type) {
  // Floats are small whole numbers, whose products are exact.
  const int bound = std::integral<T> ? 1 << 30 : 2;
  const weft::vector<T> x = views::integers<int>(1 << 26, -bound, bound, 1);
  const weft::vector<T> y = views::reverse(x);
  weft::vector<T> ours(x.size());
  weft::vector<T> theirs(x.size());
  for (const index side : {3, 4, 8, 13, 16, 24, 32, 48, 64, 128, 200, 512}) {
    const index count = x.size() / (side * side);
    const auto stacked = [&](auto& v) {
      return weft::as_matrix(views::slice(v, {0, count * side * side}), count * side, side);
    };
    const auto last = [&](auto& v) { return views::submatrix(stacked(v), (count - 1) * side, 0, side, side); };
    const auto multiply = [&] {
      weft::matmul(weft::batch(stacked(x), side, side), weft::batch(stacked(y), side, side), stacked(ours));
    };
    const auto is_right = [&] {
      weft::matmul(last(x), last(y), last(theirs));
      return weft::equal(last(ours), last(theirs));
    };
    std::vector<contender> field{{"Weft", multiply, is_right}};
    if constexpr (!std::integral<T>) {
      field.push_back({"cuBLAS", [&] { blas_batch(x.data(), y.data(), theirs.data(), side, count); },
                       [&] { return weft::equal(stacked(ours), stacked(theirs)); }});
    }
    on.time(type, std::to_string(side), 3.0 * sizeof(T) * static_cast<double>(count * side * side), field);
  }
}

void run() {
  const copy_track on;
  batches_of<float>(on, "float");
  batches_of<double>(on, "double");
  batches_of<__half>(on, "half");
  batches_of<int>(on, "int32");
}

const group registered("batches", run);

}  // namespace
}  // namespace bench
