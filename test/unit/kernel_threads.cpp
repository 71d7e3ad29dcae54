// Eight threads, each on a stream of its own, making mixed calls whose answers are known.
#include <malloc.h>

#include <array>
#include <chrono>
#include <functional>
#include <future>

#include "support.hpp"
#include "weft/weft.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "../../lib/runtime/cuda/driver.hpp"
#include "gpu_support.hpp"
#endif

namespace {

using namespace support;
using weft::cols;
using weft::index;
using weft::rows;
using weft::to_host;
namespace views = weft::views;

#ifdef WEFT_BACKEND_CUDA
/// The bytes in use in Weft's pool. Unlike the card's free memory, this does not depend on other processes.
std::int64_t device_bytes() {
  // Weft keeps the last few blocks that were given up. These displace them, so that it keeps the same each time.
  static_cast<void>(std::vector(100, weft::vector<char>(1)));
  weft::synchronize();
  const weft::vector<char> sample(1);
  cudaMemPool_t pool = nullptr;
  const auto ask = weft::detail::driver_function<decltype(cuPointerGetAttribute)>("cuPointerGetAttribute", "test");
  const auto address = reinterpret_cast<CUdeviceptr>(sample.data());
  weft::detail::check(ask(static_cast<void*>(&pool), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address), "test");
  check(cudaDeviceSynchronize());
  std::int64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes));
  return bytes;
}
#else
struct stream {
  operator weft::stream_t() const { return nullptr; }
};

std::int64_t device_bytes() { return 0; }  // They are in the heap.
#endif

std::int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

/// Whether each row of `x` is f(0), f(1), ...
template <class X, class F>
bool each_row_is(const X& x, index length, const F& f) {
  const auto values = to_host(x);
  for (index n = 0; n < std::ssize(values); ++n) {
    if (static_cast<index>(values.data()[n]) != f(n % length)) return false;
  }
  return !values.empty();
}

/// Calls on n x n matrices whose rows are each mark + n - 1, ..., mark. A mark is one thread's, so a mix-up shows.
template <class Policy>
bool call_is_right(Policy policy, int which, index n, int mark) {
  const auto at = [&](index j) { return mark + n - 1 - j; };
  const index total = n * mark + n * (n - 1) / 2;
  const auto falling = weft::to_device(tabulate(1, n, [&](index, index j) { return static_cast<int>(at(j)); }).values);
  weft::matrix<int> m(n, n, weft::uninitialized);
  weft::copy(policy, views::repeat_rows(falling, n), m);
  switch (which) {
    case 0: return weft::reduce(policy, m) == n * total;
    case 1: return each_row_is(weft::reduce(policy, cols(m)), n, [&](index j) { return n * at(j); });
    case 2: return each_row_is(weft::argmin(policy, rows(m)), n, [&](index) { return n - 1; });
    case 3: return each_row_is(weft::top_k(policy, rows(m), 2).values, 2, at);
    case 4:
      return each_row_is(weft::inclusive_scan(policy, rows(m)), n,
                         [&](index j) { return (at(0) + at(j)) * (j + 1) / 2; });
    case 5: weft::sort(policy, rows(m)); return each_row_is(m, n, [&](index j) { return mark + j; });
    case 6: weft::matmul(policy, m, m, m); return each_row_is(m, n, [&](index j) { return total * at(j); });
    case 7: return each_row_is(weft::matmul(policy, m, m, weft::min_plus{}), n, [&](index j) { return mark + at(j); });
    default: {
      weft::matrix<float> reals(n, n, weft::uninitialized);
      weft::copy(policy, m, reals);
      weft::matmul(policy, weft::matrix<float>(n, n, 1), reals, reals);
      return each_row_is(reals, n, [&](index j) { return n * at(j); });
    }
  }
}

constexpr int kinds_of_call = 9;

/// Makes each kind of call once, from a different start for each mark, and counts the wrong answers.
int wrong_answers(int mark, int round) {
  const stream mine;
  const std::array<index, 3> sizes{5, scaled(130, 9), scaled(1024, 12)};
  int wrong = 0;
  for (int step = 0; step < kinds_of_call; ++step) {
    const int which = (step + mark) % kinds_of_call;
    const index n = sizes[static_cast<std::size_t>((step + round) % 3)];
    const auto is_right = [&](auto policy) { return call_is_right(policy.on(mine), which, n, mark); };
    const int turn = (step / 3 + round / 3 + mark) % 3;
    if (!(turn == 0 ? is_right(weft::library) : turn == 1 ? is_right(weft::custom) : is_right(weft::automatic))) {
      ++wrong;
    }
  }
  return wrong;
}

void run_round(int round) {
  std::array<std::future<int>, 8> threads;
  int mark = 0;
  for (auto& thread : threads) thread = std::async(std::launch::async, wrong_answers, ++mark, round);
  for (auto& thread : threads) BOOST_TEST(thread.get() == 0, "wrong answers in round " << round);
}

BOOST_AUTO_TEST_CASE(eight_threads_get_right_answers_with_memory_flat) {
  using clock = std::chrono::steady_clock;
  const bool long_run = !slow() && std::getenv("WEFT_TEST_WHOLE") != nullptr;
  const std::int64_t device_before = device_bytes();
  int round = 0;
  const auto run_for = [&](index rounds, int seconds) {
    const auto end = clock::now() + std::chrono::seconds(long_run ? seconds : 0);
    for (index done = 0; done < rounds || clock::now() < end; ++done) run_round(round++);
  };
  run_for(scaled(27, 1), 15);  // In nine rounds every call has every size and policy, so all kernels are loaded.

  const std::int64_t heap_before = heap_bytes();
  run_for(scaled(27, 2), 45);
  const std::int64_t heap_growth = heap_bytes() - heap_before;
  BOOST_TEST_MESSAGE(round * 8 * kinds_of_call << " calls; the heap grew by " << heap_growth << " bytes");
  BOOST_TEST(device_bytes() == device_before);
  // A thread may yet be the first to need another cuBLAS handle, or another of malloc's arenas.
  BOOST_TEST(heap_growth < (on_gpu ? 16 << 20 : 256 << 10));
}

}  // namespace
