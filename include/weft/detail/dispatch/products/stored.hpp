// For the algorithms that have no way of their own with a product view.
#pragma once

#include "weft/detail/dispatch/products/product_store.hpp"

namespace weft::detail {
inline namespace WEFT_PER_COMPILER {

/// Gives parts of accessors with their products stored. Where no accessor holds one, it costs nothing to compile.
template <choice Choice, class... Xs>
class part_reader {
 public:
  explicit part_reader(call& caller) : store_(caller) {}

  template <class X>
  auto part(const X& x, extent shape, const area& where) {
    if constexpr (holds_product<X>) {
      return store_.part(x, where);
    } else {
      return where.of_elements(x, shape);
    }
  }

  template <class X>
  auto whole(const X& x, [[maybe_unused]] extent shape) {
    if constexpr (holds_product<X>) {
      return store_.part(x, {0, 0, shape});
    } else {
      return x;
    }
  }

  /// Calls `use(where)` on parts of a vector that are at most `longest`, and whose products fit a panel.
  template <class Use>
  static void for_each_part(index length, index longest, const Use& use) {
    const index step = std::min({longest, panel_height<Xs>({length, 1})...});
    for (index first = 0; first < length; first += step)
      use(area{0, first, vector_extent(min_of(step, length - first))});
  }

 private:
  struct no_store {
    explicit no_store(call& /*caller*/) {}
  };

  std::conditional_t<(holds_product<Xs> || ...), product_store<Choice>, no_store> store_;
};

}  // namespace WEFT_PER_COMPILER
}  // namespace weft::detail
