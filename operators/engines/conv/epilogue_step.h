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
    // Only the CPU has the rest.
    kRint,
    kSigmoid,
    kSwish,  // Its beta.
    kGelu,
    kTanhGelu,
    // The least and the greatest level, and then the factor and the divisor,
    // both positive, that scale a level back.
    kRoundToEven,
    kRoundAway,
  };

  Kind kind;
  const float* values;
};

}  // namespace paddle::operators
