// Branches, and the instructions in which a thread waits for others.

#include <string_view>
#include <utility>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {
namespace {

constexpr std::pair<std::string_view, Collective> kCollectives[] = {
    {"all", Collective::kAll},         {"and", Collective::kAll},
    {"any", Collective::kAny},         {"or", Collective::kAny},
    {"popc", Collective::kCount},      {"ballot", Collective::kBallot},
    {"up", Collective::kShuffleUp},    {"down", Collective::kShuffleDown},
    {"bfly", Collective::kShuffleXor}, {"idx", Collective::kShuffleIndex},
};

void Branch(Thread& thread, const Instruction& instruction) {
  thread.next = &instruction + thread.Get<int32_t>(instruction.operands[0]);
}

template <Thread::State kState>
void Enter(Thread& thread, const Instruction& /*instruction*/) {
  thread.state = kState;
}

void DoNothing(Thread& /*thread*/, const Instruction& /*instruction*/) {}

void Trap(Thread& /*thread*/, const Instruction& /*instruction*/) {
  Fault("a kernel trapped");
}

}  // namespace

Handler DecodeControl(const Mnemonic& mnemonic, Instruction& instruction) {
  const std::string_view op = mnemonic.opcode;
  if (op == "bra") return Branch;
  if (op == "exit") return Enter<Thread::kExited>;
  if (op == "trap") return Trap;
  if (op == "membar" || op == "fence" || op == "nanosleep") return DoNothing;

  const bool is_barrier = op == "bar" || op == "barrier";
  if (!is_barrier && op != "shfl" && op != "vote" && op != "match")
    return nullptr;
  for (const auto& [name, collective] : kCollectives) {
    if (mnemonic.Has(name)) instruction.collective = collective;
  }
  if (op == "match") {
    if (!mnemonic.Has("any")) return nullptr;
    instruction.collective = Collective::kMatch;
  }
  if (is_barrier && !mnemonic.Has("warp")) {
    // Only the barrier of the whole block, which has no count of threads.
    const bool is_whole = mnemonic.operands == (mnemonic.Has("red") ? 3 : 1);
    return is_whole ? Enter<Thread::kAtBarrier> : nullptr;
  }
  // The last operand is the mask of the lanes that take part.
  instruction.operands.back() = instruction.operands[mnemonic.operands - 1];
  return Enter<Thread::kAtWarpSync>;
}

}  // namespace paddle::emulator::ptx
