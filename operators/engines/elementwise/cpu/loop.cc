#include "operators/engines/elementwise/cpu/loop.h"

namespace paddle::operators {

#define PADDLET_DECLARE_LOOPS(isa) \
  namespace isa {                  \
  extern const LoopTable kLoops;   \
  }
PADDLET_DECLARE_LOOPS(scalar)
PADDLET_DECLARE_LOOPS(sse2)
PADDLET_DECLARE_LOOPS(avx2)
PADDLET_DECLARE_LOOPS(avx512)
PADDLET_DECLARE_LOOPS(neon)
#undef PADDLET_DECLARE_LOOPS

namespace {

const LoopTable& LoopsFor(platform::Isa isa) {
#ifdef __x86_64__
  if (isa == platform::Isa::kSse2) return sse2::kLoops;
  if (isa == platform::Isa::kAvx2) return avx2::kLoops;
  if (isa == platform::Isa::kAvx512) return avx512::kLoops;
#else
  if (isa == platform::Isa::kNeon) return neon::kLoops;
#endif
  return scalar::kLoops;
}

}  // namespace

Loop FindLoop(platform::Isa isa, Primitive primitive,
              framework::DataType dtype) {
  return LoopsFor(isa)
      .primitives[static_cast<int>(primitive)][static_cast<int>(dtype)];
}

Loop FindCastLoop(platform::Isa isa, framework::DataType from,
                  framework::DataType to) {
  return LoopsFor(isa).casts[static_cast<int>(from)][static_cast<int>(to)];
}

Loop FindDivModLoop(platform::Isa isa, framework::DataType dtype) {
  return LoopsFor(isa).div_mod[static_cast<int>(dtype)];
}

}  // namespace paddle::operators
