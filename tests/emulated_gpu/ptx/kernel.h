// A kernel, decoded for the interpreter. The functions that it calls are
// inlined, so a thread needs no call stack.

#pragma once

#include <array>
#include <cfenv>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/emulated_gpu/device/numbers.h"

namespace paddle::emulator::ptx {

// Those with three axes take three numbers each.
enum SpecialRegister : uint32_t {
  kZero,
  kSink,
  kThreadIndex,
  kBlockSize = kThreadIndex + 3,
  kBlockIndex = kBlockSize + 3,
  kGridSize = kBlockIndex + 3,
  kLane = kGridSize + 3,
  kLanesBelow,
  kLanesUpTo,
  kLanesAbove,
  kLanesFrom,
  kSpecialRegisters,
};

// The upper half of a generic address says which memory it is in.
inline constexpr uint64_t kSharedWindow = uint64_t{0x7d} << 56;
inline constexpr uint64_t kLocalWindow = uint64_t{0x7e} << 56;
inline constexpr uint64_t kParameterWindow = uint64_t{0x7f} << 56;

// Dynamic shared memory starts here, whatever the static part takes.
inline constexpr uint32_t kMostStaticShared = 48 << 10;

// A register's value plus a number. A literal adds to kZero.
struct Operand {
  uint64_t offset = 0;
  uint32_t reg = kZero;
  bool is_negated = false;  // For a predicate.
};

struct Thread;
struct Instruction;
using Handler = void (*)(Thread&, const Instruction&);

enum class Collective : uint8_t {
  kSync,
  kAll,
  kAny,
  kCount,
  kBallot,
  kMatch,
  kShuffleUp,
  kShuffleDown,
  kShuffleXor,
  kShuffleIndex,
};

struct Instruction {
  Handler execute = nullptr;
  Operand guard = {.is_negated = true};
  mutable bool has_run = false;

  Type type;
  Type source_type;
  uint8_t count = 1;  // Of a vector's elements.
  bool flushes = false;
  bool saturates = false;
  // A comparison's truth tables: by outcome, and by that result and a third
  // operand.
  uint8_t outcomes = 0;
  uint8_t combination = 0;
  Collective collective = Collective::kSync;
  int rounding = FE_TONEAREST;
  uint32_t second_result = kSink;
  uint64_t window = 0;

  // As they are written, with a vector's elements in its place. A label is the
  // distance to it.
  std::array<Operand, 6> operands;
};

struct Kernel {
  struct Parameter {
    size_t offset;
    size_t size;
  };
  // The first instruction of some that came from a line of source.
  struct SourceLine {
    size_t instruction;
    int file;
    int line;
  };

  std::string name;
  std::vector<Instruction> code;
  std::vector<Parameter> parameters;
  std::vector<SourceLine> lines;
  uint32_t registers = kSpecialRegisters;
  size_t parameter_bytes = 0;
  size_t local_bytes = 0;
  size_t shared_bytes = 0;
  uint64_t most_threads = 1024;
  // Whether a block may wait for an earlier one, as in CUB's scans.
  bool polls = false;
};

}  // namespace paddle::emulator::ptx
