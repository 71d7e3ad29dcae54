// One operand as a main loop reads it: where it lies if its bytes and layout allow, and otherwise packed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/custom/copy/transpose.hpp"
#include "weft/custom/tensor/survey_kernel.hpp"
#include "weft/custom/tensor/work.hpp"
#include "weft/detail/device/access/transposed.hpp"

namespace weft::detail::tensor {

/// Some lines of an operand, from a multiple of the tile, over a range of k.
struct operand_panel {
  index first_line;
  index lines;
  index first_k;
  index k;
  std::byte* memory;
};

/// Where the survey and the packing of one operand leave what they find.
struct operand_notes {
  findings* found;
  int side;
  float* factors;
};

/// What a main loop can read where it lies. Each includes those before it.
enum class in_place { whole_packs, along_k, across };

inline namespace WEFT_PER_COMPILER {

template <class X, class Cutter>
class operand_side {
 public:
  operand_side(const X& x, index lines, index k, const Cutter& cutter, in_place reads)
      : operand_side(x, lines, k, cutter, reads, !runs_down(x, {lines, k})) {}

  operand_side(const X& x, index lines, index k, const Cutter& cutter, in_place reads, bool along_k)
      : x_(x), lines_(lines), k_(k), cutter_(cutter), along_k_(along_k) {
    if constexpr (is_strided<X> && Cutter::keeps_bytes) {
      const index pitch = (along_k_ ? x.row_stride : x.col_stride) * value_bytes;
      const bool aligned = reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0 && pitch % 16 == 0;
      const bool dense = (along_k_ ? x.col_stride : x.row_stride) == 1 && pitch >= (along_k_ ? k : lines) * value_bytes;
      const bool readable =
          along_k_ ? reads >= in_place::along_k || k * value_bytes % 16 == 0 : reads == in_place::across;
      if (aligned && dense && readable) pitch_in_place_ = pitch;
      if (!aligned && !along_k_ && value_bytes == 1) reads_ = 2;  // Turning ragged bytes is that much slower.
    }
  }

  index lines() const { return lines_; }

  /// The scratch memory that `k` elements of one line take.
  index line_bytes(index k) const { return pitch_in_place_ > 0 ? 0 : cutter_.planes * packed_pitch(k); }

  /// About how many bytes the survey and the packing read and write. Floats fill no more than half their room.
  index traffic() const {
    const index written = line_bytes(k_) / min_of(2, Cutter::words_in_room + 0);
    return pitch_in_place_ > 0 ? 0 : lines_ * (written + reads_ * k_ * value_bytes);
  }

  /// Where the main loop finds a panel. One that is read where it lies has all of k.
  planes planes_of(const operand_panel& panel, const operand_notes& notes) const {
    if constexpr (is_strided<X>) {
      if (pitch_in_place_ > 0) {
        return {reinterpret_cast<const std::byte*>(x_.data + panel.first_line * x_.row_stride), panel.lines,
                pitch_in_place_, 1, !along_k_};
      }
    }
    return {panel.memory,   panel.lines, packed_pitch(panel.k),
            cutter_.planes, false,       notes.factors != nullptr ? notes.factors + panel.first_line : nullptr};
  }

  /// What puts it there, unless it is `there` already or a transposing copy, which this queues, will do.
  packing<X, Cutter> pack([[maybe_unused]] const call& caller, const operand_panel& panel, const operand_notes& notes,
                          bool there) const {
    if constexpr (is_strided<X> && Cutter::keeps_bytes) {
      if (!there && pitch_in_place_ == 0 && !along_k_ && panel.k * value_bytes % 16 == 0) {
        using word = word_t<typename X::value_type>;
        const strided<const word> from{reinterpret_cast<const word*>(&x_(panel.first_line, 0)), x_.col_stride,
                                       x_.row_stride};
        copy_transposed(caller, from,
                        strided<word>{reinterpret_cast<word*>(panel.memory), packed_pitch(panel.k) / value_bytes, 1},
                        {panel.k, panel.lines});
        there = true;
      }
    }
    return {x_,
            panel.first_line,
            there || pitch_in_place_ > 0 ? 0 : panel.lines,
            panel.first_k,
            panel.k,
            along_k_,
            cutter_,
            reinterpret_cast<std::uint32_t*>(panel.memory),
            packed_pitch(panel.k) / 4,
            notes.found,
            notes.side,
            notes.factors};
  }

  auto survey(const operand_notes& notes) const {
    using kernel = surveying<X, Cutter>;
    const index sections = notes.factors != nullptr ? 1 : ceil_div(1024 * kernel::lines, lines_);
    const index length = ceil_div(ceil_div(k_, sections), kernel::depth) * kernel::depth;
    return kernel{x_, lines_, k_, length, along_k_, cutter_, notes.found, notes.side, notes.factors};
  }

 private:
  static constexpr auto value_bytes = static_cast<index>(sizeof(typename X::value_type));

  static index packed_pitch(index k) { return ceil_div(packed_bytes<Cutter>(k), slice_bytes) * slice_bytes; }

  X x_;
  index lines_;
  index k_;
  Cutter cutter_;
  bool along_k_;
  index pitch_in_place_ = 0;
  int reads_ = surveyed<Cutter> ? 2 : 1;
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail::tensor
