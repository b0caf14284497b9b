#pragma once

#include <cstdint>

#include "operators/engines/sort/loops.h"

namespace paddle::operators {

// Puts the least `wanted` of the keys first, in order. Many keys are shared
// among threads.
template <typename Key>
void Quicksort(const SortLoopsOf<Key>& loops, Key* keys, int64_t count,
               int64_t wanted);

}  // namespace paddle::operators
