// The body of a generated loop, as vector instructions on numbered values.

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "framework/tensor/data_type.h"
#include "platform/cpu/isa.h"

namespace paddle::operators::jit {

// `type` is that of the operands. A bool is a mask, and a float16 is held as
// the float that it stands for.
enum class Opcode : uint8_t {
  kConstant,  // immediate: its bits.
  kLoad,      // immediate: the run. A bool arrives as a lane-wide integer.
  kStore,     // immediate: the run. A bool leaves as a lane-wide 0 or 1.
  kAdd,
  kSub,
  kMul,
  kDiv,
  kFma,  // Of float32 only.
  kAnd,
  kOr,
  kXor,
  kSqrt,
  kRound,    // immediate: a Rounding.
  kCompare,  // immediate: a Comparison. Integers have only kEqual and kLess.
  kSelect,   // Of the mask, the value if true and the value if false.
  kIntToFloat,
  kFloatToInt,  // Truncates.
  kRoundToHalf,
};

// These have the values that x86 gives them.
enum Rounding : uint8_t { kToNearest, kDown, kUp, kTowardZero };
enum Comparison : uint8_t {
  kEqual = 0,
  kLess = 1,
  kLessEqual = 2,
  kNotEqual = 4
};

struct Instruction {
  Opcode opcode;
  framework::DataType type;
  std::array<int, 3> operands = {-1, -1, -1};  // Earlier instructions.
  uint64_t immediate = 0;
  int vector = 0;  // Which of an iteration's it works on.

  bool operator==(const Instruction&) const = default;
};

struct VectorCode {
  int lane_bytes;   // 4 or 8.
  int vectors = 1;  // In an iteration.
  std::vector<Instruction> instructions;
  std::vector<framework::DataType> runs;  // The arguments, then the results.
};

// The same code on several vectors, an instruction for each in turn. One long
// dependent sequence would overflow the CPU's scheduler before the next began.
VectorCode Interleave(const VectorCode& code, int vectors);

// How many elements a vector has. 0 where no loops are generated.
int GeneratedWidth(platform::Isa isa, int lane_bytes);

// Appends a position-independent Loop::Function to `machine_code`, whose size
// stays a multiple of 64. Returns false if there are not enough registers.
bool Assemble(const VectorCode& code, platform::Isa isa,
              std::vector<uint8_t>& machine_code);

}  // namespace paddle::operators::jit
