// Loops are generated only for x86-64. Elsewhere an expression runs step by
// step.

#include "operators/engines/elementwise/jit/vector_code.h"

namespace paddle::operators::jit {

int GeneratedWidth(platform::Isa /*isa*/, int /*lane_bytes*/) { return 0; }

bool Assemble(const VectorCode& /*code*/, platform::Isa /*isa*/,
              std::vector<uint8_t>& /*machine_code*/) {
  return false;
}

}  // namespace paddle::operators::jit
