// The innermost loops of sorting, which isa_loops.cc defines for each
// instruction set. They work on keys: signed integers of 32 or 64 bits that
// rise in the order that their elements should.

#pragma once

#include <cstdint>

#include "platform/cpu/isa.h"

namespace paddle::operators {

// How an element's bits become its key.
template <typename Key>
struct KeyRule {
  Key infinity;  // Its bits, or 0 for an integer type.
  Key flip;      // The bits to invert.
};

template <typename Key>
struct SortLoopsOf {
  // Returns whether the keys tell the elements, as those of NaN and -0 do not.
  bool (*to_keys)(KeyRule<Key> rule, const Key* bits, int64_t count, Key* keys);
  void (*from_keys)(KeyRule<Key> rule, Key* keys, int64_t count);

  // For up to `few` keys, which is 16 or more.
  int64_t few;
  void (*sort_few)(Key* keys, int64_t count);
  // For more. Puts first those below the pivot, and returns how many they are.
  int64_t (*partition)(Key* keys, int64_t count, Key pivot);

  // The least of each column of [rows, columns]. `columns` is a multiple of 16.
  void (*least_of_columns)(const Key* keys, int64_t rows, int64_t columns,
                           Key* least);
  // Lists the places of the keys up to `bound`, and returns how many they are.
  int64_t (*find_at_most)(const Key* keys, int64_t count, Key bound,
                          int64_t* places);
};

struct SortLoops {
  SortLoopsOf<int32_t> narrow;
  SortLoopsOf<int64_t> wide;
};

// The scalar set has those of a vector set that this CPU can run.
const SortLoops& FindSortLoops(platform::Isa isa);

}  // namespace paddle::operators
