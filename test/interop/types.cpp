// Other libraries' types, with a suite for each library. One file, since most of a test's build is its headers.
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../unit/support.hpp"
#include "weft/algorithms/fill.hpp"
#include "weft/interop/mdspan.hpp"
#include "weft/interop/memory_resource.hpp"
#include "weft/views/repeat.hpp"
#include "weft/views/submatrix.hpp"
#include "weft/views/transpose.hpp"

#ifdef WEFT_BACKEND_CUDA
#include "../unit/gpu_queueing.hpp"
#endif
#if __has_include(<Eigen/Core>)
#include "weft/interop/eigen.hpp"
#endif
#if __has_include(<dlpack/dlpack.h>) || __has_include(<ATen/dlpack.h>)
#include "weft/interop/dlpack.hpp"
#endif
#if __has_include(<nvtx3/nvToolsExt.h>)
#include "profiler.hpp"
#endif

namespace support {
namespace {

namespace views = weft::views;

weft::matrix<int> two_by_three() { return {{1, 2, 3}, {4, 5, 6}}; }

BOOST_AUTO_TEST_SUITE(toolkit)

BOOST_AUTO_TEST_CASE(spans_share_memory_both_ways) {
  auto m = two_by_three();
  const cuda::std::span<int> all = weft::to_span(m);
  BOOST_TEST(all.size() == 6U);
  weft::fill(weft::from_span(all.subspan(2, 2)), 0);
  CHECK_ELEMENTS(m, {1, 2, 0, 0, 5, 6});
  CHECK_ELEMENTS(weft::from_span(weft::to_span(views::row(std::as_const(m), 1))), {0, 5, 6});
  BOOST_CHECK_EXCEPTION(weft::to_span(views::col(m, 1)), weft::value_error, says("not dense"));
  BOOST_CHECK_EXCEPTION(weft::to_span(views::transpose(m)), weft::value_error, says("not dense"));
  const auto refused = says("a temporary");
  BOOST_CHECK_EXCEPTION(weft::to_span(views::row(two_by_three(), 0)), weft::value_error, refused);
  BOOST_CHECK_EXCEPTION(weft::to_span(views::col(views::transpose(two_by_three()), 0)), weft::value_error, refused);
  using constant = const weft::matrix<int>;
  BOOST_CHECK_EXCEPTION(weft::to_span(views::row(constant(2, 3), 0)), weft::value_error, refused);
  BOOST_CHECK_EXCEPTION(weft::vector_view(views::row(views::transpose(two_by_three()), 0)), weft::value_error, refused);
  if (on_gpu) {
    int host[2] = {};
    BOOST_CHECK_EXCEPTION(weft::from_span(cuda::std::span(host)), weft::value_error, says("host memory"));
  }
}

BOOST_AUTO_TEST_CASE(mdspans_share_memory_both_ways) {
  auto m = two_by_three();
  CHECK_ELEMENTS(weft::from_mdspan(cuda::std::mdspan(m.data(), 3, 2)), {1, 2, 3, 4, 5, 6});
  using by_columns = cuda::std::mdspan<const int, cuda::std::extents<short, 3, 2>, cuda::std::layout_left>;
  CHECK_ELEMENTS(weft::from_mdspan(by_columns(m.data())), {1, 4, 2, 5, 3, 6});

  const auto part = weft::to_mdspan(views::transpose(views::submatrix(m, 0, 1, 2, 2)));
  BOOST_TEST(&part(0, 1) == m.data() + 4);
  CHECK_ELEMENTS(weft::from_mdspan(part), {2, 5, 3, 6});
  weft::fill(weft::from_mdspan(weft::to_mdspan(views::col(m, 2))), 0);
  CHECK_ELEMENTS(m, {1, 2, 0, 4, 5, 0});
  BOOST_TEST(weft::from_mdspan(weft::to_mdspan(views::submatrix(m, 0, 0, 2, 0))).rows() == 2);
  CHECK_ELEMENTS(weft::from_mdspan(weft::to_mdspan(views::repeat_rows(views::row(m, 1), 1))), {4, 5, 0});
  BOOST_CHECK_EXCEPTION(weft::to_mdspan(views::repeat_rows(views::row(m, 1), 2)), weft::value_error, says("0 by 1"));
  BOOST_CHECK_THROW(weft::to_mdspan(weft::vector_view<int>(m.data() + 2, 3, -1)), weft::value_error);
}

/// A libcu++ resource that knows no streams.
struct plain_resource {
  std::size_t taken = 0;
  std::size_t held = 0;
  bool exhausted = false;

  void* allocate(std::size_t bytes, std::size_t /*alignment*/) {
    void* const memory = take(bytes, nullptr);
    weft::synchronize();
    return memory;
  }
  void deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) { give_back(memory, bytes, nullptr); }
  bool operator==(const plain_resource&) const = default;
  [[maybe_unused]] friend void get_property(const plain_resource& /*r*/, cuda::mr::device_accessible /*property*/) {}

  void* take(std::size_t bytes, weft::stream_t on) {
    if (exhausted) return nullptr;
    taken += bytes;
    held += bytes;
    return weft::default_resource().allocate(bytes, on);
  }
  void give_back(void* memory, std::size_t bytes, weft::stream_t on) {
    held -= bytes;
    weft::default_resource().deallocate(memory, bytes, on);
  }
};

struct ordered_resource : plain_resource {
  std::vector<weft::stream_t> streams;

  void* allocate_async(std::size_t bytes, std::size_t alignment, cuda::stream_ref on) {
    BOOST_TEST(alignment == 256U);
    return take(bytes, streams.emplace_back(on.get()));
  }
  void deallocate_async(void* memory, std::size_t bytes, std::size_t /*alignment*/, cuda::stream_ref on) {
    give_back(memory, bytes, streams.emplace_back(on.get()));
  }
};

BOOST_AUTO_TEST_CASE(a_policy_takes_a_stream_ref_and_a_resource) {
#ifdef WEFT_BACKEND_CUDA
  const stream owned;
  const cuda::stream_ref queue{owned};
#else
  int stand_in = 0;  // The cpu back end only hands a stream on.
  const cuda::stream_ref queue{reinterpret_cast<weft::stream_t>(&stand_in)};
#endif
  weft::matrix<int> m{{1, 2}, {3, 4}};
  const auto transpose_in_place = [&](const auto& policy) { weft::copy(policy, views::transpose(m), m); };

  ordered_resource ordered;
  const auto kept = weft::custom.with(ordered).on(queue).portable();
  transpose_in_place(kept);
  CHECK_ELEMENTS(m, {1, 3, 2, 4});
  BOOST_TEST((ordered.taken == 16 && ordered.held == 0));
  BOOST_TEST((ordered.streams == std::vector{queue.get(), queue.get()}));
  transpose_in_place(kept.with(weft::default_resource()));
  BOOST_TEST(ordered.taken == 16U);

  plain_resource plain;
  transpose_in_place(weft::library.on(queue).with(plain));
  BOOST_TEST((plain.taken == 16 && plain.held == 0));
  plain.exhausted = true;
  BOOST_CHECK_EXCEPTION(transpose_in_place(weft::library.with(plain)), weft::device_error, says("16 bytes"));
  CHECK_ELEMENTS(m, {1, 3, 2, 4});
}

#if __has_include(<nvtx3/nvToolsExt.h>)
BOOST_AUTO_TEST_CASE(each_call_is_an_nvtx_range_even_if_it_throws) {
  auto m = two_by_three();
  profiler::seen.clear();
  weft::fill(m, 0);
  BOOST_CHECK_THROW(weft::copy(views::transpose(m), m), weft::shape_error);
  BOOST_TEST(profiler::seen == "(fill)(copy)");
}
#endif

BOOST_AUTO_TEST_SUITE_END()

#if __has_include(<Eigen/Core>)
BOOST_AUTO_TEST_SUITE(eigen)

BOOST_AUTO_TEST_CASE(any_order_block_or_expression_goes_to_the_device) {
  const Eigen::MatrixXi by_columns{{1, 2, 3}, {4, 5, 6}};
  const Eigen::Matrix<int, 2, 3, Eigen::RowMajor> by_rows = by_columns;
  const weft::matrix<int> m = weft::to_device(by_columns);
  BOOST_TEST(m.rows() == 2);
  CHECK_ELEMENTS(m, {1, 2, 3, 4, 5, 6});
  CHECK_ELEMENTS(weft::to_device(by_rows), {1, 2, 3, 4, 5, 6});
  CHECK_ELEMENTS(weft::to_device(by_columns.transpose()), {1, 4, 2, 5, 3, 6});
  CHECK_ELEMENTS(weft::to_device(by_rows.rightCols(2)), {2, 3, 5, 6});
  CHECK_ELEMENTS(weft::to_device(by_columns.array() + 1), {2, 3, 4, 5, 6, 7});
  CHECK_ELEMENTS(weft::to_device(by_columns * by_columns.transpose()), {14, 32, 32, 77});
  const weft::vector<int> row = weft::to_device(by_columns.row(1));
  CHECK_ELEMENTS(row, {4, 5, 6});
  CHECK_ELEMENTS(weft::to_device(by_rows.col(1)), {2, 5});
  const auto slice = by_rows(Eigen::seqN(0, 2), Eigen::seq(0, 2, 2));
  CHECK_ELEMENTS(weft::to_device(slice), {1, 3, 4, 6});
  CHECK_ELEMENTS(weft::to_device(slice.transpose()), {1, 4, 3, 6});
  BOOST_TEST(weft::to_device(Eigen::MatrixXi(0, 3)).cols() == 3);
}

BOOST_AUTO_TEST_CASE(views_come_back_whole_or_into_a_block) {
  const auto m = two_by_three();
  const Eigen::MatrixXi whole = weft::to_eigen(views::transpose(m));
  BOOST_TEST((whole == Eigen::MatrixXi{{1, 4}, {2, 5}, {3, 6}}));
  BOOST_TEST((weft::to_eigen(views::col(m, 1)) == Eigen::Vector2i(2, 5)));

  Eigen::MatrixXi frame = Eigen::MatrixXi::Zero(3, 3);
  weft::to_host(views::submatrix(m, 0, 0, 2, 2), frame.bottomRightCorner(2, 2));
  weft::to_host(views::row(m, 1), frame.row(0));
  BOOST_CHECK_EXCEPTION(weft::to_host(m, frame), weft::shape_error, says("the output is 3x3"));
  BOOST_TEST((frame == Eigen::MatrixXi{{4, 5, 6}, {0, 1, 2}, {0, 4, 5}}));
}

BOOST_AUTO_TEST_SUITE_END()
#endif

#if __has_include(<dlpack/dlpack.h>) || __has_include(<ATen/dlpack.h>)
BOOST_AUTO_TEST_SUITE(dlpack)

/// A tensor over a matrix, which counts the calls of its deleter.
struct counted_tensor {
  weft::matrix<int> memory = two_by_three();
  std::int64_t shape[2] = {2, 2};
  int deletions = 0;
  DLManagedTensor managed{{memory.data(), {on_gpu ? kDLCUDA : kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, nullptr, 4},
                          &deletions,
                          [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
};

BOOST_FIXTURE_TEST_CASE(a_tensor_is_deleted_once_when_its_last_view_goes, counted_tensor) {
  CHECK_ELEMENTS(weft::from_dlpack<const int>(managed.dl_tensor), {2, 3, 4, 5});
  {
    const auto column = views::col(weft::from_dlpack<int>(&managed), 1);
    weft::fill(column, 0);
    BOOST_TEST(deletions == 0);
  }
  BOOST_TEST(deletions == 1);
  CHECK_ELEMENTS(memory, {1, 2, 0, 4, 0, 6});
}

#ifdef WEFT_BACKEND_CUDA
BOOST_FIXTURE_TEST_CASE(the_deleter_comes_after_queued_work_even_beside_a_capture, counted_tensor) {
  const stream own;
  std::pair<cudaStream_t, cudaError_t> at_deletion{own, cudaErrorUnknown};
  managed.manager_ctx = &at_deletion;
  managed.deleter = [](DLManagedTensor* self) {
    auto& [on, status] = *static_cast<decltype(at_deletion)*>(self->manager_ctx);
    const weft::detail::outside_capture scope;
    status = cudaStreamQuery(on);
  };
  const auto write_and_drop = [&] {
    keep_busy(own);
    weft::fill(weft::automatic.on(own), weft::from_dlpack<int>(&managed), 0);
  };
  BOOST_TEST(spoiled_captures_beside(cudaStreamDefault, write_and_drop) == 0);
  BOOST_TEST(at_deletion.second == cudaSuccess);
}
#endif

BOOST_FIXTURE_TEST_CASE(a_tensor_that_only_a_temporary_holds_is_not_lent, counted_tensor) {
  BOOST_CHECK_EXCEPTION(weft::to_mdspan(views::transpose(weft::from_dlpack<int>(&managed))), weft::value_error,
                        says("a temporary"));
  const auto kept = weft::from_dlpack<int>(&managed);
  CHECK_ELEMENTS(weft::from_span(weft::to_span(views::col(views::transpose(kept), 1))), {4, 5});
  BOOST_TEST(deletions == 1);
}

BOOST_FIXTURE_TEST_CASE(a_negative_stride_is_read_as_cupy_writes_it_too, counted_tensor) {
  for (const std::int64_t back : {std::int64_t{-1}, (std::int64_t{1} << 62) - 1}) {
    std::int64_t strides[2] = {3, back};
    DLTensor reversed = managed.dl_tensor;
    reversed.strides = strides;
    CHECK_ELEMENTS(weft::from_dlpack<int>(reversed), {2, 1, 5, 4});
  }
}

BOOST_FIXTURE_TEST_CASE(a_side_of_one_element_may_have_any_stride, counted_tensor) {
  std::int64_t strides[2] = {-(std::int64_t{1} << 60), 2};
  managed.dl_tensor.strides = strides;
  shape[0] = 1;
  CHECK_ELEMENTS(weft::from_dlpack<int>(managed.dl_tensor), {2, 4});
  std::swap(shape[0], shape[1]);
  std::swap(strides[0], strides[1]);
  CHECK_ELEMENTS(weft::from_dlpack<int>(managed.dl_tensor), {2, 4});
}

BOOST_FIXTURE_TEST_CASE(a_tensor_that_does_not_suit_is_refused_and_deleted, counted_tensor) {
  const auto take = [&] { (void)weft::from_dlpack<int>(&managed); };
  BOOST_CHECK_EXCEPTION((void)weft::from_dlpack<float>(&managed), weft::value_error, says("int32, and not float32"));
  BOOST_CHECK_EXCEPTION(((void)weft::from_dlpack<int, 1>(&managed)), weft::shape_error, says("rank 2, and not 1"));
  shape[0] = -1;
  BOOST_CHECK_EXCEPTION(take(), weft::shape_error, says("negative"));
  shape[0] = 2;
  managed.dl_tensor.byte_offset = 1;
  BOOST_CHECK_EXCEPTION(take(), weft::value_error, says("alignment"));
  managed.dl_tensor.device.device_type = on_gpu ? kDLCPU : kDLCUDA;
  BOOST_CHECK_EXCEPTION(take(), weft::value_error, says(on_gpu ? "to_device" : "device type 2"));
  managed.dl_tensor.dtype.lanes = 4;
  BOOST_CHECK_EXCEPTION(take(), weft::value_error, says("int32x4"));
  BOOST_TEST(deletions == 6);
}

BOOST_AUTO_TEST_CASE(an_exported_tensor_outlives_its_container) {
  DLManagedTensor* tensor = nullptr;
  {
    auto m = two_by_three();
    tensor = weft::to_dlpack(views::col(m, 1));
    BOOST_TEST(tensor->dl_tensor.data == m.data() + 1);
  }
  const weft::matrix<int> would_reuse_the_memory(2, 3);
  CHECK_ELEMENTS((weft::from_dlpack<int, 1>(tensor)), {2, 5});
  CHECK_ELEMENTS(weft::from_dlpack<int>(weft::to_dlpack(views::transpose(two_by_three()))), {1, 4, 2, 5, 3, 6});
  BOOST_TEST(weft::from_dlpack<bool>(weft::to_dlpack(weft::matrix<bool>(0, 3))).cols() == 3);
}

#ifdef DLPACK_MAJOR_VERSION
BOOST_AUTO_TEST_CASE(a_versioned_tensor_can_be_read_only) {
  const auto m = two_by_three();
  CHECK_ELEMENTS(weft::from_dlpack<const int>(weft::to_dlpack_versioned(m)), {1, 2, 3, 4, 5, 6});
  BOOST_CHECK_EXCEPTION((void)weft::from_dlpack<int>(weft::to_dlpack_versioned(m)), weft::value_error,
                        says("read-only"));
  auto* const newer = weft::to_dlpack_versioned(two_by_three());
  newer->version.major = 99;
  BOOST_CHECK_EXCEPTION((void)weft::from_dlpack<int>(newer), weft::value_error, says("DLPack 99"));
}
#endif

BOOST_AUTO_TEST_SUITE_END()
#endif

}  // namespace
}  // namespace support
