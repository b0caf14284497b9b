// The element types by kind, and the conversion between any two of them.

#pragma once

#include "platform/base/float16.h"
#include "platform/base/hostdevice.h"

namespace paddle::platform {

template <typename T>
concept SignedInteger = OneOf<T, int8_t, int16_t, int32_t, int64_t>;
template <typename T>
concept UnsignedInteger = OneOf<T, uint8_t, uint16_t, uint32_t, uint64_t>;
template <typename T>
concept Integer = SignedInteger<T> || UnsignedInteger<T>;
template <typename T>
concept Real = OneOf<T, float, double>;
template <typename T>
concept HalfFloat = OneOf<T, float16, bfloat16>;

template <Integer T>
inline constexpr T kHighest = static_cast<T>(
    ~uint64_t{0} >> (64 - 8 * sizeof(T) + (SignedInteger<T> ? 1 : 0)));
template <Integer T>
inline constexpr T kLowest = static_cast<T>(~kHighest<T>);

// Float to integer truncates and saturates, and NaN becomes 0. Integer to
// integer wraps. Anything to float rounds once, to nearest even.
template <typename To, typename From>
HOSTDEVICE inline To Convert(From x) {
  if constexpr (kIsSame<To, From>) {
    return x;
  } else if constexpr (HalfFloat<From>) {
    return Convert<To>(static_cast<float>(x));
  } else if constexpr (Real<From> && Integer<To>) {
    // Both bounds are powers of two (or zero), so they are exact in From.
    constexpr auto kFloor = static_cast<From>(kLowest<To>);
    constexpr auto kCeiling = static_cast<From>((kHighest<To> >> 1) + 1) * 2;
    const From above_floor = x < kFloor ? kFloor : x;
    const auto inside = static_cast<To>(x < kCeiling ? above_floor : From{0});
    return x >= kCeiling ? kHighest<To> : inside;
  } else {
    return static_cast<To>(x);
  }
}

}  // namespace paddle::platform

namespace paddle {
using platform::bfloat16;
using platform::float16;
}  // namespace paddle
