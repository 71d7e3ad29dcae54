// Launches the tensor-core loop, for every method and for both passes of a shortlist.
#include <cstddef>

#include "../runtime/cuda/card.hpp"
#include "../runtime/cuda/driver.hpp"
#include "main_loop.hpp"
#include "shortlist.hpp"
#include "weft/detail/runtime/kernel_handle.hpp"

// Built for any other architecture, the kernel is empty. Its launch bound is how the host tells.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDA_ARCH__)
#define WEFT_HOPPER_CODE 1
#define WEFT_LOOP_BOUNDS __launch_bounds__(block_threads, 1) __cluster_dims__(2, 1, 1)
#else
#define WEFT_HOPPER_CODE 0
#define WEFT_LOOP_BOUNDS __launch_bounds__(warp_size, 1)
#endif

namespace weft::detail {
namespace hopper {
namespace {

template <class Work, bool Across>
__global__ void WEFT_LOOP_BOUNDS tensor_loop([[maybe_unused]] const __grid_constant__ arguments<Work> in) {
#if WEFT_HOPPER_CODE
  extern __shared__ std::byte memory[];
  if constexpr (std::derived_from<Work, tensor::scoring>) {
    shortlist_loop(in, memory);
  } else {
    main_loop<Across>(in, memory);
  }
#endif
}

/// TMA's view of an operand. It fills what lies past an edge with zeros.
CUtensorMap tensor_map(const char* call, const tensor::planes& x, index k_bytes) {
  static const auto encode = driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled", call);
  const auto size = [](index n) { return static_cast<cuuint64_t>(n); };
  const index rows = x.across ? k_bytes / 2 : x.lines;
  const cuuint64_t extents[] = {size(x.across ? 2 * x.lines : k_bytes), size(rows), size(x.count)};
  const cuuint64_t strides[] = {size(x.pitch), size(x.count > 1 ? x.pitch * rows : x.pitch)};
  const cuuint32_t box[] = {slice_bytes, x.across ? 64U : cuuint32_t{block_rows}, 1};
  const cuuint32_t every_element[] = {1, 1, 1};
  CUtensorMap map;
  check(encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 3, const_cast<std::byte*>(x.data), extents, strides, box,
               every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
               CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        call);
  return map;
}

// The sums of every method have one size, and the ring needs aligning by hand.
constexpr int shared_bytes = sizeof(shared_memory<float>) + 1024;

template <class Work, bool Across>
kernel_handle& handle_of() {
  const auto find = [](CUfunction* found) -> int {
    return cudaGetFuncBySymbol(found, reinterpret_cast<const void*>(tensor_loop<Work, Across>));
  };
  thread_local kernel_handle kernel({find}, block_threads, shared_bytes);
  return kernel;
}

template <bool Across, class Work>
void launch_clusters(const call& caller, const Work& work) {
  arguments<Work> in{tensor_map(caller.name(), work.a, work.k_bytes), tensor_map(caller.name(), work.b, work.k_bytes),
                     work};
  void* pointers[] = {&in};
  const unsigned clusters = min_of(work.tasks.tasks(), static_cast<unsigned>(tensor::resident_clusters()));
  handle_of<Work, Across>().launch(caller, 2 * clusters, pointers);
}

int count_resident_clusters(const char* call) {
  const outside_capture scope;
  const auto* const kernel = reinterpret_cast<const void*>(tensor_loop<tensor::work<tensor::float_method>, false>);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), call);
  if (attributes.maxThreadsPerBlock != block_threads) return 0;
  handle_of<tensor::work<tensor::float_method>, false>().function(call);
  const cudaLaunchConfig_t config{2, block_threads, shared_bytes, nullptr, nullptr, 0};
  int clusters = 0;
  check(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config), call);
  return clusters;
}

}  // namespace
}  // namespace hopper

namespace tensor {

int resident_clusters() {
  thread_local const card* asked = nullptr;
  thread_local int clusters = 0;
  const card* const here = &card::current("matmul");
  if (asked != here) clusters = hopper::count_resident_clusters("matmul");
  asked = here;
  return clusters;
}

template <class Method>
void launch_tensor_loop(const call& caller, const work<Method>& product) {
  if constexpr (std::same_as<typename Method::sum, float> && !std::same_as<Method, float_method>) {
    if (product.b.across) return hopper::launch_clusters<true>(caller, product);
  }
  hopper::launch_clusters<false>(caller, product);
}

#define WEFT_INSTANTIATE(...) template void launch_tensor_loop(const call&, const work<__VA_ARGS__>&)
WEFT_INSTANTIATE(wrapping_method<std::uint32_t>);
WEFT_INSTANTIATE(wrapping_method<std::uint64_t>);
WEFT_INSTANTIATE(modular_method<std::uint32_t>);
WEFT_INSTANTIATE(modular_method<std::uint64_t>);
WEFT_INSTANTIATE(boolean_method<std::uint8_t>);
WEFT_INSTANTIATE(boolean_method<std::uint16_t>);
WEFT_INSTANTIATE(boolean_method<std::uint32_t>);
WEFT_INSTANTIATE(boolean_method<std::uint64_t>);
WEFT_INSTANTIATE(half_method<__half, __half>);
WEFT_INSTANTIATE(half_method<__half, float>);
WEFT_INSTANTIATE(half_method<__nv_bfloat16, __nv_bfloat16>);
WEFT_INSTANTIATE(half_method<__nv_bfloat16, float>);
WEFT_INSTANTIATE(float_method);

template <class Pass>
void launch_shortlist_loop(const call& caller, const Pass& pass) {
  hopper::launch_clusters<false>(caller, pass);
}

template void launch_shortlist_loop(const call&, const bounding_pass&);
template void launch_shortlist_loop(const call&, const marking_pass&);

}  // namespace tensor
}  // namespace weft::detail
