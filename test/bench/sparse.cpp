// Sparse products of about 10^8 floats beside cuSPARSE, which gets 32-bit indices, its preprocessing, and each of its
// algorithms for compressed rows.
#include <cusparse.h>

#include <stdexcept>

#include "track.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

/// One prepared product, of a vector if `x` has one column.
class sparse_peer {
 public:
  sparse_peer(weft::sparse<float>& s, weft::matrix<float>& x, weft::matrix<float>& y, int algorithm)
      : offsets_(s.offsets()), indices_(s.indices()), algorithm_(algorithm) {
    check(cusparseCreate(&handle_));
    check(cusparseCreateCsr(&a_, s.rows(), s.cols(), s.size(), offsets_.data(), indices_.data(), s.values().data(),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    std::size_t bytes = 0;
    if (x.cols() == 1) {
      check(cusparseCreateDnVec(&x_, x.rows(), x.data(), CUDA_R_32F));
      check(cusparseCreateDnVec(&y_, y.rows(), y.data(), CUDA_R_32F));
      on_vector(cusparseSpMV_bufferSize, &bytes);
    } else {
      check(cusparseCreateDnMat(&b_, x.rows(), x.cols(), x.cols(), x.data(), CUDA_R_32F, CUSPARSE_ORDER_ROW));
      check(cusparseCreateDnMat(&c_, y.rows(), y.cols(), y.cols(), y.data(), CUDA_R_32F, CUSPARSE_ORDER_ROW));
      on_matrix(cusparseSpMM_bufferSize, &bytes);
    }
    workspace_ = weft::vector<char>(static_cast<index>(bytes) + 1);
    x_ != nullptr ? on_vector(cusparseSpMV_preprocess, workspace_.data())
                  : on_matrix(cusparseSpMM_preprocess, workspace_.data());
  }
  sparse_peer(const sparse_peer&) = delete;
  sparse_peer& operator=(const sparse_peer&) = delete;
  ~sparse_peer() {
    if (x_ != nullptr) {
      cusparseDestroyDnVec(x_);
      cusparseDestroyDnVec(y_);
    } else {
      cusparseDestroyDnMat(b_);
      cusparseDestroyDnMat(c_);
    }
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void operator()() {
    x_ != nullptr ? on_vector(cusparseSpMV, workspace_.data()) : on_matrix(cusparseSpMM, workspace_.data());
  }

 private:
  static constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
  static constexpr float one = 1;
  static constexpr float zero = 0;

  void on_vector(auto call, auto last) {
    const auto algorithm = algorithm_ == 0 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
    check(call(handle_, as_it_is, &one, a_, x_, &zero, y_, CUDA_R_32F, algorithm, last));
  }
  void on_matrix(auto call, auto last) {
    const auto algorithm = algorithm_ == 0 ? CUSPARSE_SPMM_CSR_ALG2 : CUSPARSE_SPMM_CSR_ALG3;
    check(call(handle_, as_it_is, as_it_is, &one, a_, b_, &zero, c_, CUDA_R_32F, algorithm, last));
  }

  weft::vector<int> offsets_;
  weft::vector<int> indices_;
  weft::vector<char> workspace_;
  int algorithm_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  cusparseDnMatDescr_t b_ = nullptr;
  cusparseDnMatDescr_t c_ = nullptr;
};

constexpr index entries = 100'000'000;

weft::sparse<float> with_whole_values(index nodes, const weft::vector<index>& rows, const weft::vector<index>& cols) {
  return {nodes, nodes, rows, cols, views::integers<int>(rows.size(), -1, 2, 3)};
}

/// Each point of a cube, with its six neighbours.
weft::sparse<float> mesh() {
  constexpr index side = 243;
  constexpr index nodes = side * side * side;
  const weft::vector<index> steps{0, 1, -1, side, -side, side * side, -side * side};
  const auto n = views::iota(7 * nodes);
  return with_whole_values(nodes, n / 7, (n / 7 + views::gather(steps, n % 7) + nodes) % nodes);
}

/// The degrees in both directions fall as the rank to the power -2/3, and the nodes are in no order.
weft::sparse<float> power_law() {
  constexpr index nodes = entries / 16;
  const auto ends = [=](int seed) {
    return views::cast<index>(pow(views::uniform<double>(entries, seed), 3) * nodes) * 7919 % nodes;
  };
  return with_whole_values(nodes, ends(1), ends(2));
}

void run() {
  const copy_track on;
  for (const auto& [name, make] : {std::pair{"mesh", &mesh}, std::pair{"power law", &power_law}}) {
    weft::sparse<float> s = make();
    for (const index cols : {1, 64}) {
      weft::matrix<float> x = views::cast<float>(views::integers<int>(s.cols(), cols, -1, 2, 4));
      weft::matrix<float> ours(s.rows(), cols);
      weft::matrix<float> paths(s.rows(), cols);
      weft::matrix<float> theirs(s.rows(), cols);
      const auto multiply = [&](weft::matrix<float>& out, auto ring) {
        cols == 1 ? weft::matmul(s, views::col(x, 0), views::col(out, 0), ring) : weft::matmul(s, x, out, ring);
      };
      sparse_peer quick(s, x, theirs, 0);
      sparse_peer repeatable(s, x, theirs, 1);
      const auto agree = [&] { return weft::equal(ours, theirs); };
      on.time(cols == 1 ? "sparse times a vector" : "sparse times 64 columns", name,
              static_cast<double>(8 * s.size() + (8 + 8 * cols) * s.rows()),
              {{"Weft", [&] { multiply(ours, weft::plus_times{}); }},
               {"Weft min_plus", [&] { multiply(paths, weft::min_plus{}); }},
               {"cuSPARSE", std::ref(quick), agree},
               {"cuSPARSE repeatable", std::ref(repeatable), agree}});
    }
  }
}

const group registered("sparse", run);

}  // namespace
}  // namespace bench
