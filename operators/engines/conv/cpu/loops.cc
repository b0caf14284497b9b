#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

#define PADDLET_DECLARE_LOOPS(isa)         \
  namespace isa {                          \
  extern const NetworkLoops kNetworkLoops; \
  }
PADDLET_DECLARE_LOOPS(sse2)
PADDLET_DECLARE_LOOPS(avx2)
PADDLET_DECLARE_LOOPS(avx512)
PADDLET_DECLARE_LOOPS(neon)
#undef PADDLET_DECLARE_LOOPS

const NetworkLoops* FindNetworkLoops(platform::Isa isa) {
  using enum platform::Isa;
  if (isa == kScalar) return nullptr;
#ifdef __x86_64__
  if (isa == kAvx512) return &avx512::kNetworkLoops;
  return isa == kAvx2 ? &avx2::kNetworkLoops : &sse2::kNetworkLoops;
#else
  return &neon::kNetworkLoops;
#endif
}

}  // namespace paddle::operators
