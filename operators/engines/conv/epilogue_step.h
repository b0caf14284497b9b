#pragma once

#include <cstdint>

namespace paddle::operators {

// What is done to a sum while it is still in a register. Each gives the bits of
// the elementwise ops that it stands for.
struct EpilogueStep {
  enum class Kind : uint8_t {
    kAdd,  // These three have a value for each channel.
    kMul,
    kLeak,
    kAtLeast,  // These two have one.
    kAtMost,
    kHardSwish,  // Its offset, threshold and scale, which are all positive.
    kAddResidual,
  };

  Kind kind;
  const float* values;
};

}  // namespace paddle::operators
