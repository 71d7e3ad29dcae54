// The steps on ragged lines and keys that no element type has a part in.
#include "weft/custom/ragged/tiling.hpp"
#include "weft/detail/dispatch/ragged/sorted_keys.hpp"
#include "weft/library/radix_sort.hpp"

namespace weft::detail {

/// How many of the sorted keys are below n.
struct count_keys_below {
  packed_indices keys;
  index count;
  index* to;

  WEFT_DEVICE void operator()(index n) const {
    index low = 0;
    for (index high = count; low < high;) {
      const index middle = low + (high - low) / 2;
      if (keys(0, middle) < n) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    to[n] = low;
  }
};

void find_splits(const call& caller, const split_path<strided<const index>>& search) {
  find_splits<strided<const index>>(caller, search);
}

sorted_keys::sorted_keys(const call& caller, index count, index largest_key)
    : caller_(caller),
      count_(count),
      largest_key_(largest_key),
      words_(count < index{1} << 31 ? packed_indices::words_for(largest_key + 1) : 2),
      pitch_(ceil_div(count * words_, 64) * 64),
      memory_(caller, 4 * pitch_),
      pairs_{{memory_.data(), words_}, {memory_.data() + pitch_, words_}} {}

void sorted_keys::sort() {
  if (count_ < 2 || largest_key_ == 0) return;
  caller_.took(on_gpu ? "cub::DeviceRadixSort" : "host radix sort");
  const auto sort_as = [&]<class Word>(Word /*type*/) {
    const auto array = [&](int n) { return reinterpret_cast<Word*>(memory_.data() + n * pitch_); };
    radix_pairs<Word> all{array(0), array(1), array(2), array(3)};
    radix_sort(caller_, all, count_, highest_bit(static_cast<std::uint64_t>(largest_key_)) + 1);
    pairs_.keys.data = reinterpret_cast<std::uint32_t*>(all.keys);
    pairs_.payloads.data = reinterpret_cast<std::uint32_t*>(all.payloads);
  };
  words_ == 1 ? sort_as(std::uint32_t{}) : sort_as(std::uint64_t{});
}

void sorted_keys::write_offsets(index* to) const {
  for_each_element(caller_, largest_key_ + 2, count_keys_below{pairs_.keys, count_, to});
}

}  // namespace weft::detail
