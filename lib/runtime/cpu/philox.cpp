// Makes several blocks of Philox at once.
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstring>

#include "weft/host/runs.hpp"

namespace weft::detail {
namespace {

#ifdef __x86_64__
/// Four words, each in the low half of a lane. The high halves are ignored.
using lanes [[gnu::vector_size(32)]] = std::uint64_t;

[[gnu::target("avx2")]] lanes multiply_lanes(lanes x, std::uint32_t y) {
  // NOLINTNEXTLINE(portability-simd-intrinsics): g++ makes three multiplications of any portable form.
  return reinterpret_cast<lanes>(_mm256_mul_epu32(reinterpret_cast<__m256i>(x), _mm256_set1_epi64x(y)));
}

/// The rounds of philox(), on four blocks at a time.
[[gnu::target("avx2")]] void philox_in_vectors(std::uint64_t key, std::uint64_t first, philox_block* blocks) {
#pragma GCC unroll 4
  for (int n = 0; n < philox_lanes; n += 4) {
    const lanes numbers = first + n + lanes{0, 1, 2, 3};
    lanes x[4] = {numbers, numbers >> 32};
    auto low_key = static_cast<std::uint32_t>(key);
    auto high_key = static_cast<std::uint32_t>(key >> 32);
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round, low_key += 0x9E3779B9, high_key += 0xBB67AE85) {
      const lanes left = multiply_lanes(x[0], 0xD2511F53);
      const lanes right = multiply_lanes(x[2], 0xCD9E8D57);
      x[0] = (right >> 32) ^ x[1] ^ low_key;
      x[1] = right;
      x[2] = (left >> 32) ^ x[3] ^ high_key;
      x[3] = left;
    }
    const lanes low = (x[0] & 0xFFFFFFFF) | (x[1] << 32);
    const lanes high = (x[2] & 0xFFFFFFFF) | (x[3] << 32);
    const lanes four[2] = {{low[0], high[0], low[1], high[1]}, {low[2], high[2], low[3], high[3]}};
    std::memcpy(blocks + n, four, sizeof(four));
  }
}
#endif

}  // namespace

void philox_blocks(std::uint64_t key, std::uint64_t first, philox_block* blocks) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return philox_in_vectors(key, first, blocks);
#endif
  for (int n = 0; n < philox_lanes; ++n) blocks[n] = philox_at(first + n, key);
}

}  // namespace weft::detail
