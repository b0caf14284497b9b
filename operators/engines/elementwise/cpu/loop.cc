#include "operators/engines/elementwise/cpu/loop.h"

#include "platform/cpu/dispatch.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(extern const LoopTable kLoops)

namespace {

const LoopTable& LoopsFor(platform::Isa isa) {
  return PADDLET_IN_ISA(isa, kLoops);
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
