// The plain loop that products are checked against.
#pragma once

#include <initializer_list>
#include <vector>

#include "support.hpp"
#include "weft/algorithms/matmul.hpp"

namespace support {

/// Folds `step(sum, a(i, p), b(p, j))` over p in order, from `start(i, j)`.
template <class A, class B, class Start, class Step>
auto loop_product(const table<A>& a, const table<B>& b, Start start, Step step) {
  return tabulate(a.rows, b.cols, [&](index i, index j) {
    auto sum = start(i, j);
    for (index p = 0; p < a.cols; ++p) sum = step(sum, a(i, p), b(p, j));
    return sum;
  });
}

template <class T>
auto always(T value) {
  return [value](index, index) { return value; };
}

/// The cases given, or in a crawling run only the last.
template <class T>
std::vector<T> each_of(std::initializer_list<T> cases) {
  return {crawling() ? cases.end() - 1 : cases.begin(), cases.end()};
}

struct product_size {
  index m;
  index n;
  index k;

  friend std::ostream& operator<<(std::ostream& out, product_size s) { return out << s.m << "x" << s.n << "x" << s.k; }
};

/// In turn: any small shape, a column, a row, a long k, a tall shape and a wide one.
inline product_size random_product_size(random_source& random, int trial) {
  const auto side = [&] { return random.size(scaled(260, 50)); };
  const auto along = [&] { return random.between(scaled(1500, 100), scaled(9000, 300)); };
  switch (trial % 7) {
    case 1: return {side(), 1, trial % 2 == 0 ? side() : along()};
    case 2: return {1, side(), trial % 2 == 0 ? side() : along()};
    case 3: return {random.size(40), random.size(40), along()};
    case 4: return {along(), random.size(20), random.size(40)};
    case 5: return {random.size(20), along(), random.size(40)};
    default: return {side(), side(), side() - 1};
  }
}

/// Checks matmul, or matmul_add, on random shapes and strides against the loop of `step` from `zero`.
/// `element(trial)` draws an operand's element, and `old()` what the output holds at first.
template <class Policy, class Ring, class C, class Element, class Old, class Step>
void check_random_products(random_source& random, index trials, Ring ring, C zero, Element element, Old old,
                           Step step) {
  for (int trial = 0; trial < trials; ++trial) {
    const product_size size = random_product_size(random, trial);
    const auto draw = [&](index, index) { return element(trial); };
    const auto a = tabulate(size.m, size.k, draw);
    const auto b = tabulate(size.k, size.n, draw);
    const auto before = tabulate(size.m, size.n, [&](index, index) -> C { return old(); });
    scattered left(random, a, element(trial));
    scattered right(random, b, element(trial));
    scattered<C> out(random, before, old());
    const bool adds = random.between(0, 2) == 0;
    if (adds) {
      weft::matmul_add(Policy{}, left.view(), right.view(), out.view(), ring);
    } else {
      weft::matmul(Policy{}, left.view(), right.view(), out.view(), ring);
    }
    const auto start = [&](index i, index j) { return adds ? before(i, j) : zero; };
    BOOST_TEST(out.holds(loop_product(a, b, start, step)),
               "trial " << trial << ": " << size << (adds ? ", adding" : ""));
  }
}

}  // namespace support
