// Reads a thread's share of a matrix from any accessor into registers, 16 bytes at a time wherever the memory allows.
#pragma once

#include "weft/detail/device/access/constant.hpp"
#include "weft/detail/device/access/mapped.hpp"
#include "weft/detail/device/access/strided.hpp"
#include "weft/detail/device/maybe.hpp"
#include "weft/detail/device/numbers.hpp"
#include "weft/detail/device/opaque.hpp"
#include "weft/detail/device/packed.hpp"

namespace weft::detail {

/// Evenly spaced places in device memory, reached with one addition each.
template <class T>
struct cursor {
  T* at;
  index jump;  ///< In bytes.

  /// This place, and moves on to the next, which need not exist.
  WEFT_DEVICE WEFT_INLINE T* take() {
    T* const taken = at;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not step out of its array.
    at = kept(reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(at) + static_cast<std::uintptr_t>(jump)));
    return taken;
  }

  /// Whether every place is a multiple of Bytes.
  template <std::size_t Bytes>
  WEFT_DEVICE WEFT_INLINE bool is_aligned() const {
    return (reinterpret_cast<std::uintptr_t>(at) | static_cast<std::uintptr_t>(jump)) % Bytes == 0;
  }
};

/// Up to Packs packs of N neighbours in a row, evenly spaced.
template <int N, int Packs>
struct patch {
  static constexpr int pack = N;
  static constexpr int packs = Packs;

  index row;
  index col;
  int row_step;
  int col_step;
  int count;  ///< At least 1. Any more than Packs are ignored.

  WEFT_DEVICE WEFT_INLINE bool lies_within(const extent& shape) const {
    const int steps = min_of(count, Packs) - 1;
    return (row | col) >= 0 && row < shape.rows - steps * row_step && col <= shape.cols - (steps * col_step + N);
  }

  /// Calls `f(p)` for each pack.
  template <class F>
  WEFT_DEVICE WEFT_INLINE void for_each(const F& f) const {
    WEFT_UNROLL
    for (int p = 0; p < Packs; ++p) {
      if (p > 0 && p >= count) return;
      f(p);
    }
  }

  /// Calls `f(p, address)` for each pack. It has no branches, which would make one load wait for the one before.
  template <class T, class F>
  WEFT_DEVICE WEFT_INLINE void for_each_in(cursor<T>& places, const F& f) const {
    WEFT_UNROLL
    for (int p = 0; p < Packs; ++p) {
      T* const address = places.take();
      if (p == 0 || p < count) f(p, address);
    }
  }

  /// A cursor on the packs of `x`.
  template <class T>
  WEFT_DEVICE WEFT_INLINE cursor<T> in(const strided<T>& x) const {
    // Unsigned factors take fewer instructions.
    const index jump =
        index{static_cast<unsigned>(row_step)} * x.row_stride + index{static_cast<unsigned>(col_step)} * x.col_stride;
    return {kept(&x(row, col)), kept(jump * index{sizeof(T)})};
  }
};

/// The size of the widest element that reading X touches. A computed value of up to 4 bytes takes one register
/// whatever its size, so it does not count.
template <class X>
inline constexpr std::size_t widest_element = sizeof(typename X::value_type);
template <class F, class... Xs>
inline constexpr std::size_t widest_element<mapped_access<F, Xs...>> = std::max(
    {sizeof(typename mapped_access<F, Xs...>::value_type) > 4 ? sizeof(typename mapped_access<F, Xs...>::value_type)
                                                              : 1,
     widest_element<Xs>...});

/// How many operands X reads at each position.
template <class X>
inline constexpr int memories_in = 1;
template <class T>
inline constexpr int memories_in<constant_access<T>> = 0;
template <class F, class... Xs>
inline constexpr int memories_in<mapped_access<F, Xs...>> = (memories_in<Xs> + ...);

/// How many elements a pack has when X is read and T is written.
template <class X, class T>
inline constexpr int pack_size =
    std::min(per_16_bytes<T>, static_cast<int>(std::bit_floor(std::max<std::size_t>(1, 16 / widest_element<X>))));

/// How many packs of N put 64 bytes a thread in flight, where registers allow.
template <int N, std::size_t Widest>
inline constexpr int packs_in_flight = std::clamp(static_cast<int>(std::bit_floor(64 / (N * Widest))), 1, 8);

/// The packs of a patch. Making one starts all its loads, and nothing waits for them until an element is asked for.
template <class X, class Patch>
class fetched {
 public:
  using value = typename X::value_type;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE fetched(Block& block, const X& x, const Patch& part) {
    // Left unset, packs would seem to hold what the last round of a loop put there, and keep their registers
    // throughout.
    make_blank(packs_);
    if constexpr (is_strided<X>) {
      load(block, x, part);
    } else if (!located(x, part, [&](const auto& source, const Patch& moved) { this->load(block, source, moved); })) {
      part.for_each([&](int p) {
        packs_[p].set(
            [&](int j) -> value { return x(part.row + p * part.row_step, part.col + p * part.col_step + j); });
      });
    }
  }

  /// Element `j` of pack `p`. `x` is the accessor that this was made from.
  WEFT_DEVICE WEFT_INLINE value at(const X& /*x*/, int p, int j) const { return packs_[p][j]; }

 private:
  static constexpr int n = Patch::pack;

  template <class Block, class Source>
  WEFT_DEVICE WEFT_INLINE void load(Block& block, const Source& x, const Patch& part) {
    if constexpr (is_mapped<Source>) {
      const fetched<Source, Patch> values(block, x, part);
      part.for_each([&](int p) { packs_[p].set([&](int j) { return values.at(x, p, j); }); });
    } else {
      x.read(block, part, packs_);
    }
  }

  /// Each branch covers the whole patch, so that all its loads are in flight together.
  template <class Block, class T>
  WEFT_DEVICE WEFT_INLINE void load(Block& block, const strided<T>& x, const Patch& part) {
    auto packs = part.in(x);
    const auto load_singly = [&](int p, const value* first) {
      cursor<const value> elements{first, x.col_stride * index{sizeof(value)}};
      packs_[p].set([&](int /*j*/) { return *elements.take(); });
    };
    if constexpr (n > 1) {
      if (x.col_stride == 0) {
        part.for_each_in(packs, [&](int p, const value* first) { packs_[p].set_first(*first); });
        WEFT_UNROLL
        for (int p = 0; p < Patch::packs; ++p) packs_[p].repeat_first();
        return;
      }
      if constexpr (per_16_bytes<value> >= n) {
        if (x.col_stride == 1 && packs.template is_aligned<n * sizeof(value)>()) {
          return part.for_each_in(packs, [&](int p, const value* first) { packs_[p].load(block, first); });
        }
      }
      if (packs.jump == 0) {
        load_singly(0, packs.at);
        WEFT_UNROLL
        for (int p = 1; p < Patch::packs; ++p) packs_[p] = packs_[0];
        return;
      }
    }
    part.for_each_in(packs, load_singly);
  }

  slots<packed<value, n>, Patch::packs> packs_;
};

template <class T, class Patch>
class fetched<constant_access<T>, Patch> {
 public:
  template <class Block>
  WEFT_DEVICE WEFT_INLINE fetched(Block& /*block*/, const constant_access<T>& /*x*/, const Patch& /*part*/) {}

  WEFT_DEVICE WEFT_INLINE T at(const constant_access<T>& x, int /*p*/, int /*j*/) const { return x.value; }
};

template <class Patch>
class fetched<list<>, Patch> {
 public:
  template <class Block>
  WEFT_DEVICE WEFT_INLINE fetched(Block& /*block*/, const list<>& /*none*/, const Patch& /*part*/) {}

  template <class Result, class F, class... Values>
  WEFT_DEVICE WEFT_INLINE Result apply(const F& f, const list<>& /*none*/, int /*p*/, int /*j*/,
                                       const Values&... values) const {
    return f(values...);
  }
};

template <class X, class... Rest, class Patch>
class fetched<list<X, Rest...>, Patch> {
 public:
  template <class Block>
  WEFT_DEVICE WEFT_INLINE fetched(Block& block, const list<X, Rest...>& xs, const Patch& part)
      : first_(block, xs.first, part), rest_(block, xs.rest, part) {}

  template <class Result, class F, class... Values>
  WEFT_DEVICE WEFT_INLINE Result apply(const F& f, const list<X, Rest...>& xs, int p, int j,
                                       const Values&... values) const {
    return rest_.template apply<Result>(f, xs.rest, p, j, values..., first_.at(xs.first, p, j));
  }

 private:
  fetched<X, Patch> first_;
  fetched<list<Rest...>, Patch> rest_;
};

/// Holds the operands, and calls the functor only when an element is asked for.
template <class F, class... Xs, class Patch>
class fetched<mapped_access<F, Xs...>, Patch> {
 public:
  using value = typename mapped_access<F, Xs...>::value_type;

  template <class Block>
  WEFT_DEVICE WEFT_INLINE fetched(Block& block, const mapped_access<F, Xs...>& x, const Patch& part)
      : operands_(block, x.xs, part) {}

  WEFT_DEVICE WEFT_INLINE value at(const mapped_access<F, Xs...>& x, int p, int j) const {
    return operands_.template apply<value>(x.f, x.xs, p, j);
  }

 private:
  fetched<list<Xs...>, Patch> operands_;
};

/// Reads a patch of `x`, and converts each pack `p` into the memory at `target(p)` in one access.
template <class To, class Block, class X, class Patch, class Target>
WEFT_DEVICE WEFT_INLINE void copy_patch(Block& block, const X& x, const Patch& part, const Target& target) {
  const fetched<X, Patch> values(block, x, part);
  part.for_each([&](int p) {
    packed<To, Patch::pack> pack;
    pack.set([&](int j) { return convert<To>(values.at(x, p, j)); });
    pack.store(block, target(p));
  });
}

}  // namespace weft::detail
