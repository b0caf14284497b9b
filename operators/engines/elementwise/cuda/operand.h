// Device code: moves a patch of an operand between memory and registers.

#pragma once

#include "operators/engines/elementwise/cuda/pack.h"
#include "operators/engines/elementwise/cuda/patch.h"

namespace paddle::operators {

// Row by row.
template <typename T, typename Patch>
using Values = Pack<T, Patch::kRows * Patch::kWidth>;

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
  using Row = Pack<Stored, kWidth>;
  static constexpr bool kRowIsPack =
      kAccess == Access::kDense || kAccess == Access::kPacked;

  HOSTDEVICE Values<T, Patch> LoadWhole(const Patch& patch) const {
    Values<T, Patch> values;
    if constexpr (kAccess == Access::kAcross) {
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) {
        const auto column = LoadPack<kRows>(Address(patch, 0, lane));
#pragma unroll
        for (int row = 0; row < kRows; ++row)
          values.at[row * kWidth + lane] = T(column.at[row]);
      }
    } else {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const Row loaded = LoadRow(patch, row);
#pragma unroll
        for (int lane = 0; lane < kWidth; ++lane)
          values.at[row * kWidth + lane] = T(loaded.at[lane]);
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
      const auto rows = BitCast<Pack<Row, kRows>>(values);
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        StorePack(Address(patch, row, 0), rows.at[row]);
      return;
    }
#pragma unroll
    for (int i = 0; i < kRows * kWidth; ++i) {
      if (patch.Has(i / kWidth, i % kWidth))
        *Address(patch, i / kWidth, i % kWidth) = Stored(values.at[i]);
    }
  }

  HOSTDEVICE Row LoadRow(const Patch& patch, int row) const {
    if constexpr (kRowIsPack) {
      return LoadPack<kWidth>(Address(patch, row, 0));
    } else {
      Row loaded;
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) {
        loaded.at[lane] =
            *Address(patch, row, kAccess == Access::kRepeated ? 0 : lane);
      }
      return loaded;
    }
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
