// The run-time choice of instruction set for CPU kernels.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "platform/base/export.h"

namespace paddle::platform {

enum class Isa : uint8_t {
  kScalar,  // The functors as written, an element at a time, as on a GPU.
  kSse2,    // Baseline x86-64.
  kAvx2,    // With FMA, F16C and BMI2.
  kAvx512,  // F, CD, BW, DQ and VL.
  kNeon,
};

PADDLET_API std::string_view IsaName(Isa isa);

// Reads a name that IsaName gives, or "baseline": the set that every CPU of
// this architecture has.
PADDLET_API Isa ParseIsa(std::string_view name);

// The sets that this build has and this CPU can run, best last.
PADDLET_API const std::vector<Isa>& SupportedIsas();

// Whether this CPU has VNNI, or Arm's dot products, for a supported set's
// vectors.
bool HasByteDotProducts(Isa isa);

// Whether it has dot products of bfloat16 that beat float32's multiply-adds.
bool HasQuickBfloat16(Isa isa);

// The set that programs are prepared for: what SetIsa chose, else PADDLET_ISA,
// else the best supported.
PADDLET_API Isa ActiveIsa();

// Affects programs prepared from now on. Throws if the CPU lacks the set.
PADDLET_API void SetIsa(Isa isa);

}  // namespace paddle::platform
