// Whole public products that run on tensor cores, beside cuBLAS where it has the type.
#include "products.hpp"

namespace bench {
namespace {

/// About half the outputs of a product 16384 wide are true.
struct one_in_150 {
  __device__ bool operator()(std::uint64_t random) const { return random % 150 == 0; }
};

struct residue {
  __device__ int operator()(std::uint64_t random) const { return static_cast<int>(random % 2147483647); }
};

template <class T, class C = T, class Ring = weft::plus_times, class Draw = uniform<T>>
void alone(const char* job, shape size, Draw draw = {}, Ring ring = {}) {
  product<T, C, Ring> p(size, ring, draw);
  p.race(job, {p.under("automatic", weft::automatic)});
}

template <class T, class C = T, class Policy>
void beside_cublas(const char* job, shape size, const char* name, Policy policy) {
  product<T, C> p(size);
  p.race(job, {p.under(name, policy), p.cublas()});
}

const group tensor("tensor", [] {
  constexpr shape ragged{4095, 4097, 4093};
  alone<int>("int32", cube(1024));
  alone<int>("int32", ragged);
  for (const shape size : {cube(4096), cube(8192)}) {
    alone<int>("int32", size);
    alone<int>("int32 of 15 bits", size, uniform<int>{16});
    alone<int>("int32 of 7 bits", size, uniform<int>{8});
    alone<std::int64_t>("int64", size);
    alone<int, std::int64_t>("int32 into int64", size);
    alone<int>("modulo 2^31 - 1", size, residue{}, weft::modular{2147483647});
    beside_cublas<std::int8_t, int>("int8", size, "automatic", weft::automatic);
    beside_cublas<float>("float", size, "automatic", weft::automatic);
  }
  for (const shape size : {cube(4096), cube(8192), ragged}) {
    beside_cublas<__half>("half", size, "custom", weft::custom);
    beside_cublas<__nv_bfloat16>("bf16", size, "custom", weft::custom);
  }
  alone<bool>("or_and", cube(16384), one_in_150{}, weft::or_and{});
});

}  // namespace
}  // namespace bench
