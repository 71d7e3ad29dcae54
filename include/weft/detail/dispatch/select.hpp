// Selects from a vector of any length into memory that grows to fit.
#pragma once

#include <memory>

#include "weft/containers/vector.hpp"
#include "weft/custom/select/select.hpp"
#include "weft/detail/dispatch/products/stored.hpp"
#include "weft/detail/runtime/shortage.hpp"
#include "weft/library/select.hpp"

namespace weft::detail {

/// Where a selection goes if it is the call's result...
template <class T>
struct result_buffer {
  result_buffer(const call& /*caller*/, index capacity) : elements(capacity, uninitialized) {}
  T* data() { return memory_of(elements); }

  vector<T> elements;
};

/// ...and if it is a step on the way.
template <class T>
struct scratch_buffer {
  scratch_buffer(const call& caller, index capacity) : elements(std::make_unique<scratch<T>>(caller, capacity)) {}
  T* data() const { return elements->data(); }

  std::unique_ptr<scratch<T>> elements;
};

template <class Buffer>
struct selection {
  Buffer buffer;
  index capacity = 0;
  index count = 0;
};

inline namespace WEFT_PER_COMPILER {

/// Moves the elements to memory for `capacity` of them.
template <choice Choice, class Buffer>
void reserve(call& caller, selection<Buffer>& chosen, index capacity) {
  Buffer fresh(caller, capacity);
  using item = std::remove_pointer_t<decltype(fresh.data())>;
  if (chosen.count > 0) {
    copy_elements<Choice>(caller, strided<const item>{chosen.buffer.data(), 0, 1}, strided<item>{fresh.data(), 0, 1},
                          vector_extent(chosen.count));
    finish_stream(caller.stream(), caller.name());  // A container may be freed only after work that has been noted.
  }
  chosen.buffer = std::move(fresh);
  chosen.capacity = capacity;
}

/// The `items` at the true positions of `mask`. It starts with room for `guess`, and waits. Whatever overflows the room
/// is selected again, so a guess that is too small costs a second read.
template <choice Choice, class Buffer, class Mask, class Items>
selection<Buffer> select(call& caller, const Mask& mask, const Items& items, index length, index guess) {
  constexpr bool by_flags = Choice == choice::library || (Choice == choice::automatic && !on_gpu);
  constexpr index longest_part = !on_gpu ? 1 << 16 : (by_flags ? 1 << 26 : 1 << 30);
  selection<Buffer> chosen{Buffer(caller, 0)};
  guess = std::min({guess, length, static_cast<index>(memory_capacity() / 16 / sizeof(*chosen.buffer.data()))});
  fits_in_memory([&] { reserve<Choice>(caller, chosen, guess); });

  const scratch<int> total(caller, 1);
  part_reader<Choice, Mask, Items> reader(caller);
  reader.for_each_part(length, longest_part, [&](const area& where) {
    auto own_mask = reader.part(mask, vector_extent(length), where);
    auto own_items = reader.part(items, vector_extent(length), where);
    const auto attempt = [&] {
      using job = select_job<decltype(own_mask), decltype(own_items)>;
      const job part{own_mask,
                     own_items,
                     static_cast<int>(where.shape.cols),
                     reinterpret_cast<typename Items::value_type*>(chosen.buffer.data() + chosen.count),
                     static_cast<int>(min_of(chosen.capacity - chosen.count, where.shape.cols)),
                     total.data()};
      if constexpr (by_flags) {
        select_by_flags<Choice>(caller, part);
      } else {
        run_custom(caller, part);
      }
      return fetched_value(caller, total.data());
    };
    const index needed = chosen.count + attempt();
    if (needed > chosen.capacity) {
      const index unread = length - where.col - where.shape.cols;
      reserve<Choice>(caller, chosen, needed + min_of(needed, unread));
      attempt();
    }
    chosen.count = needed;
  });
  return chosen;
}

/// A selection as a vector. It keeps its spare room, unless that is over three quarters of its memory.
template <choice Choice, class T>
vector<T> to_result(call& caller, selection<result_buffer<T>> chosen) {
  if (chosen.count < chosen.capacity / 4) reserve<Choice>(caller, chosen, chosen.count);
  truncate_to(chosen.buffer.elements, chosen.count);
  return std::move(chosen.buffer.elements);
}

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
