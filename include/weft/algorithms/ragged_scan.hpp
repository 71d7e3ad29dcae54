// The scans and the softmax of segments.
#pragma once

#include "weft/algorithms/scan.hpp"
#include "weft/algorithms/softmax.hpp"
#include "weft/detail/dispatch/ragged/segment_by_segment.hpp"

namespace weft {
namespace detail {

template <class Sum, policy P, class X, class Out, class Op>
void write_segment_scans(const char* name, const P& policy, const X& x, const Out& out, const maybe<Sum>& init,
                         const Op& op) {
  using written = typename Out::value_type;
  using fold_op = decltype(fold_operator<Sum>(op));
  const auto write = [&]<class From, class Offsets>(call& caller, const From& from, const ragged_lines<Offsets>& lines,
                                                    const strided<written>& to) {
    run<P::choice>(caller, ragged_scan_job<From, Offsets, Sum, written, fold_op>{from, lines, to, named(op), init});
  };
  write_segments(name, policy, x, out, write, op);
}

}  // namespace detail

// Each is as for other lines. Where no segment lies, an output is left as it is, and a result is 0.

template <policy P, detail::segment_lines X, detail::output_of<typename X::value_type> Out,
          detail::parameter Op = detail::plus>
void inclusive_scan(const P& policy, const X& x, Out&& out, Op op = {}) {
  using namespace detail;
  using sum = output_accumulator_t<typename X::value_type, typename X::value_type, Op, value_t<Out>>;
  write_segment_scans<sum>("inclusive_scan", policy, x, to_output(out), {}, op);
}

template <policy P, detail::segment_lines X, detail::parameter Op = detail::plus>
  requires(!operand<Op>)
[[nodiscard]] auto inclusive_scan(const P& policy, const X& x, Op op = {}) {
  using sum = detail::accumulator_t<typename X::value_type, typename X::value_type, Op>;
  return detail::returned_by_segment<sum>("inclusive_scan", policy, x,
                                          [&](auto& out) { weft::inclusive_scan(policy, x, out, op); });
}

template <policy P, detail::segment_lines X, detail::output_of<typename X::value_type> Out, detail::init_argument Init,
          detail::parameter Op = detail::plus>
void exclusive_scan(const P& policy, const X& x, Out&& out, const Init& init, Op op = {}) {
  using namespace detail;
  using sum = output_accumulator_t<typename X::value_type, Init, Op, value_t<Out>>;
  write_segment_scans<sum>("exclusive_scan", policy, x, to_output(out), initial_value<sum, Op>("exclusive_scan", init),
                           op);
}

template <policy P, detail::segment_lines X, detail::init_argument Init, detail::parameter Op = detail::plus>
  requires(!detail::output_of<Init, typename X::value_type>)
[[nodiscard]] auto exclusive_scan(const P& policy, const X& x, const Init& init, Op op = {}) {
  using sum = detail::accumulator_t<typename X::value_type, Init, Op>;
  return detail::returned_by_segment<sum>("exclusive_scan", policy, x,
                                          [&](auto& out) { weft::exclusive_scan(policy, x, out, init, op); });
}

template <policy P, detail::segment_lines X, operand Out>
void softmax(const P& policy, const X& x, Out&& out) {
  using namespace detail;
  using value = typename X::value_type;
  using written = value_t<Out>;
  static_assert(real_number<value> && floating<written>,
                "weft: softmax needs real numbers, and an output of a floating type");
  using real = wider_t<fractional_t<value>, computed_t<written>>;
  using held = top_t<value, real>;
  const auto write = [&]<class From, class Offsets>(call& caller, const From& from, const ragged_lines<Offsets>& lines,
                                                    const strided<written>& to) {
    const scratch<held> tops(caller, lines.count);
    const scratch<real> factors(caller, lines.count);
    const store_scale<real, held> scales{tops.data(), factors.data()};
    fold_ragged<P::choice, 1>(caller, from, 1, lines, softmax_fold<real, held>{}, store_line_scale<real, held>{scales});
    run<P::choice>(caller,
                   ragged_map_job<Offsets, scaled_by_line<From, real, held>, written>{lines, {from, scales}, to});
  };
  write_segments("softmax", policy, x, to_output(out), write);
}

template <policy P, detail::segment_lines X>
[[nodiscard]] auto softmax(const P& policy, const X& x) {
  using value = std::conditional_t<std::integral<typename X::value_type>, double, typename X::value_type>;
  return detail::returned_by_segment<value>("softmax", policy, x, [&](auto& out) { weft::softmax(policy, x, out); });
}

WEFT_DEFINE_DEFAULT_POLICY(inclusive_scan, detail::segment_lines)
WEFT_DEFINE_DEFAULT_POLICY(exclusive_scan, detail::segment_lines)
WEFT_DEFINE_DEFAULT_POLICY(softmax, detail::segment_lines)

}  // namespace weft
