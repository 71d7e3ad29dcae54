// Scratch memory that runs out, at each allocation of each algorithm in turn.
#include <functional>
#include <map>
#include <tuple>

#include "support.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::cols;
using weft::index;
using weft::rows;
namespace views = weft::views;

/// Refuses the allocation of one number, counted from 1, and keeps account of the others.
class rationed_resource : public weft::memory_resource {
 public:
  void refuse(int number) {
    asked_ = 0;
    refused_ = number;
  }
  int asked() const { return asked_; }
  bool has_all_back() const { return lent_.empty() && !confused_; }

  void* allocate(std::size_t bytes, weft::stream_t stream) override {
    if (++asked_ == refused_) throw std::bad_alloc();
    void* const memory = weft::default_resource().allocate(bytes, stream);
    lent_[memory] = bytes;
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, weft::stream_t stream) noexcept override {
    const auto loan = lent_.extract(memory);
    confused_ = confused_ || !loan || loan.mapped() != bytes;
    weft::default_resource().deallocate(memory, bytes, stream);
  }

 private:
  std::map<void*, std::size_t> lent_;
  int asked_ = 0;
  int refused_ = 0;
  bool confused_ = false;
};

template <class T>
weft::matrix<T> digits(index height, index width) {
  random_source random(1);
  return random_table<T>(random, height, width, 0, 9).on_device();
}

/// All that the calls read and write. The lines are long enough to be shared between blocks, and on a GPU the squares
/// are large enough for cuBLAS and the tensor cores.
struct operands {
  static index side() { return scaled(1024, 12); }
  static index length() { return scaled(100000, on_gpu ? 17000 : 4400); }

  weft::matrix<float> wide = digits<float>(2, length());
  weft::matrix<index> positions = digits<index>(2, length());
  weft::matrix<float> reals = digits<float>(side(), side());
  weft::matrix<int> ints = digits<int>(side(), side());

  auto contents() const {
    return std::tuple(weft::to_host(wide), weft::to_host(positions), weft::to_host(reals), weft::to_host(ints));
  }
};

template <class M>
auto corner(M& m, index height, index width) {
  return views::submatrix(m, 0, 0, height, width);
}

auto distances(const weft::matrix<float>& m) { return views::pairwise(m, m, weft::squared_l2{}); }

template <class Policy>
struct algorithm {
  const char* name;
  void (*call)(Policy, operands&);
};

/// Outputs overlap inputs, so that every call here takes scratch. `fill` and `for_each_block` never do.
// clang-format off
template <class P>
const algorithm<P> algorithms[] = {
  {"copy", [](P p, operands& x) { weft::copy(p, views::transpose(x.ints), x.ints); }},
  {"transform", [](P p, operands& x) { weft::transform(p, views::transpose(x.ints), x.ints, std::negate{}); }},
  {"reduce", [](P p, operands& x) { weft::fill(x.reals, weft::reduce(p, x.wide)); }},
  {"reduce by rows", [](P p, operands& x) { weft::reduce(p, rows(x.wide), views::col(x.wide, 0)); }},
  {"reduce by columns", [](P p, operands& x) { weft::reduce(p, cols(x.ints), views::row(x.ints, 0)); }},
  {"min", [](P p, operands& x) { weft::min(p, rows(x.wide), views::col(x.wide, 0)); }},
  {"max", [](P p, operands& x) { weft::fill(x.reals, weft::max(p, x.wide)); }},
  {"argmin", [](P p, operands& x) { weft::argmin(p, rows(x.positions), views::col(x.positions, 0)); }},
  {"argmax", [](P p, operands& x) { weft::argmax(p, cols(x.ints), views::row(x.ints, 0)); }},
  {"mean", [](P p, operands& x) { weft::mean(p, rows(x.wide), views::col(x.wide, 0)); }},
  {"variance", [](P p, operands& x) { weft::variance(p, rows(x.wide), views::col(x.wide, 0)); }},
  {"inclusive_scan", [](P p, operands& x) {
    weft::inclusive_scan(p, rows(views::submatrix(x.wide, 0, 1, 2, operands::length() - 1)), corner(x.wide, 2, operands::length() - 1)); }},
  {"exclusive_scan", [](P p, operands& x) { weft::exclusive_scan(p, cols(x.ints), views::transpose(x.ints), 1); }},
  {"softmax", [](P p, operands& x) { weft::softmax(p, rows(x.reals), views::transpose(x.reals)); }},
  {"sort", [](P p, operands& x) { weft::sort(p, views::row(x.wide, 0)); }},
  {"argsort", [](P p, operands& x) { weft::argsort(p, rows(x.ints), x.ints); }},
  {"top_k", [](P p, operands& x) { weft::top_k(p, rows(x.wide), corner(x.wide, 2, 3), corner(x.positions, 2, 3), 3); }},
  {"median", [](P p, operands& x) { weft::median(p, rows(x.wide), views::col(x.wide, 0)); }},
  {"copy_if", [](P p, operands& x) { x.wide = weft::copy_if(p, cols(x.wide), views::row(x.positions, 0)); }},
  {"unique_counts", [](P p, operands& x) { weft::fill(x.ints, weft::unique_counts(p, x.wide).counts.size()); }},
  {"histogram", [](P p, operands& x) { weft::histogram(p, x.wide, views::col(x.positions, 0), 2, 0, 9); }},
  {"matmul of reals", [](P p, operands& x) { weft::matmul(p, x.reals, x.reals, x.reals); }},
  {"matmul of integers", [](P p, operands& x) { weft::matmul(p, x.ints, x.ints, x.ints); }},
  {"matmul, long k", [](P p, operands& x) { weft::matmul(p, x.wide, views::transpose(x.wide), corner(x.wide, 2, 2)); }},
  {"matmul by a vector", [](P p, operands& x) { weft::matmul(p, x.ints, views::row(x.ints, 0), views::col(x.ints, 0)); }},
  {"matmul_add", [](P p, operands& x) { weft::matmul_add(p, x.ints, x.ints, x.ints, weft::min_plus{}); }},
  {"segments", [](P p, operands& x) { weft::inclusive_scan(p, weft::segments(views::row(x.wide, 0), weft::vector<index>{1, 9, 4000}), views::row(x.wide, 0)); }},
  {"sort of segments", [](P p, operands& x) { weft::sort(p, weft::segments(views::row(x.reals, 0), weft::vector<index>{0, 3, 12})); }},
  {"groups", [](P p, operands& x) { weft::reduce(p, weft::groups(x.reals, views::col(x.ints, 0), operands::side()), x.reals); }},
  {"scatter", [](P p, operands& x) { weft::scatter(p, x.ints, views::col(x.ints, 0), x.ints); }},
  {"matmul of batches", [](P p, operands& x) { weft::matmul(p, weft::batch(x.ints, 4, 4), weft::batch(x.ints, 4, 4), weft::batch(x.ints, 4, 4)); }},
  {"closure", [](P p, operands& x) { weft::closure(p, x.ints, x.ints, weft::min_plus{}); }},
  {"matrix_power", [](P p, operands& x) { weft::matrix_power(p, x.ints, x.ints, 3); }},
  {"a stored pairwise", [](P p, operands& x) { weft::copy(p, distances(x.reals), x.reals); }},
  {"argmin of pairwise", [](P p, operands& x) { weft::argmin(p, rows(distances(x.reals)), views::row(x.ints, 0)); }},
  {"top_k of pairwise", [](P p, operands& x) {
    weft::top_k(p, rows(distances(x.reals)), corner(x.reals, operands::side(), 3), corner(x.ints, operands::side(), 3), 3); }},
  {"reduce of product", [](P p, operands& x) { weft::fill(x.positions, weft::reduce(p, views::product(x.ints, x.ints))); }},
};
// clang-format on

BOOST_AUTO_TEST_CASE_TEMPLATE(a_refused_allocation_throws_leaks_nothing_and_spares_the_next_call, Policy, policies) {
  const operands given;
  for (const algorithm<Policy>& algorithm : algorithms<Policy>) {
    BOOST_TEST_INFO_SCOPE(algorithm.name);
    rationed_resource resource;
    const auto attempt = [&](int refused) {
      operands x = given;
      resource.refuse(refused);
      algorithm.call(Policy{}.with(resource), x);
      return x.contents();
    };
    const auto expected = attempt(0);
    const int allocations = resource.asked();
    BOOST_TEST(allocations > 0);
    BOOST_CHECK(expected != given.contents());

    for (int n = 1; n <= allocations; ++n) {
      BOOST_TEST_INFO_SCOPE("allocation " << n << " of " << allocations);
      BOOST_CHECK_THROW(attempt(n), std::bad_alloc);
      BOOST_CHECK(attempt(0) == expected);
      BOOST_TEST(resource.has_all_back());
    }
  }
}

}  // namespace
