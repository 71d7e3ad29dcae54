// Whole public products that run on tensor cores, beside cuBLAS where it has the type.
#include "products.hpp"

namespace bench {
namespace {

/// About half the outputs of a product 16384 wide are true.
struct one_in_150 {
  __device__ bool operator()(std::uint64_t random) const { return random % 150 == 0; }
};

template <class T>
struct below {
  T modulus;
  __device__ T operator()(std::uint64_t random) const { return static_cast<T>(random % modulus); }
};

/// Like the rows of a sharp softmax: a few elements near 1 outweigh the rest, which go down through the subnormals.
struct sharp {
  __device__ float operator()(std::uint64_t random) const {
    return expf(min(0.0F, 15 * normcdfinvf((static_cast<float>(random >> 41) + 0.5F) * 0x1p-23F) - 54));
  }
};

/// About one in each 2^22 is 1e-35.
struct rarely_tiny {
  __device__ float operator()(std::uint64_t random) const {
    return random % (1 << 22) == 0 ? 1e-35F : uniform<float>{}(random);
  }
};

template <class T, class C = T, class Ring = weft::plus_times, class Draw = uniform<T>>
void alone(const char* job, shape size, Draw draw = {}, Ring ring = {}) {
  product<T, C, Ring> p(size, ring, draw);
  p.race(job, {p.under("automatic", weft::automatic)});
}

template <class T>
void modulo(const char* job, shape size, T m) {
  alone<T>(job, size, below<T>{m}, weft::modular{m});
}

template <class T, class C = T, class Policy, class Draw = uniform<T>>
void beside_cublas(const char* job, shape size, const char* name, Policy policy, Draw draw = {}) {
  product<T, C> p(size, {}, draw);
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
    modulo("modulo 2^31 - 1", size, 2147483647);
    modulo("modulo 2^61 - 1", size, (std::int64_t{1} << 61) - 1);
    beside_cublas<std::int8_t, int>("int8", size, "automatic", weft::automatic);
    beside_cublas<float>("float", size, "automatic", weft::automatic);
    beside_cublas<float>("float with tiny elements", size, "automatic", weft::automatic, rarely_tiny{});
    product<float> attention(size);
    attention.redraw_a(sharp{});
    attention.race("float with a sharp softmax", {attention.under("automatic", weft::automatic), attention.cublas()});
  }
  for (const shape size :
       {cube(3072), cube(4000), ragged, cube(4200), cube(4501), cube(6001), shape{8191, 8193, 8189},
        shape{1024, 1024, 16384}, shape{8192, 8192, 256}, shape{100000, 256, 256}, shape{50000, 384, 384}})
    beside_cublas<float>("float", size, "automatic", weft::automatic);
  modulo("modulo 2^32", cube(1283), std::int64_t{1} << 32);
  modulo("modulo 2^32 - 1", {259, 259, 66001}, (std::int64_t{1} << 32) - 1);
  for (const shape size : {cube(4096), cube(8192), ragged}) {
    beside_cublas<__half>("half", size, "custom", weft::custom);
    beside_cublas<__nv_bfloat16>("bf16", size, "custom", weft::custom);
  }
  alone<bool>("or_and", cube(16384), one_in_150{}, weft::or_and{});
});

}  // namespace
}  // namespace bench
