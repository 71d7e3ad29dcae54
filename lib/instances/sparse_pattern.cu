// Sorts entries into compressed rows, and finds their duplicates.
#include "weft/detail/dispatch/ragged/sparse_pattern.hpp"

#include <vector>

#include "weft/detail/dispatch/ragged/paths.hpp"
#include "weft/detail/dispatch/ragged/sorted_keys.hpp"

namespace weft::detail {

/// An index of the entry that `order` names, or of entry n itself if there is no order.
struct index_of_entry {
  const index* indices;
  packed_indices order;

  WEFT_DEVICE index position(index n) const { return order.data == nullptr ? n : order(0, n); }
  WEFT_DEVICE index operator()(index n) const { return indices[position(n)]; }
};

struct entry_number {
  index_of_entry of;

  WEFT_DEVICE index operator()(index n) const { return of.position(n); }
};

struct write_sorted_entry {
  packed_indices sorted;
  const index* cols;
  packed_indices columns;
  index* order;

  WEFT_DEVICE void operator()(index n) const {
    order[n] = sorted(0, n);
    columns.set(n, cols[order[n]]);
  }
};

struct line_number {
  WEFT_DEVICE index operator()(index line, index /*position*/) const { return line; }
};

/// Flags with 1 each entry that is the first at its place, and one more after the last. The first calls go by columns,
/// and a second launch adds the start of each row.
struct flag_first_entries {
  stored_lines lines;
  packed_indices columns;
  std::uint8_t* flags;
  bool by_rows;

  WEFT_DEVICE void operator()(index n) const {
    if (by_rows) {
      if (lines.start(n) < lines.end(n)) flags[lines.start(n)] = 1;
    } else {
      flags[n] = n == 0 || n == lines.elements || columns(0, n) != columns(0, n - 1) ? 1 : 0;
    }
  }
};

/// How many flags come before each entry. A whole count for each would take more memory than the matrix does.
struct flag_ranks {
  static constexpr index group = 32;

  std::uint8_t* flags;  ///< Then, above each flag, how many come before it in its group.
  index count;
  index* groups;  ///< How many come before each group.

  WEFT_DEVICE bool is_flagged(index n) const { return (flags[n] & 1) != 0; }
  WEFT_DEVICE index before(index n) const { return groups[n / group] + flags[n] / 2; }

  /// Counts within one group. A scan of `groups` must follow.
  WEFT_DEVICE void operator()(index which) const {
    int seen = 0;
    for (index n = which * group; n < min_of(count, (which + 1) * group); ++n) {
      const int flag = flags[n];
      flags[n] = static_cast<std::uint8_t>(2 * seen + flag);
      seen += flag;
    }
    groups[which + 1] = seen;
  }
};

struct keep_first_entries {
  stored_lines lines;
  packed_indices columns;
  flag_ranks ranks;
  index* new_offsets;
  packed_indices new_columns;
  index* starts;

  WEFT_DEVICE void operator()(index n) const {
    if (n <= lines.count) new_offsets[n] = ranks.before(lines.start(n));
    if (n > lines.elements || !ranks.is_flagged(n)) return;
    starts[ranks.before(n)] = n;
    if (n < lines.elements) new_columns.set(ranks.before(n), columns(0, n));
  }
};

sparse_pattern::sparse_pattern(extent shape, index entries) : shape_(shape) {
  require_possible("sparse", {shape.rows, 1}, 2 * sizeof(index));
  require_possible("sparse", {1, shape.cols});
  offsets_ = vector<index>(shape.rows + 1, uninitialized);
  words_ = vector<std::uint32_t>(entries * columns().words, uninitialized);
}

sparse_pattern::sparse_pattern(extent shape, const vector<index>& rows, const vector<index>& cols, vector<index>& order)
    : sparse_pattern(shape, rows.size()) {
  require_choice("sparse", min_of(shape.rows, shape.cols), size(), shape);
  order = vector<index>(size(), uninitialized);
  complete_now("sparse", shape, [&](call& caller) {
    if (size() == 0) return caller.clear(memory_of(offsets_), offsets_.size() * sizeof(index));
    const index* const col_indices = cols.as_view().access().data;
    sorted_keys by_row(caller, size(), shape.rows - 1);
    {
      sorted_keys by_col(caller, size(), shape.cols - 1);
      const index_of_entry col{col_indices, {}};
      sort_pairs_of(caller, by_col, col, entry_number{col}, {shape.cols, fault_kind::entry_col});
      const index_of_entry row{rows.as_view().access().data, by_col.pairs().payloads};
      sort_pairs_of(caller, by_row, row, entry_number{row}, {shape.rows, fault_kind::entry_row});
    }
    by_row.write_offsets(memory_of(offsets_));
    for_each_element(caller, size(),
                     write_sorted_entry{by_row.pairs().payloads, col_indices, columns(), memory_of(order)});
  });
  find_tiles();
}

void sparse_pattern::find_tiles() {
  if (size() == 0) return;
  constexpr int tile_size = run_tiling<float>::size;
  const index count = ceil_div(size() + shape_.rows, tile_size);
  splits_ = vector<path_split>(count + 1, uninitialized);
  const ragged_tiles tiles{memory_of(splits_), nullptr, count, tile_size, count};
  complete_now("sparse", shape_,
               [&](call& caller) { find_splits(caller, split_path<strided<const index>>{lines(), tiles, 0}); });
  std::vector<path_split> all_splits(count + 1);
  download(all_splits.data(), tiles.splits, all_splits.size() * sizeof(path_split));
  known_ = {tiles.splits, tile_size, tile_size};
  for (const path_split& at : all_splits)
    known_.longest_line = max_of(known_.longest_line, at.line_end - at.line_start);
}

vector<index> sparse_pattern::rows() const {
  vector<index> result(size(), uninitialized);
  if (size() == 0) return result;
  complete_now("sparse", shape_, [&](call& caller) {
    const ragged_map_job<strided<const index>, line_number, index> job{lines(), {}, result.as_view().access()};
    run<choice::automatic>(caller, job);
  });
  return result;
}

vector<index> sparse_pattern::drop_duplicates() {
  vector<index> starts;
  sparse_pattern kept;
  if (size() < 2) return starts;
  complete_now("sparse", shape_, [&](call& caller) {
    const index groups = ceil_div(size() + 1, flag_ranks::group);
    const scratch<std::uint8_t> flags(caller, size() + 1);
    const scratch<index> totals(caller, groups + 1);
    const flag_ranks ranks{flags.data(), size() + 1, totals.data()};
    caller.clear(totals.data(), sizeof(index));
    for_each_element(caller, size() + 1, flag_first_entries{lines(), columns(), flags.data(), false});
    for_each_element(caller, shape_.rows, flag_first_entries{lines(), columns(), flags.data(), true});
    for_each_element(caller, groups, ranks);
    const strided<index> counts{totals.data() + 1, 0, 1};
    run_compiled(caller, compiled_scan<index, index, plus>{read_only(counts), counts, vector_extent(groups), {}, {}});
    const index places = fetched_value(caller, totals.data() + groups) - 1;
    if (places == size()) return;
    kept = sparse_pattern(shape_, places);
    starts = vector<index>(places + 1, uninitialized);
    for_each_element(
        caller, max_of(size(), shape_.rows) + 1,
        keep_first_entries{lines(), columns(), ranks, memory_of(kept.offsets_), kept.columns(), memory_of(starts)});
  });
  if (starts.empty()) return starts;
  kept.find_tiles();
  swap(*this, kept);
  return starts;
}

void sparse_pattern::set_from_host(const index* offsets, const void* columns) {
  upload(memory_of(offsets_), offsets, offsets_.size() * sizeof(index));
  upload(memory_of(words_), columns, words_.size() * sizeof(std::uint32_t));
  find_tiles();
}

}  // namespace weft::detail
