// What the tests of reductions and of running sums share.

#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "tests/operators/common/samples.h"

namespace paddle::test {

// Values whose total is exact in any order, and that make every element count.
// About one in `length` decides an all, an any or the size of a product.
inline Tensor ReductionInput(Sampler& sampler, const std::string& type,
                             DataType dtype, const Dims& dims, int64_t length) {
  const auto draw = [&]() -> Number {
    const bool decides = sampler.OneIn(length + 1);
    if (type == "reduce_all" || (type == "reduce_prod" && dtype == kBool)) {
      return !decides;
    }
    if (type == "reduce_any") return decides;
    if (type == "reduce_prod") {
      if (IsFloat(dtype))
        return (decides ? 2 : 1) * (sampler.OneIn(2) ? 1 : -1);
      return Wrap(sampler.Between(-9, 9) | 1, dtype);
    }
    const bool is_sum = type == "reduce_sum" || type == "cumsum";
    if ((is_sum && IsFloat(dtype)) || type == "reduce_mean") {
      const int64_t whole = sampler.Between(-100, 100);
      return IsFloat(dtype) ? whole / 4.0 : Wrap(whole & 127, dtype);
    }
    return sampler.Ordinary(dtype);
  };
  Numbers values(NumElements(dims));
  for (Number& value : values) value = draw();
  return MakeTensor(dtype, dims, values);
}

inline Tensor BoolBytes(const std::vector<uint8_t>& bytes) {
  Tensor tensor(kBool, {std::ssize(bytes)});
  std::memcpy(tensor.raw_data(), bytes.data(), bytes.size());
  return tensor;
}

// As [outer, length, inner]. On a GPU, these give every size of team, and both
// aligned and misaligned packs.
inline const std::vector<Dims> kSmallExtents = {
    {300, 4, 1}, {7, 3, 1},  {5, 41, 1},  {3, 264, 1}, {2, 1101, 1},
    {1, 70, 3},  {9, 2, 24}, {2, 37, 16}, {1, 6, 261}};

// These are cut into chunks or tiles, on both devices.
inline const std::vector<Dims> kLargeExtents = {{1, 140'001, 1},
                                                {2, 8'200, 1},
                                                {1, 33'000, 2},
                                                {1, 520, 136},
                                                {2, 9, 1100}};

}  // namespace paddle::test
