// The base of all code that runs on both the CPU and the GPU. NVRTC has no
// standard library, so the little of it that such code needs is defined here.

#pragma once

#ifdef __CUDACC__
#define HOSTDEVICE __host__ __device__
#else
#define HOSTDEVICE
#endif

#ifdef __CUDACC_RTC__
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned int;
using uint64_t = unsigned long long;
#else
#include <cstdint>
#endif

namespace paddle::platform {

template <typename A, typename B>
inline constexpr bool kIsSame = false;
template <typename A>
inline constexpr bool kIsSame<A, A> = true;

template <typename T, typename... Candidates>
concept OneOf = (kIsSame<T, Candidates> || ...);

template <typename To, typename From>
HOSTDEVICE inline To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
#ifdef __CUDACC__
  To to;
#ifdef __CUDACC_RTC__
  memcpy(&to, &from, sizeof(To));
#else
  __builtin_memcpy(&to, &from, sizeof(To));
#endif
  return to;
#else
  return __builtin_bit_cast(To, from);
#endif
}

}  // namespace paddle::platform
