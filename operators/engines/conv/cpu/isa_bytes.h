// Dot products of bytes. The instructions are written as assembly, since they
// are an extension that a CPU with this instruction set may lack.

#pragma once

#include "operators/engines/conv/cpu/isa_floats.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators::PADDLET_ISA {

// Four terms, in the room of one float.
struct Quad {
  int8_t terms[4];
};

#ifdef PADDLET_X86  // One operand is unsigned there.
inline constexpr int32_t kByteOffset = 128;
#else
inline constexpr int32_t kByteOffset = 0;
#endif

inline Floats SpreadQuad(const float* from) {
  int32_t bits = 0;
  __builtin_memcpy(&bits, from, sizeof(bits));
  return BitCast<Floats>(Vec<int32_t>(bits).lanes);
}

// Each lane of `sums` is an int32, and wraps rather than saturates.
inline Floats AddDots([[maybe_unused]] Floats inputs,
                      [[maybe_unused]] Floats weights, Floats sums) {
#if defined(PADDLET_ISA_AVX512)
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
#elif defined(PADDLET_ISA_AVX2)
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(inputs), "x"(weights));
#elif defined(PADDLET_ISA_NEON)
  asm(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b"
      : "+w"(sums)
      : "w"(inputs), "w"(weights));
#endif
  return sums;
}

[[gnu::flatten]] inline bool ToBytes(const float* x, int64_t count,
                                     Quantiser quantiser, std::byte* out) {
  Floats spoilt{};
  ForVectors(count, [&](int64_t i, auto lanes) {
    const Floats values = lanes.Load(x + i);
    spoilt += values;
    using V = Vec<float>;
    const V level =
        Lesser(V(quantiser.greatest),
               Greater(V(quantiser.least), V(values) * V(quantiser.factor)));
    // Adding this leaves the nearest whole number in the low bits.
    const auto words = BitCast<Register<uint32_t>>(
        level.lanes + Spread(0x1.8p23F + kByteOffset));
    // On x86-64, GCC would move the bytes one by one.
#if defined(PADDLET_ISA_AVX512)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i),
                     _mm512_cvtepi32_epi8(BitCast<__m512i>(words)));
#elif defined(PADDLET_ISA_AVX2)
    const __m256i low = _mm256_shuffle_epi8(BitCast<__m256i>(words),
                                            _mm256_set1_epi32(0x0c080400));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(out + i),
                     _mm_unpacklo_epi32(_mm256_castsi256_si128(low),
                                        _mm256_extracti128_si256(low, 1)));
#else
    Store<uint8_t, kLanes>(
        out + i, __builtin_convertvector(words, Register<uint8_t, kLanes>));
#endif
  });
  return !Any(IsNan(Vec<float>(spoilt)));
}

}  // namespace paddle::operators::PADDLET_ISA
