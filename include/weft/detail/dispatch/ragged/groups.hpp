// Folds by key: in tables if the keys are few, and otherwise as ragged lines after a sort.
#pragma once

#include "weft/custom/ragged/table.hpp"
#include "weft/detail/dispatch/ragged/paths.hpp"
#include "weft/detail/dispatch/ragged/sorted_keys.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

template <choice Choice, int Rank, class From, class Keys, class Fold, class Sink>
void fold_by_keys(call& caller, const keyed_fold_job<Rank, From, Keys, Fold, Sink>& job) {
  using value = typename From::value_type;
  if constexpr (Rank == 1 && Choice != choice::library && (on_gpu || Choice != choice::automatic)) {
    if (try_key_tables(caller, job)) return;
  }
  const auto [length, cols, rank] = job.shape;
  sorted_keys sorted(caller, length, job.count - 1);
  const scratch<index> offsets(caller, job.count + 1);
  const auto sort_and_fold = [&](const auto& payload, const auto& read_sorted, const auto& make_sink) {
    sort_pairs_of(caller, sorted, keys_in_order<Keys>{job.keys}, payload,
                  {job.count, kind_for<typename Keys::value_type>(fault_kind::grouped_key)});
    sorted.write_offsets(offsets.data());
    const packed_indices payloads = sorted.pairs().payloads;
    fold_ragged<Choice, Rank>(caller, read_sorted(payloads), cols,
                              stored_lines{{offsets.data(), 0, 1}, job.count, length, true}, job.fold,
                              make_sink(payloads));
  };
  const auto permuted = [&](packed_indices order) { return permuted_access<From>{job.from, order}; };
  const auto own_sink = [&](packed_indices /*order*/) { return job.sink; };
  if constexpr (std::same_as<Fold, extreme_fold<value>>) {
    sort_and_fold(own_position{}, permuted,
                  [&](packed_indices order) { return unsorting_sink<Sink>{job.sink, order}; });
  } else if constexpr (Rank == 1 && sizeof(value) <= 4) {
    sort_and_fold(
        element_bits<From>{job.from}, [](packed_indices bits) { return carried_access<value>{bits}; }, own_sink);
  } else {
    sort_and_fold(own_position{}, permuted, own_sink);
  }
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
