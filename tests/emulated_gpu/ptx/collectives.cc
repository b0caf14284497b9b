#include "tests/emulated_gpu/ptx/collectives.h"

#include <array>
#include <bit>
#include <optional>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator::ptx {
namespace {

using Lanes = uint32_t;

void ForEachLane(Lanes lanes, const auto& body) {
  for (; lanes != 0; lanes &= lanes - 1) body(std::countr_zero(lanes));
}

Lanes MaskOf(const Thread& thread) {
  return thread.Get<Lanes>(thread.current().operands.back());
}

// The lanes that take part with this one, or nothing if one is yet to come.
std::optional<Lanes> GroupOf(std::span<const Thread> warp, int lane) {
  const Lanes mask = MaskOf(warp[lane]);
  if ((mask >> lane & 1) == 0) Fault("a lane is not in its own mask");
  Lanes group = 0;
  for (int other = 0; other < std::ssize(warp); ++other) {
    const Thread& thread = warp[other];
    if ((mask >> other & 1) == 0 || thread.state == Thread::kExited) continue;
    if (thread.state != Thread::kAtWarpSync || MaskOf(thread) != mask ||
        thread.current().collective != warp[lane].current().collective)
      return std::nullopt;
    group |= Lanes{1} << other;
  }
  return group;
}

// Nothing if it would be outside the lane's segment.
std::optional<int> ShuffleSource(const Thread& thread, int lane) {
  const Instruction& instruction = thread.current();
  const int by = thread.Get<int>(instruction.operands[2]) & 31;
  const int limits = thread.Get<int>(instruction.operands[3]);
  const int segment = limits >> 8 & 31;
  const int limit = (lane & segment) | (limits & 31 & ~segment);
  if (instruction.collective == Collective::kShuffleUp)
    return lane - by >= limit ? std::optional(lane - by) : std::nullopt;
  const int source = instruction.collective == Collective::kShuffleDown
                         ? lane + by
                     : instruction.collective == Collective::kShuffleXor
                         ? lane ^ by
                         : (lane & segment) | (by & ~segment);
  return source <= limit ? std::optional(source) : std::nullopt;
}

void Complete(std::span<Thread> warp, Lanes group) {
  std::array<uint64_t, kWarpSize> given{};
  Lanes votes = 0;
  ForEachLane(group, [&](int lane) {
    const Instruction& instruction = warp[lane].current();
    const Operand& source = instruction.operands[1];
    given[lane] = instruction.type.bits == 64
                      ? warp[lane].Get(source)
                      : warp[lane].Get<uint32_t>(source);
    votes |= Lanes{warp[lane].Get<bool>(source)} << lane;
  });
  ForEachLane(group, [&](int lane) {
    Thread& thread = warp[lane];
    const Instruction& instruction = thread.current();
    const Operand& result = instruction.operands[0];
    thread.state = Thread::kReady;
    switch (instruction.collective) {
      case Collective::kSync:
        return;
      case Collective::kAll:
        return thread.Set(result, votes == group);
      case Collective::kAny:
        return thread.Set(result, votes != 0);
      case Collective::kBallot:
        return thread.Set(result, votes);
      case Collective::kMatch: {
        Lanes equals = 0;
        ForEachLane(group, [&](int other) {
          equals |= Lanes{given[other] == given[lane]} << other;
        });
        return thread.Set(result, equals);
      }
      default: {
        const std::optional<int> source = ShuffleSource(thread, lane);
        if ((group >> source.value_or(lane) & 1) == 0)
          Fault("a shuffle reads a lane that takes no part");
        thread.registers[instruction.second_result] = source.has_value();
        thread.Set(result, given[source.value_or(lane)]);
      }
    }
  });
}

}  // namespace

bool CompleteWarpSyncs(std::span<Thread> warp) {
  bool has_progressed = false;
  for (int lane = 0; lane < std::ssize(warp); ++lane) {
    if (warp[lane].state != Thread::kAtWarpSync) continue;
    if (const std::optional<Lanes> group = GroupOf(warp, lane)) {
      Complete(warp, *group);
      has_progressed = true;
    }
  }
  return has_progressed;
}

bool CompleteBarrier(std::span<Thread> block) {
  int waiting = 0;
  int votes = 0;
  const Thread* previous = nullptr;
  for (const Thread& thread : block) {
    if (thread.state == Thread::kExited) continue;
    if (thread.state == Thread::kAtWarpSync) Fault("a warp is deadlocked");
    if (previous != nullptr && previous->next != thread.next &&
        previous->warp == thread.warp)
      Fault("the lanes of a warp wait at different barriers");
    previous = &thread;
    ++waiting;
    votes += thread.Get<bool>(thread.current().operands[2]);
  }
  for (Thread& thread : block) {
    if (thread.state == Thread::kExited) continue;
    thread.state = Thread::kReady;
    const Collective collective = thread.current().collective;
    if (collective == Collective::kSync) continue;
    thread.Set(thread.current().operands[0],
               collective == Collective::kAll   ? votes == waiting
               : collective == Collective::kAny ? votes > 0
                                                : votes);
  }
  return waiting > 0;
}

}  // namespace paddle::emulator::ptx
