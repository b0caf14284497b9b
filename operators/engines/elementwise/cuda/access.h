// What the host, which plans a launch, and the kernel must agree on.

#pragma once

#include "platform/base/hostdevice.h"

namespace paddle::operators {

inline constexpr int kBlockThreads = 256;

// The most that one instruction loads or stores.
inline constexpr int kPackBytes = 16;

// How many threads of a tiled block lie side by side, for patches so wide.
template <typename Index>
HOSTDEVICE constexpr Index ThreadsAcross(Index width) {
  return width == 1 ? 32 : 16;
}

// How an operand's share of a thread's patch lies in memory. A pack is elements
// that are next to one another, and aligned to be moved at once.
enum class Access : uint8_t {
  kSingle,     // One element stands for the whole operand.
  kDense,      // A row is a pack, at the same index as in the traversal.
  kPacked,     // A row is a pack.
  kAcross,     // A column is a pack.
  kRepeated,   // One element stands for a row.
  kStepped,    // A row's elements are a stride apart.
  kScattered,  // A row may go on into the next of the tensor.
};

}  // namespace paddle::operators
