// Groups and segments, from plain C++. The frequency of a skewed key, and the length of a skewed row, fall as 1 / rank.
#include <string>

#include "ragged_peers.hpp"
#include "track.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;
using weft::groups;
using weft::segments;

weft::vector<index> random_keys(index length, index count, bool skewed) {
  const auto share = views::uniform<double>(length, 2);
  const auto size = static_cast<double>(count);
  return views::cast<index>(where(views::iota(length) < (skewed ? length : 0), pow(size, share) - 1, size * share));
}

std::string shape_of(index count, bool skewed) { return std::to_string(count) + (skewed ? " skewed" : " even"); }

/// Small whole numbers, so that float sums of up to 2^23 of them are exact and longer ones nearly so.
auto whole_numbers(index rows, index cols) { return views::cast<float>(views::integers<int>(rows, cols, -2, 3, 1)); }

void by_keys() {
  const copy_track on;
  for (const index cols : {1, 64}) {
    const index length = (index{1} << 26) / cols;
    const weft::matrix<float> x = whole_numbers(length, cols);
    const weft::vector<float> first = views::col(x, 0);
    for (const index count : {16, 1024, 1 << 20}) {
      for (const bool skewed : {false, true}) {
        const weft::vector<index> keys = random_keys(length, count, skewed);
        weft::matrix<float> sums(count, cols);
        const auto sum = [&] {
          cols == 1 ? weft::reduce(groups(first, keys, count), views::col(sums, 0))
                    : weft::reduce(groups(x, keys, count), sums);
        };
        const auto is_right = [&] { return weft::get(sums, 3, 0) == weft::reduce(where(keys == 3, first, 0.0F)); };
        on.time(cols == 1 ? "sums by key" : "sums of rows by key", shape_of(count, skewed),
                static_cast<double>(length * (4 * cols + 8)), {{"Weft", sum, is_right}});
        if (cols > 1) continue;
        weft::vector<index> counts(count);
        const auto all_counted = [&] { return weft::reduce(counts * views::iota(count)) == weft::reduce(keys); };
        on.time("bincount", shape_of(count, skewed), 8.0 * static_cast<double>(length),
                {{"Weft", [&] { weft::bincount(keys, counts, count); }, all_counted}});
        if (count <= 1024 || !skewed) continue;
        const weft::vector<index> spread = keys * 7919 % count;
        on.time(
            "bincount", std::to_string(count) + " hashed", 8.0 * static_cast<double>(length),
            {{"Weft", [&] { weft::bincount(spread, counts, count); }, [&] { return weft::reduce(counts) == length; }}});
      }
    }
  }

  const weft::matrix<float> points = views::uniform<float>(1 << 20, 64, 3);
  const weft::matrix<float> centres = views::submatrix(points, 0, 0, 1024, 64);
  weft::matrix<float> moved(1024, 64);
  weft::vector<index> labels(points.rows());
  const auto round = [&] {
    weft::argmin(weft::rows(views::pairwise(points, centres, weft::squared_l2{})), labels);
    weft::mean(groups(points, labels, 1024), moved);
  };
  on.time("round of k-means", "1024", 4.0 * static_cast<double>(points.size()),
          {{"Weft", round, [&] { return std::abs(weft::mean(moved) - 0.5F) < 0.01F; }}});
}

void by_offsets() {
  const copy_track on;
  constexpr index length = 1 << 27;
  const weft::vector<float> whole = views::flatten(whole_numbers(1, length));
  const weft::vector<float> reals = views::uniform<float>(length, 4);
  weft::vector<float> ours(length);
  weft::vector<float> theirs(length);
  weft::vector<int> spare(3 * length);
  weft::vector<char> workspace(12 * length);
  for (const index count : {1 << 10, 1 << 20, 1 << 24}) {
    for (const bool skewed : {false, true}) {
      weft::vector<int> keys(random_keys(length, count, skewed));
      weft::sort(keys);
      const weft::vector<index> offsets = weft::lower_bound(keys, views::iota(count + 1));
      const weft::vector<int> narrow(offsets);
      const ragged_peers peers{workspace.data(),        12 * length,   length,
                               static_cast<int>(count), narrow.data(), keys.data()};
      const std::string shape = shape_of(count, skewed);
      const auto first = [&](weft::vector<float>& v) { return views::slice(v, {0, count}); };
      const auto agree = [&] { return weft::equal(ours, theirs); };
      const double bytes = 4.0 * length + 8.0 * static_cast<double>(count);
      on.time("ragged sums", shape, bytes + 4.0 * static_cast<double>(count),
              {{"Weft", [&] { weft::reduce(segments(whole, offsets), first(ours)); }},
               {"CUB", [&] { peers.sums(whole.data(), theirs.data()); },
                [&] { return weft::equal(first(ours), first(theirs)); }}});
      on.time("ragged scans", shape, bytes + 4.0 * length,
              {{"Weft", [&] { weft::inclusive_scan(segments(whole, offsets), ours); }},
               {"CUB", [&] { peers.scans(whole.data(), theirs.data()); }, agree}});
      std::vector<contender> sorts{
          {"Weft", [&] { weft::sort(segments(ours, offsets)); }, {}, [&] { weft::copy(reals, ours); }},
          {"two radix sorts", [&] { peers.two_sorts(reals.data(), theirs.data(), spare.data()); }, agree}};
      // CUB gives a row to one block, so it takes most of a second over the longest skewed ones.
      if (!skewed) sorts.push_back({"CUB", [&] { peers.segmented_sort(reals.data(), theirs.data()); }, agree});
      on.time("ragged sorts", shape, bytes + 4.0 * length, sorts);
    }
  }
}

const group keyed("groups", by_keys);
const group segmented("segments", by_offsets);

}  // namespace
}  // namespace bench
