// The speeds from which Weft estimates the quickest path. Times are in nanoseconds.
#pragma once

namespace weft::detail {

struct tiling_speed {
  double alone;  ///< For each step of k, when a block has a multiprocessor to itself.
  double rate;   ///< Multiply-adds in a nanosecond on a full multiprocessor.
};

/// Of the tiled product, whose tilings custom/product/tilings.hpp defines.
struct tiled_speeds {
  tiling_speed large, medium, small, tiny, tall, wide, deep, large_8, small_8, deep_8, small_16, bulky, host;
  double peak_rate;          ///< The most float multiply-adds in a nanosecond on one multiprocessor.
  double second_launch;      ///< For the kernel that merges a split k.
  double merge_rate;         ///< Its partial sums in a nanosecond, written and read back.
  double store_rate;         ///< Bytes of output in a nanosecond...
  double ragged_store_rate;  ///< ...and if its rows are not aligned to 16 bytes.
  double half_cost;          ///< How many times as long half types take as floats.
};

/// Of the thin product. Rates are for a nanosecond on one multiprocessor.
struct thin_speeds {
  double start;       ///< For packing the narrow operand.
  double alone;       ///< For each slice, when a block has a multiprocessor to itself.
  double read_rate;   ///< Bytes.
  double rate;        ///< Float multiply-adds.
  double mma_rate;    ///< Bytes of the wide operand times columns.
  double store_rate;  ///< Sums of a block's tile.
};

/// Of reading a product's lines inside its kernel, and of reading them once they are stored.
struct fused_speeds {
  double short_rate;          ///< Float multiply-adds in a nanosecond on one multiprocessor, with a short k.
  double short_alone;         ///< For each step at each position, when a block has a multiprocessor to itself.
  double short_read;          ///< To read an element, in multiply-adds...
  double tiled_read;          ///< ...and the same from a tile.
  double insertion;           ///< For a full card to insert one element in each thread's list...
  double insertion_per_kept;  ///< ...and more for each place in the list.
  double memory_rate;         ///< Bytes in a nanosecond.
  double top_k_start;         ///< For all the launches of a top_k of stored lines.
  double sort_rate;           ///< The elements that it sorts in a nanosecond.
  double point_packing;       ///< For a shortlist, and each coordinate: to prepare a point...
  double reranking;           ///< ...and to settle one neighbour.
  double further_pieces;      ///< What a multiply-add of floats on tensor cores takes beyond a shortlist's.
};

struct blas_speed {
  double start;     ///< Beyond an empty kernel.
  double rate;      ///< Multiply-adds in a nanosecond on one multiprocessor.
  double step = 0;  ///< For each step of k, if it is never split.
};

/// cuBLAS's quickest kernels need rows aligned to 16 bytes and, for int8, both operands along k.
struct blas_speeds {
  blas_speed half, half_unaligned, int8, int8_unaligned, int8_across, real32, real32_long_k, other;
  double store_rate;  ///< Bytes of output in a nanosecond.
  double thin_rate;   ///< In place of `rate`, for floats with few rows or columns.
};

struct tensor_speeds {
  double start;        ///< How much longer than an empty kernel a main loop takes to start and end.
  double each_launch;  ///< Of the kernels before and after it, and of clearing the summaries.
  double pack_rate;    ///< Bytes read and written in a nanosecond.
  double survey_step;  ///< For each element of a line of floats, which one block surveys from end to end.
};

/// Of one of the main loops that custom/tensor/loops.hpp describes.
struct loop_speeds {
  double byte_slice;      ///< For a cluster to multiply one slice of bytes...
  double half_slice;      ///< ...or of half types.
  double flush;           ///< For it to flush its sums...
  double flush_per_byte;  ///< ...and more for each byte of an output element.
};

/// Of a search for nearest neighbours.
struct search_speeds {
  double start;              ///< For all the launches of a shortlist...
  double start_per_slice;    ///< ...and more for each slice of k, which one thread reranks in turn.
  double tile;               ///< For both passes over a tile, beyond the multiplying.
  double row_slice;          ///< To pack or rerank one slice of one row.
  double insertion;          ///< To move one neighbour along a query's list.
  double direct_rate;        ///< Differences in a nanosecond with no shortlist.
  double scores_for_rerank;  ///< How many scores a pass finds in the time that reranking one point takes.
  double few_start;          ///< For the launches that eight of a few queries take.
  double few_rate;           ///< Their multiply-adds in a nanosecond.
};

struct tuning {
  int capability;  ///< Such as 90.
  tiled_speeds tiled;
  thin_speeds thin;
  fused_speeds fused;
  blas_speeds blas;
  tensor_speeds tensor;
  loop_speeds wgmma, mma;
  search_speeds search;
  int prefetched_bytes;  ///< How far ahead kernels read, for each multiprocessor. The L2 cache must hold it all.
};

}  // namespace weft::detail
