#include "operators/engines/elementwise/jit/registers.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace paddle::operators::jit {
namespace {

bool MakesMask(const Instruction& instruction) {
  return instruction.opcode == Opcode::kCompare ||
         (instruction.type == framework::DataType::kBool &&
          instruction.opcode != Opcode::kLoad);
}

// The last instruction to need each, or kUnused.
std::vector<int> LastUses(const std::vector<Instruction>& instructions) {
  std::vector<int> last_uses(instructions.size(), kUnused);
  for (int i = static_cast<int>(instructions.size()) - 1; i >= 0; --i) {
    if (instructions[i].opcode == Opcode::kStore) last_uses[i] = i;
    if (last_uses[i] == kUnused) continue;
    for (const int operand : instructions[i].operands) {
      if (operand >= 0) last_uses[operand] = std::max(last_uses[operand], i);
    }
  }
  return last_uses;
}

}  // namespace

std::optional<std::vector<int>> AssignRegisters(const VectorCode& code,
                                                int vectors, int masks) {
  const std::vector<Instruction>& instructions = code.instructions;
  const std::vector<int> last_uses = LastUses(instructions);
  std::vector<int> registers(instructions.size(), kUnused);
  uint64_t idle_vectors = (uint64_t{1} << vectors) - 1;
  uint64_t idle_masks = (uint64_t{1} << masks) - 1;
  const auto idle_for = [&](int i) -> uint64_t& {
    return masks > 0 && MakesMask(instructions[i]) ? idle_masks : idle_vectors;
  };
  const auto is_constant = [&](int i) {
    return instructions[i].opcode == Opcode::kConstant;
  };

  for (const bool constants : {true, false}) {
    for (int i = 0; i < std::ssize(instructions); ++i) {
      if (last_uses[i] == kUnused || is_constant(i) != constants) continue;
      for (const int operand : instructions[i].operands) {
        if (operand >= 0 && last_uses[operand] == i && !is_constant(operand)) {
          idle_for(operand) |= uint64_t{1} << registers[operand];
        }
      }
      registers[i] = 0;
      if (instructions[i].opcode == Opcode::kStore) continue;
      uint64_t& idle = idle_for(i);
      if (idle == 0) return std::nullopt;
      registers[i] = std::countr_zero(idle);
      idle &= idle - 1;
    }
  }
  return registers;
}

}  // namespace paddle::operators::jit
