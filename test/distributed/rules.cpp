// What docs/distributed.md promises beside results: errors on every rank, traffic, memory and the order of streams.
#include <csignal>
#include <cstdlib>
#include <string>

#include "../unit/measured_resource.hpp"
#include "ranks.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cuda_runtime_api.h>
#endif

namespace on_ranks {
namespace {

/// The bytes that all the ranks together receive during `work`.
template <class Work>
index traffic_of(const Work& work) {
  index bytes = -ranks().bytes_received();
  static_cast<void>(work());
  bytes += ranks().bytes_received();
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return bytes;
}

BOOST_AUTO_TEST_CASE(an_error_on_one_rank_is_thrown_on_all) {
  const auto a = graph<int>(24, 9);
  const auto s = shard(a);
  const auto check_throws = [](const auto& work, const char* words) {
    BOOST_CHECK_EXCEPTION(static_cast<void>(work()), weft::error, says(words));
  };
  check_throws([&] { return matmul(s, matrix<int>(is_last() ? 23 : 24, 2)); }, "a is 24x24 but b is 23x2");
  check_throws([&] { return matmul(matrix<int>(2, is_last() ? 23 : 24), s); }, "a is 2x23 but b is 24x24");
  check_throws([&] { return s + a; }, "beside a sharded one");
  check_throws([&] { return top_k(cols(s), is_last() ? 25 : 2); }, "k is 25");
  check_throws([&] { return bincount(shard(weft::vector<long>{0, 1, 1, 2}), 2); }, "2");
  check_throws([&] { return closure(shard(matrix<int>(8, 9)), weft::min_plus{}); }, "8x9");
  check_throws([&] { return together(ranks(), [] { return matrix<int>(is_last() ? -1 : 1, 1); }); }, "matrix");
  if (ranks().size() == 1) return;
  check_throws([&] { return weft::sharded(ranks(), matrix<int>(1, is_last() ? 2 : 3)); }, "from 2 to 3");
  check_throws([&] { return top_k(cols(s), is_last() ? 3 : 2); }, "k differs");
  check_throws([&] { return s + shard(a, way::uneven); }, "split alike");
  const auto none = shard(matrix<int>(0, 24));
  check_throws([&] { return reduce(is_last() ? none : s); }, "differ");
  check_throws([&] { return is_last() ? min(s) : max(s); }, "a different call");

  // Memory runs out on one rank at every point at which it can, and the next call works.
  const auto starve = [&](const auto& work, const auto& expected) {
    support::measured_resource scratch;
    for (std::size_t room = 0;; room += 64 + room / 4) {
      if (is_last()) scratch.room = room;
      try {
        CHECK_SAME(work(weft::automatic.with(scratch)), expected);
        BOOST_CHECK(room > 0);
        return;
      } catch (const weft::device_error& thrown) {
        BOOST_CHECK(says("on rank " + std::to_string(ranks().size() - 1))(thrown));
      }
    }
  };
  starve([&](const auto& policy) { return matmul(policy, s, s); }, matmul(a, a));
  starve([&](const auto& policy) { return closure(policy, s, weft::min_plus{}); }, closure(a, weft::min_plus{}));
  starve([&](const auto& policy) { return top_k(policy, cols(s), 3).indices; }, top_k(cols(a), 3).indices);
}

BOOST_AUTO_TEST_CASE(traffic_is_as_the_manual_says) {
  constexpr index n = 48, d = 5, m = 7, k = 3, size = 4;
  const index others = ranks().size() - 1;
  const auto x = shard(numbers<float>(n, d, 0, 9));
  const auto y = numbers<float>(m, d, 0, 9);
  const auto nodes = shard(graph<int>(n, 9));
  const auto keys = shard(weft::vector<long>(views::flatten(numbers<long>(n, 1, 0, k - 1))));
  const auto distances = rows(views::pairwise(y, x, weft::squared_l2{}));
  const auto by_key = groups(shard(maps(n, d)), keys, k);
  const auto check = [&](const auto& work, index bytes) { BOOST_CHECK_EQUAL(traffic_of(work), others * bytes); };
  check([&] { return reduce(rows(x)); }, 0);
  check([&] { return argmin(rows(views::pairwise(x, y, weft::squared_l2{}))); }, 0);
  check([&] { return matmul(x, views::transpose(y)); }, 0);
  check([&] { return replicated(x); }, n * d * size);
  check([&] { return reduce(x); }, 2 * size);
  check([&] { return reduce(cols(x)); }, 2 * d * size);
  check([&] { return mean(cols(x)); }, 3 * d * size);
  check([&] { return variance(cols(x)); }, d * (32 + size));
  check([&] { return bincount(keys, k); }, 16 * k);
  check([&] { return reduce(by_key); }, k * (2 * d * 8 + 8));
  check([&] { return argmin(by_key); }, k * (d * (8 + 16) + 8));
  check([&] { return mean(by_key); }, k * (16 * d + 24));
  check([&] { return variance(by_key, 0.0); }, 2 * k * (16 * d + 24));
  check([&] { return argmin(distances); }, m * (size + 16));
  check([&] { return top_k(distances, k, std::less{}); }, 2 * m * k * (size + 8));
  check([&] { return matmul(matrix<int>(m, n), nodes); }, 2 * m * n * size);
  check([&] { return matmul(nodes, nodes); }, n * n * size);
  check([&] { return closure(nodes, weft::min_plus{}); }, n * n * size);
}

BOOST_AUTO_TEST_CASE(four_ranks_each_need_under_half_the_memory) {
  if (ranks().size() != 4) return;
  const auto a = graph<int>(256, 9);
  const auto s = shard(a);
  const auto peak = [](const auto& work, index matrices, index rows) {
    support::measured_resource scratch;
    static_cast<void>(work(weft::automatic.with(scratch)));
    return static_cast<index>(scratch.peak) + matrices * rows * 256 * 4;
  };
  BOOST_CHECK_LT(2 * peak([&](const auto& policy) { return matmul(policy, s, s); }, 3, 64),
                 peak([&](const auto& policy) { return matmul(policy, a, a); }, 3, 256));
  BOOST_CHECK_LT(2 * peak([&](const auto& policy) { return closure(policy, s, weft::min_plus{}); }, 2, 64),
                 peak([&](const auto& policy) { return closure(policy, a, weft::min_plus{}); }, 2, 256));
}

#ifdef WEFT_BACKEND_CPU
// The script `killed` runs this.
BOOST_AUTO_TEST_CASE(dies_while_saving, *boost::unit_test::disabled()) {
  const char* const path = std::getenv("WEFT_TEST_DOOMED");
  const auto fatal = [](int x) { return is_last() ? std::raise(SIGKILL) : x; };
  if (path != nullptr) save(path, views::transform(shard(matrix<int>(3000, 100)), fatal));
}
#else
BOOST_AUTO_TEST_CASE(traffic_is_ordered_on_the_policys_stream) {
  const auto a = graph<int>(1024, 9);
  const auto s = shard(a);
  const auto expected = closure(a, weft::min_plus{});
  cudaStream_t stream = nullptr;
  BOOST_REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const auto policy = weft::automatic.on(stream);
  CHECK_SAME(closure(policy, s, weft::min_plus{}), expected);

  // The operand is written by work that is still queued when the call begins.
  const matrix<int> big(4096, 4096);
  matrix<int> product(4096, 4096);
  const auto late = shard(matrix<int>(1024, 1024));
  matmul(policy, big, big, product, weft::min_plus{});
  copy(policy, views::submatrix(expected, late.first_row(), 0, late.local().rows(), 1024), late.local());
  CHECK_SAME(matmul(policy, late, late, weft::min_plus{}), expected);
  CHECK_SAME(replicated(policy, late), expected);
  cudaStreamDestroy(stream);
}
#endif

}  // namespace
}  // namespace on_ranks
