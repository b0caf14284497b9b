#include "operators/engines/conv/cpu/loops.h"

#include "platform/cpu/dispatch.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(extern const NetworkLoops kNetworkLoops)

const NetworkLoops* FindNetworkLoops(platform::Isa isa) {
  if (isa == platform::Isa::kScalar) return nullptr;
  return &PADDLET_IN_VECTOR_ISA(isa, kNetworkLoops);
}

}  // namespace paddle::operators
