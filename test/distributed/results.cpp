// Sharded operands against the same call on one card, for even and uneven splits. Every rank runs every case.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>

#include "../unit/npy_file.hpp"
#include "ranks.hpp"

namespace on_ranks {
namespace {

// Maps of 16-bit numbers, x -> high * x + low, one after the other. That is associative, and does not commute.
WEFT_FUNCTOR(
    then,
    (long f, long g) { return ((f >> 16) * (g >> 16) & 0xffff) << 16 | (((f & 0xffff) * (g >> 16) + g) & 0xffff); });

/// A name that all the ranks share.
std::string temporary(const char* ending) {
  int id = ::getpid();
  MPI_Bcast(&id, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return "ranks-" + std::to_string(id) + ending;
}

void remove_together(const std::string& path) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (ranks().rank() == 0) static_cast<void>(std::remove(path.c_str()));
}

BOOST_TEST_GLOBAL_FIXTURE(job);

BOOST_AUTO_TEST_CASE(rows_stay_where_they_are) {
  const auto x = numbers<float>(23, 5, -4, 4);
  const weft::vector<float> offsets{1, 2, 3, 4, 5};
  for (const way split : ways) {
    const auto s = shard(x, split);
    BOOST_CHECK_EQUAL(s.rows(), 23);
    BOOST_CHECK_EQUAL(s.first_row(), first_of(split, 23, ranks().rank()));
    CHECK_SAME(s, x);
    CHECK_SAME(where(s > 0, s - as_row(offsets), as_col(max(rows(s)))),
               where(x > 0, x - as_row(offsets), as_col(max(rows(x)))));
    CHECK_SAME(inclusive_scan(rows(s)), inclusive_scan(rows(x)));
    CHECK_SAME(top_k(rows(s), 2).indices, top_k(rows(x), 2).indices);
    const auto sums = shard(weft::vector<float>(23), split);
    reduce(rows(s), sums, 1.0F);
    CHECK_SAME(sums, reduce(rows(x), 1.0F));
    fill(sums, 1);
    sums += sums;
    copy(sums, views::col(s, 1));
    BOOST_CHECK_EQUAL(reduce(views::col(s, 1)), 46);
  }
}

BOOST_AUTO_TEST_CASE(whole_and_column_reductions) {
  for (const index height : {2, 41}) {
    const auto x = numbers<int>(height, 6, -3, 3);
    const auto chain = maps(height, 2);
    for (const way split : ways) {
      const auto s = shard(x, split);
      CHECK_SAME(reduce(s, 7), reduce(x, 7));
      CHECK_SAME(reduce(cols(s), 7), reduce(cols(x), 7));
      CHECK_SAME(reduce(cols(s), 2, weft::maximum{}), reduce(cols(x), 2, weft::maximum{}));
      CHECK_SAME(reduce(cols(shard(chain, split)), 0x30005L, then{}), reduce(cols(chain), 0x30005L, then{}));
      CHECK_SAME(min(cols(s)), min(cols(x)));
      CHECK_SAME(argmax(s), argmax(x));
      CHECK_SAME(argmin(cols(s)), argmin(cols(x)));
      CHECK_SAME(count_if(cols(s)), count_if(cols(x)));
      CHECK_SAME(find_if(cols(s)), find_if(cols(x)));
      CHECK_SAME(dot(views::col(s, 0), views::col(s, 1)), dot(views::col(x, 0), views::col(x, 1)));
      CHECK_SAME(top_k(cols(s), 2).indices, top_k(cols(x), 2).indices);
      CHECK_SAME(top_k(views::col(s, 0), height).indices, top_k(views::col(x, 0), height).indices);
    }
  }
  const auto nothing = shard(matrix<int>(0, 3));
  BOOST_CHECK_EQUAL(reduce(nothing, 7), 7);
  BOOST_CHECK_THROW(static_cast<void>(min(cols(nothing))), weft::shape_error);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(statistics_keep_their_accuracy_and_nan, Policy, support::policies) {
  auto x = numbers<float>(3001, 3, 1'000'000, 1'000'009);
  weft::set(x, 2000, 1, std::numeric_limits<float>::quiet_NaN());
  weft::set(x, 2900, 1, std::numeric_limits<float>::quiet_NaN());
  for (const way split : ways) {
    const auto s = shard(x, split);
    CHECK_CLOSE(mean(Policy{}, cols(s)), mean(cols(x)));
    CHECK_CLOSE(variance(Policy{}, cols(s), 1.0), variance(cols(x), 1.0));
    BOOST_CHECK_EQUAL(argmin(Policy{}, s), 6001);
  }
}

BOOST_AUTO_TEST_CASE(floats_repeat_on_every_run_and_rank) {
  const auto thirds = [](index i, index j) { return 1.0F / static_cast<float>(3 + i + j); };
  const auto s = shard(support::tabulate(1000, 9, thirds).on_device(), way::uneven);
  auto first = on_host(reduce(cols(s)));
  MPI_Bcast(first.data(), 9, MPI_FLOAT, 0, MPI_COMM_WORLD);
  BOOST_CHECK(on_host(reduce(cols(s))) == first);
}

BOOST_AUTO_TEST_CASE(groups_and_counts) {
  const auto x = maps(30, 2);
  matrix<long> ties = numbers<long>(30, 2, 0, 2);
  weft::fill(views::col(ties, 1), std::numeric_limits<long>::max());  // What an empty group's minimum is.
  const weft::vector<long> keys = views::flatten(numbers<long>(30, 1, 1, 8));
  for (const way split : ways) {
    const auto by = shard(keys, split);
    const auto chains = groups(shard(x, split), by, 10);
    const auto tied = groups(shard(ties, split), by, 10);
    CHECK_SAME(bincount(by, 10), bincount(keys, 10));
    CHECK_SAME(reduce(chains, 5L), reduce(groups(x, keys, 10), 5L));
    CHECK_SAME(reduce(chains, 0x30005L, then{}), reduce(groups(x, keys, 10), 0x30005L, then{}));
    CHECK_SAME(min(tied), min(groups(ties, keys, 10)));
    CHECK_SAME(argmin(tied), argmin(groups(ties, keys, 10)));
    CHECK_SAME(mean(chains), mean(groups(x, keys, 10)));
    CHECK_CLOSE(variance(chains, 1.0), variance(groups(x, keys, 10), 1.0));
  }
}

BOOST_AUTO_TEST_CASE(neighbours_with_either_side_sharded) {
  const auto points = numbers<float>(50, 3, 0, 2);
  const auto queries = numbers<float>(7, 3, 0, 2);
  const auto distances = [](const auto& x, const auto& y) { return rows(views::pairwise(x, y, weft::squared_l2{})); };
  const auto expected = top_k(distances(queries, points), 20, std::less{});
  for (const way split : ways) {
    const auto found = top_k(distances(queries, shard(points, split)), 20, std::less{});
    CHECK_SAME(found.indices, expected.indices);
    CHECK_SAME(found.values, expected.values);
    CHECK_SAME(top_k(distances(shard(queries, split), points), 20, std::less{}).indices, expected.indices);
    CHECK_SAME(argmin(distances(queries, shard(points, split))), argmin(distances(queries, points)));
    CHECK_SAME(argmin(distances(shard(queries, split), points)), argmin(distances(queries, points)));
  }
}

BOOST_AUTO_TEST_CASE(products) {
  const auto check = [](const auto& a, const auto& b, const auto& ring) {
    const auto expected = matmul(a, b, ring);
    for (const way split : ways) {
      CHECK_SAME(matmul(shard(a, split), b, ring), expected);
      CHECK_SAME(matmul(a, shard(b, split), ring), expected);
      CHECK_SAME(matmul(shard(a, way::uneven), shard(b, split), ring), expected);
    }
  };
  const auto a = numbers<int>(9, 37, -2'000'000'000, 2'000'000'000);
  const auto b = numbers<int>(37, 5, -2'000'000'000, 2'000'000'000);
  check(a, b, weft::plus_times{});
  check(a, weft::vector<int>(views::col(b, 0)), weft::plus_times{});
  check(matrix<int>(3, 0), matrix<int>(0, 2), weft::min_plus{});
  check(graph<int>(37, 9), graph<int>(37, 5), weft::min_plus{});
  check(a, b, weft::modular{1'000'003});
  check(numbers<__half>(4, 300, 0, 9), numbers<__half>(300, 3, 0, 9), weft::plus_times{});
  check(maps(3, 21), maps(21, 2), weft::semiring{then{}, std::bit_or{}, 0x10000L});
  CHECK_SAME(matmul(views::transpose(shard(b)), shard(b)), matmul(views::transpose(b), b));
}

BOOST_AUTO_TEST_CASE(closures) {
  const auto check = [](const auto& a, const auto& ring) {
    const auto expected = closure(a, ring);
    for (const way split : ways) CHECK_SAME(closure(shard(a, split), ring), expected);
  };
  check(graph<int>(2, 9), weft::min_plus{});
  check(graph<int>(45, 9, 20), weft::min_plus{});
  check(graph<int>(45, 100'000'000), weft::min_plus{});
  check(graph<int>(45, 100'000'000, 200'000'000), weft::min_plus{});
  check(numbers<int>(20, 20, 0, 99), weft::max_min{});
  auto reals = graph<float>(45, 9, 20);
  check(reals, weft::min_plus{});
  weft::set(reals, 3, 40, std::numeric_limits<float>::quiet_NaN());
  check(reals, weft::min_plus{});
  const auto forward = support::tabulate(30, 30, [](index i, index j) { return long{i < j && (i + j) % 3 != 0}; });
  check(forward.on_device(), weft::semiring{std::plus{}, std::multiplies{}, 0L, 1L});

  matrix<int> far(9, 9, weft::infinity<int>);
  weft::set(far, 8, 0, 1'500'000'000);
  weft::set(far, 0, 4, 1'500'000'000);
  BOOST_CHECK_EXCEPTION(static_cast<void>(closure(shard(far), weft::min_plus{})), weft::value_error,
                        says("does not fit"));
  weft::set(far, 4, 0, -1'500'000'001);
  BOOST_CHECK_EXCEPTION(static_cast<void>(closure(shard(far), weft::min_plus{})), weft::value_error,
                        says("improve for ever"));
}

BOOST_AUTO_TEST_CASE(files) {
  auto x = numbers<int>(11, 3, 0, 99);
  for (const char* ending : {".npy", ".mtx"}) {
    const std::string path = temporary(ending);
    for (const way split : ways) {
      save(path, shard(x, split));
      CHECK_SAME(weft::load<int>(path), x);
      CHECK_SAME(weft::load_sharded<int>(ranks(), path), x);
    }
    CHECK_SAME(weft::load_sharded<double>(ranks(), path), matrix<double>(x));
    remove_together(path);
  }
  const support::npy_file own;
  own.write(">i4", {11, 3}, true, weft::to_host(x));
  CHECK_SAME(weft::load_sharded<int>(ranks(), own.path), x);
  const std::string path = temporary(".npy");
  weft::set(x, 10, 2, 300);
  save(path, shard(x));
  BOOST_CHECK_EXCEPTION(static_cast<void>(weft::load_sharded<std::int8_t>(ranks(), path)), weft::io_error,
                        says("at [10, 2], 300"));
  // The last rank meets a bad index after the others' rows are written.
  const auto chosen = shard(weft::vector<long>{0, 1, 2, 3, 4, 11});
  BOOST_CHECK_THROW(save(path, views::gather(x, chosen)), weft::value_error);
  CHECK_SAME(weft::load<int>(path), x);
  BOOST_CHECK_THROW(save("no such folder/x.npy", shard(x)), weft::io_error);
  remove_together(path);
}

}  // namespace
}  // namespace on_ranks
