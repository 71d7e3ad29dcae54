// The product under `custom`: on tensor cores where they apply and are quicker, and otherwise the portable kernels.
#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/custom/product/portable.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "weft/custom/tensor/product.hpp"
#endif

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <class A, class B, class C, class Ring>
void run_portable(call& caller, const product_job<A, B, C, Ring>& job) {
  portable_product<product_job<A, B, C, Ring>>::run(caller, job);
}

#ifdef WEFT_BACKEND_CUDA

template <class Job, class Packed>
void multiply_packed(call& caller, const Job& job, const Packed& product) {
  const scratch<tensor::findings> found(caller, Packed::summarises ? 1 : 0);
  if (Packed::summarises) caller.clear(found.data(), sizeof(tensor::findings));
  product.run(caller, found.data(), tensor::most_scratch,
              [](const call& c, const auto& work) { tensor::launch_tensor_loop(c, work); });
  if constexpr (std::is_same_v<typename Packed::method_type, tensor::float_method>) {
    // Only the GPU knows whether the floats could be split, so the plain kernel is always queued, and mostly returns.
    launch_tiled<tilings::large>(caller, job, output_epilogue<float>{job.c, job.adds, &found.data()->declined});
  }
}

/// Multiplies on tensor cores and returns true, if they apply, should take less than `rival()` nanoseconds, and have
/// memory to pack the operands in.
template <class Job, class Rival>
bool try_tensor_cores(call& caller, const Job& job, const Rival& rival) {
  if constexpr (tensor::has_recipe<Job>) {
    if constexpr (std::is_same_v<decltype(job.ring), modular>) {
      if (job.ring.modulus() > largest<std::uint32_t>) return false;
    }
    using method = typename decltype(tensor::recipe_of(job))::method_type;
    if (job.shape.k < method::least_k || !portable_product<Job>::is_tiled(job)) return false;
    const double to_beat = rival();
    const int clusters = to_beat > current_tuning().tensor.start ? tensor::resident_clusters() : 0;
    if (clusters == 0) return false;
    const auto how = tensor::recipe_of(job);
    return tensor::with_packed_product(job, how, clusters, [&](const auto& product) {
      if (!product.is_possible() || product.estimate() >= to_beat) return false;
      if (!fits_in_memory([&] { multiply_packed(caller, job, product); })) return false;
      caller.took(how.name);
      return true;
    });
  }
  return false;
}

#endif

template <class A, class B, class C, class Ring>
void run_custom(call& caller, const product_job<A, B, C, Ring>& job) {
#ifdef WEFT_BACKEND_CUDA
  const auto portable = [&] { return portable_product<product_job<A, B, C, Ring>>::nanoseconds(job.shape); };
  if (try_tensor_cores(caller, job, portable)) return;
#endif
  run_portable(caller, job);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
