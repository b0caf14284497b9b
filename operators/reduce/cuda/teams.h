// How a GPU's threads share a pass. This is plain C++, so that tests reach it
// without a GPU.
//
// Each task goes to a team of threads within one block. A thread reads packs:
// neighbouring elements that one instruction can load.

#pragma once

#include <cstdint>

#include "operators/reduce/engine.h"
#include "operators/reduce/pass.h"
#include "platform/hostdevice.h"

namespace paddle::operators::reduce {

inline constexpr int kWarpThreads = 32;
inline constexpr int kBlockThreads = 256;

// The packs that a thread loads before it waits for the first.
inline constexpr int kPacksInFlight = 4;

// 16 bytes, but 8 elements at most: each may need a wide total in registers.
HOSTDEVICE constexpr int PackSize(int element_bytes) {
  return element_bytes == 1 ? 8 : 16 / element_bytes;
}

// A thread's place in a launch.
struct Seat {
  Task task;  // Without rows or columns, if the thread has nothing to do.
  int lane;
  int column;  // The first of its pack, within the task.
};

// `lanes` threads take turns along the axis, for each of `width` packs across
// it. Where the axis is the innermost, packs lie along it, `width` is 1, and
// `lanes` is a power of two within a warp, or else the whole block.
struct Team {
  int width;
  int lanes;

  HOSTDEVICE int threads() const { return width * lanes; }
  HOSTDEVICE int per_block() const { return kBlockThreads / threads(); }

  int64_t BlocksFor(const Pass& pass) const {
    return CeilDiv(pass.tasks(), per_block());
  }

  HOSTDEVICE Seat SeatOf(const Pass& pass, int pack, int64_t block,
                         int thread) const {
    const int team = thread / threads();
    const int member = thread - team * threads();
    const int lane = member / width;
    const int64_t index = block * per_block() + team;
    const bool has_task = team < per_block() && index < pass.tasks();
    return {has_task ? pass.TaskAt(index) : Task{}, lane,
            (member - lane * width) * pack};
  }
};

Pass PlanForGpu(const Extent& extent, int pack, Purpose purpose,
                int resident_threads);

Team TeamFor(const Pass& pass, int pack, Purpose purpose);

}  // namespace paddle::operators::reduce
