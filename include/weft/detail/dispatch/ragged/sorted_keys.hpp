// A stable sort by integer keys, on only the bits that they use.
#pragma once

#include "weft/detail/device/ragged/keys.hpp"
#include "weft/detail/dispatch/for_each_element.hpp"

namespace weft::detail {

/// `count` pairs of a key up to `largest_key` and a payload, which is a position or 32 other bits.
class sorted_keys {
 public:
  sorted_keys(const call& caller, index count, index largest_key);

  /// What makes pair n from `key(n)` and `payload(n)`. A key that fails the check becomes the largest.
  template <class Key, class Payload>
  make_key_pairs<Key, Payload> maker(const Key& key, const Payload& payload, const key_check<index>& check) const {
    return {
        key, payload, check, largest_key_, pairs_, count_, ceil_div(count_, make_key_pairs<Key, Payload>::together)};
  }

  void sort();

  const key_pairs& pairs() const { return pairs_; }

  /// Writes where each key up to the largest starts among the sorted pairs, and then their count.
  void write_offsets(index* to) const;

 private:
  const call& caller_;
  index count_;
  index largest_key_;
  int words_;
  index pitch_;  ///< Of the four arrays, in words.
  scratch<std::uint32_t> memory_;
  key_pairs pairs_;
};

inline namespace WEFT_PER_COMPILER {

template <class Key, class Payload>
void sort_pairs_of(const call& caller, sorted_keys& to, const Key& key, const Payload& payload,
                   const key_check<index>& check) {
  const auto maker = to.maker(key, payload, check);
  for_each_element(caller, maker.step, maker);
  to.sort();
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
