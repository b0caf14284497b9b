// Device code: neighbouring elements that one instruction loads or stores.
//
// The instructions are spelled out because the compiler splits a plain load
// into its elements, to share them with the path for a tensor's edge.

#pragma once

#include "operators/engines/elementwise/cuda/access.h"

namespace paddle::operators {

template <typename T, int kCount>
struct Pack {
  T at[kCount];
};

#ifdef __CUDACC__

// By the bytes that they move.
template <int kBytes>
struct Instructions;

#define PADDLET_WORD_INSTRUCTIONS(Type, suffix, constraint)    \
  template <>                                                  \
  struct Instructions<sizeof(Type)> {                          \
    using Word = Type;                                         \
    __device__ static Word Load(const void* from) {            \
      Word word;                                               \
      asm volatile("ld.global." suffix " %0, [%1];"            \
                   : "=" constraint(word)                      \
                   : "l"(from));                               \
      return word;                                             \
    }                                                          \
    __device__ static void Store(void* to, Word word) {        \
      asm volatile("st.global." suffix " [%0], %1;" ::"l"(to), \
                   constraint(word));                          \
    }                                                          \
  };
PADDLET_WORD_INSTRUCTIONS(uint16_t, "b16", "h")
PADDLET_WORD_INSTRUCTIONS(uint32_t, "b32", "r")
PADDLET_WORD_INSTRUCTIONS(uint64_t, "b64", "l")
#undef PADDLET_WORD_INSTRUCTIONS

template <>
struct Instructions<kPackBytes> {
  struct Word {
    uint32_t a, b, c, d;
  };
  __device__ static Word Load(const void* from) {
    Word word;
    asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(word.a), "=r"(word.b), "=r"(word.c), "=r"(word.d)
                 : "l"(from));
    return word;
  }
  __device__ static void Store(void* to, Word word) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to),
                 "r"(word.a), "r"(word.b), "r"(word.c), "r"(word.d));
  }
};

#else

// For a simulation on the host, which faults where a GPU would.
template <int kBytes>
struct Instructions {
  using Word = Pack<uint8_t, kBytes>;
  static Word Load(const void* from) { return *At(from); }
  static void Store(void* to, Word word) { *At(to) = word; }

  static Word* At(const void* address) {
    if (reinterpret_cast<uintptr_t>(address) % kBytes != 0) __builtin_trap();
    return static_cast<Word*>(const_cast<void*>(address));
  }
};

#endif

template <int kCount, typename T>
HOSTDEVICE Pack<T, kCount> LoadPack(const T* from) {
  using platform::BitCast;
  if constexpr (kCount == 1) {
    return {{*from}};
  } else if constexpr (kCount * sizeof(T) > kPackBytes) {
    constexpr int kHalf = kCount / 2;
    return BitCast<Pack<T, kCount>>(Pack<Pack<T, kHalf>, 2>{
        {LoadPack<kHalf>(from), LoadPack<kHalf>(from + kHalf)}});
  } else {
    return BitCast<Pack<T, kCount>>(
        Instructions<kCount * sizeof(T)>::Load(from));
  }
}

template <typename T, int kCount>
HOSTDEVICE void StorePack(T* to, const Pack<T, kCount>& pack) {
  if constexpr (kCount == 1) {
    *to = pack.at[0];
  } else {
    using Sized = Instructions<kCount * sizeof(T)>;
    Sized::Store(to, platform::BitCast<typename Sized::Word>(pack));
  }
}

}  // namespace paddle::operators
