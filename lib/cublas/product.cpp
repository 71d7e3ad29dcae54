// The one place that calls cuBLAS.
#include <cublas_v2.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "../runtime/cuda/card.hpp"
#include "weft/detail/runtime/shortage.hpp"
#include "weft/library/blas.hpp"

namespace weft::detail {
namespace {

constexpr index workspace_bytes = index{32} << 20;  // What cuBLAS asks for on Hopper.

void check_blas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  static_cast<void>(cudaGetLastError());
  const std::string message = std::string(call) + ": cuBLAS failed: " + cublasGetStatusString(status);
  // The second is how cublasCreate fails on a full card.
  if (status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED) throw out_of_memory(message);
  throw device_error(message);
}

struct blas_handle {
  cublasHandle_t handle = nullptr;
  void* default_workspace = nullptr;  ///< Its workspace, if it is set to the default stream.
};

/// A handle for one call, since a handle is not for two threads. Handles are kept for reuse and never destroyed.
class leased_handle {
 public:
  explicit leased_handle(const char* call) : device_(&card::current(call)) {
    {
      const std::scoped_lock lock(shelf().mutex);
      auto& idle = shelf().idle[device_];
      if (!idle.empty()) {
        held_ = idle.back();
        idle.pop_back();
        return;
      }
      idle.reserve(idle.capacity() + 1);  // So that giving the handle back cannot fail.
    }
    const outside_capture scope;
    check_blas(cublasCreate(&held_.handle), call);
    // Otherwise a split product of half types may add its pieces in half.
    check_blas(cublasSetMathMode(held_.handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), call);
  }
  leased_handle(const leased_handle&) = delete;
  leased_handle& operator=(const leased_handle&) = delete;
  ~leased_handle() {  // NOLINT(bugprone-exception-escape)
    const std::scoped_lock lock(shelf().mutex);
    shelf().idle[device_].push_back(held_);
  }

  /// The handle, set to the caller's stream. Another stream may be a new one at an old address, so it is always set.
  cublasHandle_t set_for(const call& caller, void* workspace) {
    if (caller.stream() == nullptr && held_.default_workspace == workspace) return held_.handle;
    held_.default_workspace = nullptr;
    check_blas(cublasSetStream(held_.handle, caller.stream()), caller.name());
    check_blas(cublasSetWorkspace(held_.handle, workspace, workspace_bytes), caller.name());
    if (caller.stream() == nullptr) held_.default_workspace = workspace;
    return held_.handle;
  }

 private:
  struct handles {
    std::mutex mutex;
    std::map<const card*, std::vector<blas_handle>> idle;
  };
  static handles& shelf() {
    static auto* const all = new handles;
    return *all;
  }

  const card* device_;
  blas_handle held_;
};

struct type_facts {
  cudaDataType data;
  cublasComputeType_t compute;
  index size;
};

/// The pedantic form is a quarter slower, so it is kept for an environment that asks for emulation, or once did.
cublasComputeType_t for_doubles() {
  static std::atomic<bool> asked = false;
  if (std::getenv("CUBLAS_EMULATE_DOUBLE_PRECISION") != nullptr) asked = true;
  return asked ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
}

// The pedantic forms are deaf to the environment variables that switch on TF32 and emulation.
type_facts facts_of(blas_type type) {
  switch (type) {
    case blas_type::int8: return {CUDA_R_8I, CUBLAS_COMPUTE_32I, 1};
    case blas_type::int32: return {CUDA_R_32I, CUBLAS_COMPUTE_32I, 4};
    case blas_type::half: return {CUDA_R_16F, CUBLAS_COMPUTE_32F, 2};
    case blas_type::bfloat16: return {CUDA_R_16BF, CUBLAS_COMPUTE_32F, 2};
    case blas_type::real64: return {CUDA_R_64F, for_doubles(), 8};
    case blas_type::complex32: return {CUDA_C_32F, CUBLAS_COMPUTE_32F_PEDANTIC, 8};
    case blas_type::complex64: return {CUDA_C_64F, for_doubles(), 16};
    default: return {CUDA_R_32F, CUBLAS_COMPUTE_32F_PEDANTIC, 4};
  }
}

/// 0 or 1 in the type that cuBLAS scales by. A real number reads the first of a complex pair.
const void* scalar(blas_type input, bool one) {
  alignas(16) static constexpr std::int32_t integers[2] = {0, 1};
  alignas(16) static constexpr float floats[2][2] = {{0, 0}, {1, 0}};
  alignas(16) static constexpr double doubles[2][2] = {{0, 0}, {1, 0}};
  const int which = one ? 1 : 0;
  if (input == blas_type::int8) return &integers[which];
  if (input == blas_type::real64 || input == blas_type::complex64) return doubles[which];
  return floats[which];
}

struct layout {
  const void* data;
  cublasOperation_t operation;
  index leading;
};

/// A `rows` x `cols` operand as cuBLAS's column-major matrix or its transpose, if it is either.
std::optional<layout> layout_of(const blas_operand& x, index rows, index cols) {
  if ((x.row_stride == 1 || rows == 1) && (x.col_stride >= rows || cols == 1)) {
    return layout{x.data, CUBLAS_OP_N, cols == 1 ? rows : x.col_stride};
  }
  if ((x.col_stride == 1 || cols == 1) && (x.row_stride >= cols || rows == 1)) {
    return layout{x.data, CUBLAS_OP_T, rows == 1 ? cols : x.row_stride};
  }
  return std::nullopt;
}

/// The same product with every matrix transposed, which turns a row-major output into a column-major one.
blas_product flipped(const blas_product& p) {
  const auto flip = [](const blas_operand& x) {
    return blas_operand{x.data, x.col_stride, x.row_stride, x.block_stride, x.call_stride};
  };
  return {p.input, p.output, flip(p.b), flip(p.a), flip(p.c), {p.shape.n, p.shape.m, p.shape.k},
          p.adds,  p.count,  p.calls};
}

bool aligned_for_int8(const layout& x) {
  return x.leading % 4 == 0 && reinterpret_cast<std::uintptr_t>(x.data) % 4 == 0;
}

}  // namespace

bool try_blas(call& caller, const blas_product& product) {
  const auto as_given = layout_of(product.c, product.shape.m, product.shape.n);
  const blas_product p = as_given && as_given->operation == CUBLAS_OP_N ? product : flipped(product);
  const auto [m, n, k] = p.shape;
  const auto a = layout_of(p.a, m, k);
  const auto b = layout_of(p.b, k, n);
  const auto c = layout_of(p.c, m, n);
  if (k == 0 || p.calls == 0 || !a || !b || !c || c->operation != CUBLAS_OP_N) return false;
  // Past 2^17 terms an int8 sum can overflow, and cuBLAS saturates where Weft wraps. So can any sum that is added to.
  if (p.input == blas_type::int8 && (!aligned_for_int8(*a) || !aligned_for_int8(*b) || k >= 1 << 17 || p.adds))
    return false;
  const index least_stride = std::min({p.a.block_stride, p.b.block_stride, p.c.block_stride});
  if (least_stride < 0 || (p.input == blas_type::int8 &&
                           (p.a.block_stride | p.b.block_stride | p.a.call_stride | p.b.call_stride) % 4 != 0))
    return false;

  std::optional<scratch<std::byte>> workspace;
  std::optional<leased_handle> lease;
  const bool fits = fits_in_memory([&] {
    workspace.emplace(caller, workspace_bytes);
    lease.emplace(caller.name());
  });
  if (!fits || !workspace || !lease) return false;
  cublasHandle_t handle = lease->set_for(caller, workspace->data());
  const type_facts in = facts_of(p.input);
  const type_facts out = facts_of(p.output);
  const void* const one = scalar(p.input, true);
  const void* const kept = scalar(p.input, p.adds);
  for (index call = 0; call < p.calls; ++call) {
    const auto first_of = [&](const blas_operand& x, const type_facts& type) {
      return const_cast<std::byte*>(static_cast<const std::byte*>(x.data)) + call * x.call_stride * type.size;
    };
    const cublasStatus_t status =
        p.count == 1
            ? cublasGemmEx_64(handle, a->operation, b->operation, m, n, k, one, first_of(p.a, in), in.data, a->leading,
                              first_of(p.b, in), in.data, b->leading, kept, first_of(p.c, out), out.data, c->leading,
                              in.compute, CUBLAS_GEMM_DEFAULT)
            : cublasGemmStridedBatchedEx_64(handle, a->operation, b->operation, m, n, k, one, first_of(p.a, in),
                                            in.data, a->leading, p.a.block_stride, first_of(p.b, in), in.data,
                                            b->leading, p.b.block_stride, kept, first_of(p.c, out), out.data,
                                            c->leading, p.c.block_stride, p.count, in.compute, CUBLAS_GEMM_DEFAULT);
    // Another path can take over only while nothing has been added to.
    const bool declined = status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ALLOC_FAILED;
    if (declined && (call == 0 || !p.adds)) return false;
    check_blas(status, caller.name());
  }
  caller.took("cuBLAS");
  return true;
}

}  // namespace weft::detail
