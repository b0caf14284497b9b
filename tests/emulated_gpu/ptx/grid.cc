#include "tests/emulated_gpu/ptx/grid.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <span>

#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/ptx/collectives.h"

namespace paddle::emulator::ptx {
namespace {

std::vector<uint32_t> Turns(uint64_t count, Order order) {
  static std::mt19937 random;
  std::vector<uint32_t> turns(count);
  std::iota(turns.begin(), turns.end(), 0);
  if (order == Order::kBackward) std::ranges::reverse(turns);
  if (order == Order::kShuffled) std::ranges::shuffle(turns, random);
  return turns;
}

void SetCoordinates(uint64_t* registers, uint64_t index, Launch::Size size) {
  for (const uint32_t extent : size) {
    *registers++ = index % extent;
    index /= extent;
  }
}

class BlockRunner {
 public:
  BlockRunner(const Launch& launch, Order order)
      : launch_(launch),
        kernel_(*launch.kernel),
        memory_(kernel_, launch.device, launch.parameters,
                launch.dynamic_shared),
        threads_(launch.threads()),
        warps_(Turns((threads_.size() + kWarpSize - 1) / kWarpSize, order)),
        lanes_(Turns(kWarpSize, order)) {
    std::ranges::copy(launch.block, &special_[kBlockSize]);
    std::ranges::copy(launch.grid, &special_[kGridSize]);
  }

  void Run(uint64_t block) {
    SetCoordinates(&special_[kBlockIndex], block, launch_.grid);
    std::ranges::fill(threads_, Thread());
    memory_.StartBlock();
    do {
      for (const uint32_t warp : warps_) RunWarp(warp);
      memory_.PassBarrier();
    } while (CompleteBarrier(threads_));
  }

  uint64_t instructions() const { return instructions_; }

 private:
  void RunWarp(size_t number) {
    const size_t first = number * kWarpSize;
    const std::span warp(&threads_[first],
                         std::min<size_t>(kWarpSize, threads_.size() - first));
    do {
      for (const uint32_t lane : lanes_) {
        if (lane >= warp.size()) continue;
        if (warp[lane].state == Thread::kUnborn) Start(first + lane);
        if (warp[lane].state == Thread::kReady) Resume(warp[lane]);
      }
    } while (CompleteWarpSyncs(warp));
  }

  // A frame is a thread's registers, and then its local memory.
  void Start(size_t index) {
    if (idle_frames_.empty()) {
      const size_t words = kernel_.registers + kernel_.local_bytes / 8 + 1;
      idle_frames_.push_back(frames_.emplace_back(words).data());
    }
    uint64_t* registers = idle_frames_.back();
    idle_frames_.pop_back();
    std::ranges::copy(special_, registers);
    SetCoordinates(registers + kThreadIndex, index, launch_.block);
    const uint64_t lane = registers[kLane] = index % kWarpSize;
    registers[kLanesFrom] = ~(registers[kLanesBelow] = (1ULL << lane) - 1);
    registers[kLanesAbove] = ~(registers[kLanesUpTo] = (2ULL << lane) - 1);
    auto* local = reinterpret_cast<std::byte*>(registers + kernel_.registers);
    std::fill_n(local, kernel_.local_bytes, kPoison);
    threads_[index] = {kernel_.code.data(),
                       registers,
                       local,
                       &memory_,
                       static_cast<int>(index / kWarpSize),
                       Thread::kReady};
  }

  void Resume(Thread& thread) {
    uint64_t count = 0;
    for (; thread.state == Thread::kReady; ++count) {
      const Instruction& instruction = *thread.next++;
      instruction.has_run = true;
      if (thread.Get<bool>(instruction.guard))
        instruction.execute(thread, instruction);
    }
    instructions_ += count;
    if (thread.state == Thread::kExited)
      idle_frames_.push_back(thread.registers);
  }

  const Launch& launch_;
  const Kernel& kernel_;
  AddressSpaces memory_;
  std::vector<Thread> threads_;
  const std::vector<uint32_t> warps_;
  const std::vector<uint32_t> lanes_;
  std::array<uint64_t, kSpecialRegisters> special_ = {};
  std::deque<std::vector<uint64_t>> frames_;
  std::vector<uint64_t*> idle_frames_;
  uint64_t instructions_ = 0;
};

}  // namespace

uint64_t Run(const Launch& launch, Order order) {
  BlockRunner runner(launch, order);
  // A device starts blocks in order, and a block that polls relies on that.
  for (const uint32_t block :
       Turns(launch.blocks(), launch.kernel->polls ? Order::kForward : order))
    runner.Run(block);
  return runner.instructions();
}

}  // namespace paddle::emulator::ptx
