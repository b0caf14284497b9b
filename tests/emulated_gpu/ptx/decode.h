// Chooses the function that executes an instruction.

#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "tests/emulated_gpu/ptx/kernel.h"

namespace paddle::emulator::ptx {

// For example "u32". It has no bits if the word is no type.
Type ParseType(std::string_view word);

// For example "cvt.rn.f32.s64".
struct Mnemonic {
  explicit Mnemonic(std::string_view text);

  bool Has(std::string_view modifier) const {
    return std::ranges::count(modifiers, modifier) > 0;
  }

  std::string_view text;
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  int operands = 0;
  int vector_position = -1;  // Of the first operand in braces.
};

// Completes an instruction whose operands have been read. It is a fault if the
// interpreter lacks it.
void Decode(const Mnemonic& mnemonic, Instruction& instruction);

// Each of these returns null for an instruction that is not of its kind.
Handler DecodeControl(const Mnemonic& mnemonic, Instruction& instruction);
Handler DecodeDataMovement(const Mnemonic& mnemonic, Instruction& instruction);
Handler DecodeComparison(const Mnemonic& mnemonic, Instruction& instruction);
Handler DecodeConversion(const Mnemonic& mnemonic, Instruction& instruction);
Handler DecodeFloat(const Mnemonic& mnemonic, Instruction& instruction);
Handler DecodeInteger(const Mnemonic& mnemonic, Instruction& instruction);

}  // namespace paddle::emulator::ptx
