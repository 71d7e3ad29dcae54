// Gives each of 128 threads five slots of shared memory.
//
// The mistakes: taking `__shared__ int s[5]` to be five ints for each thread, when the whole block shares them, and
// writing `s[10]`. A per_thread has room for every thread, and block.own() gives a thread its own slots.
// `weft::get<10>(mine)` fails to compile with any compiler. A literal `mine[10]` fails to compile under optimising
// g++; in any other build it stops the kernel, naming the index and the extent.
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

constexpr int threads = 128;
constexpr int slots = 5;

struct fill_own_slots {
  weft::matrix_view<int> seen;

  struct shared {
    weft::per_thread<int, slots, threads> values;
  };

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    const auto mine = block.own(s.values);
    for (int slot = 0; slot < slots; ++slot) mine[slot] = 10 * block.thread() + slot;
    block.sync();  // Only to show that the slots survive every other thread's writes.
    for (int slot = 0; slot < slots; ++slot) seen(block.thread(), slot) = mine[slot];
  }
};

int main() try {
  weft::matrix<int> seen(threads, slots);
  weft::for_each_block(weft::blocks<threads>(1), fill_own_slots{seen});

  for (const int thread : {0, 1, threads - 1}) {
    std::cout << "Thread " << thread << " holds " << weft::views::row(seen, thread) << '\n';
  }
  std::cout << "All " << seen.size() << " slots sum to " << weft::reduce(seen) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
