// The two 16-bit floats. They are storage formats: arithmetic converts them to
// float and rounds the result. Every conversion rounds once, to nearest even.

#pragma once

#include "platform/base/hostdevice.h"

namespace paddle::platform {

// Narrows to float, setting the last bit of an inexact result ("round to odd").
// Rounding that float to 16 bits then gives what rounding `x` directly would;
// a plain conversion could land on a tie that `x` was not on.
HOSTDEVICE inline float NarrowToOdd(double x) {
  const auto nearest = static_cast<float>(x);
  const double back = nearest;
  const bool inexact = back < x || back > x;
  const bool overshot = x < 0 ? back < x : back > x;
  return BitCast<float>((BitCast<uint32_t>(nearest) - (overshot ? 1U : 0U)) |
                        (inexact ? 1U : 0U));
}

HOSTDEVICE inline float NarrowToOdd(uint64_t x) {
  // Folds the bits that a double has no room for into one sticky bit.
  constexpr uint64_t kLow = 0x7ff;
  const uint64_t folded = (x | ((x & kLow) + kLow)) & ~kLow;
  return NarrowToOdd(static_cast<double>(x >> 53 == 0 ? x : folded));
}

HOSTDEVICE inline float NarrowToOdd(int64_t x) {
  const auto bits = static_cast<uint64_t>(x);
  return x < 0 ? -NarrowToOdd(0 - bits) : NarrowToOdd(bits);
}

template <typename T>
HOSTDEVICE inline float NarrowToOdd(T x) {
  if constexpr (sizeof(T) <= 2) {
    return static_cast<float>(x);
  } else {
    return NarrowToOdd(static_cast<double>(x));
  }
}

// IEEE 754 binary16.
struct float16 {
  uint16_t bits;

  float16() = default;
  HOSTDEVICE explicit float16(float value) : bits(Round(value)) {}
  template <typename T>
  HOSTDEVICE explicit float16(T value) : float16(NarrowToOdd(value)) {}

  HOSTDEVICE explicit operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    // The instruction drops a NaN's sign.
    return BitCast<float>(BitCast<uint32_t>(value) | (bits & 0x8000U) << 16);
#else
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t magnitude = bits & 0x7fffU;
    const uint32_t normal = (magnitude << 13) + kRebias;
    const auto subnormal = BitCast<uint32_t>(
        static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
    const uint32_t finite = magnitude < 0x400 ? subnormal : normal;
    return BitCast<float>(sign |
                          (magnitude < 0x7c00 ? finite : normal + kRebias));
#endif
  }

 private:
  // The difference between the exponent biases, in a float's exponent field.
  static constexpr uint32_t kRebias = (127 - 15) << 23;

  HOSTDEVICE static uint16_t Round(float value) {
#ifdef __CUDA_ARCH__
    uint16_t rounded;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded) : "f"(value));
    return rounded;
#else
    const auto word = BitCast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffffU;
    const uint32_t normal =
        (magnitude - kRebias + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    // Floats near 0.5 are spaced like float16's subnormals, so the addition
    // does the rounding.
    const uint32_t subnormal =
        BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5F) -
        BitCast<uint32_t>(0.5F);
    uint32_t result = magnitude < 0x38800000 ? subnormal : normal;  // 2^-14
    result = magnitude < 0x47800000 ? result : 0x7c00;              // 2^16
    result = magnitude <= 0x7f800000 ? result : 0x7e00;             // NaN
    return static_cast<uint16_t>(((word >> 16) & 0x8000) | result);
#endif
  }
};

// The upper half of a float.
struct bfloat16 {
  uint16_t bits;

  bfloat16() = default;
  HOSTDEVICE explicit bfloat16(float value) : bits(Round(value)) {}
  template <typename T>
  HOSTDEVICE explicit bfloat16(T value) : bfloat16(NarrowToOdd(value)) {}

  HOSTDEVICE explicit operator float() const {
    return BitCast<float>(static_cast<uint32_t>(bits) << 16);
  }

 private:
  HOSTDEVICE static uint16_t Round(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    uint16_t rounded;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded) : "f"(value));
    return rounded;
#else
    const auto word = BitCast<uint32_t>(value);
    const uint32_t rounded = (word + 0x7fff + ((word >> 16) & 1)) >> 16;
    const bool is_nan = (word & 0x7fffffffU) > 0x7f800000U;
    return static_cast<uint16_t>(is_nan ? 0x7fc0 : rounded);
#endif
  }
};

}  // namespace paddle::platform
