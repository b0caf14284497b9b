// Device code: moves a patch of an operand between memory and registers.

#pragma once

#include "operators/elementwise/cuda/patch.h"

namespace paddle::operators {

template <typename T, int kCount>
struct Pack {
  T at[kCount];
};

// Row by row.
template <typename T, typename Patch>
using Values = Pack<T, Patch::kRows * Patch::kWidth>;

// A type of that size which the compiler moves in the widest accesses.
template <int kBytes>
struct alignas(kBytes < kPackBytes ? kBytes : kPackBytes) Words {
  uint32_t words[kBytes / 4];
};
template <>
struct Words<2> {
  uint16_t half;
};
template <>
struct Words<1> {
  uint8_t byte;
};

// Foreign memory may hold any byte for true.
template <typename T>
struct InMemory {
  using Type = T;
};
template <>
struct InMemory<bool> {
  using Type = uint8_t;
};

template <typename T, Access kAccess, typename Patch>
struct Operand {
  using Stored = typename InMemory<T>::Type;
  using Index = typename Patch::Index;
  static constexpr int kRows = Patch::kRows;
  static constexpr int kWidth = Patch::kWidth;
  static constexpr bool kRowIsPack =
      kAccess == Access::kDense || kAccess == Access::kPacked;

  HOSTDEVICE Values<T, Patch> LoadWhole(const Patch& patch) const {
    Values<T, Patch> values;
#pragma unroll
    for (int i = 0; i < kRows * kWidth; ++i) {
      // The compiler reads each pack only once.
      const int row = i / kWidth;
      const int lane = i % kWidth;
      if constexpr (kRowIsPack) {
        values.at[i] = T(Read<kWidth>(Address(patch, row, 0)).at[lane]);
      } else if constexpr (kAccess == Access::kAcross) {
        values.at[i] = T(Read<kRows>(Address(patch, 0, lane)).at[row]);
      } else if constexpr (kAccess == Access::kRepeated) {
        values.at[i] = T(*Address(patch, row, 0));
      } else {
        values.at[i] = T(*Address(patch, row, lane));
      }
    }
    return values;
  }

  HOSTDEVICE Values<T, Patch> LoadPart(const Patch& patch) const {
    Values<T, Patch> values;
#pragma unroll
    for (int i = 0; i < kRows * kWidth; ++i) {
      const int kept = patch.Has(i / kWidth, i % kWidth) ? i : 0;
      values.at[i] = T(*Address(patch, kept / kWidth, kept % kWidth));
    }
    return values;
  }

  HOSTDEVICE void Store(const Patch& patch,
                        const Values<T, Patch>& values) const {
    if (kRowIsPack && IsWhole(patch)) {
      using Row = Words<kWidth * sizeof(T)>;
      const auto rows = BitCast<Pack<Row, kRows>>(values);
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        *reinterpret_cast<Row*>(Address(patch, row, 0)) = rows.at[row];
      return;
    }
#pragma unroll
    for (int i = 0; i < kRows * kWidth; ++i) {
      if (patch.Has(i / kWidth, i % kWidth))
        *Address(patch, i / kWidth, i % kWidth) = Stored(values.at[i]);
    }
  }

  template <int kCount>
  HOSTDEVICE static Pack<Stored, kCount> Read(const Stored* address) {
    return BitCast<Pack<Stored, kCount>>(
        *reinterpret_cast<const Words<kCount * sizeof(T)>*>(address));
  }

  HOSTDEVICE Stored* Address(const Patch& patch, int row, int lane) const {
    if constexpr (kAccess == Access::kSingle) {
      return data;
    } else if constexpr (kAccess == Access::kDense) {
      return data + patch.Flat(row, lane);
    } else {
      const int along_row = kAccess == Access::kScattered ? 0 : lane;
      const auto at = patch.At(row, lane - along_row);
      Index offset = along_row * Index(strides[0]);
#pragma unroll
      for (int axis = 0; axis < Patch::kRank; ++axis)
        offset += at.along[axis] * Index(strides[axis]);
      // A negative offset has wrapped.
      return data + (sizeof(Index) == 4 ? int32_t(offset) : int64_t(offset));
    }
  }

  Stored* data;
  int64_t strides[Patch::kRank];
};

}  // namespace paddle::operators
