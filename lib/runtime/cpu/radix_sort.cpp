// The `cpu` back end's stable sort of unsigned keys. The top digit splits a long range until its parts fit the cache.
// There it is sorted from the lowest digit up, but only by as many top bits as tell most keys apart.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "weft/host/loops.hpp"
#include "weft/host/radix_sort.hpp"

namespace weft::detail {
namespace {

constexpr index most_counted = 64;
constexpr index most_cached = 1 << 17;
constexpr int widest_digit = 11;

int bits_in(std::uint64_t x) { return 64 - std::countl_zero(x); }

template <class Word, bool Carries>
struct items {
  Word* keys;
  Word* payloads;

  items operator+(index n) const { return {keys + n, Carries ? payloads + n : nullptr}; }

  void put(index place, const items& from, index n) const {
    keys[place] = from.keys[n];
    if constexpr (Carries) payloads[place] = from.payloads[n];
  }

  void copy(const items& from, index count) const {
    if (keys == from.keys) return;
    std::copy_n(from.keys, count, keys);
    if constexpr (Carries) std::copy_n(from.payloads, count, payloads);
  }
};

/// Some bits of a key's distance from the least.
template <class Word>
struct digit {
  Word least;
  int shift;
  int bits;

  std::size_t values() const { return std::size_t{1} << bits; }
  std::size_t of(Word key) const { return (key - least) >> shift & (values() - 1); }
};

/// Moves each item to the `next` place for its digit. No processor foresees the writes of so many streams.
template <bool Prefetches, class Word, bool Carries, class Place>
void deal(items<Word, Carries> from, items<Word, Carries> to, index count, digit<Word> by, Place* next) {
#pragma GCC unroll 4
  for (index n = 0; n < count; ++n) {
    const index place = next[by.of(from.keys[n])]++;
    to.put(place, from, n);
    if constexpr (Prefetches) __builtin_prefetch(to.keys + place + 16, 1);
    if constexpr (Prefetches && Carries) __builtin_prefetch(to.payloads + place + 16, 1);
  }
}

template <class Word, class Place>
void count_digits(const Word* keys, index count, digit<Word> by, Place* counts) {
  std::fill_n(counts, by.values(), 0);
#pragma GCC unroll 4
  for (index n = 0; n < count; ++n) ++counts[by.of(keys[n])];
}

/// Each item's place is the number of lesser keys. No branch depends on the keys, and the comparisons vectorise.
template <int Most, class Word, bool Carries>
void sort_by_counting(items<Word, Carries> from, items<Word, Carries> to, index count) {
  std::array<Word, Most> keys;
  std::array<Word, Most> lesser{};
  std::array<std::uint8_t, Most> ties{};
  for (int j = 0; j < Most; ++j) keys[j] = j < count ? from.keys[j] : 0;
  for (index n = 0; n < count; ++n) {
#pragma GCC unroll 1
    for (int j = 0; j < Most; ++j) lesser[j] += from.keys[n] < keys[j] ? 1 : 0;
  }
  for (index n = 0; n < count; ++n) to.put(static_cast<index>(lesser[n]) + ties[lesser[n]]++, from, n);
}

template <class Word, bool Carries>
void sort_few(items<Word, Carries> from, items<Word, Carries> to, index count) {
  if (count <= 4) return sort_by_counting<4>(from, to, count);
  with_wide_lanes([=] {
    if (count <= 16) return sort_by_counting<16>(from, to, count);
    if (count <= 32) return sort_by_counting<32>(from, to, count);
    sort_by_counting<most_counted>(from, to, count);
  });
}

template <class Word>
std::pair<Word, Word> least_and_greatest(const Word* keys, index count) {
  return with_wide_lanes([=] {
    Word least = keys[0];
    Word greatest = least;
    for (index n = 0; n < count; ++n) {
      least = min_of(least, keys[n]);
      greatest = max_of(greatest, keys[n]);
    }
    return std::pair{least, greatest};
  });
}

template <class Word, bool Carries>
struct sorter {
  using range = items<Word, Carries>;

  /// Sorts `from` into `to`, which is either `from` or `spare`.
  static void sort(range from, range spare, range to, index count) {
    if (count <= most_counted) {
      sort_few(from, spare, count);
      return to.copy(spare, count);
    }
    if (std::is_sorted(from.keys, from.keys + count)) return to.copy(from, count);
    const auto [least, greatest] = least_and_greatest(from.keys, count);
    const int width = bits_in(greatest - least);
    if (count <= most_cached) return sort_in_cache(from, spare, to, count, least, width);
    split(from, spare, to, count, {least, std::max(0, width - widest_digit), widest_digit});
  }

 private:
  static void split(range from, range spare, range to, index count, digit<Word> by) {
    const index shares = std::min<index>(task_threads(), count / most_cached);
    const index each = ceil_div(count, shares);
    const auto size_of = [&](index share) { return std::min(each, count - share * each); };
    std::vector<std::array<index, 1 << widest_digit>> next(shares);
    run_tasks(shares, [&](index s) { count_digits(from.keys + s * each, size_of(s), by, next[s].data()); });
    index place = 0;
    for (std::size_t value = 0; value < by.values(); ++value) {
      for (auto& own : next) place += std::exchange(own[value], place);
    }
    run_tasks(shares, [&](index s) { deal<true>(from + s * each, spare, size_of(s), by, next[s].data()); });
    run_tasks(static_cast<index>(by.values()), [&](index value) {
      const index first = value == 0 ? 0 : next.back()[value - 1];
      sort(spare + first, from + first, to + first, next.back()[value] - first);
    });
  }

  static void sort_in_cache(range from, range spare, range to, index count, Word least, int width) {
    const int most_bits = std::min(widest_digit, bits_in(count));
    const int passes = static_cast<int>(ceil_div(std::min(width, bits_in(count) + 6), most_bits));
    const int bits = std::min(most_bits, static_cast<int>(ceil_div(width, passes)));
    const int ignored = std::max(0, width - passes * bits);
    for (int pass = 0; pass < passes; ++pass) {
      const digit<Word> by{least, ignored + pass * bits, bits};
      std::array<std::uint32_t, 1 << widest_digit> next;
      count_digits(from.keys, count, by, next.data());
      std::exclusive_scan(next.begin(), next.begin() + by.values(), next.begin(), 0U);
      deal<false>(from, spare, count, by, next.data());
      std::swap(from, spare);
    }
    if (ignored > 0) sort_near_ties(from, spare, count, least, ignored);
    to.copy(from, count);
  }

  /// Finishes items that are in order but for their `ignored` lowest bits.
  static void sort_near_ties(range all, range spare, index count, Word least, int ignored) {
    const auto top = [&](index n) { return (all.keys[n] - least) >> ignored; };
    for (index n = 1; n < count; ++n) {
      if (all.keys[n - 1] <= all.keys[n]) continue;
      index first = n - 1;
      while (first > 0 && top(first - 1) == top(n)) --first;
      while (n + 1 < count && top(n + 1) == top(n)) ++n;
      sort(all + first, spare + first, all + first, n + 1 - first);
    }
  }
};

template <bool Carries, class Word>
void sort_items(const radix_pairs<Word>& pairs, index lines, index length) {
  const items<Word, Carries> all{pairs.keys, pairs.payloads};
  const items<Word, Carries> spare{pairs.spare_keys, pairs.spare_payloads};
  for (index first = 0; first < lines * length; first += length) {
    sorter<Word, Carries>::sort(all + first, spare, all + first, length);
  }
}

}  // namespace

template <class Word>
void radix_sort_lines(const radix_pairs<Word>& pairs, index lines, index length) {
  if (pairs.payloads == nullptr) return sort_items<false>(pairs, lines, length);
  sort_items<true>(pairs, lines, length);
}

template void radix_sort_lines(const radix_pairs<std::uint32_t>& pairs, index lines, index length);
template void radix_sort_lines(const radix_pairs<std::uint64_t>& pairs, index lines, index length);

}  // namespace weft::detail
