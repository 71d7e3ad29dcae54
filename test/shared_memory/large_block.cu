// A kernel that asks for one byte more than 99 KiB of shared memory.
#include "weft/algorithms/for_each_block.hpp"

namespace {

struct large_block {
  struct shared {
    char bytes[99 * 1024 + 1];
  };

  template <class Block>
  WEFT_DEVICE void operator()(Block& block, shared& s) const {
    s.bytes[block.thread()] = 0;
  }
};

}  // namespace

void run_large_block() { weft::for_each_block(weft::blocks<32>(1), large_block{}); }
