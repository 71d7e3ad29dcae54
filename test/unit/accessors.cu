// A new view needs only the protocol in detail/device/access/accessor.hpp to keep every rule.
#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
namespace views = weft::views;

/// Each row of X, turned round by Steps places.
template <int Steps, class X>
struct rotated_access {
  using value_type = typename X::value_type;

  X x;
  weft::detail::extent inner;

  WEFT_DEVICE value_type operator()(weft::index row, weft::index col) const {
    return x(row, (col + Steps) % inner.cols);
  }

  weft::detail::child_list<X> children(weft::detail::extent /*shape*/) const {
    return {{x, inner, weft::detail::placement::moved()}, {}};
  }

  template <class Y>
  rotated_access<Steps, Y> with_children(const Y& y) const {
    return {y, inner};
  }
};

template <class M>
auto rotated(const M& m) {
  const auto from = weft::detail::to_input(m);
  return weft::view<2, rotated_access<1, weft::detail::input_access_t<M>>>({from.access(), from.shape()}, from.shape(),
                                                                           from.owner());
}

}  // namespace

BOOST_AUTO_TEST_CASE(it_may_overlap_the_output) {
  weft::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  m = rotated(m);
  CHECK_ELEMENTS(m, {2, 3, 1, 5, 6, 4});
}

BOOST_AUTO_TEST_CASE(a_product_beneath_it_is_found_and_stored) {
  const weft::matrix<int> a{{1, 2}, {3, 4}};
  const auto turned = rotated(views::product(a, a));
  static_assert(weft::detail::holds_product<decltype(turned)::access_type>);
  CHECK_ELEMENTS(turned, {10, 7, 22, 15});
  CHECK_ELEMENTS(views::col(turned, 1), {7, 15});
  CHECK_ELEMENTS(weft::argmax(weft::rows(turned)), {0, 0});
}

BOOST_AUTO_TEST_CASE(a_bad_index_beneath_it_leaves_a_container_whole) {
  weft::matrix<int> m{{1, 2}};
  const weft::matrix<int> other{{3, 4}};
  BOOST_CHECK_THROW(m = rotated(views::gather(other, weft::vector<int>{5})), weft::value_error);
  CHECK_ELEMENTS(m, {1, 2});
}
