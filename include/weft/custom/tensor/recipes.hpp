// Which products can run on tensor cores, and with which cutters and method.
#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/custom/tensor/methods.hpp"
#include "weft/detail/device/products/terms.hpp"

namespace weft::detail::tensor {

template <class CutA, class CutB, class Method>
struct recipe {
  using method_type = Method;

  const char* name;
  CutA cut_a;
  CutB cut_b;
  Method method;
  int partials;  ///< The most partial products that its plan has.
};

template <class T>
concept word_sized = std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// How many pairs of digits have a weight below `weights`.
constexpr int digit_pairs(int a_digits, int b_digits, int weights) {
  int pairs = 0;
  for (int i = 0; i < a_digits; ++i) pairs += max_of(0, min_of(b_digits, weights - i));
  return pairs;
}

template <class A, class B, class C>
  requires(both_integers<A, B> && word_sized<C>)
auto recipe_for(plus_times /*ring*/, index /*k*/) {
  using method = wrapping_method<word_t<C>>;
  using cut_a = integer_cutter<A, word_t<C>>;
  using cut_b = integer_cutter<B, word_t<C>>;
  const auto known = [](auto cut) { return digits{cut.summarises ? 0 : 1, cut.is_signed}; };
  return recipe<cut_a, cut_b, method>{"tensor cores (integer digits)",
                                      {},
                                      {},
                                      {{}, known(cut_a{}), known(cut_b{})},
                                      digit_pairs(cut_a::planes, cut_b::planes, method::weights)};
}

template <class A, class B, word_sized C>
auto recipe_for(modular ring, index /*k*/) {
  const modular_arithmetic<std::uint32_t, std::uint64_t> math(ring.modulus());
  const int count = digits::of({bit_length(ring.modulus() - 1), 0}).count;
  return recipe<residue_cutter<A>, residue_cutter<B>, modular_method<word_t<C>>>{
      "tensor cores (modular digits)",
      {math},
      {math},
      {{}, math.modulus, ~std::uint64_t{0} / ring.modulus(), std::is_signed_v<C>},
      count * count};
}

template <class A, class B, real_number C>
  requires(sizeof(C) <= 8)
auto recipe_for(or_and /*ring*/, index /*k*/) {
  using word = word_t<C>;
  const auto magnitude = static_cast<word>(largest<word> >> (floating<C> ? 1 : 0));
  return recipe<bit_cutter<A>, bit_cutter<B>, boolean_method<word>>{
      "tensor cores (bits)", {}, {}, {{}, same_bits<word>(convert<C>(1)), magnitude}, 1};
}

template <half_like A, std::same_as<A> B, class C>
  requires(std::same_as<C, A> || std::same_as<C, float>)
auto recipe_for(plus_times /*ring*/, index /*k*/) {
  return recipe<half_cutter<A>, half_cutter<B>, half_method<A, C>>{"tensor cores (16-bit)", {}, {}, {}, 1};
}

template <real_number A, real_number B, std::same_as<float> C>
  requires std::same_as<result_t<multiplies, A, B>, float>
auto recipe_for(plus_times /*ring*/, index k) {
  return recipe<float_cutter<A>, float_cutter<B>, float_method>{
      "tensor cores (float pieces)", {}, {}, {{}, bit_length(static_cast<std::uint64_t>(k))}, 6};
}

template <class A, class B, class C, class Ring>
auto recipe_of(const product_job<A, B, C, Ring>& job)
    -> decltype(recipe_for<typename A::value_type, typename B::value_type, C>(job.ring, job.shape.k)) {
  return recipe_for<typename A::value_type, typename B::value_type, C>(job.ring, job.shape.k);
}

template <class Job>
concept has_recipe = requires(const Job& job) { recipe_of(job); };

}  // namespace weft::detail::tensor
