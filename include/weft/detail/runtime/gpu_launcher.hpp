// Runs a block functor on the GPU. Under nvcc its kernel is compiled into this file, and otherwise at first use.
#pragma once

#include "weft/block/context.hpp"
#include "weft/detail/runtime/kernel_handle.hpp"

#ifdef __CUDACC__
#include "weft/detail/device/block_kernel.hpp"
#endif

// Hidden, or the loader would give one handle to two plugins whose own functors have the same name.
#pragma GCC visibility push(hidden)

namespace weft::detail {

template <class Grid, class Body>
struct description_of {
  static constexpr kernel_description value{&text_of<Grid>::value, &text_of<Body>::value, sizeof(Body),
                                            sizeof(shared_t<Body>)};
};

inline namespace WEFT_PER_COMPILER {

#ifdef __CUDACC__
template <int... Architectures>
struct architecture_list {
  static constexpr int all[sizeof...(Architectures)] = {Architectures...};
};

template <class Grid, class Body>
int find_block_kernel(CUfunc_st** found) {
  return cudaGetFuncBySymbol(found, reinterpret_cast<const void*>(block_kernel<Grid, Body>));
}

template <class Grid, class Body>
constexpr kernel_origin origin_of() {
#ifdef WEFT_MACHINE_CODE_FOR  // Defined for the library alone. A user's kernels keep the user's options.
  if (text_of<Body>::value.is_known) {
    return {find_block_kernel<Grid, Body>, &description_of<Grid, Body>::value,
            architecture_list<WEFT_MACHINE_CODE_FOR>::all};
  }
#endif
  return {find_block_kernel<Grid, Body>};
}
#else
template <class Grid, class Body>
constexpr kernel_origin origin_of() {
  static_assert(
      text_of<Body>::value.is_known,
      "weft: define the functor with WEFT_FUNCTOR; for a lambda or a struct of your own, use nvcc (name the file .cu)");
  return {nullptr, &description_of<Grid, Body>::value};
}
#endif

template <class Grid, class Body>
void launch(const call& caller, Grid grid, const Body& body) {
  constexpr int shared_bytes = std::is_empty_v<shared_t<Body>> ? 0 : static_cast<int>(sizeof(shared_t<Body>));
#ifdef WEFT_FIT_EVERY_CARD  // Defined for Weft's own targets, and not for its users'.
  static_assert(shared_bytes <= 99 * 1024, "weft: many cards give a block only 99 KiB of shared memory");
#endif
#ifdef WEFT_ON_EACH_KERNEL  // Lets a test with no GPU learn every kernel that its calls could launch.
  WEFT_ON_EACH_KERNEL(description_of<Grid, Body>::value);
#endif
  thread_local kernel_handle kernel(origin_of<Grid, Body>(), Grid::threads, shared_bytes);
  kernel.launch_body(caller, &body, grid.rows, grid.cols);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail

#pragma GCC visibility pop
