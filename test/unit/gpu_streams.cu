// Streams, graphs and host threads.
#include <future>

#include "gpu_queueing.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/algorithms/matmul.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/views/transpose.hpp"

namespace {

using support::gate;
using support::keep_busy;
using support::mixed_calls;
using support::policies;
namespace views = weft::views;

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(work_is_ordered_on_a_busy_stream, Policy, policies) {
  const support::stream stream;
  weft::vector<int> v(100000);
  keep_busy(stream);
  weft::fill(Policy{}.on(stream), v, 3);
  BOOST_TEST(weft::reduce(Policy{}.on(stream), v) == 300000);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(reading_and_copying_wait_for_any_stream, Policy, policies) {
  weft::matrix<int> m(1, 2);
  const auto fill_late = [&](int value) {
    const support::stream gone_before_the_read;
    keep_busy(gone_before_the_read);
    weft::fill(Policy{}.on(gone_before_the_read), weft::matrix_view<int>(m), value);
  };
  fill_late(1);
  CHECK_ELEMENTS(m, {1, 1});
  fill_late(2);
  CHECK_ELEMENTS(weft::matrix<int>(m), {2, 2});
  fill_late(3);
  CHECK_ELEMENTS(views::transpose(m), {3, 3});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(memory_given_up_is_not_reused_too_soon, Policy, policies) {
  const support::stream stream;
  const weft::index n = support::scaled(1 << 20, 1 << 12);
  weft::vector<int> out(n);
  keep_busy(stream);
  weft::copy(Policy{}.on(stream), weft::vector<int>(n, 5), out);
  const weft::vector<int> would_take_its_place(n, 6);
  BOOST_TEST(weft::reduce(Policy{}.on(stream), out) == 5 * n);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_returned_result_is_ready_for_any_stream, Policy, policies) {
  const support::stream stream;
  const weft::matrix<int> ones(64, 64, 1);
  keep_busy(stream);
  const auto c = weft::matmul(Policy{}.on(stream), ones, ones);
  BOOST_TEST(weft::reduce(c) == 64 * 64 * 64);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(calls_with_an_output_do_not_wait, Policy, policies) {
  const support::stream stream;
  mixed_calls calls;
  weft::fill(calls.seed, 2);
  weft::synchronize();
  calls.queue(Policy{}.on(stream));  // CUDA may wait when it first loads a kernel.
  {
    const gate closed(stream);
    calls.queue(Policy{}.on(stream));
    BOOST_TEST(cudaStreamQuery(stream) == cudaErrorNotReady);
  }
  BOOST_TEST(calls.is_right_for(2));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(calls_replay_from_a_graph_on_new_data, Policy, policies) {
  for (const unsigned flags : {cudaStreamNonBlocking, cudaStreamDefault}) {
    const support::stream stream(flags);
    mixed_calls calls;
    weft::vector<int> dropped_while_capturing(100);
    const support::graph graph(stream, [&] {
      calls.queue(Policy{}.on(stream));
      dropped_while_capturing = weft::vector<int>();
    });
    for (const float value : {1.0F, 3.0F}) {
      weft::fill(weft::automatic.on(stream), calls.seed, value);
      graph.replay();
      BOOST_TEST(calls.is_right_for(value));
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(threads_on_their_own_streams_do_not_mix, Policy, policies) {
  const auto work = [](float value) {
    const support::stream stream;
    bool right = true;
    for (int round = 0; round < support::scaled(20, 2); ++round) {
      mixed_calls calls;
      weft::fill(Policy{}.on(stream), calls.seed, value);
      calls.queue(Policy{}.on(stream));
      right = right && calls.is_right_for(value);
    }
    return right;
  };
  auto first = std::async(std::launch::async, work, 1.0F);
  auto second = std::async(std::launch::async, work, 2.0F);
  BOOST_TEST(first.get());
  BOOST_TEST(second.get());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_product_may_be_the_first_thing_that_a_thread_does, Policy, policies) {
  const weft::index n = support::crawling() ? 64 : 2048;
  const weft::matrix<__half> ones(n, n, __half(1.0F));
  weft::matrix<float> c(n, n);
  for (int thread = 0; thread < 2; ++thread) {
    std::async(std::launch::async, [&] { weft::matmul_add(Policy{}, ones, ones, c); }).get();
  }
  BOOST_TEST(weft::reduce(c, 0.0) == 2.0 * static_cast<double>(n * n * n));
}
