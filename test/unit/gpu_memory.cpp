// Weft gives memory back to its user, and makes do with what the user leaves.
#include <cstdlib>
#include <memory>

#include "gpu_queueing.hpp"
#include "weft/weft.hpp"

namespace {

using namespace support;
using weft::index;

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

using user_memory = std::unique_ptr<void, decltype(&cudaFree)>;

/// Null if there is not that much.
user_memory user_allocation(std::size_t bytes) {
  void* memory = nullptr;
  if (cudaMalloc(&memory, bytes) != cudaSuccess) static_cast<void>(cudaGetLastError());
  return {memory, cudaFree};
}

/// A size that the card can hold once and not twice. A sanitizer has shadows of its own, so there it is merely large.
std::size_t most_of_the_card() { return slow() ? 1 << 20 : free_bytes() / 8 * 7; }

weft::vector<char> container_of(std::size_t bytes) {
  return weft::vector<char>(static_cast<index>(bytes), weft::uninitialized);
}

BOOST_AUTO_TEST_CASE(a_destroyed_container_is_there_for_the_user_to_allocate) {
  const std::size_t bytes = most_of_the_card();
  container_of(bytes);
  BOOST_CHECK(user_allocation(bytes) != nullptr);

  const stream own;
  {
    weft::vector<char> written_late = container_of(bytes);
    keep_busy(own);
    weft::fill(weft::automatic.on(own), weft::vector_view<char>(written_late.data(), 100), 1);
  }
  check(cudaStreamSynchronize(own));
  BOOST_CHECK(user_allocation(bytes) != nullptr);
}

BOOST_AUTO_TEST_CASE(so_is_scratch_memory) {
  const std::size_t bytes = most_of_the_card();
  const stream own;
  for (const cudaStream_t on : {cudaStream_t{}, cudaStream_t{own}, cudaStreamPerThread}) {
    {
      const weft::detail::call caller("test", weft::automatic.on(on), {});
      const weft::detail::scratch<char> memory(caller, static_cast<index>(bytes));
      keep_busy(on);
    }
    weft::synchronize();
    BOOST_CHECK(user_allocation(bytes) != nullptr);
  }
}

BOOST_AUTO_TEST_CASE(a_container_waits_for_the_scratch_of_queued_work) {
  const std::size_t bytes = most_of_the_card();
  const stream own;
  {
    const weft::detail::call caller("test", weft::automatic.on(own), {});
    const weft::detail::scratch<char> memory(caller, static_cast<index>(bytes));
    keep_busy(own);
  }
  BOOST_CHECK_NO_THROW(container_of(bytes));
}

template <class T, class Policy>
void multiply_with_no_memory_free(Policy policy) {
  const index n = scaled(4096, 64);
  const weft::matrix<T> a(n, n, T{2});
  weft::matrix<T> c(n, n);
  weft::matmul(policy, a, a, c);  // Loading kernels takes memory too.
  weft::matmul(weft::custom.portable(), a, a, c);
  weft::fill(c, 0);
  weft::synchronize();
  {
    std::vector<user_memory> all_the_rest;
    std::vector<weft::vector<char>> all_the_pool;
    for (std::size_t bytes = std::size_t{1} << 38; bytes >= 1 << 20 && !slow(); bytes /= 2) {
      while (user_memory more = user_allocation(bytes)) all_the_rest.push_back(std::move(more));
    }
    const auto drain_the_pool = [&] {
      while (true) all_the_pool.push_back(container_of(1 << 18));
    };
    if (!slow()) BOOST_CHECK_THROW(drain_the_pool(), weft::device_error);
    weft::matmul(policy, a, a, c);
    weft::synchronize();
  }
  BOOST_TEST(weft::min(c) == static_cast<T>(4 * n));
  BOOST_TEST(weft::max(c) == static_cast<T>(4 * n));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_needs_no_free_memory, Policy, policies) {
  multiply_with_no_memory_free<float>(Policy{});
  multiply_with_no_memory_free<int>(Policy{});
  multiply_with_no_memory_free<double>(Policy{});
}

BOOST_AUTO_TEST_CASE(chunks_fit_the_memory_that_is_left, *boost::unit_test::precondition(at_full_speed)) {
  constexpr index rows = 1 << 18, cols = 1024;  // 1 GiB
  const std::vector<int> ones(rows * cols, 1);
  weft::vector<std::int64_t> sums(rows);
  weft::reduce(weft::rows(weft::matrix<int>(rows, cols)), sums);  // Loading kernels takes memory too.
  weft::synchronize();
  std::vector<weft::vector<char>> the_rest;
  while (weft::detail::free_memory("test") > 400 << 20) the_rest.push_back(container_of(64 << 20));
  const stream own;
  for (const auto& [first, part] : weft::chunks(ones.data(), rows, cols)) {
    keep_busy(own);
    weft::reduce(weft::automatic.on(own), weft::rows(part), weft::views::slice(sums, {first, first + part.rows()}));
  }
  BOOST_TEST(weft::reduce(sums) == rows * cols);
}

BOOST_AUTO_TEST_CASE(large_transfers_work_after_a_reset) {
  const std::vector<int> sevens(5'000'000, 7);
  for (int round = 0; round < 2; ++round) {
    BOOST_CHECK(weft::to_host(weft::to_device(sevens)) == sevens);
    check(cudaDeviceReset());
  }
}

BOOST_AUTO_TEST_CASE(memory_is_kept_for_reuse_beside_large_containers) {
  const bool has_pool = std::getenv("WEFT_MEMORY_POOL") == nullptr;
  const auto kept = [] {
    weft::synchronize();
    check(cudaDeviceSynchronize());
    return weft::detail::free_memory("test") - free_bytes();
  };
  const std::size_t capacity = weft::detail::memory_capacity();
  const std::size_t small = most_of_the_card() / 16;
  {
    const weft::vector<char> large = container_of(8 * small);
    container_of(small);
    BOOST_TEST(kept() >= (has_pool && !slow() ? small : 0));
  }
  BOOST_TEST(kept() <= capacity / 7);
}

BOOST_AUTO_TEST_CASE(a_reset_loses_no_memory) {
  const std::size_t bytes = most_of_the_card();
  {
    const weft::vector<char> outlives_its_context = container_of(bytes);
    check(cudaDeviceReset());
  }
  BOOST_CHECK(user_allocation(bytes) != nullptr);
  for (index round = 0; round < scaled(3, 1); ++round) {
    container_of(bytes / 8);  // The pool keeps this.
    check(cudaDeviceReset());
  }
  container_of(bytes);
  BOOST_CHECK(user_allocation(bytes) != nullptr);
}

}  // namespace
