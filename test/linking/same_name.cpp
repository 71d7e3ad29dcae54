// Built twice into one program, with a functor of one name and two bodies.
#include <weft/algorithms/transform.hpp>
#include <weft/containers/transfers.hpp>
#include <weft/core/device.hpp>

#ifdef SECOND
WEFT_FUNCTOR(step, (int x) { return x + 2; });

int by_the_second() { return weft::to_host(weft::transform(weft::vector<int>{10}, step{}))[0]; }
#else
WEFT_FUNCTOR(step, (int x) { return x + 1; });

int by_the_second();

int main() try {
  if (!weft::device_available()) return 77;
  return weft::to_host(weft::transform(weft::vector<int>{10}, step{}))[0] == 11 && by_the_second() == 12 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
#endif
