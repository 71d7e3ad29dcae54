// What each of the two libraries offers. The `void*` are their weft::vector<int>.
#pragma once

struct side {
  bool (*has_device)();
  void* (*make_zeros)();
  /// Queues the adding of the side's number under each of three policies, on a stream that is busy.
  void (*add_late)(void* vector);
  /// Adds the side's number once, by a functor whose name both sides use.
  void (*add_by_namesake)(void* vector);
  /// Queues a gather whose index is out of range.
  void (*spoil)(void* vector);
  /// The last element, or -1 for a value_error.
  int (*read)(void* vector);
  void (*destroy)(void* vector);
};
