// One library, which is built twice. Each has kernels that the other lacks.
#include "side.hpp"

#include <chrono>
#include <thread>

#include "weft/algorithms/transform.hpp"
#include "weft/views/gather.hpp"

#ifndef SIDE
#define SIDE 1
#endif

template <int Amount>
struct add {
  WEFT_HOST_DEVICE int operator()(int x) const { return x + Amount; }
};

struct namesake : add<SIDE> {};

namespace {

weft::vector<int>& vector_at(void* vector) { return *static_cast<weft::vector<int>*>(vector); }

weft::stream_t busy_stream() {
  static weft::stream_t stream = nullptr;
#ifdef WEFT_BACKEND_CUDA
  using weft::detail::check;
  if (stream == nullptr) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "test");
  const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  check(cudaLaunchHostFunc(stream, sleep, nullptr), "test");
#endif
  return stream;
}

void add_late(void* vector) {
  weft::vector<int>& v = vector_at(vector);
  weft::stream_t stream = busy_stream();
  weft::transform(weft::library.on(stream), v, v, add<SIDE>{});
  weft::transform(weft::custom.on(stream), v, v, add<SIDE>{});
  weft::transform(weft::automatic.on(stream), v, v, add<SIDE>{});
}

void add_by_namesake(void* vector) { weft::transform(weft::custom, vector_at(vector), vector_at(vector), namesake{}); }

void spoil(void* vector) {
  weft::vector<int> out(1);
  weft::copy(weft::views::gather(vector_at(vector), weft::vector<int>{-1}), out);
}

int read_last(void* vector) try { return weft::to_host(vector_at(vector)).back(); } catch (const weft::value_error&) {
  return -1;
}

}  // namespace

extern "C" void describe(side* offered) {
  *offered = {weft::device_available,
              []() -> void* { return new weft::vector<int>(1000); },
              add_late,
              add_by_namesake,
              spoil,
              read_last,
              [](void* vector) { delete &vector_at(vector); }};
}
