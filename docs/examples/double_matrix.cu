// Doubles a 4 x 4 matrix: once with transform, and once through a tile of shared memory.
//
// The mistake: allocating and copying N elements for an N x N matrix, and checking no error, so that only the first
// row comes back doubled. A weft::matrix knows its shape, so there is no byte count or grid size to get wrong, and a
// failed CUDA call throws.
#include <exception>
#include <iostream>
#include <weft/weft.hpp>

struct twice {
  WEFT_HOST_DEVICE float operator()(float x) const { return 2 * x; }
};

struct double_in_shared_memory {
  weft::matrix_view<float> m;

  struct shared {
    weft::tile<float, 16, 16> part;
  };

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    block.load(m, s.part);  // The tile is larger than the matrix; load and store stop at its edges.
    block.sync();
    s.part(block.thread_row(), block.thread_col()) *= 2;
    block.sync();
    block.store(s.part, m);
  }
};

int main() try {
  weft::matrix<float> m{{3, 5, 2, 19}, {2, 3, 11, 11}, {1, 2, 2, 11}, {0, 0, 0, 0}};
  std::cout << "With transform:\n" << weft::transform(m, twice{}) << '\n';

  weft::for_each_block(weft::tiles<16, 16>(m), double_in_shared_memory{m});
  std::cout << "Through a shared tile:\n" << m << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
