// Copies lines between a tensor and a block, converting the 16-bit floats.

#pragma once

#include <algorithm>

#include "operators/engines/rows/isa_block.h"
#include "platform/base/float16.h"

namespace paddle::operators::PADDLET_ISA::simd::rows {

using platform::bfloat16;
using platform::float16;

// A vector's worth.
template <typename From, typename To>
void ConvertVector(const From* __restrict from, To* __restrict to) {
  constexpr int kCount = kVectorBytes / std::max(sizeof(From), sizeof(To));
#ifndef __clang__
#pragma GCC unroll 1
#endif
  for (int i = 0; i < kCount; ++i) to[i] = platform::Convert<To>(from[i]);
}

template <Real T>
void ConvertVector(const T* from, T* to) {
  StoreVector(to, LoadVector(from));
}

#ifdef __F16C__
using PackedHalves = long long;  // As the intrinsics want them.

inline auto LoadHalves(const void* from) {
  return Load<PackedHalves, kVectorBytes / 2>(
      static_cast<const std::byte*>(from));
}

inline void StoreHalves(void* to,
                        Register<PackedHalves, kVectorBytes / 2> halves) {
  Store<PackedHalves, kVectorBytes / 2>(static_cast<std::byte*>(to), halves);
}

inline void ConvertVector(const float16* from, float* to) {
  StoreVector(to, PADDLET_X86(cvtph_ps)(LoadHalves(from)));
}

inline void ConvertVector(const float* from, float16* to) {
  StoreHalves(
      to, PADDLET_X86(cvtps_ph)(LoadVector(from), _MM_FROUND_TO_NEAREST_INT));
}

inline void ConvertVector(const bfloat16* from, float* to) {
  const auto words = PADDLET_X86(cvtepu16_epi32)(LoadHalves(from));
  StoreVector(to, BitCast<Register<float>>(PADDLET_X86(slli_epi32)(words, 16)));
}

inline void ConvertVector(const float* from, bfloat16* to) {
  const Vec<float> x = LoadVector(from);
  const Vec<uint32_t> rounded =
      Select(IsNan(x), Vec<uint32_t>(0x7fc0),
             (Bits(x) + 0x7fff + ((Bits(x) >> 16) & 1)) >> 16);
  using Narrow = Register<uint16_t, kVectorBytes / 2>;
  StoreHalves(to, BitCast<Register<PackedHalves, kVectorBytes / 2>>(
                      __builtin_convertvector(rounded.lanes, Narrow)));
}
#endif

// Converts `count` runs of `width` elements, which is at most a vector's.
template <typename From, typename To>
[[gnu::noinline, gnu::flatten]] void ConvertRuns(const From* from,
                                                 int64_t from_step, To* to,
                                                 int64_t to_step, int64_t count,
                                                 int64_t width) {
  constexpr int kWhole = kVectorBytes / std::max(sizeof(From), sizeof(To));
  for (; count > 0; --count, from += from_step, to += to_step) {
    if (width == kWhole) {
      ConvertVector(from, to);
    } else if constexpr (std::is_same_v<From, To>) {
      SomeLanes<To>(width).Store(to, SomeLanes<To>(width).Load(from));
    } else {
#ifndef __clang__
#pragma GCC unroll 1
#endif
      for (int i = 0; i < width; ++i) to[i] = platform::Convert<To>(from[i]);
    }
  }
}

// Calls copy(offset in the tensor, step there, offset in the block, count,
// width) for runs that cover the lines, and are a vector apart in the block.
template <typename T, typename Copy>
void ForEachRun(const Lines& lines, int64_t stride, const Copy& copy) {
  constexpr int64_t kStep = kLanesOf<T>;
  if (!lines.are_columns) {
    const int64_t size = lines.count * lines.length;
    const int64_t whole = size - size % kStep;
    copy(0, kStep, 0, whole / kStep, kStep);
    return copy(whole, 0, whole, 1, size - whole);
  }
  // A few rows at a time, so that their cache lines are used up.
  constexpr int64_t kRows = 8;
  for (int64_t row = 0; row < lines.length; row += kRows) {
    for (int64_t column = 0; column < lines.count; column += kStep) {
      copy(row * stride + column, stride, column * lines.length + row * kStep,
           std::min(kRows, lines.length - row),
           std::min(kStep, lines.count - column));
    }
  }
}

// Calls copy(offset in the tensor, offset in the block) for each element of
// short rows that are columns in the block.
template <typename T, typename Copy>
void ForEachTransposed(const Lines lines, const Copy& copy) {
  constexpr int64_t kStep = kLanesOf<T>;
  for (int64_t line = 0; line < lines.count; ++line) {
    const int64_t top = (line - line % kStep) * lines.length + line % kStep;
#pragma GCC unroll 4
    for (int64_t i = 0; i < lines.length; ++i)
      copy(line * lines.length + i, top + i * kStep);
  }
}

// Calls the visitor with the type that a tensor holds, if T is computed in.
template <typename T, typename Visitor>
void VisitStored(framework::DataType dtype, const Visitor& visit) {
  if constexpr (sizeof(T) == 4) {
    if (dtype == framework::DataType::kFloat16) return visit(float16());
    if (dtype == framework::DataType::kBFloat16) return visit(bfloat16());
  }
  visit(T());
}

template <typename T>
[[gnu::flatten]] void Pack(const Lines& lines, framework::DataType dtype,
                           const void* from, int64_t stride, T* to) {
  if (const int64_t rest = lines.count % kLanesOf<T>;
      lines.are_columns && rest > 0) {
    std::fill_n(to + (lines.count - rest) * lines.length,
                kLanesOf<T> * lines.length, T(0));
  }
  if (lines.are_columns && stride == 1) {
    return ForEachTransposed<T>(lines, [=](int64_t there, int64_t here) {
      to[here] = static_cast<const T*>(from)[there];
    });
  }
  VisitStored<T>(dtype, [&]<typename Stored>(Stored) {
    ForEachRun<T>(lines, stride,
                  [&](int64_t there, int64_t step, int64_t here, int64_t count,
                      int64_t width) {
                    ConvertRuns(static_cast<const Stored*>(from) + there, step,
                                to + here, kLanesOf<T>, count, width);
                  });
  });
}

template <typename T>
[[gnu::flatten]] void Unpack(const Lines& lines, const T* from,
                             framework::DataType dtype, void* to,
                             int64_t stride) {
  if (lines.are_columns && stride == 1) {
    return ForEachTransposed<T>(lines, [=](int64_t there, int64_t here) {
      static_cast<T*>(to)[there] = from[here];
    });
  }
  VisitStored<T>(dtype, [&]<typename Stored>(Stored) {
    ForEachRun<T>(lines, stride,
                  [&](int64_t there, int64_t step, int64_t here, int64_t count,
                      int64_t width) {
                    ConvertRuns(from + here, kLanesOf<T>,
                                static_cast<Stored*>(to) + there, step, count,
                                width);
                  });
  });
}

}  // namespace paddle::operators::PADDLET_ISA::simd::rows
