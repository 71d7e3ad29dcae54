// weft::unique_counts.
#pragma once

#include <bit>

#include "weft/algorithms/reduce.hpp"
#include "weft/algorithms/select.hpp"
#include "weft/detail/device/bitwise.hpp"

namespace weft {

/// What unique_counts() returns.
template <class T>
struct unique_counts_result {
  vector<T> values;
  vector<index> counts;
};

namespace detail {

/// How many low bits decide the order. Each eight fewer save the sort a pass, which takes as long as four reads.
template <choice Choice, class Key>
int deciding_bits([[maybe_unused]] call& caller, [[maybe_unused]] const Key* keys, [[maybe_unused]] index length) {
  constexpr int all_bits = 8 * sizeof(Key);
  if constexpr (on_gpu && std::integral<Key> && Choice != choice::library) {
    const scratch<Key> used(caller, 1);
    const auto bits_in_first = [&](index count) {
      run_reduce<Choice>(caller, fold_input<strided<const Key>>{{keys, count, 1}, {1, count}, true},
                         store_total<Key, bit_or>{{used.data(), 1, 1}, 0, {}});
      return static_cast<int>(
          std::bit_width(static_cast<std::make_unsigned_t<Key>>(fetched_value(caller, used.data()))));
    };
    constexpr index sample = 1 << 20;
    if (length > sample && bits_in_first(sample / 256) <= all_bits - 8) return max_of(1, bits_in_first(length));
  }
  return all_bits;
}

/// Fills `result` from keys in order, of which equal ones have the same bits under `library`.
template <choice Choice, class T>
void count_runs(call& caller, const sort_key_t<T>* sorted, index length, unique_counts_result<T>& result) {
  using key = sort_key_t<T>;
  const auto allocate = [&](index runs) {
    result = {vector<T>(runs, uninitialized), vector<index>(runs, uninitialized)};
  };
  if (Choice == choice::library && length <= largest<int>) {
    const scratch<key> firsts(caller, length);
    const scratch<index> lengths(caller, length);
    const scratch<int> total(caller, 1);
    encode_runs(caller, reinterpret_cast<const word_t<key>*>(sorted), static_cast<int>(length),
                reinterpret_cast<word_t<key>*>(firsts.data()), lengths.data(), total.data());
    const extent runs = vector_extent(fetched_value(caller, total.data()));
    allocate(runs.cols);
    const mapped_access<from_sort_key<T>, strided<const key>> values{list_of(strided<const key>{firsts.data(), 0, 1}),
                                                                     {}};
    copy_elements<Choice>(caller, values, result.values.as_view().access(), runs);
    copy_elements<Choice>(caller, strided<const index>{lengths.data(), 0, 1}, result.counts.as_view().access(), runs);
  } else {
    const mapped_access<ends_run, strided<const key>, strided<const key>> ends{
        list_of(strided<const key>{sorted, 0, 1}, strided<const key>{sorted + 1, 0, 1}), {}};
    const auto lasts =
        select<Choice, scratch_buffer<index>>(caller, ends, generated_access<column_number>{}, length - 1, length);
    const index runs = lasts.count + 1;
    allocate(runs);
    for_each_element(
        caller, runs,
        write_run<T>{sorted, length, lasts.buffer.data(), runs, memory_of(result.values), memory_of(result.counts)});
  }
}

/// Sorts the keys of a vector. Stored ones are read where they are, unless a NaN with a sign then comes first.
template <choice Choice, class X>
void sort_for_runs(call& caller, const X& x, index length, sort_key_t<typename X::value_type>* sorted) {
  using key = sort_key_t<typename X::value_type>;
  const auto sort = [&](const key* keys) {
    sort_keys(caller, keys, sorted, length, deciding_bits<Choice>(caller, keys, length));
  };
  if constexpr (std::same_as<X, strided<const key>> && (std::integral<key> || Choice != choice::library)) {
    if (x.col_stride == 1) {
      sort(x.data);
      if (std::integral<key> || !is_nan(fetched_value(caller, sorted))) return;
    }
  }
  const scratch<key> keys(caller, length);
  copy_elements<Choice>(caller, mapped_access<to_sort_key, X>{list_of(x), {}}, strided<key>{keys.data(), length, 1},
                        vector_extent(length));
  sort(keys.data());
}

}  // namespace detail

template <class Advice = detail::pass_policy_then_inputs_then_output_then_parameters>
void unique_counts(...) = delete;

/// The distinct elements of `x` in ascending order, and how often each occurs. All NaNs are one value, the last. Waits.
template <policy P, operand X>
[[nodiscard]] unique_counts_result<value_t<X>> unique_counts(const P& policy, const X& x) {
  using namespace detail;
  static_assert(real_number<value_t<X>> && sizeof(value_t<X>) <= 8, "weft: unique_counts needs real numbers");
  const auto from = to_input(views::flatten(x));
  unique_counts_result<value_t<X>> result;
  call caller("unique_counts", policy, {extent_of(x)});
  const waiting_call waiting("unique_counts", policy.stream());
  if (from.size() == 0) return result;
  const scratch<sort_key_t<value_t<X>>> sorted(caller, from.size());
  sort_for_runs<P::choice>(caller, from.access(), from.size(), sorted.data());
  count_runs<P::choice>(caller, sorted.data(), from.size(), result);
  call::wait_for(policy.stream(), "unique_counts");
  return result;
}

template <operand X>
[[nodiscard]] auto unique_counts(const X& x) {
  return weft::unique_counts(automatic, x);
}

}  // namespace weft
