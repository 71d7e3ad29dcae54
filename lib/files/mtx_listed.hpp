// The entries of a `coordinate` file, in the order that it lists them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "mtx_values.hpp"

namespace weft::detail::files {

/// An entry that comes after comments or blank lines, or starts a part of the file.
struct line_mark {
  index entry;
  std::uint64_t line;
};

/// Word holds a row or column, from 0. A value is held exactly, in one double unless some need more.
template <class Word>
struct listed_entries {
  std::unique_ptr<Word[]> rows;
  std::unique_ptr<Word[]> cols;
  std::unique_ptr<double[]> reals;  ///< Null for a pattern.
  std::vector<double> remainders;   ///< What the reals lose of whole numbers. Empty if that is nothing.
  std::vector<double> imaginary;    ///< Empty unless the file is complex.
  std::vector<line_mark> marks;

  void read_value(index entry, number& to) const {
    to.real = reals ? reals[entry] : 1;
    to.imag = imaginary.empty() ? 0 : imaginary[entry];
    if (!remainders.empty() && remainders[entry] != 0) to.real += remainders[entry];
  }

  [[nodiscard]] std::uint64_t line_of(index entry) const;
};

/// Reads all that follows the header. Word has 32 or 64 bits.
template <class Word>
listed_entries<Word> read_listed(mtx_values& data);

}  // namespace weft::detail::files
