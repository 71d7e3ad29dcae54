#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "capacity.hpp"
#include "decimal.hpp"
#include "mtx.hpp"
#include "mtx_columns.hpp"
#include "number.hpp"

namespace weft::detail::files {
namespace {

/// A value for one place in the matrix, counted row-major, and the line that gave it.
struct entry {
  index place = 0;
  std::uint64_t line = 0;
  number value;
};

/// The value across the diagonal. Subtracting from zero, unlike negating, never makes -0 of a zero.
number mirrored(const number& value, mtx_symmetry symmetry) {
  switch (symmetry) {
    case mtx_symmetry::skew_symmetric: return {.real = 0 - value.real, .imag = 0 - value.imag};
    case mtx_symmetry::hermitian: return {.real = value.real, .imag = 0 - value.imag};
    default: return value;
  }
}

/// Fills `count` elements by doubling, which is as fast as a typed fill and needs no type.
void fill(std::byte* elements, index count, const void* value, std::size_t size) {
  if (count == 0) return;
  const std::size_t bytes = static_cast<std::size_t>(count) * size;
  std::memcpy(elements, value, size);
  for (std::size_t done = size; done < bytes; done *= 2) {
    std::memcpy(elements + done, elements, std::min(done, bytes - done));
  }
}

/// Which of `count` places have more than one entry.
std::vector<bool> repeated_places(const std::vector<entry>& entries, index count) {
  std::vector<bool> seen(count);
  std::vector<bool> repeated(count);
  for (const entry& next : entries) {
    if (seen[next.place]) repeated[next.place] = true;
    seen[next.place] = true;
  }
  return repeated;
}

class mtx_reader {
 public:
  mtx_reader(input_file& file, const load_request& request)
      : file_(&file), request_(request), lines_(file), header_(read_mtx_header(lines_)), columns_(header_) {
    if (is_integer(request.type)) {
      whole_demand_ = "so " + name_of(request.type) + " cannot hold it";
    } else if (header_.field == mtx_field::integer) {
      whole_demand_ = "but the banner says integer";
    }
  }

  loaded_matrix read() { return header_.format == mtx_format::array ? read_array() : read_coordinates(); }

 private:
  /// Values run down the columns. With a symmetry, each column starts at the diagonal, or under it if that is zero.
  loaded_matrix read_array() {
    require_memory(0);
    loaded_matrix result = allocate_matrix(header_.rows, header_.cols, request_);
    const auto put = [&](const entry& next) { store(result, next, false); };
    const bool skew = header_.symmetry == mtx_symmetry::skew_symmetric;
    for (index i = 0; skew && i < header_.rows; ++i) expand(i, i, number{}, put);

    for (index col = 0; entries_read_ < header_.entries; ++col) {
      const index first_row = header_.symmetry == mtx_symmetry::general ? 0 : col + (skew ? 1 : 0);
      for (index row = first_row; row < header_.rows; ++row) {
        next_entry_line();
        expand(row, col, parse_value(), put);
      }
    }
    require_end();
    return result;
  }

  /// Entries are gathered first, so that duplicates are summed at full width and converted once.
  loaded_matrix read_coordinates() {
    const auto most = static_cast<std::size_t>(header_.entries) * (header_.symmetry == mtx_symmetry::general ? 1 : 2);
    const long double places = static_cast<long double>(header_.rows) * static_cast<long double>(header_.cols);
    require_memory(static_cast<long double>(most) * sizeof(entry) + places / 4);  // Two bits for each place.
    std::vector<entry> entries;
    entries.reserve(most);
    prefer_huge_pages(entries.data(), most * sizeof(entry));
    while (entries_read_ < header_.entries) {
      next_entry_line();
      const index row = parse_index(lines_, lines_.words()[0], "the row", 1, header_.rows) - 1;
      const index col = parse_index(lines_, lines_.words()[1], "the column", 1, header_.cols) - 1;
      expand(row, col, parse_value(), [&](const entry& next) { entries.push_back(next); });
    }
    require_end();

    loaded_matrix result = allocate_matrix(header_.rows, header_.cols, request_);
    fill(result.elements.get(), header_.rows * header_.cols, request_.absent, request_.type.size);
    const std::vector<bool> repeated = repeated_places(entries, header_.rows * header_.cols);
    std::size_t duplicates = 0;
    for (const entry& next : entries) {
      if (repeated[next.place]) {
        entries[duplicates++] = next;
      } else {
        store(result, next, false);
      }
    }
    entries.resize(duplicates);
    store_sums(result, entries);
    return result;
  }

  void store_sums(loaded_matrix& result, std::vector<entry>& duplicates) const {
    std::ranges::sort(duplicates, {}, [](const entry& e) { return std::tie(e.place, e.line); });
    for (std::size_t next = 0; next < duplicates.size();) {
      entry sum = duplicates[next++];
      while (next < duplicates.size() && duplicates[next].place == sum.place) add(sum, duplicates[next++]);
      store(result, sum, true);
    }
  }

  void require_memory(long double scratch_bytes) const {
    if (const auto cause = why_too_large(header_.rows, header_.cols, request_, scratch_bytes)) lines_.fail(*cause);
  }

  /// Moves to the next entry, and checks its columns.
  void next_entry_line() {
    if (!next_data_line(lines_)) {
      lines_.fail("the file ends after " + std::to_string(entries_read_) + " of the " +
                  std::to_string(header_.entries) + " entries that its size line gives");
    }
    ++entries_read_;
    columns_.check(lines_);
  }

  void require_end() {
    if (!next_data_line(lines_)) return;
    lines_.fail("the size line gives " + std::to_string(header_.entries) +
                " entries, but more follows: " + excerpt(lines_.text()));
  }

  [[nodiscard]] number parse_value() const {
    if (header_.field == mtx_field::pattern) return {.real = 1};
    const auto& words = lines_.words();
    const bool complex = header_.field == mtx_field::complex;
    const std::string_view real = words[columns_.value_word()];
    return {.real = whole_demand_.empty() ? parse_real(lines_, real) : parse_whole(lines_, real, whole_demand_),
            .imag = complex ? parse_real(lines_, words[columns_.value_word() + 1]) : 0};
  }

  /// Gives `put` the entry of the current line, and the one that the symmetry implies.
  template <class Put>
  void expand(index row, index col, const number& value, Put put) const {
    put({.place = row * header_.cols + col, .line = lines_.line(), .value = value});
    if (header_.symmetry == mtx_symmetry::general || row == col) return;
    put({.place = col * header_.cols + row, .line = lines_.line(), .value = mirrored(value, header_.symmetry)});
  }

  void add(entry& sum, const entry& term) const {
    const long double total = sum.value.real + term.value.real;
    // Past 2^64 a sum is rounded, and later terms could bring that wrong value back into range.
    if (is_integer(request_.type) &&
        std::max({std::abs(sum.value.real), std::abs(term.value.real), std::abs(total)}) >= 0x1p64L) {
      fail_at(term, "the sum of duplicate entries overflows " + name_of(request_.type));
    }
    sum.value = {.real = total, .imag = sum.value.imag + term.value.imag};
    sum.line = term.line;
  }

  void store(loaded_matrix& result, const entry& next, bool summed) const {
    std::byte* const to = result.elements.get() + static_cast<std::size_t>(next.place) * request_.type.size;
    if (encode(request_.type, next.value, to)) return;
    fail_at(next, (summed ? "after summing duplicate entries, " : "") + why_refused(request_.type, next.value));
  }

  [[noreturn]] void fail_at(const entry& bad, const std::string& cause) const {
    file_->fail_at_line(bad.line, "at row " + std::to_string(bad.place / header_.cols + 1) + ", column " +
                                      std::to_string(bad.place % header_.cols + 1) + ", " + cause);
  }

  input_file* file_;
  load_request request_;
  line_reader lines_;
  mtx_header header_;
  mtx_columns columns_;
  std::string whole_demand_;  ///< Why values must be whole numbers, or empty if they need not be.
  index entries_read_ = 0;
};

}  // namespace

loaded_matrix read_mtx(input_file& file, const load_request& request) { return mtx_reader(file, request).read(); }

}  // namespace weft::detail::files
