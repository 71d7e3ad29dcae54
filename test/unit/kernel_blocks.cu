// Users' own block kernels.
#include "support.hpp"
#include "weft/algorithms/for_each_block.hpp"

namespace {

struct double_it {
  weft::matrix_view<float> m;
  struct shared {
    weft::tile<float, 8, 8> t;
  };
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block, shared& s) const {
    block.load(m, s.t);
    block.sync();
    s.t(block.thread_row(), block.thread_col()) *= 2;
    block.sync();
    block.store(s.t, m);
  }
};

/// Has a tile with more elements than the block has threads.
struct transpose_it {
  weft::matrix_view<const int> from;
  weft::matrix_view<int> to;
  struct shared {
    weft::tile<int, 16, 16, 1> in;
    weft::tile<int, 16, 16> out;
  };
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block, shared& s) const {
    block.load(from, s.in, -1);
    block.sync();
    for (int n = block.thread(); n < 256; n += Block::threads) s.out(n / 16, n % 16) = s.in(n % 16, n / 16);
    block.sync();
    block.store(s.out, to, block.block_col() * 16, block.block_row() * 16);
  }
};

struct number_them {
  weft::matrix_view<int> m;
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block) const {
    if (block.row() >= m.rows() || block.col() >= m.cols()) return;
    m(block.row(), block.col()) = static_cast<int>(100 * block.row() + block.col());
  }
};

struct read_a_neighbour {
  weft::vector_view<int> out;
  struct shared {
    weft::per_thread<int, 5, 64> slots;
  };
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block, shared& s) const {
    const auto mine = block.own(s.slots);
    for (int slot = 0; slot < mine.size(); ++slot) mine[slot] = 10 * block.thread() + slot;
    block.sync();
    out[block.thread()] = weft::get<4>(s.slots.of((block.thread() + 1) % 64));
  }
};

struct shuffle_and_vote {
  weft::vector_view<support::affine> out;
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block) const {
    const bool someone = block.any(block.thread() == 40);
    const bool no_one = block.any(block.thread() == 64);
    const support::affine mine(static_cast<std::uint32_t>(block.thread()), someone && !no_one ? 1 : 0);
    out[block.thread()] = block.shuffle_down(mine, 3);
  }
};

/// Each thread takes the next number from `words[0]`, and adds it to the word after that many.
struct take_numbers {
  weft::vector_view<std::uint64_t> words;
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block) const {
    const std::uint64_t number = block.atomic_add(&words[0], 1) + 1;
    std::uint64_t* const mine = &words[static_cast<weft::index>(number)];
    block.prefetch(mine);
    block.atomic_store(mine, block.atomic_load(mine) + number);
  }
};

/// Reverses 32 packets of four, through more than the 48 KiB of shared memory that a block gets unasked.
struct reverse_packets {
  weft::vector_view<int> v;
  struct shared {
    weft::tile<int, 128, 128> t;
  };
  template <class Block>
  WEFT_HOST_DEVICE void operator()(Block& block, shared& s) const {
    block.copy_async_wide(&s.t(127, 4 * block.thread()), &v[4 * block.thread()]);
    block.wait_for_copies();
    block.sync();
    int packet[4];
    block.load_wide(packet, &s.t(127, 124 - 4 * block.thread()));
    block.store_wide(&v[4 * block.thread()], packet);
  }
};

#ifdef WEFT_BACKEND_CPU
struct stray {
  int slot;
  struct shared {
    weft::per_thread<int, 5, 4> slots;
  };
  template <class Block>
  void operator()(Block& block, shared& s) const {
    if (block.thread() == 2) block.own(s.slots)[slot] = 1;
    block.sync();
  }
};
#endif

}  // namespace

BOOST_AUTO_TEST_CASE(tiles_cover_ragged_edges_and_nothing_else) {
  support::random_source random(14);
  for (int trial = 0; trial < 6; ++trial) {
    const auto before = support::random_table<float>(random, random.between(0, 20), random.between(1, 20), -9, 9);
    support::scattered<float> m(random, before, 77);
    weft::for_each_block(weft::tiles<8, 8>(m.view()), double_it{m.view()});
    BOOST_TEST(m.holds(support::tabulate(before.rows, before.cols, [&](auto i, auto j) { return 2 * before(i, j); })));
  }
}

BOOST_AUTO_TEST_CASE(a_tile_may_be_larger_than_its_block) {
  support::random_source random(15);
  const auto before = support::random_table<int>(random, 17, 33, 0, 999);
  const auto from = before.on_device();
  weft::matrix<int> to(33, 17);
  weft::for_each_block(weft::custom, weft::blocks<32>(2, 3), transpose_it{from, to});
  BOOST_TEST(weft::to_host(to) == support::tabulate(33, 17, [&](auto i, auto j) { return before(j, i); }).values);
}

BOOST_AUTO_TEST_CASE(a_functor_needs_no_shared_memory) {
  weft::matrix<int> m(3, 3);
  weft::for_each_block(weft::tiles<2, 2>(m), number_them{m});
  CHECK_ELEMENTS(m, {0, 1, 2, 100, 101, 102, 200, 201, 202});
  BOOST_CHECK_THROW(weft::for_each_block(weft::blocks<4>(-1), number_them{m}), weft::shape_error);
}

BOOST_AUTO_TEST_CASE(each_thread_has_its_own_slots) {
  weft::vector<int> out(64);
  weft::for_each_block(weft::blocks<64>(1), read_a_neighbour{out});
  BOOST_TEST(weft::to_host(out) ==
             support::tabulate(1, 64, [](auto, auto t) { return static_cast<int>((t + 1) % 64 * 10 + 4); }).values);
}

BOOST_AUTO_TEST_CASE(lanes_shuffle_structs_and_blocks_vote) {
  weft::vector<support::affine> out(64, weft::uninitialized);
  weft::for_each_block(weft::blocks<64>(1), shuffle_and_vote{out});
  const auto expected = [](auto, auto t) {
    return support::affine(static_cast<std::uint32_t>(t / 32 * 32 + (t + 3) % 32), 1);
  };
  BOOST_CHECK(weft::to_host(out) == support::tabulate(1, 64, expected).values);
}

BOOST_AUTO_TEST_CASE(threads_of_all_blocks_share_atomic_words) {
  weft::vector<std::uint64_t> words(97);
  weft::for_each_block(weft::blocks<32>(3), take_numbers{words});
  const auto expected = [](auto, auto n) { return static_cast<std::uint64_t>(n == 0 ? 96 : n); };
  BOOST_TEST(weft::to_host(words) == support::tabulate(1, 97, expected).values);
}

BOOST_AUTO_TEST_CASE(wide_and_asynchronous_copies_move_whole_packets) {
  auto v = weft::to_device(support::tabulate(1, 128, [](auto, auto n) { return static_cast<int>(n); }).values);
  weft::for_each_block(weft::blocks<32>(1), reverse_packets{v});
  BOOST_TEST(weft::to_host(v) ==
             support::tabulate(1, 128, [](auto, auto n) { return static_cast<int>(124 - n / 4 * 4 + n % 4); }).values);
}

#ifdef WEFT_BACKEND_CPU
BOOST_AUTO_TEST_CASE(a_stray_slot_reports_the_index_and_the_extent) {
  BOOST_CHECK_EXCEPTION(weft::for_each_block(weft::blocks<4>(3), stray{10}), weft::value_error,
                        support::says("per_thread slot: index 10 is outside the extent 5"));
}
#endif
