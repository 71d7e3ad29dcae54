// The Hopper instructions of the main loop, each under a name. Shared memory is addressed by its 32-bit offsets.
#pragma once

#include <cuda.h>

#include <cstdint>

namespace weft::detail::hopper {

using shared_address = std::uint32_t;

__device__ __forceinline__ shared_address address_of(const void* shared) {
  return static_cast<shared_address>(__cvta_generic_to_shared(shared));
}

__device__ __forceinline__ int rank_in_cluster() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// Waits for every thread of both blocks.
__device__ __forceinline__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive.release;\nbarrier.cluster.wait.acquire;" ::: "memory");
}

/// Waits until `threads` threads of this block have come to the numbered barrier, by this call or the next.
__device__ __forceinline__ void wait_at(int barrier, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

__device__ __forceinline__ void pass_by(int barrier, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

template <int Count>
__device__ __forceinline__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
__device__ __forceinline__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

__device__ __forceinline__ void init_barrier(shared_address barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/// Makes new barriers visible to TMA and to the other block.
__device__ __forceinline__ void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;\nfence.proxy.async;" ::: "memory");
}

/// Waits until the barrier's phase with this parity is over.
__device__ __forceinline__ void wait_for(shared_address barrier, unsigned parity) {
  asm volatile(
      "{\n.reg .pred over;\nagain:\n"
      "mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;\n"
      "@!over bra again;\n}" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

__device__ __forceinline__ void arrive_expecting(shared_address barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

/// Arrives at the barrier of the block with this rank.
__device__ __forceinline__ void arrive_at(shared_address barrier, int rank) {
  asm volatile(
      "{\n.reg .b32 theirs;\nmapa.shared::cluster.u32 theirs, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [theirs];\n}" ::"r"(barrier),
      "r"(rank)
      : "memory");
}

struct box_corner {
  int byte;
  int row;
  int plane;
};

/// Copies a box of a tensor to shared memory, and counts its bytes on `barrier`.
__device__ __forceinline__ void copy_box(shared_address to, const CUtensorMap& from, box_corner at,
                                         shared_address barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];" ::
          "r"(to),
      "l"(&from), "r"(at.byte), "r"(at.row), "r"(at.plane), "r"(barrier)
      : "memory");
}

/// copy_box() into both blocks of the cluster, with one read of the L2 cache.
__device__ __forceinline__ void multicast_box(shared_address to, const CUtensorMap& from, box_corner at,
                                              shared_address barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&from), "r"(at.byte), "r"(at.row), "r"(at.plane), "r"(barrier), "h"(std::uint16_t{3})
      : "memory");
}

}  // namespace weft::detail::hopper
