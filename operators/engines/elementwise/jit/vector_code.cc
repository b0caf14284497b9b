#include "operators/engines/elementwise/jit/vector_code.h"

namespace paddle::operators::jit {

VectorCode Interleave(const VectorCode& code, int vectors) {
  VectorCode result = {
      .lane_bytes = code.lane_bytes, .vectors = vectors, .runs = code.runs};
  const auto is_shared = [&code](int id) {
    return code.instructions[id].opcode == Opcode::kConstant;
  };
  for (const Instruction& original : code.instructions) {
    for (int vector = 0; vector < vectors; ++vector) {
      Instruction& copy = result.instructions.emplace_back(original);
      copy.vector = vector;
      for (int& id : copy.operands) {
        if (id >= 0) id = id * vectors + (is_shared(id) ? 0 : vector);
      }
    }
  }
  return result;
}

}  // namespace paddle::operators::jit
