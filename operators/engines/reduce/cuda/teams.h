// How a GPU's threads share a pass. This is plain C++, so that tests reach it
// without a GPU.
//
// Each task goes to a team of threads within one block. A thread reads packs:
// neighbouring elements that one instruction can load.

#pragma once

#include <cstdint>

#include "operators/engines/reduce/engine.h"
#include "operators/engines/reduce/pass.h"
#include "platform/base/hostdevice.h"

namespace paddle::operators::reduce {

inline constexpr int kWarpThreads = 32;
inline constexpr int kBlockThreads = 256;

// The packs that a thread loads before it waits for the first.
inline constexpr int kPacksInFlight = 4;

// 16 bytes, but 8 elements at most: each may need a wide total in registers.
HOSTDEVICE constexpr int PackSize(int element_bytes) {
  return element_bytes == 1 ? 8 : 16 / element_bytes;
}

// Exact for numbers up to 256. A true division would cost a thread as much as a
// short row does.
class SmallDivisor {
 public:
  explicit SmallDivisor(int value)
      : value_(value), reciprocal_(((1 << 16) + value - 1) / value) {}

  HOSTDEVICE int value() const { return value_; }
  HOSTDEVICE int Divide(int n) const { return n * reciprocal_ >> 16; }

 private:
  int value_;
  int reciprocal_;
};
static_assert(kBlockThreads <= 256);

// A thread's place in a launch.
struct Seat {
  Task task;  // Without rows or columns, if the thread has nothing to do.
  int lane;
  int column;  // The first of its pack, within the task.
};

// `lanes` threads take turns along the axis, for each of `width` packs across
// it. Where the axis is the innermost, packs lie along it, `width` is 1, and
// `lanes` is a power of two within a warp, or else the whole block.
class Team {
 public:
  Team(int width, int lanes)
      : width_(width),
        lanes_(lanes),
        threads_(width * lanes),
        per_block_(kBlockThreads / (width * lanes)) {}

  HOSTDEVICE int width() const { return width_.value(); }
  HOSTDEVICE int lanes() const { return lanes_; }
  HOSTDEVICE int threads() const { return threads_.value(); }

  int64_t BlocksFor(const Pass& pass) const {
    return CeilDiv(pass.tasks(), per_block_);
  }

  HOSTDEVICE Seat SeatOf(const Pass& pass, int pack, int64_t block,
                         int thread) const {
    const int team = threads_.Divide(thread);
    const int member = thread - team * threads();
    const int lane = width_.Divide(member);
    const int64_t index = block * per_block_ + team;
    const bool has_task = team < per_block_ && index < pass.tasks();
    return {has_task ? pass.TaskAt(index) : Task{}, lane,
            (member - lane * width()) * pack};
  }

 private:
  SmallDivisor width_;
  int lanes_;
  SmallDivisor threads_;
  int per_block_;
};

Pass PlanForGpu(const Extent& extent, int pack, Purpose purpose,
                int resident_threads);

Team TeamFor(const Pass& pass, int pack, Purpose purpose);

}  // namespace paddle::operators::reduce
