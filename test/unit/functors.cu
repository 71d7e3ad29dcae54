// Functors that read the output of their call, and integer division.
#include <thrust/device_vector.h>

#include <limits>
#include <numeric>

#include "measured_resource.hpp"
#include "support.hpp"
#include "weft/algorithms/matmul.hpp"
#include "weft/algorithms/product_views.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/top_k.hpp"
#include "weft/algorithms/transform.hpp"
#include "weft/containers/iterators.hpp"
#include "weft/views/generate.hpp"
#include "weft/views/operators.hpp"
#include "weft/views/outer.hpp"
#include "weft/views/reshape.hpp"
#include "weft/views/submatrix.hpp"

namespace {

using support::policies;
using weft::index;
namespace views = weft::views;
using ints = weft::vector<int>;

struct shifted_right {
  weft::matrix_view<const int> m;
  WEFT_HOST_DEVICE int operator()(index i, index j) const { return j == 0 ? 0 : m(i, j - 1); }
};

/// Table is a pointer, a view or an iterator.
// Padding may hold part of an old address, which costs a temporary unless the compiler can clear it.
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)
using leading_member = char;
#else
using leading_member = index;
#endif

template <class Table>
struct look_up {
  leading_member unused;
  Table table;
  WEFT_DEVICE int operator()(index i) const { return table[i]; }
};

template <class Table>
look_up<Table> in(Table table) {
  return {0, table};
}

#pragma pack(push, 1)
struct packed_look_up {
  char misaligning;
  const int* table;
  WEFT_HOST_DEVICE int operator()(index i) const { return table[i]; }
};
#pragma pack(pop)

struct from_the_end {
  const int* end;
  WEFT_HOST_DEVICE int operator()(index i) const { return end[-1 - i]; }
};

struct by_key {
  const int* keys;
  WEFT_HOST_DEVICE bool operator()(int a, int b) const { return keys[a] < keys[b]; }
};

struct plus_first {
  const int* memory;
  WEFT_HOST_DEVICE int operator()(int a, int b) const { return a + b + memory[0]; }
};

/// Whether `call(policy)` goes through a temporary, for calls that take no other scratch memory.
template <class Call>
bool takes_scratch(const Call& call) {
  support::measured_resource scratch;
  call(weft::custom.with(scratch));
  weft::synchronize();
  return scratch.requests > 0;
}

BOOST_AUTO_TEST_CASE(a_generated_view_may_read_the_container_that_it_is_assigned_to) {
  weft::matrix<int> m{{1, 2, 3, 4}};
  m = views::generate(1, 4, shifted_right{m});
  CHECK_ELEMENTS(m, {0, 1, 2, 3});
#ifdef WEFT_BACKEND_CPU
  const shifted_right local{m};
  m = views::generate(1, 4, [&](index i, index j) { return local(i, j); });
  CHECK_ELEMENTS(m, {0, 0, 1, 2});
#endif
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_functor_reads_the_old_output_however_it_points_there, Policy, policies) {
  const index n = support::scaled(1 << 20, 300);
  std::vector<int> counting(n + 1);
  std::iota(counting.begin(), counting.end(), 0);
  const auto check = [&](auto memory, const auto& output_of, const auto& functor_of) {
    const auto out = output_of(memory);  // Elements 1 to n, so that the functor's pointer is outside it.
    weft::transform(Policy{}, views::iota(n), out, functor_of(memory));
    BOOST_CHECK(weft::to_host(out) == std::vector(counting.begin(), counting.end() - 1));
  };
  const auto part = [&](auto& v) { return views::row(views::submatrix(weft::as_matrix(v, 1, n + 1), 0, 1, 1, n), 0); };
  const auto borrowed = [&](auto& v) { return weft::vector_view<int>(weft::vector_view<int>(v).data() + 1, n); };
  const auto pointer = [](auto& v) { return in(weft::vector_view<int>(v).data()); };
  const auto view = [](auto& v) { return in(weft::vector_view<int>(v)); };
  check(weft::to_device(counting), part, pointer);
  check(weft::to_device(counting), part, view);
  check(weft::to_device(counting), part, [](ints& v) { return in(weft::begin(v)); });
  check(weft::to_device(counting), borrowed, pointer);
  check(weft::to_device(counting), borrowed, view);
  check(thrust::device_vector<int>(counting), part, pointer);
  check(weft::to_device(counting), part, [](ints& v) { return packed_look_up{0, v.data()}; });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(every_kind_of_functor_reads_the_old_output, Policy, policies) {
  ints v{2, 0, 3, 1};
  weft::sort(Policy{}, v, by_key{v.data()});
  CHECK_ELEMENTS(v, {1, 3, 0, 2});
  weft::transform(Policy{}, views::iota(4), v, from_the_end{v.data() + 4});
  CHECK_ELEMENTS(v, {2, 0, 3, 1});

  const ints ones(4, 1);
  const plus_first plus_ten{v.data()};
  const auto of_tens = [&](const auto& write) {
    v = ints(4, 10);
    write();
    return weft::to_host(v);
  };
  BOOST_TEST(of_tens([&] { weft::inclusive_scan(Policy{}, ones, v, plus_ten); }) == (std::vector{1, 12, 23, 34}));
  const weft::matrix<int> column(4, 1, 1);
  const ints one{1};
  const std::vector twelves(4, 12);
  BOOST_TEST(of_tens([&] { weft::reduce(Policy{}, weft::rows(column), v, 1, plus_ten); }) == twelves);
  BOOST_TEST(of_tens([&] { weft::copy(Policy{}, views::outer(ones, one, plus_ten), weft::as_matrix(v, 4, 1)); }) ==
             twelves);
  const weft::semiring ring{std::plus{}, plus_ten, 0};
  BOOST_TEST(of_tens([&] { weft::matmul(Policy{}, column, one, v, ring); }) == twelves);
  BOOST_TEST(of_tens([&] { weft::copy(Policy{}, views::product(column, one, ring), v); }) == twelves);

  v = {3, 2, 1, 0};
  ints positions(4);
  weft::top_k(Policy{}, ints{1, 3, 0, 2}, v, positions, 4, by_key{v.data()});
  CHECK_ELEMENTS(v, {3, 2, 1, 0});
  CHECK_ELEMENTS(positions, {1, 3, 0, 2});
}

BOOST_AUTO_TEST_CASE(a_functor_that_reads_other_memory_costs_no_temporary) {
  weft::matrix<int> m(2, 4);
  const ints table(4);
  thrust::device_vector<int> of_thrust(4);
  const auto writes = [](auto&& out, const auto& f) {
    return takes_scratch([&](const auto& policy) { weft::transform(policy, views::iota(4), out, f); });
  };
  const weft::vector_view<int> top = views::row(m, 0);
  BOOST_TEST(!writes(views::row(m, 1), in(table.data())));
  BOOST_TEST(!writes(of_thrust, in(table.data())));
  BOOST_TEST(!writes(weft::vector_view<int>(views::row(m, 1)), in(top)));
  BOOST_TEST(writes(top, in(top)));
}

using integers = boost::mpl::list<std::int8_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t>;

BOOST_AUTO_TEST_CASE_TEMPLATE(integer_division_has_no_undefined_case, T, integers) {
  using elements = weft::vector<T>;
  constexpr T lowest = std::numeric_limits<T>::lowest();
  const elements a{7, 7, lowest};
  const elements b{2, 0, static_cast<T>(-1)};
  const std::vector<T> quotients{3, 0, lowest};
  const std::vector<T> zeros(3);
  BOOST_TEST(weft::to_host(elements(a / b)) == quotients);
  BOOST_TEST(weft::to_host(elements(a / T{0})) == zeros);
  BOOST_TEST(weft::to_host(elements(lowest / b)).back() == lowest);
  BOOST_TEST(weft::to_host(elements(views::zip_transform(std::divides{}, a, b))) == quotients);
  BOOST_TEST(weft::to_host(views::zip_transform(cuda::std::divides<T>{}, a, b)) == quotients);
  BOOST_TEST(weft::to_host(views::zip_transform(std::modulus<T>{}, a, b)) == (std::vector<T>{1, 0, 0}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(standard_functors_divide_safely_in_every_algorithm, Policy, policies) {
  const weft::matrix<int> sevens{{7, 7}};
  const weft::vector<std::int16_t> divisors{0, 2};
  CHECK_ELEMENTS(weft::matmul(Policy{}, sevens, divisors, weft::semiring{std::plus{}, std::divides<int>{}, 0}), {3});
  CHECK_ELEMENTS(views::outer(ints{-7}, divisors, cuda::std::modulus{}), {0, -1});
  CHECK_ELEMENTS(weft::inclusive_scan(Policy{}, ints{7, 0}, std::divides{}), {7, 0});
}

BOOST_AUTO_TEST_CASE(the_host_cannot_read_a_lazy_view_through_its_iterator) {
  const ints v{21};
  const auto first = weft::begin(v * 2);
  if (support::on_gpu) {
    BOOST_CHECK_EXCEPTION(static_cast<void>(*first), weft::value_error, support::says("to_host"));
  } else {
    BOOST_TEST(*first == 42);
  }
}

}  // namespace
